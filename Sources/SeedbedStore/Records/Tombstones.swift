import SeedbedJSON
import SeedbedSQL

/// The ids of the top-level records that were deleted, for the change feed.
struct Tombstones {
    private let records: RecordScope
    private var database: any Database { records.database }
    private var condition: SQL { "level = \(text: records.table.name) AND parent = \(records.parent)" }

    init(_ records: RecordScope) { self.records = records }

    /// Selects the first deletions after a change, in order.
    func query(after change: Int, limit: Int) -> SQL {
        """
        SELECT changed, key, id FROM seedbed_tombstones WHERE \(condition) AND changed > 0 AND changed > \(change)
        \(orderBy: "changed") LIMIT \(limit)
        """
    }

    func add(key: Int, id: JSON, change: Int) throws {
        try database.run(
            """
            INSERT INTO seedbed_tombstones (level, parent, changed, id, key, origin)
            VALUES (\(text: records.table.name), \(records.parent), \(change), \(SQLValue(json: id)), \(key), 0)
            """)
    }

    func removeAll() throws { try database.run("DELETE FROM seedbed_tombstones WHERE \(condition)") }

    /// Removes a person's tombstones once there are too many. Their clients then sync afresh.
    func keepWithinQuota() throws {
        guard records.isPersonal else { return }
        let count: Int = try database.integer("SELECT count(*) FROM seedbed_tombstones WHERE \(condition)")
        guard count > Person.recordLimit else { return }
        try removeAll()
        try ChangeFeed(records).beginHistory()
    }
}
