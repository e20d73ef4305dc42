import Foundation
import SeedbedBase
import SeedbedJSON

/// What the first rows of a file show: its dialect, and which row has the headings.
package struct CSVHeader: Codable, Sendable {
    package private(set) var dialect: CSVDialect
    /// Empty for a column that has none.
    package let headings: [String]
    /// Where the row of headings starts, and what follows it.
    package let position: Position
    package let firstRow: Position
    /// How many cells a row may have. Some programs end every row but the first with one more separator.
    package let width: Int
    /// The first cell of the rows above the headings, if there are any.
    package let title: String?

    /// Of equally good ones, the first wins: a comma is the likeliest to be part of a cell.
    private static let separators: Bytes = Bytes("\t;,|".utf8)

    /// `usual` is the separator to assume if the rows show none.
    package init(of source: @escaping ByteSource, usual: Unicode.Scalar) throws {
        let opening: Bytes = try source(0, 64)
        // ASCII in UTF-16 has a zero beside each letter.
        guard !opening.prefix(4).contains(0) else { throw CSVError(line: 1, CSVError.notUTF8) }
        let (start, declared) = Self.preamble(of: opening)
        let samples: [Sample] = try (declared.map { [$0] } ?? Self.separators).map {
            try Sample(of: source, from: start, separator: $0)
        }
        let ranked: [Sample] = samples.filter(\.isTable).sorted { $0.score.lexicographicallyPrecedes($1.score, by: >) }
        let fallback: Sample = samples.first { $0.dialect.separator == usual } ?? samples[0]
        let sample: Sample = usual == "\t" && fallback.isTable ? fallback : ranked.first ?? fallback
        guard let index = sample.headerIndex else {
            throw sample.error ?? CSVError(line: 1, "the file is empty. For no records, write only the headings.")
        }
        let header: Sample.Row = sample.rows[index]
        dialect = sample.dialect
        dialect.skipsSpaces = header.cells.count > 1 && header.spacedCount == header.cells.count - 1
        position = header.position
        title = sample.rows[..<index].flatMap(\.cells).first { !$0.isEmpty }
        headings = header.cells
        var next = Position()
        next.offset = header.endOffset
        next.line = sample.rows.dropFirst(index + 1).first?.position.line ?? sample.error?.line ?? position.line + 1
        firstRow = next
        let firstRecord: Sample.Row? = sample.rows.dropFirst(index + 1).first { $0.filledCount > 0 }
        width = max(headings.count, firstRecord?.cells.count ?? 0)
    }

    /// An empty row is none. In a file of one column, `""` is a record all the same.
    @inline(__always) package func isRecord(_ row: CSVRow) -> Bool {
        !row.isBlank || width == 1 && row.cells[0].isQuoted
    }

    /// Passes over a byte-order mark, and Excel's line `sep=;`.
    private static func preamble(of text: Bytes) -> (start: Position, separator: UInt8?) {
        var start = Position()
        if text.starts(with: "\u{FEFF}".utf8) { start.offset = 3 }
        let line: ByteSlice = text[start.offset...].prefix { $0 != "\r" && $0 != "\n" }
        let setting: Bytes = line.filter { $0 != "\"" }
        guard setting.prefix(4).text.lowercased() == "sep=", let separator = setting.dropFirst(4).first,
            separator.isASCII, !separator.isAlphanumeric, separator != " ",
            setting.dropFirst(4).allSatisfy({ $0 == separator })
        else { return (start, nil) }
        start.offset = min(text.count, line.endIndex + (text[line.endIndex...].starts(with: "\r\n".utf8) ? 2 : 1))
        start.line = 2
        return (start, separator)
    }
}

/// The first rows of a file, read with one separator.
private struct Sample {
    struct Row {
        /// Without spaces around them.
        let cells: [String]
        let filledCount: Int
        /// How many cells follow a space.
        let spacedCount: Int
        let position: Position
        let endOffset: Int

        init(_ row: CSVRow) {
            cells = (0..<row.count).map { row.content($0).text.trimmingCharacters(in: .whitespaces) }
            filledCount = cells.count { !$0.isEmpty }
            spacedCount = row.cells.dropFirst().count { row.text[$0.start - 1] == " " }
            position = row.position
            endOffset = row.endOffset
        }

        var isComment: Bool { cells[0].hasPrefix("# ") && !cells[0].hasPrefix("# of ") }

        /// Up to its last cell that is not empty.
        var width: Int { cells.lastIndex { !$0.isEmpty }.map { $0 + 1 } ?? 0 }
    }

    let dialect: CSVDialect
    private(set) var rows: [Row] = []
    /// What ended the reading early.
    private(set) var error: CSVError?

    init(of source: @escaping ByteSource, from start: Position, separator: UInt8) throws {
        dialect = CSVDialect(separator: separator)
        var rows: [Row] = []
        do {
            try CSVReader(source, dialect: CSVDialect(separator: separator, skipsSpaces: true)).forEachRow(from: start)
            {
                if rows.count < 3 { try CSVError.refuseMarkup(in: $0) }
                // Of a run of blank rows, the first is enough.
                if !$0.isBlank || rows.last?.filledCount != 0 { rows.append(Row($0)) }
                return rows.count < 100 && ($0.endOffset < 1 << 20 || rows.count < 4)
            }
        } catch let found as CSVError {
            error = found
        }
        self.rows = rows
    }

    private var filled: [Row] { rows.filter { $0.filledCount > 0 } }

    /// Whether its headings are in several cells.
    var isTable: Bool { headerIndex.map { rows[$0].cells.count > 1 } ?? false }

    /// How many rows it splits, how many of them it splits as it does the headings, and into how many cells.
    var score: [Int] {
        let count: Int = headerIndex.map { rows[$0].cells.count } ?? 0
        return [filled.count { $0.cells.count > 1 }, filled.count { $0.cells.count == count }, count]
    }

    /// The first row, unless that is a title: much narrower than the table, with headings and records below it.
    var headerIndex: Int? {
        guard let first = rows.firstIndex(where: { $0.filledCount > 0 }) else { return nil }
        let widths: [Int] = filled.dropFirst().map(\.width).sorted()
        let tableWidth: Int = widths.isEmpty ? 0 : widths[widths.count / 2]
        guard let below = rows.indices.first(where: { !isTitle(at: $0, above: tableWidth) }),
            rows[(below + 1)...].contains(where: { $0.filledCount > 0 })
        else { return first }
        return below == first || hasHeadings(at: below, under: first) ? below : first
    }

    /// Whether a row below a title has headings. If not, the title was the headings, and this row has too many cells.
    private func hasHeadings(at index: Int, under title: Int) -> Bool {
        let row: Row = rows[index]
        let startsWithNumber: Bool = row.cells.first { !$0.isEmpty }.flatMap(Double.init) != nil
        guard !startsWithNumber, !row.cells.contains(where: { $0.contains("@") }) else { return false }
        let isSetOff: Bool =
            rows[index - 1].filledCount == 0 || rows[title].cells.count == row.cells.count || rows[title].isComment
        guard !isSetOff else { return true }
        // "Smith, John" under "name", or "Action|Comedy" under "genres", is more likely one cell.
        let isProse: Bool = row.cells.count == 2 && row.spacedCount == 1
        let isEven: Bool = rows[index...].allSatisfy { $0.filledCount == 0 || $0.cells.count == row.cells.count }
        return isEven && !isProse && dialect.separator != "|"
    }

    private func isTitle(at index: Int, above tableWidth: Int) -> Bool {
        let row: Row = rows[index]
        guard row.filledCount > 0, !row.isComment else { return true }
        guard row.width < tableWidth else { return false }
        let standsApart: Bool = rows.dropFirst(index + 1).first?.filledCount == 0 || row.cells[0].hasPrefix("#")
        return row.filledCount == 1 || row.filledCount * 2 < tableWidth || standsApart
    }
}
