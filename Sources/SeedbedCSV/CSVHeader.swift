import SeedbedBase
import SeedbedJSON

/// What the first rows of a file show: its dialect, and which row has the headings.
package struct CSVHeader: Codable, Sendable {
    /// What a manifest says in place of a guess.
    package struct Overrides: Sendable {
        let separator: UInt8?
        let line: Int?
        /// For a file that has none.
        let headings: [String]?

        package init(separator: UInt8? = nil, line: Int? = nil, headings: [String]? = nil) {
            self.separator = separator
            self.line = line
            self.headings = headings
        }
    }

    package private(set) var dialect: CSVDialect
    /// Empty for a column that has none.
    package let headings: [String]
    /// Where the row of headings starts, and what follows it. They are the same if the file has no such row.
    package let position: Position
    package let firstRow: Position
    /// How many cells a row may have. Some programs end every row but the first with one more separator.
    package let width: Int
    /// The first cell of the rows that were taken for a title, if there are any.
    package private(set) var title: String?
    /// Whether the row that was taken for the headings is more likely the first record.
    package private(set) var looksLikeRecord = false

    /// Of equally good ones, the first wins: a comma is the likeliest to be part of a cell.
    private static let separators: Bytes = Bytes("\t;,|".utf8)

    /// `usual` is the separator to assume if the rows show none.
    package init(of source: @escaping ByteSource, usual: Unicode.Scalar, overrides: Overrides) throws {
        let sample: CSVSample = try Self.bestSample(of: source, usual: usual, overrides: overrides)
        guard let index = sample.headerIndex else {
            throw sample.error
                ?? CSVError(line: overrides.line ?? 1, "the file is empty. For no records, write only the headings.")
        }
        let row: CSVSample.Row = sample.rows[index]
        let below: ArraySlice<CSVSample.Row> = sample.rows[(index + 1)...]
        let firstRecord: CSVSample.Row? = below.first { $0.filledCount > 0 }
        dialect = sample.dialect
        dialect.skipsSpaces = row.cells.count > 1 && row.spacedCount == row.cells.count - 1
        position = row.position
        headings = overrides.headings ?? row.cells
        width = max(headings.count, firstRecord?.cells.count ?? 0)
        var next: Position = row.position
        if overrides.headings == nil {
            next.offset = row.endOffset
            next.line = below.first?.position.line ?? sample.error?.line ?? position.line + 1
        }
        firstRow = next
        guard sample.mayHaveTitle else { return }
        title = sample.rows[..<index].flatMap(\.cells).first { !$0.isEmpty }
        looksLikeRecord = firstRecord.map(row.isOfAKind) ?? false
    }

    private static func bestSample(
        of source: @escaping ByteSource, usual: Unicode.Scalar, overrides: Overrides
    ) throws -> CSVSample {
        let opening: Bytes = try source(0, 64)
        // ASCII in UTF-16 has a zero beside each letter.
        guard !opening.prefix(4).contains(0) else { throw CSVError(line: 1, CSVError.notUTF8) }
        let (start, declared) = preamble(of: opening)
        let samples: [CSVSample] = try ((overrides.separator ?? declared).map { [$0] } ?? separators).map {
            try CSVSample(of: source, from: start, separator: $0, overrides: overrides)
        }
        let fallback: CSVSample = samples.first { $0.dialect.separator == usual } ?? samples[0]
        guard usual != "\t" || !fallback.isTable else { return fallback }
        return samples.filter(\.isTable).max { $0.score.lexicographicallyPrecedes($1.score) } ?? fallback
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
