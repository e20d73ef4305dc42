import SeedbedBase
import SeedbedStore

extension Pairing {
    /// Puts the stored records in the new seed's order, moving as few as it can, and gives the key for each new record
    /// by its number in the seed. Records that a client has moved stay where they are.
    mutating func arrange(_ records: RecordScope, inserter: SeedInserter) throws -> (keys: [Int: Int], moved: Int) {
        // The numbers of the records that need a place in the seed's order.
        let numbers: [Int32] = pairs.indices.compactMap { takesSeedOrder(pairs[$0]) ? Int32(clamping: $0) : nil }
        // The most that are in order already keep their keys, and the others go into the gaps between them.
        let keepsKey: [Bool] = Self.longestAscendingRun(in: numbers.map { pairs[Int($0)] })
        var newKeys: [Int: Int] = [:]
        var moved = 0

        // Gives a key to the record at this place in the new seed, and moves its row if it has one.
        func give(_ key: Int, to number: Int32) throws {
            let old = Int(pairs[Int(number)])
            if old == Self.none {
                newKeys[Int(number)] = key
            } else {
                try RowWriter(records).move(key: oldSeeds[old].key, to: key)
                oldSeeds[old].key = key
                moved += 1
            }
        }

        var firstUnplaced = 0
        for kept in numbers.indices where keepsKey[kept] {
            if kept > firstUnplaced {
                let gapEnd: Int = oldSeeds[Int(pairs[Int(numbers[kept])])].key
                let gapSize: Int = try gapEnd - records.highestKey(below: gapEnd)
                let step: Int = min(Row.keyStep, gapSize / (kept - firstUnplaced + 1))
                // With no room left in this gap, all the rest go to the end.
                guard step > 0 else { break }
                for index in firstUnplaced..<kept { try give(gapEnd - (kept - index) * step, to: numbers[index]) }
            }
            firstUnplaced = kept + 1
        }
        for number in numbers[firstUnplaced...] { try give(inserter.nextKey(in: records), to: number) }
        return (newKeys, moved)
    }

    /// True for a new record, and for a stored one that no client has deleted or moved.
    private func takesSeedOrder(_ old: Int32) -> Bool {
        guard old != Self.none else { return true }
        return old < liveCount && oldSeeds[Int(old)].key < Row.firstCreatedKey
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
