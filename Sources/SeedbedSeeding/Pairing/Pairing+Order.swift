import SeedbedBase
import SeedbedStore

extension Pairing {
    /// The room that rows get between them when some have had to make way.
    private static let comfortableStep = 256

    /// Puts the stored records in the new release's order, moving as few as it can. Gives the key for each record that
    /// has no row, by its number, and the keys of those that it moved. Records that a client has moved stay where they
    /// are.
    mutating func arrange(inserter: SeedInserter) throws -> (newKeys: [Int: Int], movedKeys: [Int]) {
        let records: RecordScope = old.scope
        // The numbers of the records that need a place in the release's order.
        let numbers: [Int32] = pairs.indices.compactMap { takesSeedOrder($0) ? Int32(clamping: $0) : nil }
        // The most that are in order already keep their keys, and the others go into the gaps between them.
        let keepsKey: [Bool] = Self.longestAscendingRun(in: numbers.map { indexInSeedOrder(of: Int($0)) })
        var newKeys: [Int: Int] = [:]
        var moves: [(index: Int, key: Int)] = []

        func give(_ key: Int, to number: Int32) {
            if let index = oldIndex(of: Int(number)), old[index].hasRow {
                moves.append((index, key))
            } else {
                newKeys[Int(number)] = key
            }
        }

        var firstUnplaced = 0
        // Set while the records from `firstUnplaced` on have found no room after this key.
        var crowdedStart: Int?
        for kept in numbers.indices where keepsKey[kept] {
            let count: Int = kept - firstUnplaced
            if count > 0 {
                let end: Int = old[Int(pairs[Int(numbers[kept])])].key
                let gap = try Gap(start: crowdedStart ?? records.highestKey(below: end), end: end)
                let keys: [Int]? =
                    try crowdedStart == nil
                    ? gap.keys(count) : gap.freeKeys(count, leastStep: Self.comfortableStep, in: records)
                // With no room, this record makes way too, and the gap goes on to the next.
                crowdedStart = keys == nil ? gap.start : nil
                guard let keys else { continue }
                for (key, number) in zip(keys, numbers[firstUnplaced...]) { give(key, to: number) }
            }
            firstUnplaced = kept + 1
        }
        for number in numbers[firstUnplaced...] { try give(inserter.nextKey(in: records), to: number) }
        return (newKeys, try move(moves))
    }

    /// Gives the new keys of those that were seeds. Rows are taken in the order that they have, which is how they are
    /// stored.
    private mutating func move(_ moves: [(index: Int, key: Int)]) throws -> [Int] {
        if moves.count > 10_000 { try old.scope.transaction.expectScatteredWrites(cacheMiB: 128) }
        for (index, key) in moves.sorted(by: <) {
            try RowWriter(old.scope).move(key: old[index].key, to: key)
            old[index].key = key
        }
        return moves.filter { old[$0.index].state != .created }.map(\.key)
    }

    /// False for a record that a client has deleted or moved.
    private func takesSeedOrder(_ number: Int) -> Bool {
        guard let index = oldIndex(of: number) else { return true }
        switch old[index].state {
        case .untouched, .edited: return old[index].key < Row.firstCreatedKey
        case .created, .hashed: return true
        case .deleted: return false
        }
    }

    /// `none` for a record that has no place among the seeds yet.
    private func indexInSeedOrder(of number: Int) -> Int32 {
        guard let index = oldIndex(of: number), old[index].hasRow, old[index].state != .created else {
            return Self.none
        }
        return pairs[number]
    }

    /// Marks a longest increasing subsequence of the values other than `none`, found by patience sorting.
    private static func longestAscendingRun(in values: [Int32]) -> [Bool] {
        // For each length, the index of the lowest value that ends a run of that length.
        var ends: [Int32] = []
        var predecessors = [Int32](repeating: none, count: values.count)
        for (index, value) in values.enumerated() where value != none {
            let isHighest: Bool = ends.last.map { values[Int($0)] < value } ?? true
            let length: Int = isHighest ? ends.count : ends.indices.firstPassing { values[Int(ends[$0])] >= value }
            if length > 0 { predecessors[index] = ends[length - 1] }
            if length == ends.count {
                ends.append(Int32(clamping: index))
            } else {
                ends[length] = Int32(clamping: index)
            }
        }
        var isChosen = [Bool](repeating: false, count: values.count)
        var index: Int32 = ends.last ?? none
        while index != none {
            isChosen[Int(index)] = true
            index = predecessors[Int(index)]
        }
        return isChosen
    }
}

/// The keys between those of two rows.
private struct Gap {
    let start: Int
    let end: Int

    /// For a gap with no row in it. Nil if it is too small.
    ///
    /// Releases often add to one spot again and again. Halving the gap each time would use it up in sixteen, so records
    /// that go beside an earlier addition stay close to it.
    func keys(_ count: Int) -> [Int]? {
        let evenStep: Int = min(Row.keyStep, (end - start) / (count + 1))
        guard evenStep > 0 else { return nil }
        let followsAddition: Bool = start % Row.keyStep != 0
        let precedesAddition: Bool = end % Row.keyStep != 0
        let step: Int = followsAddition == precedesAddition ? evenStep : max(1, evenStep / 32)
        let first: Int = followsAddition && !precedesAddition ? start + step : end - count * step
        return (0..<count).map { first + $0 * step }
    }

    /// Spread evenly, and past any rows that are in the way. Nil if they would be too close.
    func freeKeys(_ count: Int, leastStep: Int, in records: RecordScope) throws -> [Int]? {
        let step: Int = (end - start) / (count + 1)
        guard step >= leastStep else { return nil }
        var keys: [Int] = []
        for position in 1...count {
            var key: Int = max(start + position * step, (keys.last ?? 0) + 1)
            while try records.highestKey(below: key + 1) == key { key += 1 }
            guard key < end else { return nil }
            keys.append(key)
        }
        return keys
    }
}
