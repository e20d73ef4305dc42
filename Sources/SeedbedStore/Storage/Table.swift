import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// The table of one level. A row is a record's own JSON, beside what finds it and what orders it:
///
/// - `key` gives seed order and then creation order.
/// - `parent` is the parent's key; at the top, the owner: 0 for what is shared, else a person.
/// - `changed` is the number of a top-level record's latest change, or 0 since first seeding.
/// - `origin`, `seed_key`, `pristine` and `tree_hash` are its `Origin`.
/// - `id` and each further column hold the sort key for one of the level's indexes.
final class Table: Sendable {
    let level: Level
    let children: [Table]
    /// What totals, tombstones and change tokens know it by. It is the same in each generation of people's copies.
    let name: String
    let sqlName: String
    let sql: SQL
    /// Each generation has keys of its own, so that a row can keep its key when it moves on to the next.
    let firstCreatedKey: Int
    /// A hash of `name`, which is quicker to compare.
    let number: Int
    /// Whether all its rows have one parent, so that the table itself is in the order wanted.
    let hasOneParent: Bool
    let keyNames: [String]
    let keyColumns: [SQL]
    let columns: [SQL]
    // These are run for every row, so they are built once, and get their values through `binding`.
    /// Takes a value for each of `columns`.
    let insertion: SQL
    /// Takes a key, and the parent unless the table `hasOneParent`.
    let lookup: SQL
    /// Takes a parent.
    let listing: SQL

    /// Names come from hashes, since those of collections may be long, or differ only in case.
    init(_ level: Level, holdsCopies: Bool, generation: Int = 0, under parent: String? = nil) {
        let hash: Bytes = SHA256.of(
            texts: parent ?? (holdsCopies ? "copies" : "shared"), level.key.description,
            parent == nil ? "" : level.idKey.description)
        let label: Bytes = level.key.utf8.map(\.lowercased).filter { $0.isAlphanumeric }
        let name = "\(holdsCopies ? "own" : "records")_\(label.prefix(16).text)_\(hash.prefix(8).hex)"
        self.level = level
        self.name = name
        sqlName = generation == 0 ? name : "\(name)_\(generation)"
        sql = SQL(name: sqlName)
        firstCreatedKey = Row.firstCreatedKey + (generation << 40)
        number = hash.bigEndian
        hasOneParent = parent == nil && !holdsCopies
        children = level.children.map { Table($0, holdsCopies: holdsCopies, generation: generation, under: name) }
        keyNames =
            ["id"]
            + level.indexes.dropFirst().map { terms in
                let parts: [JSON] = terms.map {
                    [
                        JSON(elements: $0.path.map { $0.dottedName ?? $0 }), JSON($0.isDescending),
                        JSON($0.collation.rawValue),
                    ]
                }
                return "by_" + SHA256.of(JSON(elements: parts).bytes).prefix(6).hex
            }
        keyColumns = keyNames.map(SQL.init(name:))
        columns = ["key", "parent", "changed", "origin", "seed_key", "pristine", "tree_hash", "body"] + keyColumns
        insertion = "INSERT INTO \(sql) (\(SQL(list: columns))) VALUES (\(SQL(values: columns.map { _ in .null })))"
        let select: SQL = "SELECT key, body FROM \(sql) WHERE"
        let sibling: SQL = "parent = \(0)"
        lookup = "\(select) key = \(0) AND \(hasOneParent ? "TRUE" : sibling)"
        let order: SQL = Self.order(level.sort, of: level, keyColumns) ?? "key"
        listing = "\(select) \(sibling) \(orderBy: order)"
    }

    /// What to order by for the order of these terms, if there is an index for it.
    func order(_ terms: [SortTerm]) -> SQL? { Self.order(terms, of: level, keyColumns) }

    private static func order(_ terms: [SortTerm], of level: Level, _ keyColumns: [SQL]) -> SQL? {
        guard !terms.isEmpty else { return "key" as SQL }
        return level.indexes.firstIndex(of: terms).map { $0 == 0 ? keyColumns[0] : "\(keyColumns[$0]), key" as SQL }
    }

    var flattened: [Table] { [self] + children.flatMap(\.flattened) }

    func sortKey(_ index: Int, of body: JSON) -> SQLValue { .blob(level.indexes[index].key(of: body)[...]) }

    /// One that `isSmall` is about to get few rows. In SQLite its two indexes are then part of the one statement, since
    /// each CREATE reads the list of all tables, and there may be thousands. Such indexes cannot be dropped.
    func create(in database: any Database, isSmall: Bool = false) throws {
        let isWhole: Bool = isSmall && hasOneParent && keyNames.count == 1 && database is SQLite
        let keys = SQL(list: keyColumns.map { "\($0) \(database.dialect.blob)" })
        let constraints: SQL = isWhole ? ", UNIQUE (parent, id), UNIQUE (parent, changed, key)" : ""
        try database.run(
            """
            CREATE TABLE \(sql) (key \(database.dialect.key) PRIMARY KEY, body TEXT, parent BIGINT, changed BIGINT,
            origin BIGINT, seed_key TEXT, pristine TEXT, tree_hash BIGINT, \(keys)\(constraints))
            """)
        guard !isWhole else { return }
        if level.number == 0 {
            try database.run("CREATE INDEX \(index("changed")) ON \(sql) (parent, changed) WHERE changed > 0")
        }
        try createIndexes(in: database)
    }

    /// Throws a `constraint` error if two siblings share an id.
    func createIndexes(in database: any Database) throws {
        let tieBreak: SQL = database.dialect.tieBreak
        for (name, column) in zip(keyNames, keyColumns) {
            let kind: SQL = name == "id" ? "UNIQUE INDEX" : "INDEX"
            for (suffix, definition) in database.dialect.indexes(on: column, within: "parent", isUnique: name == "id") {
                try database.run("CREATE \(kind) IF NOT EXISTS \(index(name + suffix)) ON \(sql) \(definition)")
            }
        }
        guard !hasOneParent else { return }
        try database.run("CREATE INDEX IF NOT EXISTS \(index("parent")) ON \(sql) (parent\(tieBreak))")
    }

    func dropIndexes(sparingID: Bool = false, in database: any Database) throws {
        for name in keyNames.dropFirst(sparingID ? 1 : 0).flatMap({ [$0, $0 + Dialect.longKeySuffix] }) + ["parent"] {
            try database.run("DROP INDEX IF EXISTS \(index(name))")
        }
    }

    /// Follows `dropIndexes` and a bulk insert.
    func finishFilling(in database: any Database) throws {
        try createIndexes(in: database)
        if let analyze = database.dialect.analyze { try database.run("\(analyze) \(sql)") }
    }

    /// Turns `old`, the same table under an earlier schema, into this one.
    func reindex(from old: Table, in database: any Database) throws {
        for name in old.keyNames where !keyNames.contains(name) {
            try database.run("DROP INDEX \(index(name))")
            try database.run("ALTER TABLE \(sql) DROP COLUMN \(SQL(name: name))")
        }
        for (number, column) in keyColumns.enumerated() where !old.keyNames.contains(keyNames[number]) {
            try database.run("ALTER TABLE \(sql) ADD COLUMN \(column) \(database.dialect.blob)")
            try updateKeyColumn(number, in: database) { _, _ in true }
        }
        try createIndexes(in: database)
    }

    /// Sets a key column in the rows that pass a test, which is also given the key that they have.
    func updateKeyColumn(_ number: Int, in database: any Database, where test: (Row, Bytes) -> Bool) throws {
        let column: SQL = keyColumns[number]
        var lastKey = 0
        while true {
            let following: SQL =
                "SELECT key, body, \(column) FROM \(sql) WHERE key > \(lastKey) \(orderBy: "key") LIMIT 256"
            let page: [(row: Row, key: Bytes)] = try database.all(following) { (Row($0), $0.bytes(2)) }
            guard let last = page.last else { return }
            for (row, key) in page where test(row, key) {
                try database.run(
                    "UPDATE \(sql) SET \(column) = \(sortKey(number, of: row.body)) WHERE key = \(row.key)")
            }
            lastKey = last.row.key
        }
    }

    private func index(_ suffix: String) -> SQL { SQL(name: "\(sqlName)_\(suffix)") }
}
