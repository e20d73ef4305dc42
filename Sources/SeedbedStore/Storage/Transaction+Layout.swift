import SeedbedSQL
import SeedbedSchema

extension Transaction {
    /// Adds a collection, or gives one a new schema. Levels that the new schema lacks are dropped with their records.
    @discardableResult
    package func define(_ schema: CollectionSchema) throws -> RecordScope {
        var new = StoredCollection(schema)
        let records = RecordScope(in: self, table: new.commonTable, owner: 0)
        guard let index = catalog.index(of: schema.name) else {
            for table in new.commonTable.flattened { try table.create(in: database) }
            catalog.collections.append(new)
            try records.beginHistory()
            return records
        }
        let old = catalog.collections[index]
        guard old.schema.text != schema.text else { return records }
        (new.access, new.seedDigest, new.hasCopies) = (old.access, old.seedDigest, old.hasCopies)
        let (oldTables, newTables) = (old.roots.flatMap(\.flattened), new.roots.flatMap(\.flattened))
        for table in oldTables where !newTables.contains(where: { $0.name == table.name }) { try drop(table) }
        for table in newTables {
            guard let earlier = oldTables.first(where: { $0.name == table.name }) else {
                try table.create(in: database)
                continue
            }
            if table.keyNames != earlier.keyNames { try excludeReaders() }
            try table.reindex(from: earlier, in: database)
        }
        catalog.collections[index] = new
        _ = try tick(records.totalsKey)
        // Children in another order change every parent, and no row says so.
        if newTables.contains(where: { table in
            table.level.number > 0 && oldTables.contains { $0.name == table.name && $0.level.sort != table.level.sort }
        }) {
            try records.beginHistory()
            try forEachCopy(of: schema.name) { if try $0.totals.historyStart > 0 { try $0.beginHistory() } }
        }
        return records
    }

    /// Leaves a collection as if it had just been added. People's copies stay.
    package func empty(_ name: String) throws {
        guard let index = catalog.index(of: name) else { return }
        let old = catalog.collections[index]
        for table in old.commonTable.flattened {
            try drop(table)
            try table.create(in: database)
        }
        catalog.collections[index].shapes = old.shapes.map { _ in InferredShape() }
        catalog.collections[index].seedDigest = nil
        try RecordScope(in: self, table: old.commonTable, owner: 0).beginHistory()
    }

    /// Takes a collection out of a pre-built store. A writable store never drops one.
    package func remove(_ name: String) throws {
        guard let index = catalog.index(of: name) else { return }
        for table in catalog.collections.remove(at: index).roots.flatMap(\.flattened) { try drop(table) }
    }

    func excludeReaders() throws { try database.dialect.excludeReaders.map(database.run) }

    private func drop(_ table: Table) throws {
        try excludeReaders()
        try saveTotals()
        try database.run("DROP TABLE \(table.sql)")
        try database.run("DELETE FROM seedbed_tombstones WHERE level = \(text: table.name)")
        try database.run("DELETE FROM seedbed_tallies WHERE level = \(text: table.name)")
    }
}
