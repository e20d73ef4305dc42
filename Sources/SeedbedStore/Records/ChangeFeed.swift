import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL

/// The history of a collection's top-level records, for one owner.
package struct ChangeFeed {
    /// A page of the feed, apart from its records.
    package struct Page {
        package let deletes: [JSON]
        package let next: String
        package let hasMore: Bool
        /// Whether it has no records, no deletions and no more to come.
        package let isEmpty: Bool
    }

    /// The latest change to a row.
    struct Event {
        let change: Int
        let key: Int
        /// Nil if the row is still there.
        let deletedID: JSON?
    }

    private let records: RecordScope
    private let selection: Selection?
    private var transaction: Transaction { records.transaction }
    private var database: any Database { records.database }

    package init(_ records: RecordScope, selecting selection: Selection? = nil) {
        self.records = records
        self.selection = selection
    }

    /// From here on, older change tokens are refused.
    func beginHistory() throws {
        let change: Int = try transaction.clock.tick(records.totalsKey)
        try records.updateTotals { $0.historyStart = change }
    }

    /// The token for a copy that has exactly these records.
    package func currentToken() throws -> String { try text(of: ChangeToken(at: records.totals.version)) }

    /// A number that changes whenever these records or the catalog do, also in a store put back from a copy.
    package func version() throws -> Int {
        let queries: [SQL] = Self.versionQueries(for: records.totalsKey)
        if database.costs.hasRoundTrips { try database.prefetch(queries) }
        let markedChange: Int = try database.first(queries[0]) { $0.integer(0) &+ $0.integer(1) } ?? 0
        return transaction.catalog.revision ^ markedChange
    }

    /// The statement of `version`, and that of the totals, which most reads go on to need.
    static func versionQueries(for key: LevelTotals.Key) -> [SQL] {
        let version: SQL = """
            SELECT version, (SELECT mark FROM seedbed_epochs WHERE first_change <= version ORDER BY first_change DESC
            LIMIT 1) FROM seedbed_tallies WHERE owner = \(key.owner) AND level = \(text: key.table.name)
            """
        return [version, LevelTotals.query(for: key)]
    }

    /// A number that changes whenever this list does, at any level, or with an `id` that record and those below it.
    package func version(id: ByteSlice?) throws -> Int {
        // Earlier writes of this transaction count.
        try transaction.totals.save()
        guard let topKey = try records.ancestor ?? id.flatMap(records.row)?.key else { return try version() }
        let change: Int = try database.integer("SELECT changed FROM \(records.root.sql) WHERE key = \(topKey)")
        let historyStart: Int = try transaction.totals[records.rootTotalsKey].historyStart
        return [transaction.catalog.revision, historyStart, topKey, change].hashValue
    }

    /// One page of what has changed since a token. With none, all the records come first, in key order, and then
    /// whatever changed while they were being fetched.
    package func page(since text: ByteSlice?, limit: Int, upsert: (RowView) throws -> Void) throws -> Page {
        let latest: Int = try records.totals.version
        var token: ChangeToken = try text.map(checkedToken) ?? ChangeToken(at: latest)
        var deletes: [JSON] = []
        var hasUpserts = false
        func note(_ row: RowView) throws {
            hasUpserts = true
            try upsert(row)
        }
        if text == nil || token.key != 0 {
            token.key = try visitRecords(after: token.key, limit: limit, note) ?? 0
        } else if token.since < latest {
            let events: [Event] = try events(after: token.since, limit: limit + 1)
            deletes = try report(events.prefix(limit), upsert: note)
            token.since = events.count > limit ? events[limit - 1].change : latest
        }
        token.seen = latest
        let hasMore: Bool = token.key != 0 || token.since < latest
        return Page(
            deletes: deletes, next: try self.text(of: token), hasMore: hasMore,
            isEmpty: !hasUpserts && deletes.isEmpty && !hasMore)
    }

    /// The rows that were written or deleted after a change, in order: all of them if there are fewer than `limit`.
    func events(after change: Int, limit: Int) throws -> [Event] {
        let queries: [SQL] = eventQueries(after: change, limit: limit)
        try database.prefetch(queries)
        let upserts: [Event] = try database.all(queries[0]) {
            Event(change: $0.integer(0), key: $0.integer(1), deletedID: nil)
        }
        let deletes: [Event] = try database.all(queries[1]) {
            Event(change: $0.integer(0), key: $0.integer(1), deletedID: JSON(trusting: $0.bytes(2)[...]))
        }
        return (upserts + deletes).sorted { $0.change < $1.change }
    }

    /// The two statements of `events`: for the rows that were written, and for those that were deleted.
    func eventQueries(after change: Int, limit: Int) -> [SQL] {
        [
            writtenQuery("changed, key", after: change, limit: limit),
            Tombstones(records).query(after: change, limit: limit),
        ]
    }

    /// Selects these columns of the rows that were written after a change.
    func writtenQuery(_ columns: SQL, after change: Int, limit: Int) -> SQL {
        // The index covers only the rows with `changed > 0`, and is used only if the statement says so.
        """
        SELECT \(columns) FROM \(records.table.sql)
        WHERE parent = \(records.parent) AND changed > 0 AND changed > \(change) \(orderBy: "changed") LIMIT \(limit)
        """
    }

    /// Gives the key of the last record visited, if more follow it.
    private func visitRecords(after key: Int, limit: Int, _ visit: (RowView) throws -> Void) throws -> Int? {
        var count = 0
        var lastKey: Int = key
        var hasMore = false
        func take(_ row: RowView) throws -> Bool {
            hasMore = count == limit
            guard !hasMore else { return false }
            try visit(row)
            count += 1
            lastKey = row.key
            return true
        }
        if let query = selection?.query, !query.conditions.isEmpty {
            try QueryExecutor(query, over: records).forEachMatch(after: key, take)
        } else {
            _ = try records.scan(
                where: "\(records.condition) AND key > \(key) \(orderBy: "key") LIMIT \(limit + 1)", take)
        }
        return hasMore ? lastKey : nil
    }

    /// Visits the records that were written and are selected, and gives the ids of the others. An id that is in use again
    /// is reported by its new record alone, so that a page can be applied in any order.
    private func report(_ events: ArraySlice<Event>, upsert: (RowView) throws -> Void) throws -> [JSON] {
        var deletes: [JSON] = []
        var seen: Set<JSON> = []
        let filter = RowFilter(selection?.query.conditions ?? Conditions(), over: records)
        for event in events {
            if let id = event.deletedID {
                if try records.row(id: id.utf8) == nil, seen.insert(id).inserted { deletes.append(id) }
            } else if let row = try records.row(key: event.key) {
                if try row.withView(filter.passes) {
                    try row.withView(upsert)
                } else {
                    deletes.append(records.id(of: row))
                }
            }
        }
        return deletes
    }

    private func checkedToken(_ text: ByteSlice) throws -> ChangeToken {
        let token = try ChangeToken(text)
        let totals: LevelTotals = try records.totals
        guard token.since >= totals.historyStart, token.seen <= totals.version, try token.mark == mark(token.seen)
        else {
            throw Refusal(
                .foreignToken,
                "This token is from another history, or for other filters, fields or language. Start again with no since."
            )
        }
        return token
    }

    private func mark(_ change: Int) throws -> Int {
        let epoch: Int = try transaction.clock.mark(ofChange: change)
        let whole: Bytes = SHA256.of(texts: "\(epoch) \(records.owner)", records.table.name)
        guard let fingerprint = selection?.fingerprint, !fingerprint.isEmpty else { return whole.bigEndian }
        return SHA256.of(parts: [whole[...], fingerprint[...]]).bigEndian
    }

    private func text(of token: ChangeToken) throws -> String {
        var marked: ChangeToken = token
        marked.mark = try mark(token.seen)
        return marked.text
    }
}
