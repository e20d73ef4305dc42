import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Tells whether two records that have no ids are the same record, by a hash of their `match` or of their content.
/// A formatter that reorders keys or respells numbers changes neither.
struct Likeness {
    private let level: Level
    private let ignoredKeys: [JSON]

    /// A record's content is its members other than the id, the children and `otherKeys`.
    init(at level: Level, ignoring otherKeys: [JSON]) {
        self.level = level
        ignoredKeys = [level.idKey] + level.children.map(\.key) + otherKeys
    }

    /// By the `match` if the record has one, and else by its content.
    func hash(of body: JSON) -> Int { match(of: body) ?? content(of: body) }

    /// Nil if the level has no `match`, or the record has no value in any of its fields.
    func match(of body: JSON) -> Int? {
        guard !level.match.isEmpty else { return nil }
        // A stored record has its defaults, where the seed that it came from has not.
        let values: [JSON] = level.match.map { body[$0] ?? level.fields[$0]?.fill?.constant ?? .null }
        guard values.contains(where: { $0 != .null }) else { return nil }
        return RecordHash.match.of(JSON(elements: values).identity[...])
    }

    /// A sum over the members, so that their order does not count.
    func content(of body: JSON) -> Int {
        var sum = 0
        for (key, value) in body.members where !ignoredKeys.indices.contains(where: { ignoredKeys[$0] == key }) {
            sum &+= RecordHash.member.of(key.bytes, Self.canonicalBytes(of: value))
        }
        return sum
    }

    /// Most values have only one spelling, and are spared the work of `identity`.
    @inline(__always) private static func canonicalBytes(of value: JSON) -> ByteSlice {
        switch value.kind {
        case .number where !value.isPlainInteger:
            if Number(value).isInteger, let integer = value.roundedUp { return JSON(integer).bytes }
            return value.identity[...]
        case .array, .object: return value.identity[...]
        default: return value.bytes
        }
    }
}

/// What a hash is of, so that hashes of different things never stand for each other. They have 64 bits and a random
/// seed, so a false match is too unlikely to meet even among millions.
enum RecordHash: UInt8 {
    case id, seedKey, match, text, member

    @inline(__always) func of(_ first: ByteSlice, _ second: ByteSlice = []) -> Int {
        var hasher = Hasher()
        hasher.combine(rawValue)
        ByteKey(first).hash(into: &hasher)
        ByteKey(second).hash(into: &hasher)
        return hasher.finalize()
    }
}
