import SeedbedBase

/// Some of a block's rows, by their places in it.
struct RowSet: Sequence, Sendable {
    /// How many rows the block has.
    let capacity: Int
    private var words: [UInt64]

    init(noneOf capacity: Int) {
        self.capacity = capacity
        words = Array(repeating: 0, count: (capacity + 63) / 64)
    }

    /// The rows from `start` on.
    init(allOf capacity: Int, from start: Int = 0) {
        self.capacity = capacity
        words = Array(repeating: .max, count: (capacity + 63) / 64)
        if capacity % 64 != 0 { words[capacity / 64] = (1 << (capacity % 64)) - 1 }
        for index in words.indices.prefix(start / 64 + 1) { words[index] &= .max << Swift.max(0, start - index * 64) }
    }

    var count: Int { words.reduce(0) { $0 &+ $1.nonzeroBitCount } }
    var isEmpty: Bool { words.allSatisfy { $0 == 0 } }

    @inline(__always) func contains(_ row: Int) -> Bool {
        words.indices.contains(row >> 6) && words[row >> 6] &>> UInt64(truncatingIfNeeded: row) & 1 == 1
    }

    @inline(__always) func containsAny(of rows: PackedIntegers<UInt16>) -> Bool {
        rows.indices.contains { contains(rows[$0]) }
    }

    /// A row that the block does not have is left out.
    @inline(__always) mutating func insert(_ row: Int) {
        guard row >= 0, row < capacity else { return }
        words[row >> 6] |= 1 &<< UInt64(truncatingIfNeeded: row)
    }

    @inline(__always) mutating func insert(_ rows: PackedIntegers<UInt16>) {
        for index in rows.indices { insert(rows[index]) }
    }

    /// Those of its rows whose code is in a range.
    func rows(withCodes codes: PackedIntegers<UInt16>, in range: Range<Int>) -> RowSet {
        var rows: RowSet = self
        rows.words = words.indices.map { words[$0] == 0 ? 0 : words[$0] & codes.bits(from: $0 &* 64, in: range) }
        return rows
    }

    mutating func formUnion(_ other: RowSet) { combine(with: other) { $0 | $1 } }
    mutating func formIntersection(_ other: RowSet) { combine(with: other) { $0 & $1 } }
    mutating func subtract(_ other: RowSet) { combine(with: other) { $0 & ~$1 } }

    /// The rows that have so many before them. `ranks` ascend.
    func rows(atRanks ranks: some Collection<Int>) -> [Int] {
        var iterator: Iterator = makeIterator()
        var passed = 0
        return ranks.compactMap { rank in
            iterator.skip(rank - passed)
            passed = rank + 1
            return iterator.next()
        }
    }

    func makeIterator() -> Iterator { Iterator(words: words) }

    struct Iterator: IteratorProtocol {
        let words: [UInt64]
        var index = -1
        /// The rows of `words[index]` that are still to come.
        var rest: UInt64 = 0

        @inline(__always) mutating func next() -> Int? {
            while rest == 0 {
                guard index + 1 < words.count else { return nil }
                index += 1
                rest = words[index]
            }
            defer { rest &= rest &- 1 }
            return index << 6 | rest.trailingZeroBitCount
        }

        @inline(__always) mutating func skip(_ count: Int) {
            var left: Int = count
            while left > 0, left >= rest.nonzeroBitCount, index + 1 < words.count {
                left -= rest.nonzeroBitCount
                index += 1
                rest = words[index]
            }
            for _ in 0..<Swift.min(left, 64) { rest &= rest &- 1 }
        }
    }

    @inline(__always) private mutating func combine(with other: RowSet, _ operation: (UInt64, UInt64) -> UInt64) {
        for index in 0..<Swift.min(words.count, other.words.count) {
            words[index] = operation(words[index], other.words[index])
        }
    }
}
