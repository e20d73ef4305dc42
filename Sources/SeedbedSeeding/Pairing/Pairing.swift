import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Finds, for each record of a list in a new release, the record that it continues. Most are known at once, by their
/// id, their `$key` or their exact text. `finish` compares those that are left with one another.
struct Pairing {
    /// Takes a record of the new release, and its number among its siblings.
    typealias IncomingVisitor = (_ number: Int, CheckedRecord) throws -> Void
    /// Visits, in order, at least the records of which `pair` said that they differ.
    typealias IncomingRecords = (IncomingVisitor) throws -> Void

    /// What a pairing rests on, where that is less than an id, a `$key`, a `match` or equal content.
    enum Inference {
        /// A hash of the `Likeness.Leaf.field` whose text the two share.
        case text(field: Int)
        case place
    }

    /// In place of an index. They have 32 bits, since there may be millions.
    static let none: Int32 = -1

    var old: OldRecords
    let likeness: Likeness
    /// For each new record, its index in `old`, or `none`.
    private(set) var pairs: [Int32] = []
    /// By the new records' numbers.
    var inferences: [Int: Inference] = [:]
    /// The keys of the unpaired records that clients created, by their `match`.
    var createdKeys: [Int: Int] = [:]
    private(set) var sawRepeatedID = false

    /// The old record that has an id or a `$key`, or `none` for an id that only the new release has. A release that
    /// keeps its records and their order never needs it.
    private lazy var known: [Int: Int32] = Self.index(old) {
        $0.identity == 0 || $0.state == .created ? nil : $0.identity
    }
    /// The same for the ids of created records that have been pulled.
    private lazy var knownPulled: [Int: Int32] = Self.index(old) {
        $0.state == .created && $0.wasPulled ? $0.identity : nil
    }
    /// The same for the texts that are enough to go by.
    private lazy var knownTexts: [Int: Int32] = Self.index(old) { $0.isKnownByText ? $0.text : nil }
    /// The old record after the last one that was paired.
    private var expected = 0
    private var missedTexts = 0
    private var hasLeftoverWithID = false
    private var hasLeftoverWithoutID = false

    init(_ records: RecordScope, formerChildKeys: [JSON] = []) throws {
        old = try OldRecords(records)
        likeness = Likeness(at: records.level, ignoring: formerChildKeys)
    }

    /// Takes the next record of the new release, and says whether it is new, differs or is yet to be paired.
    mutating func pair(_ incoming: CheckedRecord) throws -> Bool {
        let text: Int = OldRecords.textHash(incoming.body, seedKey: incoming.seedKey, treeHash: incoming.treeHash)
        pairs.append(Self.none)
        guard let index = try knownIndex(of: incoming, text: text) else {
            if incoming.idKind == nil { hasLeftoverWithoutID = true } else { hasLeftoverWithID = true }
            return true
        }
        link(pairs.count - 1, to: index)
        expected = index + 1
        return old[index].text != text || !old[index].isInSeeds
    }

    /// Pairs what it can of the records that `pair` could not.
    mutating func finish(_ incoming: IncomingRecords) throws {
        guard hasLeftoverWithID || hasLeftoverWithoutID else { return }
        // A record that brings an id continues one only if the server or a client gave it that same id.
        let candidates: [Int] = old.indices.filter { !old[$0].isPaired && (hasLeftoverWithoutID || !old[$0].hasOwnID) }
        if !candidates.isEmpty { try pairLeftovers(incoming, with: candidates) }
    }

    mutating func link(_ number: Int, to index: Int) {
        pairs[number] = Int32(clamping: index)
        old[index].isPaired = true
    }

    func oldIndex(of number: Int) -> Int? { pairs[number] == Self.none ? nil : Int(pairs[number]) }

    /// Whether the list has, or once had, a seed with this record's id or `$key`.
    mutating func knows(_ record: CheckedRecord) -> Bool {
        let identities: [Int?] = [
            record.id.map { RecordHash.of(id: $0) }, record.seedKey.map { RecordHash.of(seedKey: $0) },
        ]
        let known: [Int: Int32] = known
        return identities.compactMap(\.self).contains { known[$0, default: Self.none] != Self.none }
    }

    /// A shared record, as a seed of a person's list. If they have used its id, it gets another, and the shared id is
    /// its `$key`.
    mutating func avoidingOwnIDs(_ shared: CheckedRecord) throws -> CheckedRecord {
        guard let id = shared.id, !knows(shared) else { return shared }
        var renumbered: CheckedRecord = shared
        renumbered.id = nil
        renumbered.seedKey = id
        guard try knows(renumbered) || old.scope.row(id: id.utf8) != nil else { return shared }
        renumbered.body = old.scope.level.removingID(from: shared.body, fields: old.scope.fields)
        return renumbered
    }

    func explanation(of inference: Inference, for record: CheckedRecord) -> String {
        guard case .text(let field) = inference else { return "by its place among the records with its \"match\"" }
        var key: JSON = .null
        likeness.forEachLeaf(in: Likeness.Version(body: record.body)) {
            if $0.field == field { key = JSON(copying: $0.key) }
        }
        return "by its \(key.brief), \(record.body[key]?.brief ?? "")"
    }

    /// The key of the record that a client created with the same `match`.
    func createdKey(matching body: JSON) -> Int? {
        createdKeys.isEmpty ? nil : likeness.match(of: Likeness.Version(body: body)).flatMap { createdKeys[$0] }
    }

    /// The pull may have been thrown away, and the id then be another record's.
    private mutating func pulledIndex(of incoming: CheckedRecord, identity: Int) throws -> Int? {
        guard let index = knownPulled[identity].map(Int.init), !old[index].isPaired,
            let (row, origin) = try old.entry(index),
            old.scope.isMostly(row, origin, like: incoming.body)
        else { return nil }
        if known[identity] == nil { known[identity] = Self.none }
        return index
    }

    /// A record that this misses is still paired by its content, so a few misses are no reason to index all the texts.
    private mutating func index(withText text: Int) -> Int? {
        if let index = upcoming.first(where: { old[$0].text == text && old[$0].isKnownByText && !old[$0].isPaired }) {
            return index
        }
        missedTexts += 1
        guard missedTexts > old.count / 100, let index = knownTexts[text].map(Int.init) else { return nil }
        return old[index].isPaired ? nil : index
    }

    private var upcoming: Range<Int> { expected..<min(expected + 4, old.count) }

    /// A row wins over a removed seed with the same hash.
    private static func index(_ old: OldRecords, by hash: (OldRecords.Record) -> Int?) -> [Int: Int32] {
        var index: [Int: Int32] = Dictionary(minimumCapacity: old.count { hash($0) != nil })
        for position in old.indices.reversed() {
            if let hash = hash(old[position]) { index[hash] = Int32(clamping: position) }
        }
        return index
    }

    /// The old record with the same id, else `$key`, else exact text.
    @inline(__always) private mutating func knownIndex(of incoming: CheckedRecord, text: Int) throws -> Int? {
        if let id = incoming.id {
            let identity: Int = RecordHash.of(id: id)
            if let index = upcoming.first(where: {
                old[$0].identity == identity && old[$0].isSeededRow && !old[$0].isPaired
            }) {
                return index
            }
            if let index = try pulledIndex(of: incoming, identity: identity) { return index }
            if let index = known[identity].map(Int.init) {
                if index != Self.none, !old[index].isPaired { return index }
                sawRepeatedID = true
                return nil
            }
            known[identity] = Self.none
        }
        guard let seedKey = incoming.seedKey else { return incoming.idKind == nil ? index(withText: text) : nil }
        guard let index = known[RecordHash.of(seedKey: seedKey)].map(Int.init), !old[index].isPaired else {
            return nil
        }
        guard let id = incoming.id else { return index }
        return id.utf8.decimal == old[index].assignedID ? index : nil
    }
}
