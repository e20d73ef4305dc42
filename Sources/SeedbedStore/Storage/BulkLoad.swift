import SeedbedSQL

/// The filling of an empty collection. An index that only grows at its end is kept up as the rows go in, beside the
/// reading of the seeds. Any other is quicker to build afterwards, unless the seeds are small.
package final class BulkLoad {
    private let records: RecordScope
    private let insert: BulkInsert
    /// One for each level.
    private let targets: [BulkInsert.Target]
    private var mayDropIDIndex: Bool

    /// Runs `body`, which may do nothing with the store but `RowWriter.insert`. Throws a `constraint` error if two
    /// top-level records share an id.
    package static func fill(_ records: RecordScope, isSmall: Bool, _ body: () throws -> Void) throws {
        let transaction: Transaction = records.transaction
        let keepsIndexes: Bool = isSmall && !records.database.costs.hasRoundTrips
        let bulk = try BulkLoad(records, keepsIndexes: keepsIndexes)
        transaction.bulk = bulk
        defer {
            bulk.insert.waitForSentBatches()
            transaction.bulk = nil
        }
        try body()
        try bulk.insert.finish()
        guard !keepsIndexes else { return }
        // In PostgreSQL a repeated id would otherwise end the transaction, with other seeds still to be checked.
        try transaction.savepoint {
            for table in records.table.flattened { try table.finishFilling(in: records.database) }
            try records.database.flush()
        }
    }

    private init(_ records: RecordScope, keepsIndexes: Bool) throws {
        mayDropIDIndex = !keepsIndexes
        let insert = BulkInsert(records.database)
        self.records = records
        self.insert = insert
        targets = records.table.flattened.map { insert.target($0.sql, columns: $0.columns) }
        // The totals cannot be loaded later, when another thread has the database.
        for table in records.table.flattened {
            _ = try records.transaction.totals[LevelTotals.Key(table: table, owner: records.owner)]
        }
        if records.database.costs.hasRoundTrips {
            try dropTopLevelIndexes()
        } else if !keepsIndexes {
            try records.table.dropIndexes(sparingID: true, in: records.database)
        }
    }

    /// `fill` appends one value for each column of the level's table.
    @inline(__always) func add(toLevel number: Int, _ fill: (inout RowBatch) -> Void) throws {
        try insert.add(to: targets[number], fill)
    }

    /// Drops the top level's index of ids. Children's indexes begin with their parent, and so always grow at the end.
    func dropTopLevelIndexes() throws {
        guard mayDropIDIndex else { return }
        mayDropIDIndex = false
        try insert.finish()
        try records.table.dropIndexes(in: records.database)
    }
}
