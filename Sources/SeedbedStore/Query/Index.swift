import SeedbedBase
import SeedbedSchema

/// A record's place in an order.
struct SortPosition {
    var sortKey: Bytes
    var row: Int

    var bytes: Bytes {
        var bytes = sortKey
        bytes.append(bigEndian: row)
        return bytes
    }
}

extension [SortTerm] {
    /// Replaces `bytes` with those of the row's `SortPosition`, keeping their storage.
    func writePosition(of row: RowView, to bytes: inout Bytes) {
        bytes.removeAll(keepingCapacity: true)
        appendKey(of: row.body, to: &bytes)
        bytes.append(bigEndian: row.key)
    }
}

/// A list of siblings in the order of some sort terms, with ties in key order. Each walk goes on until `body` returns
/// false, and says whether it got to the end.
protocol Index {
    var terms: [SortTerm] { get }
    /// Whether its order is known to be key order too.
    var followsKeys: Bool { get throws }

    /// For a range whose rows are in key order: it has one key, or the index follows keys.
    func walk(along range: KeyRange, after row: Int, _ body: Visitor) throws -> Bool
    func walk(over range: KeyRange, backwards: Bool, _ body: Visitor) throws -> Bool

    /// It need count no further than `limit`.
    func count(in range: KeyRange, limit: Int) throws -> Int
}

extension Index {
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
        var resume: SortPosition? = start
        let mayTie: Bool = terms[0].collation != .id
        repeat {
            guard try finishTies(at: resume, in: ranges, body) else { return false }
            let rest: [KeyRange] = ranges.reversed().compactMap(
                KeyRange(high: resume?.sortKey ?? SortTerm.nullKey).overlap)
            var run: (key: Bytes, rows: [Row]) = ([], [])
            resume = nil
            let isComplete: Bool = try rest.allSatisfy { range in
                try walk(over: range, backwards: true) { row in
                    guard mayTie else { return try body(row) }
                    let key: Bytes = terms.key(of: row.body)
                    if key != run.key {
                        guard try run.rows.reversed().allSatisfy({ try $0.withView(body) }) else { return false }
                        run = (key, [])
                    }
                    run.rows.append(Row(copying: row))
                    if run.rows.count == 16 { resume = SortPosition(sortKey: key, row: 0) }
                    return resume == nil
                }
            }
            guard try resume != nil || isComplete && run.rows.reversed().allSatisfy({ try $0.withView(body) }) else {
                return false
            }
        } while resume != nil
        return try finishTies(at: SortPosition(sortKey: SortTerm.nullKey, row: 0), in: ranges, body)
    }

    func count(in ranges: [KeyRange], limit: Int) throws -> Int {
        try ranges.reduce(0) { try $0 + count(in: $1, limit: max(0, limit - $0)) }
    }

    private func finishTies(at place: SortPosition?, in ranges: [KeyRange], _ body: Visitor) throws -> Bool {
        guard let place, ranges.contains(where: { $0.contains(place.sortKey) }) else { return true }
        return try walk(along: .only(place.sortKey), after: place.row, body)
    }
}
