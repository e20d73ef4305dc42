import SeedbedSQL
import SeedbedSchema

/// Makes, alters and drops the tables of collections, and keeps the catalog in step.
package struct CollectionTables {
    private let transaction: Transaction
    private var database: any Database { transaction.database }

    package init(_ transaction: Transaction) { self.transaction = transaction }

    /// Adds a collection, or gives one a new schema. Shared records at levels that the new schema lacks are dropped.
    package func define(_ schema: CollectionSchema, isSmall: Bool) throws -> RecordScope {
        guard let old = transaction.catalog[schema.name] else { return try add(schema, isSmall: isSmall) }
        guard old.schema.text != schema.text else {
            return RecordScope(in: transaction, table: old.commonTable, owner: 0)
        }
        var new = StoredCollection(schema, after: try old.generations.enumerated().map(droppingIfUnused))
        new.access = old.access
        new.seedDigest = old.seedDigest
        new.reading = old.reading
        new.hasCopies = old.hasCopies
        new.lastReset = old.lastReset
        try alter(old.commonTable.flattened, into: new.commonTable.flattened)
        for table in new.hasCopies ? new.copies.flattened : [] { try table.create(in: database) }
        transaction.catalog.update(schema.name) { $0 = new }
        let records = RecordScope(in: transaction, table: new.commonTable, owner: 0)
        try transaction.clock.tick(records.totalsKey)
        // Children in another order change every parent, and no row says so.
        if schema.root.reordersChildren(of: old.schema.root) { try ChangeFeed(records).beginHistory() }
        return records
    }

    /// Adds a collection that another store has, with its records, their ids and all that upgrades know of them.
    package func takeOver(_ name: String, from source: Transaction) throws {
        guard let stored = source.catalog[name], let original = try source.records(of: name) else { return }
        let records: RecordScope = try add(stored.schema, isSmall: false)
        transaction.catalog.update(name) { collection in
            collection.shapes = stored.shapes
            collection.seedDigest = stored.seedDigest
            collection.reading = stored.reading
            collection.schemaBeforeMigration = stored.schemaBeforeMigration
        }
        try Self.copy(original, to: records)
        for table in stored.commonTable.flattened {
            let key = LevelTotals.Key(table: table, owner: 0)
            let nextID: Int = try source.totals[key].nextID
            try transaction.totals.update(key) { $0.nextID = nextID }
            guard !source.catalog.isInLatestFormat else { continue }
            let ids: IDShape = try FormatOne.idShape(of: table, in: database)
            transaction.catalog.update(name) { $0.shapes[table.level.number].ids = ids }
        }
    }

    private func add(_ schema: CollectionSchema, isSmall: Bool) throws -> RecordScope {
        let new = StoredCollection(schema)
        for table in new.commonTable.flattened { try table.create(in: database, isSmall: isSmall) }
        transaction.catalog.add(new)
        let records = RecordScope(in: transaction, table: new.commonTable, owner: 0)
        try ChangeFeed(records).beginHistory()
        return records
    }

    private static func copy(_ source: RecordScope, to target: RecordScope) throws {
        func copyChildren(of key: Int, to newKey: Int) throws {
            for (from, to) in zip(source.children(of: key), target.children(of: newKey)) { try copy(from, to: to) }
        }
        try source.forEachEntry { row, origin in
            let record = NewRecord(id: source.id(of: row), body: row.body, origin: origin)
            try RowWriter(target).insert(record, key: row.key, isLast: source.isTopLevel)
            try copyChildren(of: row.key, to: row.key)
        }
        guard source.transaction.catalog.isInLatestFormat else { return }
        try RemovedSeeds(source).forEachEntry { row, origin in
            try copyChildren(of: row.key, to: RemovedSeeds(target).add(origin))
        }
    }

    private func droppingIfUnused(
        number: Int, _ generation: StoredCollection.Generation
    ) throws -> StoredCollection.Generation {
        guard let root = generation.root else { return generation }
        let anyCopy: SQL =
            "SELECT 1 FROM seedbed_copies WHERE level = \(text: root.name) AND generation = \(number) LIMIT 1"
        guard try database.integer(anyCopy) == 0 else { return generation }
        try excludeReaders()
        for table in root.flattened { try database.run("DROP TABLE \(table.sql)") }
        return StoredCollection.Generation(schemaText: generation.schemaText)
    }

    /// Leaves a collection as if it had just been added. People's copies stay.
    package func empty(_ name: String) throws {
        guard let old = transaction.catalog[name] else { return }
        for table in old.commonTable.flattened {
            try drop(table)
            try table.create(in: database)
        }
        try ChangeFeed(RecordScope(in: transaction, table: old.commonTable, owner: 0)).beginHistory()
        let change: Int = transaction.clock.latest
        transaction.catalog.update(name) { collection in
            collection.shapes = old.shapes.map { _ in InferredShape() }
            collection.seedDigest = nil
            collection.lastReset = change
        }
    }

    /// Takes a collection out of a pre-built store. A writable store never drops one.
    package func remove(_ name: String) throws {
        for table in transaction.catalog[name]?.tables ?? [] { try drop(table) }
        transaction.catalog.remove(name)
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

    private func excludeReaders() throws {
        if let statement = database.dialect.excludeReaders { try database.run(statement) }
    }

    private func drop(_ table: Table) throws {
        try excludeReaders()
        try transaction.totals.save()
        try database.run("DROP TABLE \(table.sql)")
        try database.run("DELETE FROM seedbed_tombstones WHERE level = \(text: table.name)")
        for own: SQL in ["seedbed_tallies", "seedbed_removed"] {
            try database.run("DELETE FROM \(own) WHERE owner = 0 AND level = \(text: table.name)")
        }
    }
}
