import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// A record that is not paired yet, with hashes of what it may be paired by.
struct Leftover {
    /// Its index among the old records, or its number among the new ones.
    let index: Int
    let content: Int
    var match: Int?
    let tree: Int
    /// For a new record: a hash of its id, and whether it has a `$key`.
    var id: Int?
    var hasSeedKey = false
    /// For twins: the old index of the nearest paired record before it, or -1 at the start. Nil if it has no place in
    /// the list.
    var predecessor: Int?
}

/// How many old and new records with one hash there may be, for them to be paired.
private enum GroupSizes {
    case oneEach, equal, any

    func allow(_ old: Int, _ new: Int) -> Bool {
        switch self {
        case .oneEach: old == 1 && new == 1
        case .equal: old == new
        case .any: true
        }
    }
}

// Each step pairs some of what the one before has left, from the surest evidence to the least.
extension Pairing {
    mutating func pairLeftovers(_ incoming: IncomingRecords, with candidates: [Int]) throws {
        var new: [Leftover] = []
        try incoming { [likeness, pairs] number, record in
            guard pairs[number] == Self.none else { return }
            let version = Likeness.Version(body: record.body)
            new.append(
                Leftover(
                    index: number, content: likeness.content(of: version), match: likeness.match(of: version),
                    tree: record.treeHash, id: record.id.map { RecordHash.of(id: $0) },
                    hasSeedKey: record.seedKey != nil))
        }
        var (earlier, otherVersions) = try leftovers(at: candidates)

        earlier = VersionChoice(earlier, versions: otherVersions, toSuit: new, by: \.content).chosen
        try pairGroups(&earlier, &new, by: { $0.tree == 0 ? nil : $0.content.mixed(with: $0.tree) }, where: .equal)
        try pairGroups(&earlier, &new, by: \.content, where: .any)

        for created in earlier where old[created.index].state == .created {
            if let hash = created.match { createdKeys[hash] = old[created.index].key }
        }
        // A created record that no seed file has had is the same as a seed only if it is equal to it.
        earlier.removeAll { old[$0.index].state == .created && !old[$0.index].wasPulled }
        earlier = VersionChoice(earlier, versions: otherVersions, toSuit: new, by: \.match).chosen
        try withholdMatches(ofReturningTwins: &earlier, among: new)
        try pairGroups(&earlier, &new, by: \.match, where: .oneEach)

        guard !earlier.isEmpty, !new.isEmpty else { return }
        for found in try TextPairing(self, earlier: earlier).pairs(among: incoming) {
            let record: Leftover = new[new.indices.firstPassing { new[$0].index >= found.number }]
            if try link(record, ifItMayContinue: found.index) { inferences[found.number] = .text(field: found.field) }
        }
        try pairTwinsByPlace(&earlier, &new)
    }

    /// Each as its likeliest version, and the other versions of those that have any.
    private func leftovers(at indexes: [Int]) throws -> (likeliest: [Leftover], others: [Int: [Leftover]]) {
        var likeliest: [Leftover] = []
        var others: [Int: [Leftover]] = [:]
        try old.forEachEntry(at: indexes) { index, row, origin in
            let all: [Leftover] = old.scope.versions(of: row, origin).map {
                Leftover(
                    index: index, content: likeness.content(of: $0), match: likeness.match(of: $0),
                    tree: origin.treeHash)
            }
            likeliest += all.prefix(1)
            if all.count > 1 { others[index] = all }
        }
        return (likeliest, others)
    }

    /// A `match` that records of the last release have does not show that a new one is one that had left.
    private func withholdMatches(ofReturningTwins earlier: inout [Leftover], among new: [Leftover]) throws {
        let absent: [Int] = earlier.indices.filter { earlier[$0].match != nil && old[earlier[$0].index].hasLeft }
        guard !absent.isEmpty, !Set(new.map(\.match)).isDisjoint(with: absent.map { earlier[$0].match }) else { return }
        var inUse: Set<Int?> = []
        try old.forEachEntry(at: old.indices.filter { old[$0].isInSeeds }) { _, row, origin in
            inUse.insert(likeness.match(of: Likeness.Version(body: origin.pristine ?? row.body)))
        }
        for position in absent where inUse.contains(earlier[position].match) { earlier[position].match = nil }
    }

    /// Twins are records with one `match`. Those that follow the same record as before come first, and then the rest in
    /// order.
    private mutating func pairTwinsByPlace(_ earlier: inout [Leftover], _ new: inout [Leftover]) throws {
        earlier.removeAll { $0.match == nil || old[$0.index].isPaired }
        new.removeAll { $0.match == nil || pairs[$0.index] != Self.none }
        guard !earlier.isEmpty, !new.isEmpty else { return }
        let numbers: [Int] = new.map(\.index)
        var beforeOld: [Int] = [-1]
        for index in old.indices { beforeOld.append(old[index].isPaired ? index : beforeOld[index]) }
        var beforeNew: [Int] = [-1]
        for number in pairs.indices { beforeNew.append(oldIndex(of: number) ?? beforeNew[number]) }
        for at in earlier.indices where old[earlier[at].index].hasRow {
            earlier[at].predecessor = beforeOld[earlier[at].index]
        }
        for at in new.indices { new[at].predecessor = beforeNew[new[at].index] }

        try pairGroups(
            &earlier, &new, by: { twin in twin.predecessor.flatMap { twin.match?.mixed(with: $0) } }, where: .equal)
        try pairGroups(&earlier, &new, by: \.match, where: .any)
        for number in numbers where pairs[number] != Self.none { inferences[number] = .place }
    }

    /// Pairs old and new records that have one hash, in order, where there are so many of each.
    /// Those that are paired leave the two arrays.
    private mutating func pairGroups(
        _ earlier: inout [Leftover], _ new: inout [Leftover], by hash: (Leftover) -> Int?,
        where sizes: GroupSizes
    ) throws {
        func sorted(_ records: [Leftover]) -> ArraySlice<(hash: Int, position: Int)> {
            records.indices.compactMap { position in hash(records[position]).map { ($0, position) } }.sorted(by: <)[...]
        }
        var (olds, news) = (sorted(earlier), sorted(new))
        while let wanted = news.first?.hash {
            olds = olds.drop { $0.hash < wanted }
            let (oldGroup, newGroup) = (olds.prefix { $0.hash == wanted }, news.prefix { $0.hash == wanted })
            news = news.dropFirst(newGroup.count)
            guard !oldGroup.isEmpty, sizes.allow(oldGroup.count, newGroup.count) else { continue }
            let chosen: [Int] = likeliest(newGroup.count, among: oldGroup.map { earlier[$0.position].index })
            for (index, record) in zip(chosen, newGroup) { try link(new[record.position], ifItMayContinue: index) }
        }
        earlier.removeAll { old[$0.index].isPaired }
        new.removeAll { pairs[$0.index] != Self.none }
    }

    /// In the order of their ids.
    private func likeliest(_ count: Int, among indexes: [Int]) -> [Int] {
        guard indexes.count > 1 else { return indexes }
        let best = indexes.sorted { (old[$0].rank, old[$0].assignedID, $0) < (old[$1].rank, old[$1].assignedID, $1) }
        return best.prefix(count).sorted { (old[$0].assignedID, $0) < (old[$1].assignedID, $1) }
    }

    /// However alike they are, two records with different ids or different `$key`s are not the same.
    @discardableResult
    private mutating func link(_ record: Leftover, ifItMayContinue index: Int) throws -> Bool {
        guard !record.hasSeedKey || !old[index].hasSeedKey else { return false }
        if let id = record.id {
            guard try old.entry(index).map({ RecordHash.id.of(old.scope.id(of: $0.row).utf8) }) == id else {
                return false
            }
        }
        link(record.index, to: index)
        return true
    }
}
