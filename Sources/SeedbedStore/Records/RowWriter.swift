import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// Changes the rows of a `RecordScope`, and keeps the totals, the removed seeds and the change feed in step with them.
package struct RowWriter {
    package typealias Memory = (Row, Origin, RecordScope) -> Origin?

    private let records: RecordScope
    private var transaction: Transaction { records.transaction }
    private var table: Table { records.table }

    package init(_ records: RecordScope) { self.records = records }

    /// The key for a record that a client creates, which comes after all others.
    package func nextCreatedKey() throws -> Int {
        let highest: Int = try transaction.createdKeys[table.number] ?? records.highestKey()
        let key: Int = max(highest + 1, table.firstCreatedKey)
        transaction.createdKeys[table.number] = key
        return key
    }

    /// `isLast` says that no row of this level has a higher key.
    package func insert(_ record: NewRecord, key: Int, isLast: Bool = true) throws {
        try record.body.withView { body in
            try record.id.withView { id in
                try insert(RowView(key: key, body: body), id: id, origin: record.origin, isLast: isLast)
            }
        }
    }

    /// Gives a row a new body. With no `origin` this is an edit, and a seeded record's first one keeps what it was.
    package func update(_ row: Row, to body: JSON, origin: Origin? = nil) throws {
        var settings: [SQL] = ["body = \(.text(body.bytes))"]
        if let origin {
            settings.append(origin.assignments)
        } else {
            settings.append("pristine = coalesce(pristine, CASE WHEN \(Origin.isSeededCondition) THEN body END)")
        }
        // An id can only change its type, from 7 to "7".
        let respellsID: Bool = records.level.id(in: body) != records.level.id(in: row.body)
        if respellsID { try records.updateTotals { $0.lastID = .max } }
        // SQLite rewrites the index of every column that is set, changed or not.
        for index in records.level.indexes.indices.dropFirst(respellsID ? 0 : 1) {
            let sortKey: SQLValue = table.sortKey(index, of: body)
            if sortKey != table.sortKey(index, of: row.body) {
                settings.append("\(table.keyColumns[index]) = \(sortKey)")
            }
        }
        if body != row.body {
            try records.updateTotals { $0.bytes += body.bytes.count - row.body.bytes.count }
            if records.isTopLevel {
                settings.append("changed = \(try transaction.clock.tick(records.totalsKey))")
            } else {
                try noteChange(to: row.key)
            }
        }
        try records.database.run(
            "UPDATE \(table.sql) SET \(SQL(list: settings)) WHERE key = \(row.key) AND \(records.condition)")
    }

    /// Removes records and all below them for a client, so that no upgrade brings them back. The keys ascend.
    package func delete(keys: [Int]) throws {
        try delete(keys: keys) { [level = records.level] row, origin, scope in
            // A child can come back under another parent only by its id or its `$key`.
            let canMove: Bool = !origin.hasAssignedID || origin.seedKey != nil
            guard scope.level === level || scope.hasChildLevels || canMove else { return nil }
            return origin.afterDeletion(of: row, in: scope)
        }
    }

    /// Removes records and all below them. `remember` says what is to be kept of each among the `RemovedSeeds`.
    package func delete(keys: [Int], remembering remember: Memory) throws {
        let tombstones: Tombstones? = records.isTopLevel ? Tombstones(records) : nil
        try records.forEachEntry(withKeys: keys) { row, origin in
            try erase(row, origin, into: RemovedSeeds(records), remember)
            if let tombstones {
                try tombstones.add(
                    key: row.key, id: records.id(of: row), change: transaction.clock.tick(records.totalsKey))
            } else {
                try noteChange(to: row.key)
            }
        }
        try tombstones?.keepWithinQuota()
    }

    /// Brings a child into this list, with all below it, from another `list` of its level.
    package func take(key: Int, from list: RecordScope) throws {
        try records.database.run(
            "UPDATE \(table.sql) SET parent = \(records.parent) WHERE key = \(key) AND \(list.condition)")
        try RowWriter(list).noteChange(to: key)
        try noteChange(to: key)
    }

    /// Gives a record another place in the order.
    package func move(key: Int, to newKey: Int) throws {
        let database: any Database = records.database
        let change: Int = records.isTopLevel ? try transaction.clock.tick(records.totalsKey) : 0
        try database.run(
            "UPDATE \(table.sql) SET key = \(newKey), changed = \(change) WHERE key = \(key) AND \(records.condition)")
        for children in records.children(of: key) {
            try database.run("UPDATE \(children.table.sql) SET parent = \(newKey) WHERE parent = \(key)")
            try RemovedSeeds(children).move(toParent: newKey)
        }
        try records.updateTotals { $0.lastID = .max }
        if !records.isTopLevel { try noteChange(to: newKey) }
    }

    /// Removes all the records, and all below them, without trace.
    package func eraseAll() throws { try eraseAll(into: nil) { _, _, _ in nil } }

    private func eraseAll(into removed: RemovedSeeds?, _ remember: Memory) throws {
        try records.forEachEntry { row, origin in try erase(row, origin, into: removed, remember) }
        if removed == nil { try RemovedSeeds(records).forgetAll() }
    }

    private func erase(_ row: Row, _ origin: Origin, into removed: RemovedSeeds?, _ remember: Memory) throws {
        let removedKey: Int? = try removed.flatMap { try remember(row, origin, records).map($0.add) }
        for (index, children) in records.children(of: row.key).enumerated() {
            if let removedKey { try RemovedSeeds(children).move(toParent: removedKey) }
            try RowWriter(children).eraseAll(
                into: removedKey.map { RemovedSeeds(records.children(index, of: $0)) }, remember)
        }
        try records.database.run("DELETE FROM \(table.sql) WHERE key = \(row.key) AND \(records.condition)")
        try records.updateTotals { totals in
            totals.records -= 1
            totals.bytes -= row.body.bytes.count
        }
    }

    private func insert(_ row: RowView, id: JSONView, origin: Origin, isLast: Bool) throws {
        let number: Int? = id.unquoted.decimal
        var idsAscend = false
        try records.updateTotals { totals in
            totals.records += 1
            totals.bytes += row.body.bytes.count
            totals.reserve(number, isFromSeeds: origin.isSeeded && !records.isPersonal)
            if let number, isLast, id.kind == .number, number > totals.lastID {
                totals.lastID = number
                idsAscend = true
            } else {
                totals.lastID = .max
            }
        }
        if let bulk = transaction.bulk {
            if records.isTopLevel && !idsAscend { try bulk.dropTopLevelIndexes() }
            return try bulk.add(toLevel: records.level.number) {
                append(row, id: id, origin: origin, change: 0, to: &$0)
            }
        }
        let change: Int = records.isTopLevel ? try transaction.clock.tick(records.totalsKey) : 0
        var values = RowBatch(reserving: (table.columns.count, row.body.bytes.count + 128))
        append(row, id: id, origin: origin, change: change, to: &values)
        try records.database.run(table.insertion.binding(values.values))
        if !records.isTopLevel { try noteChange(to: row.key) }
    }

    /// Appends a value for each of `Table.columns`.
    @inline(__always) private func append(
        _ row: RowView, id: JSONView, origin: Origin, change: Int, to batch: inout RowBatch
    ) {
        let level: Level = records.level
        batch.append(row.key)
        batch.append(records.parent)
        batch.append(change)
        batch.append(origin.flags)
        batch.append(text: origin.seedKey?.bytes)
        batch.append(text: origin.pristineColumn?.bytes)
        batch.append(origin.treeHash)
        batch.append(text: row.body.bytes)
        batch.appendBlob { level.idTerm.appendKey(of: id, to: &$0) }
        for index in 1..<level.indexes.count {
            batch.appendBlob { level.indexes[index].appendKey(of: row.body, to: &$0) }
        }
    }

    /// Numbers a change to the record with this key, which the feed reports as one to its top-level ancestor.
    private func noteChange(to key: Int) throws {
        let clock: ChangeClock = transaction.clock
        let topKey: Int = records.ancestor ?? key
        var stamped: ChangeClock.StampedRow {
            ChangeClock.StampedRow(table: records.root.number, key: topKey, change: clock.latest)
        }
        // Rewriting a large parent for each of its many children would take quadratic time.
        if !records.isTopLevel, clock.lastStamped == stamped { return }
        let change: Int = try clock.tick(records.rootTotalsKey)
        try records.database.run("UPDATE \(records.root.sql) SET changed = \(change) WHERE key = \(topKey)")
        clock.lastStamped = stamped
    }
}

extension Origin {
    /// What has to be kept of a deleted record if a release has it, or may come to.
    fileprivate func afterDeletion(of row: Row, in records: RecordScope) -> Origin? {
        var kept: Origin = self
        kept.setAside = nil
        guard !isSeeded else { return kept.keeping(pristine ?? row.body) }
        guard let pulled = pulls.last else { return nil }
        kept = Origin(isSeeded: true)
        kept.pulls = pulls
        kept.isAbsent = true
        kept.hasAssignedID = records.level.id(in: pulled) == nil
        return kept.keeping(kept.hasAssignedID ? pulled.prepending(records.level.idKey, records.id(of: row)) : pulled)
    }
}
