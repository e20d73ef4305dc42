import SeedbedBase
import SeedbedCrypto
import SeedbedSQL

/// Someone who has copies of their own. The store keeps only a hash of who they are.
package struct Person: Hashable, Sendable {
    static let recordLimit = 10_000
    static let byteLimit = 16 << 20

    let identity: Bytes

    package static func mayHold(_ size: (records: Int, bytes: Int)) -> Bool {
        size.records <= recordLimit && size.bytes <= byteLimit
    }

    package init(issuer: ByteSlice, subject: ByteSlice) { identity = SHA256.of(parts: [issuer, subject]) }
}

/// The people that a store knows, and their copies of collections. Each has an `owner` number, from 1.
package struct People {
    private let transaction: Transaction
    private var database: any Database { transaction.database }

    package init(_ transaction: Transaction) { self.transaction = transaction }

    /// Nil for someone who has no copy of anything.
    func owner(for person: Person) throws -> Int? {
        try database.first("SELECT owner FROM seedbed_people WHERE identity = \(blob: person.identity)") {
            $0.integer(0)
        }
    }

    /// Nil if the person has none.
    package func copy(of name: String, for person: Person) throws -> Copy? {
        // Only a write lists the copies in a store of an earlier format.
        guard transaction.catalog.isInLatestFormat else { return nil }
        return try owner(for: person).flatMap { try Copy(of: name, owner: $0, in: transaction) }
    }

    /// Gives a copy of the shared records to a person who has none.
    package func makeCopy(of name: String, for person: Person) throws {
        let owner: Int = try owner(for: person) ?? add(person)
        try withinQuota(of: person) { try Copy.make(of: name, owner: owner, in: transaction) }
    }

    /// Runs a person's write, and refuses it if it leaves them holding more than they may and more than before.
    package func withinQuota<Result>(of person: Person?, _ write: () throws -> Result) throws -> Result {
        guard let owner = try person.flatMap(owner) else { return try write() }
        let before = try usage(of: owner)
        let result: Result = try write()
        let after = try usage(of: owner)
        guard after.records <= max(before.records, Person.recordLimit),
            after.bytes <= max(before.bytes, Person.byteLimit)
        else { throw Refusal.overQuota }
        return result
    }

    /// Removes all that the store holds about a person.
    package func erase(_ person: Person) throws {
        if let owner = try owner(for: person) { try erase(owner: owner) }
    }

    /// For a reset that keeps nothing.
    package func eraseEveryone() throws {
        for owner in try owners() + [Copy.formatOneOwner] { try erase(owner: owner) }
    }

    /// Erases the copies that the migration from format 1 made, once no person's copy can need them.
    package func eraseStandInsIfUnneeded() throws {
        let standIn: SQL = "SELECT 1 FROM seedbed_copies WHERE owner = \(Copy.formatOneOwner) LIMIT 1"
        let inNeed: SQL = "SELECT 1 FROM seedbed_copies WHERE followed = \(Copy.unknownVersion) LIMIT 1"
        if try database.integer(standIn) == 1, try database.integer(inNeed) == 0 {
            try erase(owner: Copy.formatOneOwner)
        }
    }

    private func owners() throws -> [Int] {
        try database.all("SELECT owner FROM seedbed_people \(orderBy: "owner")") { $0.integer(0) }
    }

    private func add(_ person: Person) throws -> Int {
        let owner: Int = try database.integer("SELECT max(owner) FROM seedbed_people") + 1
        try database.run("INSERT INTO seedbed_people VALUES (\(owner), \(blob: person.identity))")
        return owner
    }

    private func usage(of owner: Int) throws -> (records: Int, bytes: Int) {
        try transaction.totals.save()
        let sql: SQL = """
            SELECT CAST(sum(records) AS BIGINT), CAST(sum(bytes) AS BIGINT) FROM seedbed_tallies WHERE owner = \(owner)
            """
        return try database.first(sql) { ($0.integer(0), $0.integer(1)) } ?? (0, 0)
    }

    private func erase(owner: Int) throws {
        for collection in transaction.catalog.collections {
            try Copy(of: collection.name, owner: owner, in: transaction)?.erase()
        }
        try transaction.totals.save()
        for table: SQL in ["seedbed_tallies", "seedbed_removed", "seedbed_copies", "seedbed_answers", "seedbed_people"]
        {
            try database.run("DELETE FROM \(table) WHERE owner = \(owner)")
        }
    }
}

extension Refusal {
    static let overQuota = Refusal(
        .overQuota, "A person may hold 10,000 records and 16 MiB, and this would be more. Delete some records first.")
}
