import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Finds the children that a release has moved to another parent, by a `$key` or an id that no other record of their
/// level has.
struct MoveFinder {
    /// The store's seeds at one level, by the hashes of their identities. A key of 0 stands for more than one.
    private struct LevelIndex {
        var keys: [Int: (key: Int, isAbsent: Bool)] = [:]
        /// Whether two records of one release share an identity, as they do where each parent counts from 1.
        var hasRepeats = false

        mutating func add(_ identity: Int, key: Int, isAbsent: Bool) {
            guard let known = keys[identity], isAbsent || !known.isAbsent else {
                keys[identity] = (key, isAbsent)
                return
            }
            guard known.isAbsent == isAbsent else { return }
            keys[identity] = (0, isAbsent)
            if !isAbsent { hasRepeats = true }
        }
    }

    /// For each level, the identities in the new release. They are sorted once the level has an index.
    private var newIdentities: [[Int]]
    /// Made when a level first has a record that its parent did not have.
    private var indexes: [Int: LevelIndex] = [:]

    init(_ root: Level) { newIdentities = root.flattened.map { _ in [] } }

    /// Must be given every top-level record of the new release, before anything is looked for.
    mutating func note(childrenOf record: CheckedRecord, at level: Level) {
        for (childLevel, children) in zip(level.children, record.children) {
            for child in children ?? [] {
                if let identity = Self.identity(id: child.id, seedKey: child.seedKey) {
                    newIdentities[childLevel.number].append(identity)
                }
                note(childrenOf: child, at: childLevel)
            }
        }
    }

    /// If the store has this record under another parent, as a row or as a removed seed, brings it into `list`.
    /// Gives it, and the lists that led to it, which are none for a removed seed; nil if nothing was moved.
    mutating func bring(_ incoming: CheckedRecord, into list: RecordScope) throws -> (row: Row, source: [RecordScope])?
    {
        guard let identity = Self.identity(id: incoming.id, seedKey: incoming.seedKey) else { return nil }
        let index: LevelIndex = try index(of: list)
        guard let key = index.keys[identity]?.key, key != 0, isDistinct(identity, at: list.level) else { return nil }
        let lists: [RecordScope] = try list.lists(leadingTo: key) ?? []
        let entry: Entry? = try lists.last?.entry(key: key) ?? RemovedSeeds(list).entry(key: key, inAnyList: true)
        guard let (row, origin) = entry, Self.identity(of: row, origin, in: list) == identity else { return nil }

        let id: JSON = list.id(of: row)
        guard incoming.id?.utf8 ?? id.utf8 == id.utf8, try list.row(id: id.utf8) == nil else { return nil }
        // Where each parent counts for itself, a number can pass from one to another by chance.
        guard !index.hasRepeats || list.isMostly(row, origin, like: incoming.body) else { return nil }
        if let source = lists.last {
            try RowWriter(list).take(key: key, from: source)
        } else {
            try RemovedSeeds(list).take(key: key)
        }
        return (row, lists)
    }

    private mutating func index(of list: RecordScope) throws -> LevelIndex {
        let level: Int = list.level.number
        if let index = indexes[level] { return index }
        var index = LevelIndex()
        func add(_ row: Row, _ origin: Origin) {
            if let identity = Self.identity(of: row, origin, in: list) {
                index.add(identity, key: row.key, isAbsent: origin.isAbsent)
            }
        }
        try list.forEachEntryOfLevel(add)
        try RemovedSeeds(list).forEachEntry(inAllLists: true, add)
        newIdentities[level].sort()
        if zip(newIdentities[level], newIdentities[level].dropFirst()).contains(where: ==) { index.hasRepeats = true }
        indexes[level] = index
        return index
    }

    private func isDistinct(_ identity: Int, at level: Level) -> Bool {
        let sorted: [Int] = newIdentities[level.number]
        let second: Int = sorted.indices.firstPassing { sorted[$0] >= identity } + 1
        return second >= sorted.count || sorted[second] != identity
    }

    private static func identity(id: JSON?, seedKey: JSON?) -> Int? {
        seedKey.map { RecordHash.of(seedKey: $0) } ?? id.map { RecordHash.of(id: $0) }
    }

    private static func identity(of row: Row, _ origin: Origin, in list: RecordScope) -> Int? {
        guard origin.isSeeded else { return nil }
        return identity(id: origin.hasAssignedID ? nil : list.id(of: row), seedKey: origin.seedKey)
    }
}
