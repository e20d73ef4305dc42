import SeedbedBase
import SeedbedSchema

/// The keys of a collection's rows, in the order of some terms.
struct LearnedOrder: InMemoryIndex {
    let terms: [SortTerm]
    private(set) var keys: RowKeys

    init(_ terms: [SortTerm], of records: RecordScope) throws {
        self.terms = terms
        keys = RowKeys(reserving: try records.totals.records)
        var sorter = Sorter(scratchFolder: records.transaction.environment.scratchFolder)
        var place: Bytes = []
        try records.scan(keys: 0..<Int.max) { row in
            terms.writePosition(of: row, to: &place)
            try place.withView { try sorter.add(key: $0, value: $0.prefix(0)) }
            return true
        }
        try sorter.scan { place, _ in
            keys.append(place.suffix(8).bigEndian)
            return true
        }
    }

    var size: Int { keys.size }

    /// Moves the rows that have changed to their new places. False if the order must be built again.
    mutating func revise(_ changed: [Int], in records: RecordScope) throws -> Bool {
        keys.remove(changed)
        let places: [SortPosition] = try changed.compactMap(records.row).map {
            SortPosition(sortKey: terms.key(of: $0.body), row: $0.key)
        }
        // An upgrade that moves a row leaves no trace of the key that it had.
        guard try keys.count + places.count == records.totals.records else { return false }
        let sorted: [Bytes] = places.map(\.bytes).sorted { $0[...].compare($1[...]) < 0 }
        let positions: [Int] = try sorted.map { try position(of: $0, in: records) }
        keys.insert(sorted.map { $0.suffix(8).bigEndian }, at: positions)
        return true
    }

    /// How many rows come before `bound`, which is a whole `SortPosition` if `byPlace` and else a sort key. At least
    /// `start` rows are known to.
    func position(of bound: Bytes, byPlace: Bool = true, from start: Int = 0, in records: RecordScope) throws -> Int {
        var place: Bytes = []
        func isAtOrAbove(_ position: Int) throws -> Bool {
            try records.visit(key: keys[position]) { row in
                terms.writePosition(of: row, to: &place)
                return true
            }
            return place.dropLast(byPlace ? 0 : 8).compare(bound[...]) >= 0
        }
        // The end of a range is most often close to its start.
        let isNear: Bool = try start > 0 && start + 8 < keys.count && isAtOrAbove(start + 8)
        return try (start..<(isNear ? start + 8 : keys.count)).firstPassing(isAtOrAbove)
    }
}

/// An index that nobody declared. It holds no sort keys, so a binary search of it reads a row at each step.
final class LearnedIndex: Index {
    let followsKeys = false
    private let order: LearnedOrder
    private let records: RecordScope
    private var found: [KeyRange: Range<Int>] = [:]

    init?(_ terms: [SortTerm], of records: RecordScope) throws {
        let learned: LearnedOrder? = try records.transaction.learning?.inMemoryIndex(.order(terms), of: records) {
            try LearnedOrder(terms, of: records)
        }
        guard let learned else { return nil }
        order = learned
        self.records = records
    }

    var terms: [SortTerm] { order.terms }

    func walk(along range: KeyRange, after row: Int, _ body: Visitor) throws -> Bool {
        let ties: Range<Int> = try positions(in: range)
        return try records.visit(keys: order.keys[ties.firstPassing { order.keys[$0] > row }..<ties.upperBound], body)
    }

    func walk(over range: KeyRange, backwards: Bool, _ body: Visitor) throws -> Bool {
        let keys: Slice<RowKeys> = order.keys[try positions(in: range)]
        return try backwards ? records.visit(keys: keys.reversed(), body) : records.visit(keys: keys, body)
    }

    func count(in range: KeyRange, limit: Int) throws -> Int { try positions(in: range).count }

    func key(at offset: Int) -> Int? { order.keys.dropFirst(offset).first }

    private func positions(in range: KeyRange) throws -> Range<Int> {
        if let known = found[range] { return known }
        let low: Int = try range.low.isEmpty ? 0 : order.position(of: range.low, byPlace: false, in: records)
        let high: Int =
            try range.high.map { try order.position(of: $0, byPlace: false, from: low, in: records) }
            ?? order.keys.count
        found[range] = low..<high
        return low..<high
    }
}
