import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// The records under one parent: a collection's top level, for one owner, or one list of children. Every statement
/// about records is made here and is confined to that parent, and only `Transaction.records` and `children` make one.
package final class RecordScope {
    package let transaction: Transaction
    package let level: Level
    package let hasChildLevels: Bool
    let table: Table
    let owner: Int
    let parent: Int
    let root: Table
    /// The key of the top-level record that these are under.
    let ancestor: Int?

    convenience init(in transaction: Transaction, table: Table, owner: Int) {
        self.init(transaction: transaction, table: table, owner: owner, parent: owner, root: table, ancestor: nil)
    }

    private init(transaction: Transaction, table: Table, owner: Int, parent: Int, root: Table, ancestor: Int?) {
        self.transaction = transaction
        self.table = table
        level = table.level
        hasChildLevels = !table.children.isEmpty
        self.owner = owner
        self.parent = parent
        self.root = root
        self.ancestor = ancestor
    }

    package var totals: LevelTotals { get throws { try transaction.totals(totalsKey) } }
    /// Of the owner's records at this level and all below it.
    package var totalBytes: Int {
        get throws {
            try table.flattened.reduce(0) {
                try $0 + transaction.totals(LevelTotals.Key(table: $1, owner: owner)).bytes
            }
        }
    }
    /// What the store knows about the collection that these are in.
    package var stored: StoredCollection? { transaction.catalog[root.level.name] }
    package var isPrivate: Bool {
        stored?.access.isPrivate == true || transaction.catalog.privateNames.contains(root.level.name)
    }
    package var shapes: [InferredShape] {
        transaction.catalog.index(of: root.level.name).map { transaction.catalog.collections[$0].shapes } ?? []
    }
    package var shape: InferredShape { shapes.dropFirst(level.number).first ?? InferredShape() }

    var database: any Database { transaction.database }
    var totalsKey: LevelTotals.Key { LevelTotals.Key(table: table, owner: owner) }
    /// Leaving out a test that every row passes lets the database walk the table instead of an index.
    var scope: SQL { table.hasOneParent ? "TRUE" : "parent = \(parent)" }

    /// The children of the record with this key, at the level `level.children[index]`.
    package func children(_ index: Int, of key: Int) -> RecordScope {
        RecordScope(
            transaction: transaction, table: table.children[index], owner: owner, parent: key, root: root,
            ancestor: ancestor ?? key)
    }

    package func children(of key: Int) -> [RecordScope] { table.children.indices.map { children($0, of: key) } }

    /// The record whose id is spelt so, as a number or as a string.
    package func row(id text: ByteSlice) throws -> Row? {
        func row(_ id: JSON) throws -> Row? { try database.first(lookup(id), Row.init) }
        if let row = try rowInItsFirstPlace(id: text) { return row }
        let (number, string) = JSON.ids(spelt: text)
        return try number.flatMap(row) ?? row(string)
    }

    /// Seeds are most often numbered from 1 in order, and then the id tells the key, which spares a search of the
    /// index.
    private func rowInItsFirstPlace(id text: ByteSlice) throws -> Row? {
        guard table.hasOneParent, database.isLocal, let number = text.decimal, case let totals = try totals,
            totals.lastID == totals.nextID - 1, number <= totals.lastID, totals.lastID < totals.records * 2,
            let row = try row(key: Row.keyBeforeSeeds + number * Row.keyStep), id(of: row).bytes.compare(text) == 0
        else { return nil }
        return row
    }

    /// A hint that `row(id:)` will be asked for these next.
    package func prefetch(ids: [ByteSlice]) throws {
        try database.prefetch(ids.map(JSON.ids).map { lookup($0.number ?? $0.string) })
    }

    private func lookup(_ id: JSON) -> SQL {
        let match: SQL = database.dialect.match("id", level.idTerm.key(of: id))
        return "SELECT key, body FROM \(table.sql) WHERE parent = \(parent) AND \(match)"
    }

    package func row(key: Int) throws -> Row? {
        try database.first(lookup(key: key), Row.init)
    }

    private func lookup(key: Int) -> SQL {
        table.lookup.binding(table.hasOneParent ? [.integer(key)] : [.integer(key), .integer(parent)])
    }

    @discardableResult
    func visit(key: Int, _ body: Visitor) throws -> Bool { try scan(lookup(key: key), body) }

    /// Visits those of these rows that there are, in this order.
    func visit(keys: some Collection<Int>, _ body: Visitor) throws -> Bool {
        var (rest, size) = (keys[...], 32)
        while case let batch = rest.prefix(size), !batch.isEmpty {
            if !database.isLocal { try database.prefetch(batch.map(lookup)) }
            guard try batch.allSatisfy({ try visit(key: $0, body) }) else { return false }
            (rest, size) = (rest[batch.endIndex...], min(size * 2, 256))
        }
        return true
    }

    /// The key of the row that has so many before it in an order, if the database can count along that order.
    func key(at offset: Int, in terms: [SortTerm]) throws -> Int? {
        guard terms.isEmpty || database.dialect.longestKey == nil, let order = table.order(terms) else { return nil }
        try transaction.spend(min(offset, totals.records) * 8)
        return try database.first(
            "SELECT key FROM \(table.sql) WHERE \(terms.isEmpty ? scope : "parent = \(parent)") ORDER BY \(order) LIMIT 1 OFFSET \(offset)"
        ) { $0.integer(0) }
    }

    /// Selects them all in their order, through an index.
    var listing: SQL { table.listing.binding([.integer(parent)]) }

    package func entry(key: Int) throws -> (row: Row, origin: Origin)? {
        try database.first("SELECT \(Self.entryColumns) FROM \(table.sql) WHERE key = \(key) AND \(scope)") {
            (Row($0), Origin($0, at: 2))
        }
    }

    /// Visits the records in key order, or only the top-level ones that changed since first seeding.
    /// `body` may change them.
    package func forEachEntry(changedOnly: Bool = false, _ body: (Row, Origin) throws -> Void) throws {
        let test: SQL = changedOnly ? "changed <> 0" : "TRUE"
        var (last, isDone) = (0, false)
        while !isDone {
            var page: [(Row, Origin)] = []
            var size = 0
            isDone = true
            try database.scan(
                "SELECT \(Self.entryColumns) FROM \(table.sql) WHERE \(scope) AND key > \(last) AND \(test) \(orderBy: "key")"
            ) { entry in
                let row = Row(entry)
                page.append((row, Origin(entry, at: 2)))
                (last, size) = (row.key, size + row.body.bytes.count + 100)
                isDone = size < 1 << 18
                return isDone
            }
            for (row, origin) in page { try body(row, origin) }
        }
    }

    /// Visits the rows that meet a condition until `body` returns false, and says whether it got through them all.
    @discardableResult
    func scan(where condition: SQL, _ body: Visitor) throws -> Bool {
        try scan("SELECT key, body FROM \(table.sql) WHERE \(condition)", body)
    }

    /// The same for the rows with these keys, in key order.
    @discardableResult
    func scan(keys: Range<Int>, _ body: Visitor) throws -> Bool {
        let range: SQL = "key >= \(keys.lowerBound) AND key < \(keys.upperBound)"
        guard table.hasOneParent else { return try scan(where: "\(scope) AND \(range) \(orderBy: "key")", body) }
        return try database.scanTable(table.sql, where: range) { try offer($0, $1, to: body) }
    }

    /// The same, through the index of a key column, by which `order` goes.
    @discardableResult
    func scan(by column: SQL, where condition: SQL, order: SQL, _ body: Visitor) throws -> Bool {
        try scan(
            database.dialect.select("key, body", from: table.sql, by: column, where: condition, "\(orderBy: order)"),
            body)
    }

    func scan(_ sql: SQL, _ body: Visitor) throws -> Bool {
        try database.scanPairs(sql) { try offer($0, $1, to: body) }
    }

    @inline(__always) private func offer(_ key: Int, _ text: ByteView, to body: Visitor) throws -> Bool {
        try transaction.spend(text.count)
        return try body(RowView(key: key, body: JSONView(trusting: text)))
    }

    /// Visits the records in their declared order, else in key order.
    package func forEachRow(_ body: (RowView) throws -> Void) throws {
        func visit(_ row: RowView) throws -> Bool {
            try body(row)
            return true
        }
        _ = try level.sort.isEmpty && table.hasOneParent ? scan(keys: 0..<Int.max, visit) : scan(listing, visit)
    }

    package func id(of row: Row) -> JSON { row.body[level.idKey] ?? .null }

    private static let entryColumns: SQL = "key, body, origin, seed_key, pristine, tree_hash"
}
