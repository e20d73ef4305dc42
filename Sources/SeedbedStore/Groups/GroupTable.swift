import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Gathers records into groups, in bounded memory: when it is full, its groups are put aside, and merged at the end.
final class GroupTable {
    /// In bytes.
    private static let memoryLimit = 4 << 20

    let grouping: Grouping
    /// An index into it is good until `makeRoom`.
    var groups: [Group] = []

    private let records: RecordScope
    /// By `identity`.
    private var indexes: [ByteKey: Int] = [:]
    private var size = 0
    private var putAside: Sorter?
    /// Bytes that are equal for equal key values.
    private var identity: Bytes = []
    private var scratch: Bytes = []

    init(_ grouping: Grouping, over records: RecordScope) {
        self.grouping = grouping
        self.records = records
        // With no key there is one group, even of no records.
        if grouping.keys.isEmpty { _ = index(of: []) }
    }

    /// That of the group with these key values, which is made if it is new.
    func index(of keyValues: [JSONView]) -> Int {
        identity.removeAll(keepingCapacity: true)
        for (key, value) in zip(grouping.keys, keyValues) { key.values.term.appendIdentity(of: value, to: &identity) }
        if let index = indexes[ByteKey(identity[...])] {
            groups[index].note(spellings: keyValues)
            return index
        }
        indexes[ByteKey(identity.withView(Bytes.init)[...])] = groups.count
        groups.append(Group(keyValues: keyValues.map(JSON.init(copying:)), of: grouping))
        size += identity.count * 2 + 200 + 100 * (keyValues.count + grouping.aggregates.count)
        return groups.count - 1
    }

    /// A record with several values for a key counts once in the group of each.
    func add(_ row: RowView) throws {
        let areSingle: Bool = grouping.keys.allSatisfy(\.values.isSingle)
        if areSingle {
            try add(row, to: index(of: grouping.keys.map { $0.values.term.value(in: row.body) ?? .null }))
        } else {
            for index in try indexes(of: row) { try add(row, to: index) }
        }
        try makeRoom()
    }

    /// Puts all groups aside if they take too much memory.
    func makeRoom() throws { if size > Self.memoryLimit, !grouping.keys.isEmpty { try putAllAside() } }

    /// Visits the first `wanted` groups in order, and says how many there are in all.
    func finish(wanted: Int, _ body: (JSON) throws -> Void) throws -> Int {
        var sorter = Sorter(scratchFolder: records.transaction.environment.scratchFolder, wanted: wanted)
        var count = 0
        try forEachGroup { identity, group in
            count += 1
            let position: Bytes = group.position(identity: identity, in: grouping)
            try records.transaction.budget.spend(position.count + 1024)
            if position.withView(sorter.mayWant) {
                try sorter.add(key: position[...], value: group.json(for: grouping).bytes)
            }
        }
        var visited = 0
        try sorter.scan { _, text in
            try body(JSON(copying: JSONView(trusting: text)))
            visited += 1
            return visited < wanted
        }
        return count
    }

    private func add(_ row: RowView, to index: Int) throws {
        groups[index].count += 1
        for (place, aggregate) in grouping.aggregates.enumerated() {
            try records.transaction.budget.spend(row.body.bytes.count)
            _ = try aggregate.values.contains(in: row, of: records) { value in
                try groups[index].figures[place].add(value, as: aggregate, scratch: &scratch)
                if !aggregate.adds { size += value.bytes.count / 256 * 512 }
                return false
            }
        }
    }

    /// Those of the groups for each combination of a record's key values.
    private func indexes(of row: RowView) throws -> Set<Int> {
        var combinations: [[JSON]] = [[]]
        for key in grouping.keys {
            var values: Set<JSON> = []
            var bytes = 0
            _ = try key.values.contains(in: row, of: records) { value in
                if values.insert(JSON(copying: value)).inserted { bytes += value.bytes.count + 256 }
                guard bytes * combinations.count > Self.memoryLimit else { return false }
                throw Refusal(
                    .badQuery, "One record falls into too many groups. Group by fewer fields, or group its children.")
            }
            combinations = combinations.flatMap { earlier in values.map { earlier + [$0] } }
        }
        try records.transaction.budget.spend(combinations.count * 256)
        return Set(combinations.map { JSON(elements: $0).withView { index(of: Array($0.elements)) } })
    }

    private func putAllAside() throws {
        var sorter: Sorter = putAside.take() ?? Sorter(scratchFolder: records.transaction.environment.scratchFolder)
        for (identity, index) in indexes {
            try records.transaction.budget.spend(1024)
            try sorter.add(key: identity.bytes, value: groups[index].stored.bytes)
        }
        putAside = sorter
        groups.removeAll(keepingCapacity: true)
        indexes.removeAll(keepingCapacity: true)
        size = 0
    }

    private func forEachGroup(_ body: (_ identity: ByteView, Group) throws -> Void) throws {
        guard putAside != nil else {
            for (identity, index) in indexes { try identity.bytes.withView { try body($0, groups[index]) } }
            return
        }
        try putAllAside()
        var open: (identity: Bytes, group: Group)?
        var sorter: Sorter? = putAside.take()
        try sorter?.scan { identity, text in
            let stored = JSON(copying: JSONView(trusting: text))
            if open?.identity.withView({ $0 == identity }) == true {
                try open?.group.merge(stored: stored, of: grouping)
            } else {
                if let open { try open.identity.withView { try body($0, open.group) } }
                open = (Bytes(identity), try Group(stored: stored, of: grouping))
            }
            return true
        }
        if let open { try open.identity.withView { try body($0, open.group) } }
    }
}
