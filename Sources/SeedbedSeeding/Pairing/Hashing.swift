import SeedbedBase

/// What a hash is of, so that hashes of different things never stand for each other. They have 64 bits and a random
/// seed, so a false match is too unlikely to meet even among millions.
enum RecordHash: UInt8 {
    case id, seedKey, text

    @inline(__always) func of(_ first: ByteSlice, _ second: ByteSlice = []) -> Int {
        var hasher = Hasher()
        hasher.combine(rawValue)
        ByteKey(first).hash(into: &hasher)
        ByteKey(second).hash(into: &hasher)
        return hasher.finalize()
    }
}

// Stores keep these hashes, so they are part of the store format.

extension ByteView {
    /// FNV-1a, of 64 bits.
    @inline(__always) var stableHash: Int {
        var hash: UInt64 = 0xCBF2_9CE4_8422_2325
        for byte in self { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01B3 }
        return Int(truncatingIfNeeded: hash)
    }
}

extension Int {
    /// A hash of two hashes, in their order, by the last step of SplitMix64.
    @inline(__always) func mixed(with other: Int) -> Int {
        var hash = UInt64(truncatingIfNeeded: self &* 0x1E37_79B9_7F4A_7C15 &+ other)
        hash = (hash ^ hash >> 30) &* 0xBF58_476D_1CE4_E5B9
        hash = (hash ^ hash >> 27) &* 0x94D0_49BB_1331_11EB
        return Int(truncatingIfNeeded: hash ^ hash >> 31)
    }
}
