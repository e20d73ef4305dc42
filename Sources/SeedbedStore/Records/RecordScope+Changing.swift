import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

// Each of these keeps the totals and the change feed in step with the rows.
extension RecordScope {
    /// `isLast` says that no row of this level has a higher key.
    package func insert(_ body: JSON, key: Int, id: JSON, origin: Origin, isLast: Bool = true) throws {
        try body.withView { body in
            try id.withView { try insert(RowView(key: key, body: body), id: $0, origin: origin, isLast: isLast) }
        }
    }

    private func insert(_ row: RowView, id: JSONView, origin: Origin, isLast: Bool) throws {
        let number: Int? = id.unquoted.decimal
        var idsRise = false
        try transaction.updateTotals(totalsKey) { totals in
            totals.records += 1
            totals.bytes += row.body.bytes.count
            totals.reserve(number)
            idsRise = isLast && id.kind == .number && number ?? 0 > totals.lastID
            totals.lastID = idsRise ? number ?? .max : .max
        }
        guard let bulk = transaction.bulk else {
            var values = RowBatch(reserving: (table.columns.count, row.body.bytes.count + 128))
            try append(
                row, id: id, origin: origin, change: ancestor == nil ? transaction.tick(totalsKey) : 0, to: &values)
            try database.run(table.insertion.binding(values.values))
            if ancestor != nil { try touch(row.key) }
            return
        }
        if ancestor == nil && !idsRise { try bulk.dropIDIndex() }
        try bulk.insert.add(to: bulk.targets[level.number]) { append(row, id: id, origin: origin, change: 0, to: &$0) }
    }

    @inline(__always) private func append(
        _ row: RowView, id: JSONView, origin: Origin, change: Int, to batch: inout RowBatch
    ) {
        batch.append(row.key)
        batch.append(parent)
        batch.append(change)
        batch.append(origin.flags)
        batch.append(text: origin.seedKey?.bytes)
        batch.append(text: origin.pristine?.bytes)
        batch.append(origin.treeHash)
        batch.append(text: row.body.bytes)
        batch.appendBlob { level.idTerm.appendKey(of: id, to: &$0) }
        for index in 1..<level.indexes.count {
            batch.appendBlob { level.indexes[index].appendKey(of: row.body, to: &$0) }
        }
    }

    /// Gives a row a new body. With no `origin` this is an edit, and a seeded record's first one keeps what it was.
    package func update(_ row: Row, to body: JSON, origin: Origin? = nil) throws {
        var settings: [SQL] = ["body = \(.text(body.bytes))"]
        if let origin {
            settings.append("origin = \(origin.flags), seed_key = \(SQLValue(json: origin.seedKey))")
            settings.append("pristine = \(SQLValue(json: origin.pristine)), tree_hash = \(origin.treeHash)")
        } else {
            settings.append("pristine = CASE WHEN origin & 1 = 1 THEN coalesce(pristine, body) END")
        }
        // An id can only change its type, from 7 to "7".
        let respellsID: Bool = body[level.idKey] != row.body[level.idKey]
        if respellsID { try transaction.updateTotals(totalsKey) { $0.lastID = .max } }
        // SQLite rewrites the index of every column that is set, changed or not.
        for index in (respellsID ? 0 : 1)..<level.indexes.count {
            guard case let key = table.sortKey(index, of: body), key != table.sortKey(index, of: row.body) else {
                continue
            }
            settings.append("\(table.keyColumns[index]) = \(key)")
        }
        if body != row.body {
            try transaction.updateTotals(totalsKey) { $0.bytes += body.bytes.count - row.body.bytes.count }
            if ancestor == nil {
                settings.append("changed = \(try transaction.tick(totalsKey))")
            } else {
                try touch(row.key)
            }
        }
        try database.run("UPDATE \(table.sql) SET \(SQL(list: settings)) WHERE key = \(row.key) AND \(scope)")
    }

    /// Removes a record and all below it. If `isForGood`, a seed leaves a tombstone, so that no upgrade brings it back.
    package func delete(key: Int, isForGood: Bool = true) throws {
        guard case (let row, var origin)? = try entry(key: key) else { return }
        origin.pristine = origin.isSeeded && isForGood ? origin.pristine ?? row.body : nil
        try erase(row)
        let change: Int = try touch(row.key)
        if ancestor == nil || origin.pristine != nil {
            try addTombstone(key: row.key, origin: origin, id: ancestor == nil ? id(of: row) : nil, change: change)
            try limitTombstones()
        }
    }

    /// Gives a record another place in the order.
    package func move(key: Int, to newKey: Int) throws {
        try database.run("UPDATE \(table.sql) SET key = \(newKey) WHERE key = \(key) AND \(scope)")
        for child in table.children {
            try database.run("UPDATE \(child.sql) SET parent = \(newKey) WHERE parent = \(key)")
            try database.run(
                "UPDATE seedbed_tombstones SET parent = \(newKey) WHERE level = \(text: child.name) AND parent = \(key)"
            )
        }
        try transaction.updateTotals(totalsKey) { $0.lastID = .max }
        try touch(newKey)
    }

    /// The highest key under `limit` at this level, whoever its parent is; 0 if there is none.
    package func highestKey(below limit: Int = .max) throws -> Int {
        try database.integer("SELECT max(key) FROM \(table.sql) WHERE key < \(limit)")
    }

    func nextCreatedKey() throws -> Int {
        let key: Int = max(try (transaction.createdKeys[table.number] ?? highestKey()) + 1, Row.firstCreatedKey)
        transaction.createdKeys[table.number] = key
        return key
    }

    /// Keeps an id that is about to be used from being handed out first.
    package func reserve(id: JSON) throws { try transaction.updateTotals(totalsKey) { $0.reserve(id.utf8.decimal) } }

    /// A number that no record of this level has had, as a string if its ids are strings.
    package func freshID(types: Types) throws -> JSON {
        var number = 0
        repeat {
            try transaction.updateTotals(totalsKey) { totals in
                number = totals.nextID
                totals.nextID += 1
            }
        } while try number >= 1 << 52 && transaction.bulk == nil && row(id: JSON(number).bytes) != nil
        return types.contains(.integer) ? JSON(number) : JSON(String(number))
    }

    /// The seed records that were deleted here, and what each had been, in their old order.
    package func deletedSeeds() throws -> [(row: Row, origin: Origin)] {
        let sql: SQL = """
            SELECT key, pristine, origin, seed_key, pristine, CAST(0 AS BIGINT) FROM seedbed_tombstones
            WHERE level = \(text: table.name) AND parent = \(parent) AND pristine IS NOT NULL \(orderBy: "key, changed")
            """
        return try database.all(sql) { (Row($0), Origin($0, at: 2)) }
    }

    /// Leaves a tombstone: for the change feed if it has an `id`, and for upgrades if `origin` has a pristine record.
    package func addTombstone(key: Int, origin: Origin, id: JSON? = nil, change: Int = 0) throws {
        try database.run(
            """
            INSERT INTO seedbed_tombstones VALUES (\(text: table.name), \(parent), \(change), \(SQLValue(json: id)),
            \(key), \(origin.flags), \(SQLValue(json: origin.seedKey)), \(SQLValue(json: origin.pristine)))
            """)
    }

    /// Brings one of `deletedSeeds` up to date, so that the seed after next still knows it.
    package func updateTombstone(_ row: Row, origin: Origin) throws {
        try database.run(
            """
            UPDATE seedbed_tombstones SET origin = \(origin.flags), seed_key = \(SQLValue(json: origin.seedKey)),
            pristine = \(SQLValue(json: origin.pristine)) WHERE level = \(text: table.name) AND parent = \(parent)
            AND key = \(row.key) AND pristine = \(.text(row.body.bytes))
            """)
    }

    /// From here on, older change tokens are refused.
    package func beginHistory() throws {
        let change: Int = try transaction.tick(totalsKey)
        try transaction.updateTotals(totalsKey) { $0.historyStart = change }
    }

    /// Removes a record and all below it without trace.
    func erase(_ row: Row) throws {
        for children in children(of: row.key) {
            try children.forEachEntry { child, _ in try children.erase(child) }
            try children.forgetTombstones()
        }
        try database.run("DELETE FROM \(table.sql) WHERE key = \(row.key) AND \(scope)")
        try transaction.updateTotals(totalsKey) { totals in
            totals.records -= 1
            totals.bytes -= row.body.bytes.count
        }
    }

    func forgetTombstones() throws {
        try database.run("DELETE FROM seedbed_tombstones WHERE level = \(text: table.name) AND parent = \(parent)")
    }

    /// Numbers a change to the record with this key, which the feed reports as one to its top-level ancestor.
    @discardableResult
    private func touch(_ key: Int) throws -> Int {
        let top: Int = ancestor ?? key
        // Rewriting a large parent for each of its many children would take quadratic time.
        if ancestor != nil, transaction.lastTouched == [root.number, top, transaction.clock] {
            return transaction.clock
        }
        let change: Int = try transaction.tick(LevelTotals.Key(table: root, owner: owner))
        try database.run("UPDATE \(root.sql) SET changed = \(change) WHERE key = \(top)")
        transaction.lastTouched = [root.number, top, change]
        return change
    }
}
