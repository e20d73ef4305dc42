import SeedbedStore

extension Pairing {
    /// Puts the stored records in the new seed's order, moving as few as it can, and gives the key for each new
    /// record by its number. Records that a client has moved stay where they are.
    mutating func arrange(_ records: RecordScope, inserter: SeedInserter) throws -> (keys: [Int: Int], moved: Int) {
        let liveCount: Int = liveCount
        let placed: [Int32] = pairs.indices.compactMap { number in
            let old = Int(pairs[number])
            return old < 0 || old < liveCount && oldSeeds[old].key < Row.firstCreatedKey ? Int32(clamping: number) : nil
        }
        let isAnchor: [Bool] = Self.longestRise(in: placed.map { pairs[Int($0)] })
        var (keys, moved): ([Int: Int], Int) = ([:], 0)
        func place(_ number: Int32, at key: Int) throws {
            let old = Int(pairs[Int(number)])
            guard old >= 0 else {
                keys[Int(number)] = key
                return
            }
            try records.move(key: oldSeeds[old].key, to: key)
            oldSeeds[old].key = key
            moved += 1
        }
        var start = 0
        for anchor in placed.indices where isAnchor[anchor] {
            if anchor > start {
                let high: Int = oldSeeds[Int(pairs[Int(placed[anchor])])].key
                let step: Int = try min(
                    Row.keyStep, (high - records.highestKey(below: high)) / (anchor - start + 1))
                // With no room left here, all the rest go to the end.
                guard step > 0 else { break }
                for index in start..<anchor { try place(placed[index], at: high - (anchor - index) * step) }
            }
            start = anchor + 1
        }
        for number in placed[start...] { try place(number, at: inserter.nextKey(in: records)) }
        return (keys, moved)
    }

    /// Marks a longest rising subsequence of the values that are not negative.
    private static func longestRise(in values: [Int32]) -> [Bool] {
        var ends: [Int32] = []
        var before = [Int32](repeating: -1, count: values.count)
        for (index, value) in values.enumerated() where value >= 0 {
            let isHighest: Bool = ends.last.map { values[Int($0)] < value } == true
            let low: Int = isHighest ? ends.count : ends.indices.firstPassing { values[Int(ends[$0])] >= value }
            if low > 0 { before[index] = ends[low - 1] }
            if low == ends.count { ends.append(Int32(clamping: index)) } else { ends[low] = Int32(clamping: index) }
        }
        var isChosen = [Bool](repeating: false, count: values.count)
        var index = Int(ends.last ?? -1)
        while index >= 0 {
            isChosen[index] = true
            index = Int(before[index])
        }
        return isChosen
    }
}
