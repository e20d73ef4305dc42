import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

/// Makes records of the rows of a CSV file, during one reading of it.
final class CSVRecords {
    /// A member of the record: one column's value, or an object of several.
    private final class Member {
        /// Its key and a colon.
        let label: Bytes
        let column: CSVColumn?
        var members: [Member] = []
        var indexes: [JSON: Int] = [:]

        init(key: JSON, column: CSVColumn?) {
            label = Bytes(key.bytes) + ":".utf8
            self.column = column
        }
    }

    /// Rows that follow each other in a file and have one parent.
    private typealias Run = (start: Position, end: Int)

    private let source: CSVSource
    private let root = Member(key: "", column: nil)
    private let children: [CSVRecords]
    private var text = ByteBuffer()
    /// For a file of children: where those of each parent are, until they are taken.
    private var runs: [ByteKey: [Run]] = [:]

    init(of source: CSVSource, parentHeadings: [String] = []) throws {
        self.source = source
        children = try source.children.map { try CSVRecords(of: $0.source, parentHeadings: $0.parentHeadings) }
        for column in source.columns where !parentHeadings.contains(column.heading) { try add(column) }
        if !parentHeadings.isEmpty { try findRuns(under: parentHeadings) }
    }

    /// `ancestors` are the ids of the records above it.
    @inline(__always) func record(from row: CSVRow, ancestors: [ByteSlice] = []) throws -> JSON {
        text.removeAll()
        _ = try Self.append(root, from: row, to: &text)
        let record: JSON = text.withView { JSON(copying: JSONView(trusting: $0)) }
        return children.isEmpty ? record : try addingChildren(to: record, ancestors: ancestors)
    }

    /// Throws if any child had no parent.
    func finish() throws {
        if let line = runs.values.map({ $0[0].start.line }).min() {
            throw SeedProblems([
                "\(source.file.place(line: line, heading: nil)): no record has this row's parent as its id. Correct it, or remove the row."
            ])
        }
        try source.file.checkUnchanged()
        for child in children { try child.finish() }
    }

    private func add(_ column: CSVColumn) throws {
        var object: Member = root
        for (depth, key) in column.path.enumerated() {
            let isLast: Bool = depth == column.path.count - 1
            if let index = object.indexes[key] {
                object = object.members[index]
                guard isLast || object.column != nil else { continue }
                let place: String = source.file.place(line: source.survey.header.position.line, heading: column.heading)
                throw SeedProblems(["\(place): another column is for the same field. Rename one."])
            }
            object.indexes[key] = object.members.count
            object.members.append(Member(key: key, column: isLast ? column : nil))
            object = object.members[object.members.count - 1]
        }
    }

    /// Says whether the object has any member.
    private static func append(_ object: Member, from row: CSVRow, to text: inout ByteBuffer) throws -> Bool {
        text.append(literal: "{")
        let start: Int = text.count
        for member in object.members {
            if member.column?.empty == .absent, row[member.column?.index ?? 0].isEmpty { continue }
            let before: Int = text.count
            if before > start { text.append(literal: ",") }
            text.append(member.label)
            if try member.column?.append(from: row, to: &text) == nil, try !append(member, from: row, to: &text) {
                text.count = before
            }
        }
        defer { text.append(literal: "}") }
        return text.count > start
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
