import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Finds, for each record of a new seed, the record of the old one that it continues. It holds hashes and not
/// records, so that millions fit; with 64 random bits, a false match among even those is too unlikely to meet.
struct Pairing {
    struct OldSeed {
        var key: Int
        fileprivate let identity: Int
        fileprivate let text: Int
        /// The id that the server gave it. Twins are in this order, which no later change of order disturbs.
        fileprivate let rank: Int
        fileprivate var nextTwin: Int32 = -1
        fileprivate(set) var isPaired = false
    }

    private let records: RecordScope
    /// The id, and keys that are or were children. A record's content is its other fields.
    private let ignoredKeys: [JSON]

    /// The seed records in the store, in key order, and then the deleted ones.
    var oldSeeds: [OldSeed] = []
    let deleted: [(row: Row, origin: Origin)]
    /// For each new record, its index in `oldSeeds`, or -1.
    private(set) var pairs: [Int32] = []
    private(set) var sawRepeatedID = false
    private var firstTwins: [Int: Int32] = [:]
    /// The keys of records that clients created, by their `match`.
    private var created: [Int: Int] = [:]

    init(_ records: RecordScope, formerChildKeys: [JSON]) throws {
        self.records = records
        ignoredKeys = [records.level.idKey] + records.level.children.map(\.key) + formerChildKeys
        deleted = try records.deletedSeeds()
        try records.forEachEntry { row, origin in
            if origin.isSeeded {
                oldSeeds.append(old(row, origin))
            } else if let match = match(of: row.body) {
                created[match] = row.key
            }
        }
        oldSeeds += deleted.map(old)
        firstTwins.reserveCapacity(oldSeeds.count)
        for index in oldSeeds.indices.sorted(by: { oldSeeds[$0].rank < oldSeeds[$1].rank }).reversed() {
            oldSeeds[index].nextTwin =
                firstTwins.updateValue(Int32(clamping: index), forKey: oldSeeds[index].identity) ?? -1
        }
    }

    var liveCount: Int { oldSeeds.count - deleted.count }

    /// Whether a record that was known only by its content is missing from the new seed.
    var hasLostAnonymous: Bool { oldSeeds.contains { !$0.isPaired && $0.rank > 0 } }

    /// Pairs the next record of the new seed, and says whether it is new or differs.
    mutating func pair(_ incoming: CheckedRecord) throws -> Bool {
        let text: Int = Self.hash(3, incoming.body.bytes, incoming.seedKey?.bytes ?? []) &+ incoming.treeHash
        let index: Int? = try continued(by: incoming).map { twin(from: $0, withText: text) ?? $0 }
        pairs.append(Int32(clamping: index ?? -1))
        guard let index else { return true }
        oldSeeds[index].isPaired = true
        guard let slot = firstTwins.index(forKey: oldSeeds[index].identity) else { return true }
        var next: Int32 = firstTwins.values[slot]
        while next >= 0, oldSeeds[Int(next)].isPaired { next = oldSeeds[Int(next)].nextTwin }
        firstTwins.values[slot] = next
        return oldSeeds[index].text != text
    }

    func entry(_ index: Int) throws -> (row: Row, origin: Origin)? {
        index < liveCount ? try records.entry(key: oldSeeds[index].key) : deleted[index - liveCount]
    }

    /// The key of the record that a client created with the same `match`.
    func createdKey(matching body: JSON) -> Int? { match(of: body).flatMap { created[$0] } }

    /// Among the next few twins, one that is just the same comes before one that is merely next.
    private func twin(from first: Int, withText text: Int) -> Int? {
        var index: Int = first
        for _ in 0..<16 where index >= 0 {
            if oldSeeds[index].text == text, !oldSeeds[index].isPaired { return index }
            index = Int(oldSeeds[index].nextTwin)
        }
        return nil
    }

    /// A seed that gains an id or a `$key` is still the record that it was known as before.
    private mutating func continued(by incoming: CheckedRecord) throws -> Int? {
        if let id = incoming.id {
            let identity: Int = Self.hash(0, id.utf8)
            if let known = firstTwins[identity] {
                sawRepeatedID = sawRepeatedID || known < 0
                return known < 0 ? nil : Int(known)
            }
            firstTwins[identity] = -1
        }
        return try incoming.seedKey.flatMap { try first(Self.hash(1, $0.identity[...]), id: incoming.id) }
            ?? first(likeness(of: incoming.body), id: incoming.id)
    }

    /// The first record of this identity that is not paired yet, provided that it has the `id`, if there is one.
    private func first(_ identity: Int, id: JSON?) throws -> Int? {
        guard let index = firstTwins[identity].map(Int.init), index >= 0 else { return nil }
        return try id == nil || entry(index).map { records.id(of: $0.row).utf8 } == id?.utf8 ? index : nil
    }

    private func old(_ row: Row, _ origin: Origin) -> OldSeed {
        let pristine: JSON = origin.pristine ?? row.body
        let (seed, id) = (origin.parts(of: pristine).seed, pristine[records.level.idKey] ?? .null)
        let identity: Int =
            origin.hasAssignedID
            ? origin.seedKey.map { Self.hash(1, $0.identity[...]) } ?? likeness(of: seed) : Self.hash(0, id.utf8)
        return OldSeed(
            key: row.key, identity: identity,
            text: Self.hash(3, seed.bytes, origin.seedKey?.bytes ?? []) &+ origin.treeHash,
            rank: origin.hasAssignedID ? id.utf8.decimal ?? 0 : 0)
    }

    private func match(of body: JSON) -> Int? {
        // A client's record has its defaults already.
        let values: [JSON] = records.level.match.map { key in
            if let value = body[key] {
                value
            } else if case .value(let value)? = records.level.fields[key]?.fill {
                value
            } else {
                .null
            }
        }
        return values.allSatisfy { $0 == .null } ? nil : Self.hash(2, JSON(elements: values).identity[...])
    }

    /// The `match`, else the content. A formatter that reorders keys or respells numbers changes neither.
    private func likeness(of body: JSON) -> Int {
        if !records.level.match.isEmpty, let match = match(of: body) { return match }
        var sum = 0
        let ignored: [JSON] = ignoredKeys
        for (key, value) in body.members where !ignored.indices.contains(where: { ignored[$0] == key }) {
            switch value.kind {
            case .number where !value.isPlainInteger:
                let integer: Int? = Number(value).isInteger ? value.roundedUp : nil
                sum &+= Self.hash(4, key.bytes, integer.map { JSON($0).bytes } ?? value.identity[...])
            case .array, .object: sum &+= Self.hash(4, key.bytes, value.identity[...])
            default: sum &+= Self.hash(4, key.bytes, value.bytes)
            }
        }
        return sum
    }

    @inline(__always) private static func hash(_ kind: UInt8, _ first: ByteSlice, _ second: ByteSlice = []) -> Int {
        var hasher = Hasher()
        hasher.combine(kind)
        first.withUnsafeBytes { hasher.combine(bytes: $0) }
        second.withUnsafeBytes { hasher.combine(bytes: $0) }
        return hasher.finalize()
    }
}
