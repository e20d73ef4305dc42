import SeedbedSQL
import SeedbedSchema

/// One person's copy of one collection, and how far it is behind the schema and the shared records.
package struct Copy {
    /// As `followedVersion`: the copy is from format 1, and its records do not say what they were copied from.
    static let unknownVersion = -1
    /// In place of a person, for the copy that was made when such a store was migrated.
    static let formatOneOwner = -1

    private let transaction: Transaction
    private let collection: StoredCollection
    private let owner: Int
    private let generation: Int
    /// The version of the shared records that it has taken the changes of.
    private let followedVersion: Int

    /// Nil if there is none.
    init?(of name: String, owner: Int, in transaction: Transaction) throws {
        guard let collection = transaction.catalog[name], collection.hasCopies else { return nil }
        let sql: SQL = """
            SELECT generation, followed FROM seedbed_copies WHERE owner = \(owner) AND level = \(text: collection.copies.name)
            """
        guard let state = try transaction.database.first(sql, { ($0.integer(0), $0.integer(1)) }) else { return nil }
        self.transaction = transaction
        self.collection = collection
        self.owner = owner
        (generation, followedVersion) = state
    }

    /// Whether it still has an earlier schema. Its `records` cannot be used until it has moved on.
    package var isOutdated: Bool { generation < collection.generation }

    /// Whether it follows the shared records, and they have changed.
    package var isBehind: Bool {
        get throws { try collection.access.copiesFollow && shared.totals.version != followedVersion }
    }

    package var records: RecordScope { RecordScope(in: transaction, table: collection.copies, owner: owner) }
    package var shared: RecordScope { RecordScope(in: transaction, table: collection.commonTable, owner: 0) }

    package var knowsItsSeeds: Bool { followedVersion != Self.unknownVersion }

    /// Whether the shared records have been numbered afresh since it last took their changes.
    package var hasMissedReset: Bool { collection.lastReset > max(0, followedVersion) }

    /// For one that does not know its seeds: the nearest thing to them.
    package var standInForSeeds: Copy? {
        get throws { try Copy(of: collection.name, owner: Self.formatOneOwner, in: transaction) }
    }

    /// The schema that it has, and each that has followed.
    package var schemas: [CollectionSchema] { get throws { try collection.schemas(from: generation) } }

    /// Copies the shared records for someone who has no copy of them.
    static func make(of name: String, owner: Int, in transaction: Transaction) throws {
        guard let collection = transaction.catalog[name] else { return }
        let shared = RecordScope(in: transaction, table: collection.commonTable, owner: 0)
        guard try Person.mayHold(shared.sizeWithChildren) else {
            throw Refusal(
                .overQuota,
                "The shared \(name) are more than a person may hold, 10,000 records and 16 MiB, so they cannot be copied."
            )
        }
        if !collection.hasCopies {
            for table in collection.copies.flattened { try table.create(in: transaction.database) }
            transaction.catalog.update(name) { $0.hasCopies = true }
        }
        let own = RecordScope(in: transaction, table: collection.copies, owner: owner)
        try copy(shared, to: own)
        try ChangeFeed(own).beginHistory()
        try transaction.database.run(
            """
            INSERT INTO seedbed_copies
            VALUES (\(owner), \(text: collection.copies.name), \(collection.generation), \(shared.totals.version))
            """)
    }

    /// Moves its rows, as they are, into the tables of the present schema. Those of a level that has gone are erased.
    package func moveToPresentTables() throws {
        guard let old = storedRecords else { return }
        try Self.move(old, to: records)
        if records.level.reordersChildren(of: old.level) { try ChangeFeed(records).beginHistory() }
        try update("generation = \(collection.generation)")
    }

    /// Notes that it has taken all the changes to the shared records so far.
    package func noteFollowed() throws { try update("followed = \(shared.totals.version)") }

    func erase() throws {
        guard let storedRecords else { return }
        try RowWriter(storedRecords).eraseAll()
        try Tombstones(storedRecords).removeAll()
    }

    /// In the tables of its own generation.
    private var storedRecords: RecordScope? {
        collection.generations.dropFirst(generation).first?.root.map {
            RecordScope(in: transaction, table: $0, owner: owner)
        }
    }

    private func update(_ assignment: SQL) throws {
        try transaction.database.run(
            "UPDATE seedbed_copies SET \(assignment) WHERE owner = \(owner) AND level = \(text: collection.copies.name)"
        )
    }

    private static func copy(_ source: RecordScope, to target: RecordScope) throws {
        let writer = RowWriter(target)
        try source.forEachEntry { row, _ in
            let key: Int = try writer.nextCreatedKey()
            try writer.insert(
                NewRecord(id: source.id(of: row), body: row.body, origin: Origin(isSeeded: true)), key: key)
            for (from, to) in zip(source.children(of: row.key), target.children(of: key)) { try copy(from, to: to) }
        }
    }

    private static func move(_ source: RecordScope, to target: RecordScope) throws {
        let table: Table = target.table
        let keptColumns = SQL(list: table.columns.dropLast(table.keyColumns.count))
        try source.forEachEntry { row, _ in
            // A top-level id's field may be getting another name, so its sort key is kept too.
            let sortKeys: [SQL] =
                ["id"] + table.keyColumns.indices.dropFirst().map { "\(table.sortKey($0, of: row.body))" }
            try source.database.run(
                """
                INSERT INTO \(table.sql) (\(SQL(list: table.columns)))
                SELECT \(keptColumns), \(SQL(list: sortKeys)) FROM \(source.table.sql) WHERE key = \(row.key)
                """)
            for children in source.children(of: row.key) {
                let counterpart: RecordScope? = target.children(of: row.key).first {
                    $0.table.name == children.table.name
                }
                if let counterpart { try move(children, to: counterpart) } else { try RowWriter(children).eraseAll() }
            }
        }
        try source.database.run("DELETE FROM \(source.table.sql) WHERE \(source.condition)")
    }
}

extension StoredCollection {
    func schemas(from generation: Int) throws -> [CollectionSchema] {
        try earlierGenerations.dropFirst(generation).map { try CollectionSchema(name: name, text: $0.schemaText) } + [
            schema
        ]
    }
}
