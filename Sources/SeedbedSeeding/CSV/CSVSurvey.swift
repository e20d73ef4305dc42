import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

/// What one reading of a whole CSV file shows: its headings, and what each column's cells look like.
struct CSVSurvey: Codable, Sendable {
    struct Column: Codable, Sendable {
        private var hasNumbers = false
        private var hasFractions = false
        /// Whether one of those cannot be a whole number with a point for its thousands.
        private var hasSureFraction = false
        private var hasBooleans = false
        /// The line of the first cell that is neither a number nor a boolean.
        private(set) var firstTextLine: Int?
        /// Whether that cell, or all before it, looked like numbers.
        fileprivate var nearlyHasNumbers = false
        private(set) var hasDecimalComma = false

        var seenTypes: Types {
            [
                hasNumbers ? .integer : [], hasFractions ? .fraction : [], hasBooleans ? .boolean : [],
                firstTextLine != nil ? .text : [],
            ]
        }

        var mayHaveThousandsPoints: Bool { hasFractions && !hasSureFraction }

        mutating func join(_ other: Column) {
            hasNumbers = hasNumbers || other.hasNumbers
            hasFractions = hasFractions || other.hasFractions
            hasSureFraction = hasSureFraction || other.hasSureFraction
            hasBooleans = hasBooleans || other.hasBooleans
            firstTextLine = firstTextLine ?? other.firstTextLine
            hasDecimalComma = hasDecimalComma || other.hasDecimalComma
        }

        @inline(__always) mutating func observe(_ cell: ByteView, line: Int, allowsDecimalComma: Bool) {
            guard firstTextLine == nil, !cell.isEmpty else { return }
            if cell.isWholeNumber {
                hasNumbers = true
            } else if cell.isNumber() {
                hasNumbers = true
                guard !JSONView(trusting: cell).isPlainInteger else { return }
                hasFractions = true
                if !cell.mayHaveThousandsPoint { hasSureFraction = true }
            } else if cell.spelledBoolean != nil {
                hasBooleans = true
            } else if allowsDecimalComma, cell.isNumber(point: ",") {
                hasNumbers = true
                hasFractions = true
                hasDecimalComma = true
            } else {
                firstTextLine = line
                let hasGroups: Bool =
                    cell.first?.isDigit == true && cell.suffix(3).decimal != nil
                    && ",.".utf8.contains(cell.dropLast(3).last ?? 0)
                nearlyHasNumbers = !cell.isNumeral && (hasNumbers || hasGroups)
            }
        }
    }

    let header: CSVHeader
    /// One for each column. It is empty for one that has no heading and no values.
    private(set) var headings: [String]
    private(set) var columns: [Column]
    private(set) var hasDecimalComma = false
    /// That of the last row, if it starts with a word like "Total".
    private var totalLine: Int?

    init(of file: SeedFile, settings: CSVSettings) throws {
        let overrides = CSVHeader.Overrides(
            separator: settings.separator, line: settings.firstLine, headings: settings.headings)
        header = try file.readCSV {
            try CSVHeader(of: $0, usual: file.path.fileExtension == "tsv" ? "\t" : ",", overrides: overrides)
        }
        headings = header.headings
        columns = headings.map { _ in Column() }
        try file.readCSV(headings: headings) { try readRows(of: $0, size: file.size) }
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

    /// What its owner may not have meant. `isInferred` says which headings get their types from the cells.
    func remarks(on file: SeedFile, isInferred: (String) -> Bool) -> [String] {
        let texts: [String] = zip(headings, columns).compactMap { heading, column in
            guard column.nearlyHasNumbers, let line = column.firstTextLine, isInferred(heading) else { return nil }
            return
                "\(file.place(line: line, heading: heading)): this cell is not a plain number, so the column is text."
        }
        let total: String? = totalLine.map {
            "\(file.place(line: $0, heading: nil)): this row is a record too. If it is a total, remove it."
        }
        return texts.prefix(10) + (total.map { [$0] } ?? [])
    }

    private mutating func readRows(of source: @escaping ByteSource, size: Int) throws {
        let found: PartSurvey = try Self.findings(in: source, size: size, under: header)
        columns = found.columns
        hasDecimalComma = columns.contains { $0.hasDecimalComma && $0.firstTextLine == nil }
        guard let lastRow = found.lastRow else { return }
        let firstWord: ByteSlice = try source(lastRow.offset, 64).split { !$0.isAlphanumeric }.first ?? []
        if ["total", "totals", "sum"].contains(firstWord.text.lowercased()) { totalLine = lastRow.line }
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
