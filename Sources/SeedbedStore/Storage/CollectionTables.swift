import SeedbedSQL
import SeedbedSchema

/// Makes, alters and drops the tables of collections, and keeps the catalog in step.
package struct CollectionTables {
    private let transaction: Transaction
    private var database: any Database { transaction.database }

    package init(_ transaction: Transaction) { self.transaction = transaction }

    /// Adds a collection, or gives one a new schema. Levels that the new schema lacks are dropped with their records.
    package func define(_ schema: CollectionSchema) throws -> RecordScope {
        var new = StoredCollection(schema)
        let records = RecordScope(in: transaction, table: new.commonTable, owner: 0)
        guard let old = transaction.catalog[schema.name] else {
            for table in new.commonTable.flattened { try table.create(in: database) }
            transaction.catalog.collections.append(new)
            try ChangeFeed(records).beginHistory()
            return records
        }
        guard old.schema.text != schema.text else { return records }
        new.access = old.access
        new.seedDigest = old.seedDigest
        new.hasCopies = old.hasCopies
        try alter(old.tables, into: new.tables)
        transaction.catalog.update(schema.name) { $0 = new }
        try transaction.clock.tick(records.totalsKey)
        // Children in another order change every parent, and no row says so.
        if Self.reordersChildren(from: old.tables, to: new.tables) {
            try ChangeFeed(records).beginHistory()
            try People(transaction).forEachCopy(of: schema.name) { copy in
                if try copy.totals.historyStart > 0 { try ChangeFeed(copy).beginHistory() }
            }
        }
        return records
    }

    /// Leaves a collection as if it had just been added. People's copies stay.
    package func empty(_ name: String) throws {
        guard let old = transaction.catalog[name] else { return }
        for table in old.commonTable.flattened {
            try drop(table)
            try table.create(in: database)
        }
        transaction.catalog.update(name) { collection in
            collection.shapes = old.shapes.map { _ in InferredShape() }
            collection.seedDigest = nil
        }
        try ChangeFeed(RecordScope(in: transaction, table: old.commonTable, owner: 0)).beginHistory()
    }

    /// Takes a collection out of a pre-built store. A writable store never drops one.
    package func remove(_ name: String) throws {
        guard let index = transaction.catalog.index(of: name) else { return }
        for table in transaction.catalog.collections.remove(at: index).tables { try drop(table) }
    }

    private func alter(_ oldTables: [Table], into newTables: [Table]) throws {
        for table in oldTables where !newTables.contains(where: { $0.name == table.name }) { try drop(table) }
        for table in newTables {
            guard let old = oldTables.first(where: { $0.name == table.name }) else {
                try table.create(in: database)
                continue
            }
            if table.keyNames != old.keyNames { try excludeReaders() }
            try table.reindex(from: old, in: database)
        }
    }

    private static func reordersChildren(from oldTables: [Table], to newTables: [Table]) -> Bool {
        newTables.contains { table in
            table.level.number > 0 && oldTables.contains { $0.name == table.name && $0.level.sort != table.level.sort }
        }
    }

    private func excludeReaders() throws {
        if let statement = database.dialect.excludeReaders { try database.run(statement) }
    }

    private func drop(_ table: Table) throws {
        try excludeReaders()
        try transaction.totals.save()
        try database.run("DROP TABLE \(table.sql)")
        try database.run("DELETE FROM seedbed_tombstones WHERE level = \(text: table.name)")
        try database.run("DELETE FROM seedbed_tallies WHERE level = \(text: table.name)")
    }
}
