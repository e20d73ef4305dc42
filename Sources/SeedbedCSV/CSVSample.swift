import Foundation
import SeedbedBase
import SeedbedJSON

/// The first rows of a file, read with one separator.
struct CSVSample {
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

        /// Whether it is as much a record as the next row: both start with a number, a URL or an address, or they
        /// differ only in their digits. Years and positions do as headings, where all are such.
        func isOfAKind(with next: Row) -> Bool {
            guard cells.contains(where: { $0.utf8.decimal == nil }) else { return false }
            let starts: [String] = [cells[0], next.cells[0]]
            if starts.allSatisfy({ Self.isNumber($0) || $0.contains("://") || $0.contains("@") }) { return true }
            if cells.count == 1, starts.allSatisfy({ $0.hasSuffix("?") || $0.hasSuffix(";") }) { return true }
            let texts: [String] = [cells.joined(), next.cells.joined()]
            return texts[0].contains(where: \.isNumber) && Set(texts.map { $0.filter { !$0.isNumber } }).count == 1
        }

        static func isNumber(_ cell: String) -> Bool {
            Bytes(cell.utf8).withView { $0.isNumeral || $0.isNumber(point: ",") }
        }

        /// Up to its last cell that is not empty.
        var width: Int { cells.lastIndex { !$0.isEmpty }.map { $0 + 1 } ?? 0 }
    }

    let dialect: CSVDialect
    /// False if a manifest says where the rows start.
    let mayHaveTitle: Bool
    private(set) var rows: [Row] = []
    /// What ended the reading early.
    private(set) var error: CSVError?

    init(of source: @escaping ByteSource, from start: Position, separator: UInt8, overrides: CSVHeader.Overrides) throws
    {
        mayHaveTitle = overrides.line == nil && overrides.headings == nil
        dialect = CSVDialect(separator: separator)
        var rows: [Row] = []
        do {
            try CSVReader(source, dialect: CSVDialect(separator: separator, skipsSpaces: true)).forEachRow(from: start)
            {
                guard $0.position.line >= overrides.line ?? 0 else { return true }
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

    /// Best is a separator that splits every row alike, from the very first. Then come the share of the rows that it
    /// splits at all, the share that it splits as it does the headings, and the number of cells.
    var score: [Int] {
        guard let index = headerIndex else { return [] }
        let count: Int = rows[index].cells.count
        let isUntitled: Bool = rows[..<index].allSatisfy { $0.filledCount == 0 }
        let isEven: Bool = error == nil && isEven(from: index)
        let shares: [Int] = [filled.count { $0.cells.count > 1 }, filled.count { $0.cells.count == count }].map {
            $0 * 1000 / filled.count
        }
        return [isEven && isUntitled ? 1 : 0] + shares + [count]
    }

    private func isEven(from index: Int) -> Bool {
        rows[index...].allSatisfy { $0.filledCount == 0 || $0.cells.count == rows[index].cells.count }
    }

    /// The first row, unless that is a title: much narrower than the table, with headings and records below it.
    var headerIndex: Int? {
        guard let first = rows.firstIndex(where: { $0.filledCount > 0 }) else { return nil }
        guard mayHaveTitle else { return first }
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
        let startsWithNumber: Bool = row.cells.first { !$0.isEmpty }.map(Row.isNumber) == true
        guard !startsWithNumber, !row.cells.contains(where: { $0.contains("@") }) else { return false }
        let isSetOff: Bool =
            rows[index - 1].filledCount == 0 || rows[title].cells.count == row.cells.count || rows[title].isComment
        guard !isSetOff else { return true }
        // "Paris,France" under "city" may as well be a cell that lacks its quotes, so it takes a sign that it is not.
        guard isEven(from: index), dialect.separator != "|", !row.cells.contains(where: Row.isNumber) else {
            return false
        }
        let hasNumbersBelow: Bool = rows[(index + 1)...].contains { $0.cells.contains(where: Row.isNumber) }
        let hasUsualHeading: Bool = row.cells.contains { ["id", "name", "code", "title"].contains($0.lowercased()) }
        return hasNumbersBelow || hasUsualHeading
    }

    private func isTitle(at index: Int, above tableWidth: Int) -> Bool {
        let row: Row = rows[index]
        guard row.filledCount > 0, !row.isComment else { return true }
        guard row.width < tableWidth else { return false }
        let standsApart: Bool = rows.dropFirst(index + 1).first?.filledCount == 0 || row.cells[0].hasPrefix("#")
        return row.filledCount == 1 || row.filledCount * 2 < tableWidth || standsApart
    }
}
