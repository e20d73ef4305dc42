import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Compares records that have no ids, by hashes of their values. A formatter that reorders keys or respells numbers
/// changes none of them.
struct Likeness {
    /// A value that is not an object with members, at any depth in a record.
    struct Leaf {
        /// The record's own member that it is in.
        let key: JSONView
        /// A hash of the keys below that one; 0 if there are none.
        let path: Int
        /// A hash of the value. It is 0 for null, and odd for text that is not empty.
        let value: Int

        var field: Int { key.bytes.stableHash.mixed(with: path) }
        var hash: Int { field.mixed(with: value) }
        var isText: Bool { value & 1 == 1 }
        var isEmpty: Bool { value == 0 || value == Likeness.emptyText }
    }

    /// A record, or what `hashed` made of one.
    struct Version {
        let body: JSON
        var isHashed = false
    }

    private static let emptyText: Int = JSON("").withView(hash(of:))

    private let level: Level
    private let ignoredKeys: [JSON]

    /// A record's content is its members other than the id, the children and `otherKeys`.
    init(at level: Level, ignoring otherKeys: [JSON] = []) {
        self.level = level
        ignoredKeys = [level.idKey] + level.children.map(\.key) + otherKeys
    }

    /// A sum over the values, so that their order does not count. Nor do null and "", which CSV cannot tell from no
    /// value.
    func content(of version: Version) -> Int {
        var sum = 0
        forEachLeaf(in: version) { if !$0.isEmpty { sum &+= $0.hash } }
        return sum
    }

    /// Nil if the level has no `match`, or the record has no value in any of its fields.
    func match(of version: Version) -> Int? {
        version.body.withView { match(of: $0, isHashed: version.isHashed) }
    }

    func match(of body: JSONView, isHashed: Bool = false) -> Int? {
        var sum: Int?
        for key in level.match {
            func add(_ leaf: Leaf) {
                if leaf.value != 0 { sum = (sum ?? 0) &+ leaf.hash }
            }
            key.withView { keyView in
                if let value = body[key] { return Self.forEachLeaf(in: value, key: keyView, isHashed: isHashed, add) }
                // A stored record has its defaults, where the seed that it came from has not.
                level.fields[key]?.fill?.constant?.withView { Self.forEachLeaf(in: $0, key: keyView, path: 0, add) }
            }
        }
        return sum
    }

    func forEachLeaf(in version: Version, _ visit: (Leaf) -> Void) {
        version.body.withView { forEachLeaf(in: $0, isHashed: version.isHashed, visit) }
    }

    func forEachLeaf(in body: JSONView, isHashed: Bool = false, _ visit: (Leaf) -> Void) {
        for (key, value) in body.members where !ignoredKeys.indices.contains(where: { key == ignoredKeys[$0] }) {
            Self.forEachLeaf(in: value, key: key, isHashed: isHashed, visit)
        }
    }

    /// What is kept of a record that has left the seeds: its id and its defaults, and in place of each other member the
    /// paths and values of its leaves. So a release that drops some text does not carry it along.
    func hashed(_ row: Row, _ origin: Origin) -> Origin {
        let (seed, defaults) = origin.parts(of: row)
        var members: [JSON.Member] = [(level.idKey, level.id(in: row.body) ?? .null)]
        for (key, value) in seed.members where !ignoredKeys.contains(key) {
            var numbers: [JSON] = []
            value.withView {
                Self.forEachLeaf(in: $0, key: $0, path: 0) { numbers += [JSON($0.path), JSON($0.value)] }
            }
            members.append((key, JSON(elements: numbers)))
        }
        var hashed: Origin = origin.keeping(JSON(members: members).joined(with: defaults))
        hashed.isHashed = true
        hashed.isAbsent = true
        return hashed
    }

    private static func forEachLeaf(in value: JSONView, key: JSONView, isHashed: Bool, _ visit: (Leaf) -> Void) {
        guard isHashed else { return forEachLeaf(in: value, key: key, path: 0, visit) }
        var numbers: JSONView.Elements = value.elements
        while let path = numbers.next()?.integer, let hash = numbers.next()?.integer {
            visit(Leaf(key: key, path: path, value: hash))
        }
    }

    private static func forEachLeaf(in value: JSONView, key: JSONView, path: Int, _ visit: (Leaf) -> Void) {
        guard value.kind == .object, value.bytes.count > 2 else {
            return visit(Leaf(key: key, path: path, value: hash(of: value)))
        }
        for (innerKey, inner) in value.members {
            forEachLeaf(in: inner, key: key, path: path.mixed(with: innerKey.bytes.stableHash), visit)
        }
    }

    /// Most values have only one spelling, and are spared the work of `identity`.
    @inline(__always) private static func hash(of value: JSONView) -> Int {
        switch value.kind {
        case .null: return 0
        case .string where value.bytes.count > 2: return value.bytes.stableHash << 1 | 1
        case .array: return JSON(copying: value).identity.withView(\.stableHash) << 1
        case .number where !value.isPlainInteger:
            let number = JSON(copying: value)
            let integer: Int? = Number(number).isInteger ? number.roundedUp : nil
            return (integer.map { Bytes(JSON($0).bytes) } ?? number.identity).withView(\.stableHash) << 1
        default: return value.bytes.stableHash << 1
        }
    }
}
