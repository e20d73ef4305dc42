import SeedbedBase
import SeedbedCrypto
import SeedbedSQL

/// Someone who has copies of their own. The store keeps only a hash of who they are.
package struct Person: Hashable, Sendable {
    static let recordLimit = 10_000
    static let byteLimit = 16 << 20

    let identity: Bytes

    fileprivate init(identity: Bytes) { self.identity = identity }

    package init(issuer: ByteSlice, subject: ByteSlice) { identity = SHA256.of(parts: [issuer, subject]) }
}

extension Transaction {
    func owner(for person: Person) throws -> Int? {
        try database.first("SELECT owner FROM seedbed_people WHERE identity = \(blob: person.identity)") {
            $0.integer(0)
        }
    }

    /// Gives a person a copy of the shared records, unless they have had one.
    package func ensureCopy(of name: String, for person: Person) throws {
        guard try records(of: name, for: person) == nil, let index = catalog.index(of: name) else { return }
        let collection = catalog.collections[index]
        let sizes: [LevelTotals] = try collection.commonTable.flattened.map {
            try totals(LevelTotals.Key(table: $0, owner: 0))
        }
        guard sizes.map(\.records).reduce(0, +) <= Person.recordLimit,
            sizes.map(\.bytes).reduce(0, +) <= Person.byteLimit
        else {
            throw Refusal(
                .overQuota,
                "The shared \(name) are more than a person may hold, 10,000 records and "
                    + "16 MiB, so they cannot be copied."
            )
        }
        if !collection.hasCopies {
            for table in collection.copies.flattened { try table.create(in: database) }
            catalog.collections[index].hasCopies = true
        }
        var owner: Int = try owner(for: person) ?? 0
        if owner == 0 {
            owner = try database.integer("SELECT max(owner) FROM seedbed_people") + 1
            try database.run("INSERT INTO seedbed_people VALUES (\(owner), \(blob: person.identity))")
        }
        func copy(_ shared: RecordScope, to own: RecordScope) throws {
            try shared.forEachEntry { row, _ in
                let key: Int = try own.nextCreatedKey()
                try own.insert(row.body, key: key, id: own.id(of: row), origin: Origin())
                for (from, to) in zip(shared.children(of: row.key), own.children(of: key)) { try copy(from, to: to) }
            }
        }
        let own = RecordScope(in: self, table: collection.copies, owner: owner)
        try withinQuota(of: person) {
            try copy(RecordScope(in: self, table: collection.commonTable, owner: 0), to: own)
        }
        try own.beginHistory()
    }

    /// Runs a person's write, and refuses it if it leaves them holding more than they may and more than before.
    package func withinQuota<Result>(of person: Person?, _ write: () throws -> Result) throws -> Result {
        guard let owner = try person.flatMap(owner) else { return try write() }
        func usage() throws -> (records: Int, bytes: Int) {
            try saveTotals()
            let sql: SQL = """
                SELECT CAST(sum(records) AS BIGINT), CAST(sum(bytes) AS BIGINT) FROM seedbed_tallies WHERE owner = \(owner)
                """
            return try database.first(sql) { ($0.integer(0), $0.integer(1)) } ?? (0, 0)
        }
        let (before, result, after) = (try usage(), try write(), try usage())
        guard after.records <= max(before.records, Person.recordLimit),
            after.bytes <= max(before.bytes, Person.byteLimit)
        else { throw Refusal.overQuota }
        return result
    }

    /// Removes all that the store holds about a person.
    package func erase(_ person: Person) throws {
        guard let owner = try owner(for: person) else { return }
        for collection in catalog.collections where collection.hasCopies {
            let copy = RecordScope(in: self, table: collection.copies, owner: owner)
            try copy.forEachEntry { row, _ in try copy.erase(row) }
            try copy.forgetTombstones()
        }
        try saveTotals()
        for table: SQL in ["seedbed_tallies", "seedbed_answers", "seedbed_people"] {
            try database.run("DELETE FROM \(table) WHERE owner = \(owner)")
        }
    }

    /// For a reset that keeps nothing.
    package func eraseEveryone() throws {
        for identity in try database.all("SELECT identity FROM seedbed_people", { $0.bytes(0) }) {
            try erase(Person(identity: identity))
        }
    }

    /// Visits every person's copy of a collection, for a change of schema.
    package func forEachCopy(of name: String, _ body: (RecordScope) throws -> Void) throws {
        guard let collection = catalog[name], collection.hasCopies else { return }
        for owner in try database.all("SELECT owner FROM seedbed_people \(orderBy: "owner")", { $0.integer(0) }) {
            try body(RecordScope(in: self, table: collection.copies, owner: owner))
        }
    }
}

extension RecordScope {
    /// Keeps what a person's deletions leave behind within bounds. Their clients then sync afresh.
    func limitTombstones() throws {
        let sql: SQL =
            "SELECT count(*) FROM seedbed_tombstones WHERE level = \(text: table.name) AND parent = \(parent)"
        guard owner != 0, try database.integer(sql) > Person.recordLimit else { return }
        try forgetTombstones()
        try beginHistory()
    }

    /// Stops a person's write as soon as one level alone is past the quota.
    func refuseExcess() throws {
        if owner != 0, try totals.records > Person.recordLimit { throw Refusal.overQuota }
    }
}

extension Refusal {
    static let overQuota = Refusal(
        .overQuota, "A person may hold 10,000 records and 16 MiB, and this would be more. Delete some records first.")
}
