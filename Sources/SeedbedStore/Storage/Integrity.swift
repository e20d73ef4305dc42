import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// Checks that throw if a store is damaged.
package enum Integrity {
    /// Reads every page of a SQLite store.
    package static func checkPages(in transaction: Transaction, thoroughly: Bool = true) throws {
        try (transaction.database as? SQLite)?.checkIntegrity(thoroughly: thoroughly)
    }

    /// Parses every record, and those below it. SQLite's own check cannot tell whether they are JSON.
    package static func checkRecords(_ records: RecordScope) throws {
        try records.forEachRow { row in
            let parsed: JSON? = try? JSON(parsing: Bytes(row.body.bytes))
            guard parsed.flatMap(records.level.id) != nil else {
                let text = JSON(JSON(copying: row.body).brief)
                throw Failure(
                    "a record of \(records.level.name) is damaged: \(text). Restore a backup, or build the store again."
                )
            }
            for children in records.children(of: row.key) { try checkRecords(children) }
        }
    }
}
