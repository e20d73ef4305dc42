import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// The seed records that a list once had, and has no row for. One that a client deleted is kept as it was seeded, so
/// that no upgrade brings it back. One that left the seeds is kept as hashes, so that it gets its id again if it
/// returns.
///
/// Their keys are negative, and distinct in the whole store. Those of a removed record's children have it as parent.
package struct RemovedSeeds {
    private static let columns: SQL = "key, origin, seed_key, pristine, tree_hash"

    private let records: RecordScope
    private var database: any Database { records.database }
    private var atLevel: SQL { "owner = \(records.owner) AND level = \(text: records.table.name)" }
    private var inList: SQL { "\(atLevel) AND parent = \(records.parent)" }

    package init(_ records: RecordScope) { self.records = records }

    /// Visits those of the list, or of all the owner's lists at its level. Each row's body is its pristine record.
    package func forEachEntry(inAllLists: Bool = false, _ body: (Row, Origin) throws -> Void) throws {
        let sql: SQL = """
            SELECT \(Self.columns) FROM seedbed_removed WHERE \(inAllLists ? atLevel : inList)
            \(orderBy: "parent DESC, key DESC")
            """
        try database.scan(sql) {
            let (row, origin) = Self.entry($0)
            try body(row, origin)
            return true
        }
    }

    package func entry(key: Int, inAnyList: Bool = false) throws -> Entry? {
        try database.first(
            "SELECT \(Self.columns) FROM seedbed_removed WHERE key = \(key) AND \(inAnyList ? atLevel : inList)",
            Self.entry)
    }

    /// Gives its key.
    @discardableResult
    package func add(_ origin: Origin) throws -> Int {
        let transaction: Transaction = records.transaction
        let key: Int =
            try (transaction.lowestRemovedKey ?? database.integer("SELECT min(key) FROM seedbed_removed")) - 1
        transaction.lowestRemovedKey = key
        try database.run(
            """
            INSERT INTO seedbed_removed VALUES (\(key), \(records.owner), \(text: records.table.name), \(records.parent),
            \(origin.flags), \(SQLValue(json: origin.seedKey)), \(SQLValue(json: origin.pristineColumn)), \(origin.treeHash))
            """)
        return key
    }

    package func update(key: Int, to origin: Origin) throws {
        try database.run("UPDATE seedbed_removed SET \(origin.assignments) WHERE key = \(key) AND \(atLevel)")
    }

    /// Brings one into this list from another of its level.
    package func take(key: Int) throws {
        try database.run("UPDATE seedbed_removed SET parent = \(records.parent) WHERE key = \(key) AND \(atLevel)")
    }

    /// For a record that has come back as the row `newKey`, which inherits its removed children.
    package func forget(key: Int, replacedBy newKey: Int) throws {
        for children in records.children(of: key) { try RemovedSeeds(children).move(toParent: newKey) }
        try database.run("DELETE FROM seedbed_removed WHERE key = \(key) AND \(atLevel)")
    }

    /// For when the parent has a new key.
    func move(toParent key: Int) throws {
        try database.run("UPDATE seedbed_removed SET parent = \(key) WHERE \(inList)")
    }

    /// Forgets those of the list, and all below them.
    func forgetAll() throws {
        if records.hasChildLevels {
            for key in try database.all("SELECT key FROM seedbed_removed WHERE \(inList)", { $0.integer(0) }) {
                for children in records.children(of: key) { try RemovedSeeds(children).forgetAll() }
            }
        }
        try database.run("DELETE FROM seedbed_removed WHERE \(inList)")
    }

    private static func entry(_ row: any SQLRow) -> Entry {
        let origin = Origin(row, at: 1)
        return (Row(key: row.integer(0), body: origin.pristine ?? .emptyObject), origin)
    }
}
