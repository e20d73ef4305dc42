import SeedbedSQL

/// The filling of an empty collection. An index that only grows at its end is kept up as the rows go in, beside the
/// reading of the seeds. Any other is quicker to build afterwards.
final class BulkLoad {
    let insert: BulkInsert
    let targets: [BulkInsert.Target]
    /// One for each level, kept here because they change with every row.
    @exclusivity(unchecked) var levelTotals: [LevelTotals]
    private let records: RecordScope
    private var hasIDIndex = true

    fileprivate init(_ records: RecordScope) throws {
        levelTotals = try records.table.flattened.map {
            try records.transaction.totals(LevelTotals.Key(table: $0, owner: records.owner))
        }
        let insert = BulkInsert(records.database)
        self.records = records
        self.insert = insert
        targets = records.table.flattened.map { insert.target($0.sql, columns: $0.columns) }
    }

    /// That of the top level. Children's indexes begin with their parent, and so always grow at the end.
    func dropIDIndex() throws {
        guard hasIDIndex else { return }
        hasIDIndex = false
        try insert.finish()
        try records.table.dropIndexes(in: records.database)
    }
}

extension RecordScope {
    /// Fills an empty collection at speed: `insert` is all that `body` may do. Throws a `constraint` error if two
    /// top-level records share an id.
    package func inBulk(_ body: () throws -> Void) throws {
        let (tables, bulk) = (table.flattened, try BulkLoad(self))
        try database.isLocal ? table.dropIndexes(sparingID: true, in: database) : bulk.dropIDIndex()
        transaction.bulk = bulk
        defer {
            bulk.insert.abandon()
            transaction.bulk = nil
        }
        try body()
        try bulk.insert.finish()
        transaction.bulk = nil
        for (table, totals) in zip(tables, bulk.levelTotals) {
            try transaction.updateTotals(LevelTotals.Key(table: table, owner: owner)) { $0 = totals }
        }
        // In PostgreSQL a repeated id would otherwise end the transaction, with other seeds still to be checked.
        try transaction.savepoint {
            for table in tables { try table.finishFilling(in: database) }
            try database.flush()
        }
    }
}
