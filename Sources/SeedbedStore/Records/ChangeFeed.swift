import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL

/// How far a client's copy has got.
private struct ChangeToken {
    /// The latest change that the copy may reflect, and a mark of the history and collection that it belongs to.
    var seen: Int
    var mark = 0
    /// The copy has every change up to this one, once it has the records after `key`, if that is not 0.
    var since: Int
    var key = 0

    init(seen: Int, since: Int) {
        self.seen = seen
        self.since = since
    }

    init(_ text: ByteSlice) throws {
        guard let bytes = Bytes(sealed: text, context: []), bytes.count == 32 else {
            throw Refusal(.badToken, "This is not a change token. Send the \"next\" of an earlier answer, or no since.")
        }
        (seen, mark) = (bytes.bigEndian, bytes[8...].bigEndian)
        (since, key) = (bytes[16...].bigEndian, bytes[24...].bigEndian)
    }

    var text: String {
        [seen, mark, since, key].reduce(into: Bytes()) { $0.append(bigEndian: $1) }.sealed(context: [])
    }
}

extension RecordScope {
    /// The token for a copy that has exactly these top-level records.
    package func currentToken() throws -> String {
        let version: Int = try totals.version
        return try text(of: ChangeToken(seen: version, since: version))
    }

    /// A number that changes whenever these top-level records or the catalog do, also in a store put back from a copy.
    package func version() throws -> Int {
        let sql: SQL = """
            SELECT version, (SELECT mark FROM seedbed_epochs WHERE first_change <= version ORDER BY first_change DESC
            LIMIT 1) FROM seedbed_tallies WHERE owner = \(owner) AND level = \(text: table.name)
            """
        return try transaction.catalog.revision ^ (database.first(sql) { $0.integer(0) &+ $0.integer(1) } ?? 0)
    }

    /// A number that changes whenever this list does, or with an `id` that record and those below it.
    package func version(id: ByteSlice?) throws -> Int {
        // Earlier writes of this transaction count.
        try transaction.saveTotals()
        guard let top = try ancestor ?? id.flatMap(row)?.key else { return try version() }
        let change: Int = try database.integer("SELECT changed FROM \(root.sql) WHERE key = \(top)")
        let historyStart: Int = try transaction.totals(LevelTotals.Key(table: root, owner: owner)).historyStart
        return [transaction.catalog.revision, historyStart, top, change].hashValue
    }

    /// One page of what has changed since `token`. With none, all the records come first, in key order, and then
    /// whatever changed while they were being fetched.
    package func changes(
        since text: ByteSlice?, limit: Int, upsert: (RowView) throws -> Void
    ) throws -> (deletes: [JSON], next: String, hasMore: Bool) {
        let totals = try totals
        var token = try text.map(ChangeToken.init) ?? ChangeToken(seen: totals.version, since: totals.version)
        guard
            try text == nil
                || token.since >= totals.historyStart && token.seen <= totals.version && token.mark == mark(token.seen)
        else {
            throw Refusal(.foreignToken, "This token is not from this store's history. Start again with no since.")
        }
        token.seen = totals.version
        var deletes: [JSON] = []
        if text == nil || token.key != 0 {
            var count = 0
            let isComplete = try scan(where: "\(scope) AND key > \(token.key) \(orderBy: "key") LIMIT \(limit + 1)") {
                row in
                guard count < limit else { return false }
                try upsert(row)
                (count, token.key) = (count + 1, row.key)
                return true
            }
            if isComplete { token.key = 0 }
        } else if token.since < totals.version {
            let events = try events(after: token.since, limit: limit + 1)
            var deleted: Set<JSON> = []
            for (_, key, id) in events.prefix(limit) {
                guard let id else {
                    try row(key: key)?.withView(upsert)
                    continue
                }
                // An id that is in use again is reported by its upsert alone, so a page can be applied in any order.
                if try row(id: id.utf8) == nil, deleted.insert(id).inserted { deletes.append(id) }
            }
            token.since = events.count > limit ? events[limit - 1].change : totals.version
        }
        return (deletes, try self.text(of: token), token.key != 0 || token.since < totals.version)
    }

    /// The rows that were written or deleted after a change, in order: all of them if there are fewer than `limit`.
    func events(after change: Int, limit: Int) throws -> [(change: Int, key: Int, deletedID: JSON?)] {
        let later: SQL =
            "parent = \(parent) AND changed > 0 AND changed > \(change) \(orderBy: "changed") LIMIT \(limit)"
        let upserts: [(Int, Int, JSON?)] = try database.all("SELECT changed, key FROM \(table.sql) WHERE \(later)") {
            ($0.integer(0), $0.integer(1), nil)
        }
        let deletes: [(Int, Int, JSON?)] = try database.all(
            "SELECT changed, key, id FROM seedbed_tombstones WHERE level = \(text: table.name) AND \(later)"
        ) { ($0.integer(0), $0.integer(1), JSON(trusting: $0.bytes(2)[...])) }
        return (upserts + deletes).sorted { $0.0 < $1.0 }
    }

    private func mark(_ change: Int) throws -> Int {
        SHA256.of(texts: "\(try transaction.mark(ofChange: change)) \(owner)", table.name).bigEndian
    }

    private func text(of token: ChangeToken) throws -> String {
        var marked = token
        marked.mark = try mark(token.seen)
        return marked.text
    }
}

extension Bytes {
    /// Text for a URL, with a checksum over these bytes and their `context`. It catches accidents, not forgery.
    func sealed(context: Bytes) -> String { (self + SHA256.of(parts: [self[...], context[...]]).prefix(6)).base64URL }

    init?(sealed text: ByteSlice, context: Bytes) {
        guard let bytes = Bytes(base64URL: text) else { return nil }
        self.init(bytes.dropLast(6))
        guard sealed(context: context).utf8.elementsEqual(text) else { return nil }
    }
}
