/// A list of rows' keys in four bytes each. Nearly all are a count of steps, for seeds, or a count of created records;
/// only those that an upgrade put into gaps are kept whole.
struct RowKeys: RandomAccessCollection {
    /// A number above two bits that say which kind it is.
    private var codes: [UInt32] = []
    private var whole: [Int] = []

    init(reserving count: Int) { codes.reserveCapacity(count) }

    var startIndex: Int { 0 }
    var endIndex: Int { codes.count }
    var size: Int { codes.count * 4 + whole.count * 8 }

    subscript(index: Int) -> Int { key(for: codes[index]) }

    mutating func append(_ key: Int) {
        let code: UInt32 = code(for: key)
        codes.append(code)
    }

    mutating func remove(_ keys: [Int]) {
        func slot(_ key: Int) -> Int { Int(UInt(bitPattern: key &* 0x1E37_79B9_7F4A_7C15) >> 48) }
        // This rules out nearly every key for a tenth of what the set costs.
        var isSuspect = [Bool](repeating: false, count: 1 << 16)
        for key in keys { isSuspect[slot(key)] = true }
        let gone = Set(keys)
        // With room to put as many back.
        codes = [UInt32](unsafeUninitializedCapacity: codes.count + keys.count) { [self] kept, count in
            for code in codes where !isSuspect[slot(key(for: code))] || !gone.contains(key(for: code)) {
                kept[count] = code
                count += 1
            }
        }
    }

    /// Puts each key before the one that is now at its position. The positions must not fall.
    mutating func insert(_ keys: [Int], at positions: [Int]) {
        let new: [UInt32] = keys.map { code(for: $0) }
        var end: Int = codes.count
        codes += new
        codes.withUnsafeMutableBufferPointer { codes in
            for (number, position) in positions.enumerated().reversed() {
                let start: Int = Swift.min(position, end)
                _ = codes[(start + number + 1)..<(end + number + 1)].update(fromContentsOf: codes[start..<end])
                (codes[start + number], end) = (new[number], start)
            }
        }
    }

    @inline(__always) private func key(for code: UInt32) -> Int {
        let number = Int(code >> 2)
        return code & 2 != 0 ? whole[number] : code & 1 != 0 ? Row.firstCreatedKey + number : number * Row.keyStep
    }

    private mutating func code(for key: Int) -> UInt32 {
        let (kind, number) = key < Row.firstCreatedKey ? (0, key / Row.keyStep) : (1, key - Row.firstCreatedKey)
        let short = UInt32(truncatingIfNeeded: number << 2 | kind)
        guard self.key(for: short) != key else { return short }
        whole.append(key)
        return UInt32(truncatingIfNeeded: (whole.count - 1) << 2 | 2)
    }
}
