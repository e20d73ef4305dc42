import SeedbedSQL

/// The running totals of one owner's records at one level.
package struct LevelTotals: Sendable {
    struct Key: Hashable {
        let table: Table
        let owner: Int

        static func == (left: Key, right: Key) -> Bool {
            left.table.number == right.table.number && left.owner == right.owner
        }
        func hash(into hasher: inout Hasher) { hasher.combine(table.number ^ owner) }
    }

    /// Ids from here on leave `nextID` alone, so that the ids handed out stay within what JavaScript can hold.
    static let countedSeedIDLimit = 1 << 52
    /// The same for ids that clients choose, which from here on are random ones.
    static let countedClientIDLimit = 1 << 40

    package var records = 0
    var bytes = 0
    /// Above every integer id that was ever in use, within the limits above.
    package var nextID = 1
    /// The last record's id for as long as ids are integers that rise with the keys; then `Int.max`.
    var lastID = 0
    /// At the top level: the change with which this history began, or 0 if it has not, and the latest change.
    var historyStart = 0
    package var version = 0

    init(_ key: Key, in database: any Database) throws {
        _ = try database.first(Self.query(for: key)) { row in
            records = row.integer(0)
            bytes = row.integer(1)
            nextID = row.integer(2)
            lastID = row.integer(3)
            historyStart = row.integer(4)
            version = row.integer(5)
        }
        let arePlausible: Bool = [records, bytes, historyStart, version].allSatisfy { $0.magnitude < 1 << 44 }
        guard arePlausible, nextID.magnitude < 1 << 53 else {
            throw DatabaseError(.damaged, "the store's totals are damaged. Restore a backup, or make it again.")
        }
    }

    static func query(for key: Key) -> SQL {
        """
        SELECT records, bytes, next_id, last_id, born, version FROM seedbed_tallies
        WHERE owner = \(key.owner) AND level = \(text: key.table.name)
        """
    }

    func save(_ key: Key, in database: any Database) throws {
        try database.run(
            """
            INSERT INTO seedbed_tallies VALUES (\(key.owner), \(text: key.table.name), \(records), \(bytes), \(nextID),
            \(lastID), \(historyStart), \(version)) ON CONFLICT (owner, level) DO UPDATE SET records = excluded.records,
            bytes = excluded.bytes, next_id = excluded.next_id, last_id = excluded.last_id, born = excluded.born,
            version = excluded.version
            """)
    }

    /// Raises `nextID` above an id that is in use.
    mutating func reserve(_ id: Int?, isFromSeeds: Bool) {
        if let id, id >= nextID, id < (isFromSeeds ? Self.countedSeedIDLimit : Self.countedClientIDLimit) {
            nextID = id + 1
        }
    }
}
