import SeedbedBase
import SeedbedSQL
import SeedbedSchema

/// One of the indexes that the database keeps: siblings in the order of some sort terms, with ties in key order.
final class StoredIndex {
    private let records: RecordScope
    private let number: Int

    init?(_ terms: [SortTerm], of records: RecordScope) {
        guard let number = records.level.indexes.firstIndex(of: terms) else { return nil }
        self.records = records
        self.number = number
    }

    var terms: [SortTerm] { records.level.indexes[number] }

    /// True when this index lists rows in key order, as the index of ids does while ids ascend.
    var followsKeys: Bool {
        get throws { try number == 0 && records.table.hasOneParent && records.totals.lastID < .max }
    }

    /// For a range whose rows are in key order: it has one key, or the index follows keys.
    func walk(along range: KeyRange, after row: Int, _ body: Visitor) throws -> Bool {
        guard !range.isOneKey else {
            let match: SQL = records.database.dialect.match(column, range.low)
            return try records.scan(
                where: "parent = \(records.parent) AND \(match) AND key > \(row) \(orderBy: "key")", body)
        }
        let (first, last) = ends(of: range)
        // An empty range gives 0 for both.
        let ends = try records.database.first("SELECT (\(first)), (\(last))") {
            (first: $0.integer(0), last: $0.integer(1))
        }
        guard let ends, ends.last > row, ends.last < .max, ends.first <= ends.last else { return true }
        return try records.scan(keys: max(ends.first, row + 1)..<(ends.last + 1), body)
    }

    func walk(over range: KeyRange, backwards: Bool, _ body: Visitor) throws -> Bool {
        if try !backwards && (range.isOneKey || !records.database.costs.hasRoundTrips && followsKeys) {
            return try walk(along: range, after: 0, body)
        }
        let direction: SQL = backwards ? " DESC" : ""
        guard try followsKeys else {
            let order: SQL = number == 0 ? "id\(direction)" : "\(column)\(direction), key\(direction)"
            let sql: SQL = records.database.dialect.select(
                "key, body", from: records.table.sql, by: column, where: condition(range), "\(orderBy: order)")
            return try records.scan(sql, body)
        }
        let (first, last) = ends(of: range)
        return try records.scan(where: "key BETWEEN (\(first)) AND (\(last)) \(orderBy: "key\(direction)")", body)
    }

    /// Statements for the first and the last key in a range. Where the index follows keys, reading the table between
    /// the two saves a search for each row.
    private func ends(of range: KeyRange) -> (first: SQL, last: SQL) {
        let dialect: Dialect = records.database.dialect
        let table: SQL = records.table.sql
        let condition: SQL = condition(range)
        let first: SQL = dialect.select("key", from: table, by: column, where: condition, "ORDER BY id LIMIT 1")
        return (first, dialect.select("key", from: table, by: column, where: condition, "ORDER BY id DESC LIMIT 1"))
    }

    /// It need count no further than `limit`.
    /// The database cannot be stopped while it counts, so a long count is charged to the budget before it starts.
    func count(in range: KeyRange, limit: Int) throws -> Int {
        let short = 1 << 14
        let counted: Int = try countEntries(in: range, limit: min(limit, short))
        guard counted == short, limit > short else { return counted }
        try records.transaction.budget.spend(min(limit, records.totals.records) * 16)
        return try countEntries(in: range, limit: limit)
    }

    private func countEntries(in range: KeyRange, limit: Int) throws -> Int {
        let found: SQL = records.database.dialect.select(
            "parent", from: records.table.sql, by: column, where: condition(range), "LIMIT \(limit)")
        return try records.database.integer("SELECT count(*) FROM (\(found)) AS found")
    }

    private var column: SQL { records.table.keyColumns[number] }

    private func condition(_ range: KeyRange) -> SQL {
        let above: SQL = "parent = \(records.parent) AND \(column) >= \(blob: range.low)"
        return range.high.map { "\(above) AND \(column) < \(blob: $0)" } ?? above
    }
}
