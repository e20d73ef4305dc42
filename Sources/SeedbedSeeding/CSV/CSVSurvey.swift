import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

/// What one reading of a whole CSV file shows: its headings, and what each column's cells look like.
struct CSVSurvey: Codable, Sendable {
    struct Column: Codable, Sendable {
        private var hasNumbers = false
        private var hasFractions = false
        private var hasBooleans = false
        private var hasText = false
        private(set) var hasDecimalComma = false

        var seenTypes: Types {
            [
                hasNumbers ? .integer : [], hasFractions ? .fraction : [], hasBooleans ? .boolean : [],
                hasText ? .text : [],
            ]
        }

        mutating func join(_ other: Column) {
            hasNumbers = hasNumbers || other.hasNumbers
            hasFractions = hasFractions || other.hasFractions
            hasBooleans = hasBooleans || other.hasBooleans
            hasText = hasText || other.hasText
            hasDecimalComma = hasDecimalComma || other.hasDecimalComma
        }

        @inline(__always) fileprivate mutating func observe(_ cell: ByteView, allowsDecimalComma: Bool) {
            guard !hasText, !cell.isEmpty else { return }
            if cell.isWholeNumber {
                hasNumbers = true
            } else if cell.isNumber() {
                hasNumbers = true
                if !JSONView(trusting: cell).isPlainInteger { hasFractions = true }
            } else if cell.spelledBoolean != nil {
                hasBooleans = true
            } else if allowsDecimalComma, cell.isNumber(point: ",") {
                hasNumbers = true
                hasFractions = true
                hasDecimalComma = true
            } else {
                hasText = true
            }
        }
    }

    let header: CSVHeader
    /// One for each column. It is empty for one that has no heading and no values.
    private(set) var headings: [String]
    private(set) var columns: [Column]

    init(of file: SeedFile) throws {
        header = try file.readCSV { try CSVHeader(of: $0, usual: file.path.fileExtension == "tsv" ? "\t" : ",") }
        headings = header.headings
        columns = try file.readCSV(headings: header.headings) { [header] in try Self.columns(of: $0, under: header) }
        try file.checkUnchanged()
        if headings[0].isEmpty, !columns[0].seenTypes.isEmpty { headings[0] = Self.unnamedFirstColumn }
        var seen: Set<JSON> = []
        if let repeated = headings.first(where: { !$0.isEmpty && !seen.insert(JSON($0)).inserted }) {
            let place: String = file.place(line: header.position.line, heading: repeated)
            throw SeedProblems(["\(place): two columns have this heading. Rename one."])
        }
    }

    /// Pandas and R write the names of the rows there.
    private static let unnamedFirstColumn = "index"

    private static func columns(of source: @escaping ByteSource, under header: CSVHeader) throws -> [Column] {
        var columns = Array(repeating: Column(), count: header.headings.count)
        let unnamed: [Int] = (1..<header.width).filter { $0 >= columns.count || header.headings[$0].isEmpty }
        let allowsDecimalComma: Bool = header.dialect.allowsDecimalComma
        try CSVReader(source, dialect: header.dialect).forEachRow(from: header.firstRow) { row in
            guard !row.isBlank else { return true }
            if row.count > header.width || !unnamed.isEmpty {
                try refuseStrayCells(in: row, at: unnamed, under: header)
            }
            for index in 0..<min(row.count, columns.count) {
                columns[index].observe(row[index], allowsDecimalComma: allowsDecimalComma)
            }
            return true
        }
        return columns
    }

    private static func refuseStrayCells(in row: CSVRow, at unnamed: [Int], under header: CSVHeader) throws {
        let stray: Int? = unnamed.first { !row.isBlank($0) }
        let headingsLine = "line \(header.position.line)"
        if let stray, stray < header.headings.count {
            throw CSVError(
                line: row.position.line,
                "column \(stray + 1) has a value, and no heading in \(headingsLine). Give it one.")
        }
        guard stray != nil || row.count > header.width else { return }
        throw CSVError(
            line: row.position.line,
            "this row has \(counted(row.count, "cell")), and \(headingsLine) has \(counted(header.headings.count, "heading")). "
                + "Put quotes around a cell that holds \(JSON(utf8: [header.dialect.separator])), or add a heading.")
    }
}

extension SeedFile {
    /// Puts this file's name, and a column's heading, to an error.
    func readCSV<Result>(headings: [String] = [], _ body: (@escaping ByteSource) throws -> Result) throws -> Result {
        do { return try body(open()) } catch let error as CSVError {
            let heading: String? = error.column.flatMap { headings.dropFirst($0).first }
            throw SeedProblems(["\(place(line: error.line, heading: heading)): \(error.reason)"])
        }
    }

    func place(line: Int, heading: String?) -> String {
        "\(path):\(line)" + (heading.map { ": column \(JSON($0).brief)" } ?? "")
    }
}
