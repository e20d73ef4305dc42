import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// All that the store knows of one list: its rows in key order, and then its removed seeds. It holds hashes and not
/// records, so that millions fit.
struct OldRecords: RandomAccessCollection {
    enum State: UInt8 {
        case untouched, edited
        /// By a client.
        case created, deleted
        /// An upgrade removed it, since it had left the seeds.
        case hashed
    }

    struct Record {
        var key: Int
        /// A hash of its id or its `$key`, if the seeds can know it by that; else 0.
        let identity: Int
        /// A hash of its exact text, its children's included.
        let text: Int
        /// The id that the server gave it, or 0. Twins are in this order, which no later change of order disturbs.
        let assignedID: Int
        let state: State
        /// Whether the last release had it.
        let isInSeeds: Bool
        let wasPulled: Bool
        let hasSeedKey: Bool
        /// Whether it is untouched, has no id or `$key` of its own, and no twin with the same text.
        fileprivate(set) var isKnownByText = false
        var isPaired = false

        var hasRow: Bool { state != .deleted && state != .hashed }
        var isSeededRow: Bool { state == .untouched || state == .edited }
        var hasLeft: Bool { !isInSeeds && state != .created }
        var hasOwnID: Bool { assignedID == 0 && state != .created }

        /// Lower for the likelier of two records that a new one could continue.
        var rank: Int {
            switch state {
            case .edited where isInSeeds: 0
            case .untouched where isInSeeds: 1
            case .created where wasPulled: 2
            case .deleted where isInSeeds: 3
            case .untouched, .edited, .created: 4
            case .deleted, .hashed: 5
            }
        }
    }

    let scope: RecordScope
    private var all: [Record] = []

    init(_ scope: RecordScope) throws {
        self.scope = scope
        if scope.level.number == 0 { all.reserveCapacity(try scope.totals.records) }
        try scope.forEachEntry { all.append(Self.record($0, $1, id: scope.id(of: $0), hasRow: true)) }
        try RemovedSeeds(scope).forEachEntry { all.append(Self.record($0, $1, id: scope.id(of: $0), hasRow: false)) }

        let texts: [Int] = all.lazy.filter { $0.identity == 0 && $0.isInSeeds }.map(\.text).sorted()
        let repeated = Set(zip(texts, texts.dropFirst()).filter(==).map(\.0))
        for index in all.indices
        where all[index].identity == 0 && all[index].isInSeeds && all[index].state == .untouched {
            all[index].isKnownByText = repeated.isEmpty || !repeated.contains(all[index].text)
        }
    }

    var startIndex: Int { 0 }
    var endIndex: Int { all.count }

    subscript(index: Int) -> Record {
        get { all[index] }
        set { all[index] = newValue }
    }

    func entry(_ index: Int) throws -> Entry? {
        try scope.anyEntry(key: all[index].key)
    }

    /// Visits the records at these indexes, which are in order. Where they are many, it reads the list through.
    func forEachEntry(at indexes: [Int], _ body: (Int, Row, Origin) throws -> Void) throws {
        guard indexes.count > 16, indexes.count > all.count / 16 else {
            for index in indexes { try entry(index).map { try body(index, $0.row, $0.origin) } }
            return
        }
        var rest: ArraySlice<Int> = indexes[...]
        func visit(_ row: Row, _ origin: Origin) throws {
            if let index = rest.first, all[index].key == row.key { try body(rest.removeFirst(), row, origin) }
        }
        try scope.forEachEntry(visit)
        try RemovedSeeds(scope).forEachEntry(visit)
    }

    @inline(__always) static func textHash(_ seed: JSON, seedKey: JSON?, treeHash: Int) -> Int {
        RecordHash.text.of(seed.bytes, seedKey?.bytes ?? []) &+ treeHash
    }

    @inline(__always) private static func identity(id: JSON, _ origin: Origin) -> Int? {
        guard origin.isSeeded else { return origin.pulls.isEmpty ? nil : RecordHash.of(id: id) }
        guard origin.hasAssignedID else { return RecordHash.of(id: id) }
        return origin.seedKey.map { RecordHash.of(seedKey: $0) }
    }

    @inline(__always) private static func record(_ row: Row, _ origin: Origin, id: JSON, hasRow: Bool) -> Record {
        let state: State =
            switch (hasRow, origin.isSeeded) {
            case (false, _): origin.isHashed ? .hashed : .deleted
            case (true, false): .created
            case (true, true): origin.isUntouched ? .untouched : .edited
            }
        let seed: JSON = origin.isSeeded ? origin.parts(of: row).seed : row.body
        return Record(
            key: row.key, identity: identity(id: id, origin) ?? 0,
            text: textHash(seed, seedKey: origin.seedKey, treeHash: origin.treeHash),
            assignedID: origin.hasAssignedID ? id.utf8.decimal ?? 0 : 0, state: state,
            isInSeeds: origin.isSeeded && !origin.isAbsent, wasPulled: !origin.pulls.isEmpty,
            hasSeedKey: origin.seedKey != nil)
    }
}
