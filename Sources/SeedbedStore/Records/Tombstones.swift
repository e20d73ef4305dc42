import SeedbedJSON
import SeedbedSQL

/// What is left of the records that were deleted from a `RecordScope`. A tombstone with an id tells the change feed of
/// a deletion. One with a pristine record keeps an upgrade from bringing that seed back.
package struct Tombstones {
    private let records: RecordScope
    private var database: any Database { records.database }
    private var condition: SQL { "level = \(text: records.table.name) AND parent = \(records.parent)" }

    package init(_ records: RecordScope) { self.records = records }

    /// The seed records that were deleted, as they were seeded and in their old order.
    package func seeds() throws -> [(row: Row, origin: Origin)] {
        let sql: SQL = """
            SELECT key, pristine, origin, seed_key, pristine, CAST(0 AS BIGINT) FROM seedbed_tombstones
            WHERE \(condition) AND pristine IS NOT NULL \(orderBy: "key, changed")
            """
        return try database.all(sql) { (Row($0), Origin($0, at: 2)) }
    }

    /// The first deletions after a change, in order.
    func events(after change: Int, limit: Int) throws -> [ChangeFeed.Event] {
        let sql: SQL = """
            SELECT changed, key, id FROM seedbed_tombstones WHERE \(condition) AND changed > 0 AND changed > \(change)
            \(orderBy: "changed") LIMIT \(limit)
            """
        return try database.all(sql) {
            ChangeFeed.Event(change: $0.integer(0), key: $0.integer(1), deletedID: JSON(trusting: $0.bytes(2)[...]))
        }
    }

    package func add(key: Int, origin: Origin, id: JSON? = nil, change: Int = 0) throws {
        try database.run(
            """
            INSERT INTO seedbed_tombstones VALUES (\(text: records.table.name), \(records.parent), \(change),
            \(SQLValue(json: id)), \(key), \(origin.flags), \(SQLValue(json: origin.seedKey)),
            \(SQLValue(json: origin.pristine)))
            """)
    }

    /// Brings one of `seeds` up to date, so that the release after next still recognises it.
    package func update(_ seed: Row, to origin: Origin) throws {
        try database.run(
            """
            UPDATE seedbed_tombstones SET origin = \(origin.flags), seed_key = \(SQLValue(json: origin.seedKey)),
            pristine = \(SQLValue(json: origin.pristine))
            WHERE \(condition) AND key = \(seed.key) AND pristine = \(.text(seed.body.bytes))
            """)
    }

    /// For when the parent has a new key.
    func move(toParent key: Int) throws {
        try database.run("UPDATE seedbed_tombstones SET parent = \(key) WHERE \(condition)")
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
