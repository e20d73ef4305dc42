import SeedbedSQL

/// The `LevelTotals` that a transaction has used. Changes to them are stored only by `save`.
final class TotalsCache {
    /// What a savepoint puts back.
    struct State {
        fileprivate var entries: [Entry] = []
        fileprivate var indexes: [LevelTotals.Key: Int] = [:]
    }

    fileprivate struct Entry {
        let key: LevelTotals.Key
        var totals: LevelTotals
        var isDirty = false
    }

    var state = State()
    private let database: any Database

    init(_ database: any Database) { self.database = database }

    subscript(key: LevelTotals.Key) -> LevelTotals {
        get throws {
            let index: Int = try index(of: key)
            return state.entries[index].totals
        }
    }

    @inline(__always) func update(_ key: LevelTotals.Key, _ change: (inout LevelTotals) -> Void) throws {
        let index: Int = try index(of: key)
        change(&state.entries[index].totals)
        state.entries[index].isDirty = true
    }

    /// Brings the table of totals up to date and forgets them, for statements that read or change it directly.
    func save() throws {
        let changed: [Entry] = state.entries.filter(\.isDirty).sorted {
            ($0.key.owner, $0.key.table.name) < ($1.key.owner, $1.key.table.name)
        }
        for entry in changed { try entry.totals.save(entry.key, in: database) }
        state = State()
    }

    /// Seeding asks for every row, and what it asks for is among the newest, which are quicker to search than to hash.
    @inline(__always) private func index(of key: LevelTotals.Key) throws -> Int {
        for index in state.entries.indices.suffix(4) where state.entries[index].key == key { return index }
        return try state.indexes[key] ?? load(key)
    }

    private func load(_ key: LevelTotals.Key) throws -> Int {
        let totals = try LevelTotals(key, in: database)
        state.indexes[key] = state.entries.count
        state.entries.append(Entry(key: key, totals: totals))
        return state.entries.count - 1
    }
}
