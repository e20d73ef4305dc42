/// A list of rows' keys in four bytes each, so that twice as many fit in memory. Nearly every key is a small number of
/// steps, for a seed, or of created records. Only those that an upgrade put into gaps are kept whole.
struct RowKeys: RandomAccessCollection {
    /// What the number in a code stands for. It is in the code's lowest two bits.
    private enum Kind: UInt32 { case steps, created, indexOfWhole }

    private var codes: [UInt32] = []
    private var wholeKeys: [Int] = []

    init(reserving count: Int) { codes.reserveCapacity(count) }

    var startIndex: Int { 0 }
    var endIndex: Int { codes.count }
    /// In bytes.
    var size: Int { codes.count * 4 + wholeKeys.count * 8 }

    subscript(index: Int) -> Int { key(for: codes[index]) }

    mutating func append(_ key: Int) {
        let code: UInt32 = code(for: key)
        codes.append(code)
    }

    mutating func remove(_ keys: [Int]) {
        // A table of short hashes rules out nearly every key for a tenth of what the set costs.
        func shortHash(_ key: Int) -> Int { Int(UInt(bitPattern: key &* 0x1E37_79B9_7F4A_7C15) >> 48) }
        var mayBeRemoved = [Bool](repeating: false, count: 1 << 16)
        for key in keys { mayBeRemoved[shortHash(key)] = true }
        let removed = Set(keys)
        let positions: [Int] = indices.filter { mayBeRemoved[shortHash(self[$0])] && removed.contains(self[$0]) }

        var kept: [UInt32] = []
        kept.reserveCapacity(codes.count)
        var start = 0
        for position in positions {
            kept += codes[start..<position]
            start = position + 1
        }
        kept += codes[start...]
        codes = kept
    }

    /// Puts each key before the one that is now at its position. The positions must be in order.
    mutating func insert(_ keys: [Int], at positions: [Int]) {
        var merged: [UInt32] = []
        merged.reserveCapacity(codes.count + keys.count)
        var start = 0
        for (key, position) in zip(keys, positions) {
            let end: Int = Swift.max(start, position)
            merged += codes[start..<end]
            merged.append(code(for: key))
            start = end
        }
        merged += codes[start...]
        codes = merged
    }

    @inline(__always) private func key(for code: UInt32) -> Int {
        let number = Int(code >> 2)
        return switch Kind(rawValue: code & 0b11) {
        case .steps: number * Row.keyStep
        case .created: Row.firstCreatedKey + number
        case .indexOfWhole, nil: wholeKeys[number]
        }
    }

    private mutating func code(for key: Int) -> UInt32 {
        func code(_ kind: Kind, _ number: Int) -> UInt32 { UInt32(truncatingIfNeeded: number << 2) | kind.rawValue }
        let short: UInt32 =
            key < Row.firstCreatedKey ? code(.steps, key / Row.keyStep) : code(.created, key - Row.firstCreatedKey)
        if self.key(for: short) == key { return short }
        wholeKeys.append(key)
        return code(.indexOfWhole, wholeKeys.count - 1)
    }
}
