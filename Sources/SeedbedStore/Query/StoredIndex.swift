import SeedbedBase
import SeedbedSQL
import SeedbedSchema

/// One of the indexes that the database keeps.
final class StoredIndex: Index {
    private let records: Siblings
    private let number: Int

    init?(_ terms: [SortTerm], of records: Siblings) {
        guard let number = records.level.indexes.firstIndex(of: terms) else { return nil }
        self.records = records
        self.number = number
    }

    var terms: [SortTerm] { records.level.indexes[number] }

    /// So it is for the index of ids, for as long as they rise.
    var followsKeys: Bool {
        get throws { try number == 0 && records.table.hasOneParent && records.tally.lastID < .max }
    }

    func walk(equalTo key: Bytes, after row: Int, _ body: Visitor) throws -> Bool {
        let match: SQL = records.database.dialect.match(column, key)
        return try records.scan(where: "parent = \(records.parent) AND \(match) AND key > \(row) ORDER BY key", body)
    }

    func walk(over range: KeyRange, backwards: Bool, _ body: Visitor) throws -> Bool {
        if !backwards, range.isOneKey { return try walk(equalTo: range.low, after: 0, body) }
        let direction: SQL = backwards ? " DESC" : ""
        guard try followsKeys else {
            let order: SQL = number == 0 ? "id\(direction)" : "\(column)\(direction), key\(direction)"
            return try records.scan(by: column, where: condition(range), order: order, body)
        }
        // The index need find only the two ends. Reading the table between them saves a search for each row.
        let (first, last) = (
            select("key", in: range, "ORDER BY id LIMIT 1"), select("key", in: range, "ORDER BY id DESC LIMIT 1")
        )
        return try records.scan(where: "key BETWEEN (\(first)) AND (\(last)) ORDER BY key\(direction)", body)
    }

    func count(in range: KeyRange, limit: Int) throws -> Int {
        try records.database.integer("SELECT count(*) FROM (\(select("parent", in: range, "LIMIT \(limit)"))) AS found")
    }

    private var column: SQL { records.table.keyColumns[number] }

    private func condition(_ range: KeyRange) -> SQL {
        "parent = \(records.parent) AND \(column) >= \(blob: range.low) AND \(column) < \(blob: range.high)"
    }

    private func select(_ result: SQL, in range: KeyRange, _ ending: SQL) -> SQL {
        records.database.dialect.select(result, from: records.table.sql, by: column, where: condition(range), ending)
    }
}
