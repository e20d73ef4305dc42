import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// The records under one parent: a collection's top level, for one owner, or one list of children. It reads them, and
/// the types that write them work through it. Only `Transaction.records` and `children` give one out, so whoever holds
/// one person's scope cannot reach another's.
package final class RecordScope {
    package let transaction: Transaction
    package let level: Level
    package let hasChildLevels: Bool
    let table: Table
    /// 0 for shared records, else a person's number.
    let owner: Int
    /// The parent's key; at the top level, the owner.
    package let parent: Int
    /// The table of the top level.
    let root: Table
    /// The key of the top-level record that these are under.
    let ancestor: Int?

    convenience init(in transaction: Transaction, table: Table, owner: Int) {
        self.init(transaction: transaction, table: table, owner: owner, parent: owner, root: table, ancestor: nil)
    }

    private init(transaction: Transaction, table: Table, owner: Int, parent: Int, root: Table, ancestor: Int?) {
        self.transaction = transaction
        self.table = table
        self.owner = owner
        self.parent = parent
        self.root = root
        self.ancestor = ancestor
        level = table.level
        hasChildLevels = !table.children.isEmpty
    }

    // MARK: What is known about them

    var isTopLevel: Bool { ancestor == nil }
    package var isPersonal: Bool { owner != 0 }
    var database: any Database { transaction.database }

    /// What the store knows about the collection that these are in.
    package var stored: StoredCollection? { transaction.catalog[root.level.name] }

    package var isPrivate: Bool {
        stored?.access.isPrivate == true || transaction.catalog.privateNames.contains(root.level.name)
    }

    /// One for each level of the collection.
    package var shapes: [InferredShape] {
        transaction.catalog.index(of: root.level.name).map { transaction.catalog.collections[$0].shapes } ?? []
    }

    package var fields: KnownFields { level.knownFields(among: shapes) }

    /// The totals of the owner's records at this level, under whatever parent.
    package var totals: LevelTotals { get throws { try transaction.totals[totalsKey] } }

    /// For the top level.
    package var hasEverHeldRecords: Bool { get throws { try totals.lastID != 0 } }

    /// The totals, added up over this level and all below it.
    package var sizeWithChildren: (records: Int, bytes: Int) {
        get throws {
            let all: [LevelTotals] = try table.flattened.map {
                try transaction.totals[LevelTotals.Key(table: $0, owner: owner)]
            }
            return (all.map(\.records).reduce(0, +), all.map(\.bytes).reduce(0, +))
        }
    }

    var totalsKey: LevelTotals.Key { LevelTotals.Key(table: table, owner: owner) }
    var rootTotalsKey: LevelTotals.Key { LevelTotals.Key(table: root, owner: owner) }

    @inline(__always) func updateTotals(_ change: (inout LevelTotals) -> Void) throws {
        try transaction.totals.update(totalsKey, change)
    }

    /// The children of the record with this key, at the level `level.children[index]`.
    package func children(_ index: Int, of key: Int) -> RecordScope {
        RecordScope(
            transaction: transaction, table: table.children[index], owner: owner, parent: key, root: root,
            ancestor: ancestor ?? key)
    }

    package func children(of key: Int) -> [RecordScope] { table.children.indices.map { children($0, of: key) } }

    // MARK: One record

    package func id(of row: Row) -> JSON { level.id(in: row.body) ?? .null }

    /// The record whose id is spelt so, as a number or as a string.
    package func row(id text: ByteSlice) throws -> Row? {
        if let row = try rowAtUsualKey(id: text) { return row }
        let (number, string) = JSON.ids(spelt: text)
        if let number, let row = try database.first(lookup(id: number), Row.init) { return row }
        return try database.first(lookup(id: string), Row.init)
    }

    package func row(key: Int) throws -> Row? { try database.first(lookup(key: key), Row.init) }

    package func entry(key: Int) throws -> Entry? {
        try database.first("SELECT \(Table.entryColumns) FROM \(table.sql) WHERE key = \(key) AND \(condition)") {
            $0.entry
        }
    }

    /// The highest key under `limit` at this level, whoever its parent is; 0 if there is none.
    package func highestKey(below limit: Int = .max) throws -> Int {
        try database.integer("SELECT max(key) FROM \(table.sql) WHERE key < \(limit)")
    }

    /// The key of the row that has so many before it in an order, if the database can count along that order.
    func key(at offset: Int, in terms: [SortTerm]) throws -> Int? {
        guard terms.isEmpty || database.dialect.longestKey == nil && usableIndexes.contains(terms),
            let order = table.order(terms)
        else { return nil }
        try transaction.budget.spend(min(offset, totals.records) * 8)
        // An index begins with the parent, and is used only if that is named.
        let siblings: SQL = terms.isEmpty ? condition : "parent = \(parent)"
        let sql: SQL = "SELECT key FROM \(table.sql) WHERE \(siblings) ORDER BY \(order) LIMIT 1 OFFSET \(offset)"
        return try database.first(sql) { $0.integer(0) }
    }

    /// Seeds are most often numbered from 1 in order. Then the id tells the key, which spares a search of the index.
    private func rowAtUsualKey(id text: ByteSlice) throws -> Row? {
        guard table.hasOneParent, !database.costs.hasRoundTrips, let number = text.decimal else { return nil }
        let totals: LevelTotals = try totals
        let areIDsDense: Bool = totals.lastID == totals.nextID - 1 && totals.lastID < totals.records * 2
        guard areIDsDense, number <= totals.lastID else { return nil }
        guard let row = try row(key: Row.keyBeforeSeeds + number * Row.keyStep) else { return nil }
        return id(of: row).bytes.compare(text) == 0 ? row : nil
    }

    // MARK: Many records

    /// Visits the records in their declared order, else in key order.
    package func forEachRow(_ body: (RowView) throws -> Void) throws {
        func visit(_ row: RowView) throws -> Bool {
            try body(row)
            return true
        }
        if level.sort.isEmpty && table.hasOneParent {
            try scan(keys: 0..<Int.max, visit)
        } else {
            try scan(listing, visit)
        }
    }

    package func forEachRowInKeyOrder(_ body: (RowView) throws -> Void) throws {
        try scan(keys: 0..<Int.max) { row in
            try body(row)
            return true
        }
    }

    /// Visits the records in key order, or only the top-level ones that changed since first seeding. They are read a
    /// page at a time, so `body` may change them.
    package func forEachEntry(changedOnly: Bool = false, _ body: (Row, Origin) throws -> Void) throws {
        let wanted: SQL = changedOnly ? "\(condition) AND changed <> 0" : condition
        var lastKey: Int? = 0
        while let key = lastKey { lastKey = try forEachEntry(inPageWhere: "\(wanted) AND key > \(key)", body) }
    }

    /// The same for the records with these keys, which ascend.
    func forEachEntry(withKeys keys: [Int], _ body: (Row, Origin) throws -> Void) throws {
        var rest: ArraySlice<Int> = keys[...]
        while !rest.isEmpty {
            let batch: [SQLValue] = rest.prefix(100).map(SQLValue.integer)
            let lastKey: Int? = try forEachEntry(inPageWhere: "\(condition) AND key IN (\(SQL(values: batch)))", body)
            rest = lastKey.map { last in rest.drop { $0 <= last } } ?? rest.dropFirst(batch.count)
        }
    }

    /// Gives the last key of the page, if that was full.
    private func forEachEntry(inPageWhere wanted: SQL, _ body: (Row, Origin) throws -> Void) throws -> Int? {
        var page: [Entry] = []
        var room = 256 << 10
        try database.scan("SELECT \(Table.entryColumns) FROM \(table.sql) WHERE \(wanted) \(orderBy: "key")") {
            let entry: Entry = $0.entry
            page.append(entry)
            room -= entry.row.body.bytes.count + 100
            return room > 0
        }
        for (row, origin) in page { try body(row, origin) }
        return room > 0 ? nil : page.last?.row.key
    }

    // Each of these visits rows until `body` returns false, and says whether it got through them all.

    @discardableResult
    func scan(_ sql: SQL, _ body: Visitor) throws -> Bool {
        let budget: WorkBudget = transaction.budget
        return try database.scanPairs(sql) { try body(budget.spending(on: $0, $1)) }
    }

    func scan(where condition: SQL, _ body: Visitor) throws -> Bool {
        try scan("SELECT key, body FROM \(table.sql) WHERE \(condition)", body)
    }

    /// In key order.
    @discardableResult
    func scan(keys: Range<Int>, _ body: Visitor) throws -> Bool {
        let range: SQL = "key >= \(keys.lowerBound) AND key < \(keys.upperBound)"
        guard table.hasOneParent else { return try scan(where: "\(condition) AND \(range) \(orderBy: "key")", body) }
        let budget: WorkBudget = transaction.budget
        return try database.scanTable(table.sql, where: range) { try body(budget.spending(on: $0, $1)) }
    }

    @discardableResult
    func visit(key: Int, _ body: Visitor) throws -> Bool { try scan(lookup(key: key), body) }

    /// In the order given, for top-level shared records. A key that has no row is passed over.
    func visit(keys: [Int], _ body: Visitor) throws -> Bool {
        guard let keyList = database.dialect.keyList else { return try keys.allSatisfy { try visit(key: $0, body) } }
        let batchSize = 120
        return try stride(from: 0, to: keys.count, by: batchSize).allSatisfy { start in
            let list: String = keys[start...].prefix(batchSize).map(String.init).joined(separator: ",")
            let sql: SQL = """
                SELECT wanted, (SELECT body FROM \(table.sql) WHERE key = wanted)
                FROM \(keyList.binding([SQLValue(list)])) \(orderBy: "place")
                """
            return try scan(sql) { try $0.body.bytes.isEmpty || body($0) }
        }
    }

    /// The same for keys that ascend and lie close together: it reads all the rows from the first to the last.
    func scan(picking keys: [Int], _ body: Visitor) throws -> Bool {
        guard let first = keys.first, let last = keys.last, first <= last, last < .max else { return true }
        var next = 0
        return try scan(keys: first..<(last + 1)) { row in
            while next < keys.count, keys[next] < row.key { next += 1 }
            return try next < keys.count && keys[next] == row.key ? body(row) : true
        }
    }

    // MARK: Sparing round trips to a remote database

    /// Whether `prefetchChildren` does anything.
    package var prefetchesChildren: Bool { hasChildLevels && database.costs.hasRoundTrips }

    /// A hint that all below these rows will be read next. Each level is then fetched in one round trip.
    package func prefetchChildren(of keys: [Int]) throws {
        guard prefetchesChildren else { return }
        for index in table.children.indices {
            let lists: [RecordScope] = keys.prefix(1024).map { children(index, of: $0) }
            let childKeys: [Int] = try database.prefetch(lists.map(\.listing))
            try lists.first?.prefetchChildren(of: childKeys)
        }
    }

    /// A hint that the records with these ids will be read next.
    func prefetch(ids: [ByteSlice]) throws {
        let keys: [Int] = try database.prefetch(
            ids.map(JSON.ids).map { number, string in lookup(id: number ?? string) })
        try prefetchChildren(of: keys)
    }

    // MARK: Statements

    /// Holds for just these rows. Leaving out a test that all pass lets the database walk the table, not an index.
    var condition: SQL { table.hasOneParent ? "TRUE" : "parent = \(parent)" }

    /// Selects them all in their order, through an index.
    var listing: SQL { table.listing.binding([.integer(parent)]) }

    private func lookup(id: JSON) -> SQL {
        let match: SQL = database.dialect.match("id", storedKey(ofID: id))
        return "SELECT key, body FROM \(table.sql) WHERE parent = \(parent) AND \(match)"
    }

    private func lookup(key: Int) -> SQL {
        table.lookup.binding(table.hasOneParent ? [.integer(key)] : [.integer(key), .integer(parent)])
    }
}

extension WorkBudget {
    @inline(__always) fileprivate func spending(on key: Int, _ text: ByteView) throws -> RowView {
        try spend(text.count)
        return RowView(key: key, body: JSONView(trusting: text))
    }
}
