import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

/// Makes records of the rows of a CSV file, during one reading of it.
final class CSVRecords {
    /// Rows that follow each other in a file and have one parent.
    private typealias Run = (start: Position, end: Int)

    private let source: CSVSource
    private let template: RecordTemplate
    private let children: [CSVRecords]
    private var text = ByteBuffer()
    /// For a file of children: where those of each parent are, until they are taken.
    private var runs: [ByteKey: [Run]] = [:]

    init(of source: CSVSource, parentHeadings: [String] = []) throws {
        self.source = source
        children = try source.children.map { try CSVRecords(of: $0.source, parentHeadings: $0.parentHeadings) }
        template = try RecordTemplate(for: source.columns.filter { !parentHeadings.contains($0.heading) }, of: source)
        if !parentHeadings.isEmpty { try findRuns(under: parentHeadings) }
    }

    /// `ancestors` are the ids of the records above it.
    func record(from row: CSVRow, ancestors: [ByteSlice]? = nil) throws -> JSON {
        text.removeAll()
        try template.write(row, to: &text)
        let record: JSON = text.withView { JSON(copying: JSONView(trusting: $0)) }
        return children.isEmpty ? record : try addingChildren(to: record, ancestors: ancestors ?? [])
    }

    /// Throws if any child had no parent.
    func finish() throws {
        if let line = runs.values.map({ $0[0].start.line }).min() {
            throw SeedProblems([
                source.file.place(line: line, heading: nil)
                    + ": no record has this row's parent as its id. Correct it, or remove the row."
            ])
        }
        try source.file.checkUnchanged()
        for child in children { try child.finish() }
    }

    // MARK: Children

    private func addingChildren(to record: JSON, ancestors: [ByteSlice]) throws -> JSON {
        guard let id = source.level.id(in: record) else { return record }
        return try children.reduce(record) { record, child in
            let list: [JSON] = try child.takeRecords(under: ancestors + [id.utf8])
            return list.isEmpty ? record : record.setting(child.source.level.key, to: JSON(elements: list))
        }
    }

    private func takeRecords(under ancestors: [ByteSlice]) throws -> [JSON] {
        guard let found = runs.removeValue(forKey: Self.key(of: ancestors)) else { return [] }
        var records: [JSON] = []
        try source.placingErrors { bytes in
            for run in found {
                try CSVReader(bytes, dialect: source.survey.header.dialect).forEachRow(from: run.start, upTo: run.end) {
                    records.append(try record(from: $0, ancestors: ancestors))
                    return true
                }
            }
        }
        return records
    }

    private func findRuns(under headings: [String]) throws {
        let indexes: [Int] = try headings.map { heading in
            if let index = source.survey.headings.firstIndex(of: heading) { return index }
            let place: String = source.file.place(line: source.survey.header.position.line, heading: nil)
            throw SeedProblems(["\(place): there is no column \(JSON(heading).brief) for the parents' ids. Add it."])
        }
        try source.forEachRow { row in
            let key: ByteKey = Self.key(of: indexes.map { row.content($0)[...] })
            var run: Run = (row.position, row.endOffset)
            if runs[key]?.last?.end == row.position.offset, let earlier = runs[key]?.popLast() {
                run.start = earlier.start
            }
            runs[key, default: []].append(run)
        }
    }

    private static func key(of ids: [ByteSlice]) -> ByteKey { ByteKey(JSON(elements: ids.map(JSON.init(utf8:))).bytes) }
}
