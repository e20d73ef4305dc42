import SeedbedJSON

/// What was seen of values that no manifest declares: their types, and those of what they hold.
package struct Shape: Sendable {
    /// More distinct keys than this are data rather than field names, and are not kept.
    private static let keyLimit = 2000

    package private(set) var types: Types = []
    /// The types in the seeds. If that is one JSON type, writes must keep to it.
    package private(set) var seeded: Types = []
    package private(set) var keys: [JSON] = []
    package private(set) var members: [Shape] = []
    /// None or one.
    package private(set) var items: [Shape] = []
    private var indexes: [JSON: Int] = [:]

    package init() {}

    package subscript(key: JSON) -> Shape? { indexes[key].map { members[$0] } }

    /// Whether there may be members that `keys` does not list.
    package var isPartial: Bool { keys.count >= Self.keyLimit }

    /// The types that a write may give it.
    package var allowed: Types {
        let kinds: Types = seeded.subtracting(.null).asJSON
        return kinds.rawValue.nonzeroBitCount == 1 || kinds == .number || kinds == .string ? kinds.union(.null) : .any
    }

    /// Whether there is nothing to learn from one member of an object. Records mostly have their keys in one order, so
    /// `guess` follows along.
    @inline(__always) func knows(_ value: JSONView, forKey key: JSONView, guess: inout Int, isSeed: Bool) -> Bool {
        guard let index = index(of: key, guess: guess) else { return isPartial }
        guess = index + 1
        return Self.knows(value, in: members, at: index, isSeed: isSeed)
    }

    private func knowsInside(_ value: JSONView, isSeed: Bool) -> Bool {
        var guess = 0
        return value.members.allSatisfy { knows($1, forKey: $0, guess: &guess, isSeed: isSeed) }
            && value.elements.allSatisfy { !items.isEmpty && Self.knows($0, in: items, at: 0, isSeed: isSeed) }
    }

    /// A call on an element would copy it, so that is left for objects and arrays.
    @inline(__always) private static func knows(
        _ value: JSONView, in shapes: [Shape], at index: Int, isSeed: Bool
    ) -> Bool {
        let type = Types(of: value)
        return (isSeed ? shapes[index].seeded : shapes[index].types).contains(type)
            && (type != .array && type != .object || shapes[index].knowsInside(value, isSeed: isSeed))
    }

    @inline(__always) private func index(of key: JSONView, guess: Int) -> Int? {
        // A field or two may be left out.
        for index in guess..<max(guess, min(guess + 4, keys.count)) where key == keys[index] { return index }
        return indexes[JSON(copying: key)]
    }

    /// Takes note of one member of an object.
    mutating func observe(_ value: JSONView, forKey key: JSONView, isSeed: Bool) {
        let key = JSON(copying: key)
        if indexes[key] == nil, !isPartial { add(key, Shape()) }
        if let index = indexes[key] { members[index].observe(value, isSeed: isSeed) }
    }

    private mutating func observe(_ value: JSONView, isSeed: Bool) {
        let type = Types(of: value)
        types.formUnion(type)
        if isSeed { seeded.formUnion(type) }
        for (key, inner) in value.members { observe(inner, forKey: key, isSeed: isSeed) }
        if type == .array, items.isEmpty { items = [Shape()] }
        for element in value.elements { items[0].observe(element, isSeed: isSeed) }
    }

    private mutating func add(_ key: JSON, _ shape: Shape) {
        indexes[key] = keys.count
        keys.append(key)
        members.append(shape)
    }

    func violations(in value: JSONView, forKey key: JSONView, guess: Int = 0) -> [Violation] {
        guard let index = index(of: key, guess: guess) else { return [] }
        return value.kind != .object && members[index].seeded.contains(Types(of: value))
            ? [] : members[index].violations(in: value)
    }

    private func violations(in value: JSONView) -> [Violation] {
        let type = Types(of: value)
        guard seeded.contains(type) || allowed.contains(type) else {
            let reason = "must be \(allowed.phrase), as in the seeds, not \(JSON(copying: value).brief)."
            return [Violation(at: JSONPath(), reason)]
        }
        return value.members.flatMap { key, value in
            violations(in: value, forKey: key).map { $0.inside(JSON(copying: key)) }
        }
    }

    /// The form in which stores hold it: one flat list of `[depth, key, types, seeded]`, where a null key stands for
    /// an array's elements. Nesting it would pass the depth limit sooner than the records do.
    package var stored: JSON {
        func entries(_ shape: Shape, key: JSON, depth: Int) -> [JSON] {
            [[JSON(depth), key, JSON(shape.types.rawValue), JSON(shape.seeded.rawValue)]]
                + zip(shape.keys + [.null], shape.members + shape.items).flatMap {
                    entries($1, key: $0, depth: depth + 1)
                }
        }
        return JSON(elements: entries(self, key: .null, depth: 0))
    }

    package init(stored: JSON) {
        var entries: ArraySlice<[JSON]> = stored.elements.map { Array($0.elements) }.filter { $0.count == 4 }[...]
        self.init(taking: &entries, depth: 0)
    }

    private init(taking entries: inout ArraySlice<[JSON]>, depth: Int) {
        guard let entry = entries.popFirst() else { return }
        types = Types(rawValue: entry[2].integer ?? 0)
        seeded = Types(rawValue: entry[3].integer ?? 0)
        while let next = entries.first, next[0].integer == depth + 1, depth <= JSONReader.depthLimit {
            let inner = Shape(taking: &entries, depth: depth + 1)
            if next[1].kind == .null { items = [inner] } else { add(next[1], inner) }
        }
    }
}
