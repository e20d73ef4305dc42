import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Finds, for each record of a new seed, the record of the old one that it continues. It holds hashes and not records,
/// so that millions fit. Records with the same identity are twins.
struct Pairing {
    /// A record of the old seed. It is small, and indexes have 32 bits, since there may be millions.
    struct OldSeed {
        var key: Int
        /// A hash of what it is known by: its id, its `$key` or its `Likeness`.
        fileprivate let identity: Int
        /// A hash of its exact text.
        fileprivate let text: Int
        /// The id that the server gave it, or 0. Twins are in this order, which no later change of order disturbs.
        fileprivate let assignedID: Int
        fileprivate var nextTwin: Int32 = Pairing.none
        fileprivate(set) var isPaired = false
    }

    /// In place of an index into `oldSeeds`.
    static let none: Int32 = -1

    /// The seed records in the store, in key order, and then the deleted ones.
    var oldSeeds: [OldSeed] = []
    /// For each new record, its index in `oldSeeds`, or `none`.
    private(set) var pairs: [Int32] = []
    private(set) var sawRepeatedID = false

    private let records: RecordScope
    private let likeness: Likeness
    private let deleted: [(row: Row, origin: Origin)]
    /// For each identity, the first twin that is not paired yet.
    private var firstTwins: [Int: Int32] = [:]
    /// The keys of records that clients created, by their `match`.
    private var createdKeys: [Int: Int] = [:]

    init(_ records: RecordScope, formerChildKeys: [JSON]) throws {
        self.records = records
        likeness = Likeness(at: records.level, ignoring: formerChildKeys)
        deleted = try Tombstones(records).seeds()
        let idKey: JSON = records.level.idKey
        try records.forEachEntry { [likeness] row, origin in
            if origin.isSeeded {
                oldSeeds.append(Self.oldSeed(row, origin, idKey: idKey, likeness: likeness))
            } else if let match = likeness.match(of: row.body) {
                createdKeys[match] = row.key
            }
        }
        oldSeeds += deleted.map { [likeness] in Self.oldSeed($0.row, $0.origin, idKey: idKey, likeness: likeness) }
        linkTwins()
    }

    /// How many of `oldSeeds` are not deleted.
    var liveCount: Int { oldSeeds.count - deleted.count }

    /// Whether a record that came with no id is missing from the new seed.
    var hasLostRecordWithoutID: Bool { oldSeeds.contains { !$0.isPaired && $0.assignedID > 0 } }

    /// Pairs the next record of the new seed, and says whether it is new or differs.
    mutating func pair(_ incoming: CheckedRecord) throws -> Bool {
        guard let first = try firstTwin(of: incoming) else {
            pairs.append(Self.none)
            return true
        }
        let text: Int = Self.textHash(incoming.body, seedKey: incoming.seedKey, treeHash: incoming.treeHash)
        let index: Int = twin(from: first, withText: text) ?? first
        pairs.append(Int32(clamping: index))
        markPaired(index)
        return oldSeeds[index].text != text
    }

    /// The stored record or the tombstone for one of `oldSeeds`.
    func entry(_ index: Int) throws -> (row: Row, origin: Origin)? {
        index < liveCount ? try records.entry(key: oldSeeds[index].key) : deleted[index - liveCount]
    }

    /// The key of the record that a client created with the same `match`.
    func createdKey(matching body: JSON) -> Int? { likeness.match(of: body).flatMap { createdKeys[$0] } }

    private mutating func linkTwins() {
        firstTwins.reserveCapacity(oldSeeds.count)
        let inOrder: [Int] = oldSeeds.indices.sorted { oldSeeds[$0].assignedID < oldSeeds[$1].assignedID }
        for index in inOrder.reversed() {
            let next: Int32? = firstTwins.updateValue(Int32(clamping: index), forKey: oldSeeds[index].identity)
            oldSeeds[index].nextTwin = next ?? Self.none
        }
    }

    private mutating func markPaired(_ index: Int) {
        oldSeeds[index].isPaired = true
        guard let slot = firstTwins.index(forKey: oldSeeds[index].identity) else { return }
        var next: Int32 = firstTwins.values[slot]
        while next != Self.none, oldSeeds[Int(next)].isPaired { next = oldSeeds[Int(next)].nextTwin }
        firstTwins.values[slot] = next
    }

    /// The one among the next 16 twins whose text is just the same, if there is one.
    private func twin(from first: Int, withText text: Int) -> Int? {
        var index: Int = first
        for _ in 0..<16 where index != Self.none {
            if oldSeeds[index].text == text, !oldSeeds[index].isPaired { return index }
            index = Int(oldSeeds[index].nextTwin)
        }
        return nil
    }

    /// Tries the id, the `$key` and the likeness in turn, so that a seed which gains an id or a `$key` is still the
    /// record that it was known as before.
    private mutating func firstTwin(of incoming: CheckedRecord) throws -> Int? {
        if let id = incoming.id {
            let identity: Int = RecordHash.id.of(id.utf8)
            if let known = firstTwins[identity] {
                if known != Self.none { return Int(known) }
                sawRepeatedID = true
                return nil
            }
            firstTwins[identity] = Self.none
        }
        if let seedKey = incoming.seedKey,
            let index = try firstTwin(knownBy: RecordHash.seedKey.of(seedKey.identity[...]), id: incoming.id)
        {
            return index
        }
        return try firstTwin(knownBy: likeness.hash(of: incoming.body), id: incoming.id)
    }

    /// If there is an `id`, the twin must have it.
    private func firstTwin(knownBy identity: Int, id: JSON?) throws -> Int? {
        guard let index = firstTwins[identity].map(Int.init), index != Self.none else { return nil }
        guard let id else { return index }
        return try entry(index).map { records.id(of: $0.row).utf8 } == id.utf8 ? index : nil
    }

    private static func oldSeed(_ row: Row, _ origin: Origin, idKey: JSON, likeness: Likeness) -> OldSeed {
        let pristine: JSON = origin.pristine ?? row.body
        let seed: JSON = origin.parts(of: pristine).seed
        let id: JSON = pristine[idKey] ?? .null
        let identity: Int =
            if !origin.hasAssignedID {
                RecordHash.id.of(id.utf8)
            } else if let seedKey = origin.seedKey {
                RecordHash.seedKey.of(seedKey.identity[...])
            } else {
                likeness.hash(of: seed)
            }
        return OldSeed(
            key: row.key, identity: identity,
            text: textHash(seed, seedKey: origin.seedKey, treeHash: origin.treeHash),
            assignedID: origin.hasAssignedID ? id.utf8.decimal ?? 0 : 0)
    }

    @inline(__always) private static func textHash(_ seed: JSON, seedKey: JSON?, treeHash: Int) -> Int {
        RecordHash.text.of(seed.bytes, seedKey?.bytes ?? []) &+ treeHash
    }
}
