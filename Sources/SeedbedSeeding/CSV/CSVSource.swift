import SeedbedBase
import SeedbedCSV
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The records of a CSV file, a row for each.
struct CSVSource: FileSource {
    /// The records of a child level, in a file of their own.
    struct Children: Sendable {
        let source: CSVSource
        let parentHeadings: [String]
    }

    let file: SeedFile
    let fileDigest: String
    let survey: CSVSurvey
    let level: Level
    var settings = CSVSettings()
    var children: [Children] = []
    /// Where a collection has several files, what all of them have under each heading.
    var cellsByHeading: [String: CSVSurvey.Column] = [:]
    var storedFields: KnownFields?

    var digest: String {
        let parts: [String] = [fileDigest, "csv", settings.text?.description ?? ""] + children.map(\.source.digest)
        return SHA256.of(parts: parts.map { ByteSlice($0.utf8) }).hex
    }

    var extent: Int { file.size }
    var filePaths: [String] { [file.path] + children.flatMap(\.source.filePaths) }
    var reading: Reading { Reading(file: file.path.fileName) }

    var whereabouts: String? {
        let shown: String = survey.headings.filter { !$0.isEmpty }.prefix(3).map { JSON($0).brief }.joined(
            separator: ", ")
        let line: String = survey.header.title == nil ? "" : " in line \(survey.header.position.line)"
        return "\(file.path), under the headings \(shown)\(survey.headings.count > 3 ? ", ..." : "")\(line)"
    }

    var remarks: [String] {
        let inferred = Set(columns.filter { $0.origin == .cells }.map(\.heading))
        return survey.remarks(on: file, isInferred: inferred.contains)
    }

    /// Those that have a heading.
    var columns: [CSVColumn] {
        let headings = Set(survey.headings)
        return survey.headings.enumerated().filter { !$1.isEmpty }.map { index, heading in
            CSVColumn(
                index, path: settings.columns[JSON(heading)]?.path ?? path(for: heading, among: headings), of: self)
        }
    }

    func scan(_ body: (JSON, Position) throws -> Void) throws {
        try checkHeadings()
        let records = try CSVRecords(of: self)
        try forEachRow { row in try body(records.record(from: row), row.position) }
        try records.finish()
    }

    /// Throws if what was taken for the headings is more likely a record.
    private func checkHeadings() throws {
        let place: String = file.place(line: survey.header.position.line, heading: nil)
        if let title = survey.header.title, let stored = storedFields, stored[JSON(title)] != nil,
            survey.headings.allSatisfy({ stored[JSON($0)] == nil })
        {
            throw SeedProblems([
                "\(place): this row has more cells than the headings above it. "
                    + "Put quotes around a cell that holds the separator."
            ])
        }
        let first: String = survey.headings[0]
        let isNamed: Bool = level.fields[JSON(first)] != nil || settings.columns[JSON(first)] != nil
        guard survey.header.looksLikeRecord, !isNamed else { return }
        throw SeedProblems([
            "\(place): this row looks like a record. Put a row of headings above it, or give the manifest's \"csv\" "
                + #"its "headings". If these are the headings, give it "firstLine": \#(survey.header.position.line)."#
        ])
    }

    /// Visits the rows that are records.
    @inline(__always) func forEachRow(_ body: (CSVRow) throws -> Void) throws {
        let header: CSVHeader = survey.header
        try placingErrors { source in
            try CSVReader(source, dialect: header.dialect).forEachRow(from: header.firstRow) { row in
                if header.isRecord(row) { try body(row) }
                return true
            }
        }
        try file.checkUnchanged()
    }

    func placingErrors<Result>(_ body: (@escaping ByteSource) throws -> Result) throws -> Result {
        do { return try file.readCSV(headings: survey.headings, body) } catch let change as CSVColumn.ChangedType {
            let heading: String? = change.error.column.map { survey.headings[$0] }
            var refusal = UpgradeRefusal(
                "\(file.place(line: change.error.line, heading: heading)): \(change.error.reason)")
            refusal.yieldsToFreshStart = false
            throw refusal
        }
    }

    func place(of path: JSONPath, inRecordAt position: Position) -> String {
        let column: CSVColumn? = columns.first { path.steps.starts(with: $0.path) }
        let place: String = file.place(line: position.line, heading: column?.heading)
        return path.steps.count > column?.path.count ?? 0 ? "\(place): \(path)" : place
    }

    func keepingTypes(of stored: StoredCollection, at level: Level) -> any RecordSource {
        var source: CSVSource = self
        source.storedFields = level.knownFields(among: stored.shapes)
        source.children = children.map { child in
            let former: Level? = level.children.first { $0.key == child.source.level.key }
            let kept = former.flatMap { child.source.keepingTypes(of: stored, at: $0) as? CSVSource }
            return Children(source: kept ?? child.source, parentHeadings: child.parentHeadings)
        }
        return source
    }

    func replacing(content: Bytes) throws -> any FileSource {
        let file = SeedFile(path: file.path, content: content)
        return CSVSource(
            file: file, fileDigest: "", survey: try CSVSurvey(of: file, settings: settings), level: level,
            settings: settings,
            children: children, cellsByHeading: cellsByHeading, storedFields: storedFields)
    }

    /// A heading is one key if a field has it as that, or if another column has the key before one of its dots.
    private func path(for heading: String, among headings: Set<String>) -> [JSON] {
        let path: [JSON] = Heading.keys(in: heading)
        guard path.count > 1, level.fields[JSON(heading)] == nil, storedFields?[JSON(heading)] == nil else {
            return [JSON(heading)]
        }
        let outerNames: [String] = (1..<path.count).map { Heading.joining(Array(path[..<$0])) }
        return outerNames.contains(where: headings.contains) ? [JSON(heading)] : path
    }
}

extension [any FileSource] {
    /// The same, where a column has one type through all the CSV files.
    var sharingColumnTypes: [any FileSource] {
        var cells: [String: CSVSurvey.Column] = [:]
        for case let source as CSVSource in self {
            for (heading, column) in zip(source.survey.headings, source.survey.columns) {
                cells[heading, default: column].join(column)
            }
        }
        return map { part in
            guard var source = part as? CSVSource else { return part }
            source.cellsByHeading = cells
            return source
        }
    }
}
