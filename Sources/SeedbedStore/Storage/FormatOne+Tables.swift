import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

// What the first write does to the tables of a store that version 1.0.0 made.
extension FormatOne {
    static let missingTables: [String] = ["seedbed_removed", "seedbed_copies"]

    static func migrateTables(in transaction: Transaction) throws {
        try Catalog.createTables(in: transaction.database)
        try moveDeletedSeeds(in: transaction.database)
        for collection in transaction.catalog.collections {
            for table in collection.commonTable.flattened {
                let ids: IDShape = try idShape(of: table, in: transaction.database)
                transaction.catalog.update(collection.name) { $0.shapes[table.level.number].ids = ids }
            }
            if collection.hasCopies { try listCopies(of: collection, in: transaction) }
        }
    }

    /// Format 1 kept them in the tombstones, at every level. People's records had no seeds.
    private static func moveDeletedSeeds(in database: any Database) throws {
        let statements: [SQL] = [
            """
            INSERT INTO seedbed_removed SELECT -row_number() OVER (ORDER BY level, parent, key, changed), 0, level, parent,
            origin, seed_key, pristine, 0 FROM seedbed_tombstones WHERE pristine IS NOT NULL
            """,
            "DELETE FROM seedbed_tombstones WHERE id IS NULL",
            "UPDATE seedbed_tombstones SET origin = 0, seed_key = NULL, pristine = NULL WHERE pristine IS NOT NULL",
        ]
        for statement in statements { try database.run(statement) }
    }

    /// Judged by the first seed, and by whether any record has an id of either type.
    static func idShape(of table: Table, in database: any Database) throws -> IDShape {
        var ids = IDShape()
        let columns: SQL = "key, pristine, origin, seed_key, pristine, tree_hash"
        let seeds: [SQL] = [
            "SELECT \(Table.entryColumns) FROM \(table.sql) WHERE \(Origin.isSeededCondition) ORDER BY key LIMIT 1",
            "SELECT \(columns) FROM seedbed_removed WHERE owner = 0 AND level = \(text: table.name) LIMIT 1",
        ]
        for sql in seeds {
            guard let (row, origin) = try database.first(sql, \.entry) else { continue }
            row.body.withView { ids.observe(seedID: origin.hasAssignedID ? nil : table.level.id(in: $0)) }
        }
        for type: Types in [.integer, .string] where !ids.seeded.contains(type) {
            let range: KeyRange = .ids(of: type)
            let sql: SQL =
                "SELECT 1 FROM \(table.sql) WHERE id >= \(blob: range.low) AND id < \(blob: range.high ?? []) LIMIT 1"
            if try database.integer(sql) == 1 { ids.observe(other: type) }
        }
        return ids
    }

    /// These copies do not say what they were copied from. The shared records of this moment are the nearest thing, and
    /// are kept in case the copies come to follow them.
    private static func listCopies(of collection: StoredCollection, in transaction: Transaction) throws {
        try transaction.database.run(
            """
            INSERT INTO seedbed_copies SELECT owner, level, 0, \(SQL(constant: Copy.unknownVersion)) FROM seedbed_tallies
            WHERE level = \(text: collection.copies.name) AND born > 0
            """)
        do { try Copy.make(of: collection.name, owner: Copy.formatOneOwner, in: transaction) } catch is Refusal {
            // They are too large to follow in any case.
        }
    }
}
