import SeedbedBase
import SeedbedJSON

/// Gathers records into groups, in bounded memory: when its table is full, the groups are put aside, and merged at the
/// end.
final class Grouper {
    /// In bytes.
    private static let memoryLimit = 6 << 20

    let grouping: Grouping
    private let records: RecordScope
    private var table: GroupTable
    /// What the figures hold beside the table.
    private var heldSize = 0
    /// The groups' states, by their identities.
    private var putAside: Sorter
    private var hasPutAside = false
    private var keyValues: [JSONView]
    private var scratch: Bytes = []

    init(_ grouping: Grouping, over records: RecordScope) {
        self.grouping = grouping
        self.records = records
        table = GroupTable(for: grouping)
        putAside = Sorter(scratchFolder: records.transaction.environment.scratchFolder)
        keyValues = grouping.keys.map { _ in .null }
        // With no key there is one group, even of no records.
        if grouping.keys.isEmpty { _ = table.index(of: []) }
    }

    /// Counts so many records into a group, and has `update` add their values to the figure of each aggregate.
    @inline(__always) func add(
        _ count: Int, toGroupOf keyValues: [JSONView], update: (_ aggregate: Int, inout Figure) throws -> Void
    ) throws {
        let group: Int = table.index(of: keyValues)
        table.groups[group].count += count
        for aggregate in grouping.aggregates.indices {
            let place: Int = table.firstFigure(of: group) + aggregate
            let sizeBefore: Int = table.figures[place].heldSize
            try update(aggregate, &table.figures[place])
            heldSize += table.figures[place].heldSize - sizeBefore
        }
        if table.size + heldSize > Self.memoryLimit, !keyValues.isEmpty { try putAllAside() }
    }

    /// A record with several values for a key counts once in the group of each.
    func add(_ row: RowView) throws {
        guard grouping.hasSingleKeys else {
            for combination in try combinations(in: row) {
                try JSON(elements: combination).withView { try add(row, toGroupOf: Array($0.elements)) }
            }
            return
        }
        for index in keyValues.indices {
            keyValues[index] = grouping.keys[index].values.term.value(in: row.body) ?? .null
        }
        try add(row, toGroupOf: keyValues)
    }

    /// Visits the first `wanted` groups in order, and says how many there are in all.
    func finish(wanted: Int, _ body: (JSON) throws -> Void) throws -> Int {
        var sorter = Sorter(
            scratchFolder: records.transaction.environment.scratchFolder, wanted: wanted,
            order: records.transaction.budget.order(of: grouping.keyTerms, after: 8))
        var (position, state): (Bytes, Bytes) = ([], [])
        var count = 0
        try forEachGroup { group in
            count += 1
            group.writePosition(in: grouping, to: &position)
            try records.transaction.budget.spend(position.count)
            guard try position.withView({ try sorter.mayWant($0) }) else { return }
            group.writeState(to: &state)
            try position.withView { key in try state.withView { try sorter.add(key: key, value: $0) } }
        }
        var single = GroupTable(for: grouping)
        var visited = 0
        try sorter.scan { _, state in
            try records.transaction.budget.spend(state.count + 1024)
            single.removeAll()
            try merge(state, into: &single)
            try single.forEachGroup { try body($0.json(for: grouping)) }
            visited += 1
            return visited < wanted
        }
        return count
    }

    private func add(_ row: RowView, toGroupOf keyValues: [JSONView]) throws {
        try records.transaction.budget.spend(row.body.bytes.count * grouping.aggregates.count)
        try add(1, toGroupOf: keyValues) { place, figure in
            _ = try grouping.aggregates[place].values.contains(in: row, of: records) { value in
                try figure.add(value, as: grouping.aggregates[place], scratch: &scratch)
                return false
            }
        }
    }

    /// Those of a record's distinct values for each key.
    private func combinations(in row: RowView) throws -> [[JSON]] {
        var combinations: [[JSON]] = [[]]
        for key in grouping.keys {
            var values: [Bytes: JSON] = [:]
            var size = 0
            _ = try key.values.contains(in: row, of: records) { view in
                let value = JSON(copying: view)
                let identity: Bytes = key.values.term.looseIdentity(of: view)
                if values[identity] == nil { size += value.bytes.count * 2 }
                if values[identity].map({ value.bytes.compare($0.bytes) < 0 }) ?? true { values[identity] = value }
                // A record that is small enough for columns never gets here with one such key.
                guard size > Self.memoryLimit * 4 || values.count * combinations.count > 100_000 else { return false }
                throw Refusal(
                    .badQuery, "One record falls into too many groups. Group by fewer fields, or group its children.")
            }
            combinations = combinations.flatMap { earlier in values.values.map { earlier + [$0] } }
        }
        return combinations
    }

    private func putAllAside() throws {
        var state: Bytes = []
        try table.forEachGroup { group in
            group.writeState(to: &state)
            try records.transaction.budget.spend(state.count)
            try state.withView { try putAside.add(key: group.identity, value: $0) }
        }
        hasPutAside = true
        table.removeAll()
        heldSize = 0
    }

    /// The parts of a group that were put aside come back together, and are merged in the table.
    private func forEachGroup(_ body: (GroupView) throws -> Void) throws {
        guard hasPutAside else { return try table.forEachGroup(body) }
        try putAllAside()
        var merged = GroupTable(for: grouping)
        var lastIdentity: Bytes = []
        try putAside.scan { identity, text in
            if lastIdentity.withView({ $0 != identity }) {
                try merged.forEachGroup(body)
                merged.removeAll()
                lastIdentity.removeAll(keepingCapacity: true)
                lastIdentity += identity
            }
            try merge(text, into: &merged)
            return true
        }
        try merged.forEachGroup(body)
    }

    /// Takes in what `GroupView.writeState` wrote.
    private func merge(_ text: ByteView, into table: inout GroupTable) throws {
        var state = JSONView.Elements(list: text)
        for index in keyValues.indices { keyValues[index] = state.next() ?? .null }
        let group: Int = table.index(of: keyValues)
        table.groups[group].count += state.next()?.integer ?? 0
        for place in grouping.aggregates.indices {
            try table.figures[table.firstFigure(of: group) + place].merge(
                &state, as: grouping.aggregates[place], scratch: &scratch)
        }
    }
}
