import SeedbedBase
import SeedbedSchema

// The walks that give a sort's order, with ties in key order. Each goes on until `body` returns false, and says whether it
// got to the end.
extension StoredIndex {
    /// Walks upwards, from just after `start` if there is one.
    func walk(up ranges: [KeyRange], after start: SortPosition?, _ body: Visitor) throws -> Bool {
        guard try finishTies(at: start, in: ranges, body) else { return false }
        let rest: [KeyRange] = start.map { ranges.compactMap(KeyRange(low: $0.sortKey + [0]).overlap) } ?? ranges
        return try rest.allSatisfy { try walk(over: $0, backwards: false, body) }
    }

    /// Walks downwards, and then through the nulls. An index read backwards gives ties backwards too, so whole runs of
    /// ties are turned round, and a run too long to hold is read again forwards.
    func walk(down ranges: [KeyRange], after start: SortPosition?, _ body: Visitor) throws -> Bool {
        guard start?.sortKey != SortTerm.nullKey else { return try finishTies(at: start, in: ranges, body) }
        var start: SortPosition? = start
        while true {
            guard try finishTies(at: start, in: ranges, body) else { return false }
            let below = KeyRange(high: start?.sortKey ?? SortTerm.nullKey)
            switch try walkBackwards(over: ranges.reversed().compactMap(below.overlap), body) {
            case .stopped: return false
            case .metLongRun(let sortKey): start = SortPosition(sortKey: sortKey, row: 0)
            case .finished: return try finishTies(at: SortPosition(sortKey: SortTerm.nullKey, row: 0), in: ranges, body)
            }
        }
    }

    func count(in ranges: [KeyRange], limit: Int) throws -> Int {
        try ranges.reduce(0) { try $0 + count(in: $1, limit: max(0, limit - $0)) }
    }

    /// Holds back each run of ties, and visits it in key order once it has ended.
    private func walkBackwards(over ranges: [KeyRange], _ body: Visitor) throws -> BackwardWalkEnd {
        let mayTie: Bool = terms[0].collation != .id || terms[0].readsNumerals
        var runKey: Bytes = []
        var run: [Row] = []
        func visitRun() throws -> Bool { try run.reversed().allSatisfy { try $0.withView(body) } }

        var end: BackwardWalkEnd = .stopped
        for range in ranges {
            let isComplete: Bool = try walk(over: range, backwards: true) { row in
                guard mayTie else { return try body(row) }
                let sortKey: Bytes = terms.key(of: row.body)
                if sortKey != runKey {
                    guard try visitRun() else { return false }
                    runKey = sortKey
                    run = []
                }
                run.append(Row(copying: row))
                guard run.count == 16 else { return true }
                end = .metLongRun(sortKey: sortKey)
                return false
            }
            guard isComplete else { return end }
        }
        return try visitRun() ? .finished : .stopped
    }

    /// Visits the rows that come after a position and have the same sort key.
    private func finishTies(at position: SortPosition?, in ranges: [KeyRange], _ body: Visitor) throws -> Bool {
        guard let position, ranges.contains(where: { $0.contains(position.sortKey) }) else { return true }
        return try walk(along: .only(position.sortKey), after: position.row, body)
    }
}

private enum BackwardWalkEnd {
    case finished
    /// The visitor wants no more.
    case stopped
    /// No row with this key has been visited yet.
    case metLongRun(sortKey: Bytes)
}
