import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema

/// What a hash is of, so that hashes of different things never stand for each other. They have 64 bits and a random
/// seed, so a false match is too unlikely to meet even among millions.
enum RecordHash: UInt8 {
    case id, seedKey, text

    @inline(__always) static func of(id value: JSON) -> Int { id.of(value.utf8) }
    @inline(__always) static func of(seedKey value: JSON) -> Int { seedKey.of(value.identity[...]) }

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

extension RecordValidator {
    /// Checks a top-level seed record.
    @inline(__always) mutating func checkSeed(
        _ record: JSON, at level: Level, violations: inout [Violation]
    ) -> CheckedRecord {
        guard !level.children.isEmpty else { return check(record, at: level, violations: &violations) }
        var checked: CheckedRecord = check(record, at: level, violations: &violations)
        checked.hashChildren()
        checked.treeHash = SHA256.of(record.bytes).bigEndian
        return checked
    }
}

extension CheckedRecord {
    /// Gives a `treeHash` to each record below it that can have children, which tells twins apart.
    fileprivate mutating func hashChildren() {
        for list in children.indices where children[list]?.first?.children.isEmpty == false {
            for index in children[list]?.indices ?? 0..<0 { children[list]?[index].hashTree() }
        }
    }

    private mutating func hashTree() {
        hashChildren()
        treeHash = children.compactMap(\.self).joined().reduce(1) { hash, child in
            hash.mixed(with: child.body.bytes.withView(\.stableHash)).mixed(with: child.treeHash)
        }
    }
}
