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
    /// Records mostly have their keys in one order, so the next key is usually the one after the last.
    private var guess = 0

    package init() {}

    package subscript(key: JSON) -> Shape? { indexes[key].map { members[$0] } }

    /// Whether there may be members that `keys` does not list.
    package var isPartial: Bool { keys.count >= Self.keyLimit }

    /// The types that a write may give it.
    package var allowed: Types {
        let kinds: Types = seeded.subtracting(.null).asJSON
        return kinds.rawValue.nonzeroBitCount == 1 || kinds == .number || kinds == .string ? kinds.union(.null) : .any
    }

    /// Takes note of one member of an object, and says whether that was news.
    @discardableResult
    @inline(__always) mutating func observe(_ value: JSONView, forKey key: JSONView, isSeed: Bool) -> Bool {
        if guess >= keys.count { guess = 0 }
        if guess >= keys.count || !(key == keys[guess]) {
            let key = JSON(copying: key)
            if indexes[key] == nil {
                guard !isPartial else { return false }
                add(key, Shape())
            }
            guess = indexes[key] ?? 0
        }
        guess += 1
        return members[guess - 1].observe(value, isSeed: isSeed)
    }

    private mutating func observe(_ value: JSONView, isSeed: Bool) -> Bool {
        let type = Types(of: value)
        var isNews = !types.contains(type)
        types.formUnion(type)
        if isSeed { seeded.formUnion(type) }
        if type == .object {
            for (key, inner) in value.members where observe(inner, forKey: key, isSeed: isSeed) { isNews = true }
        } else if type == .array {
            if items.isEmpty { items = [Shape()] }
            for element in value.elements where items[0].observe(element, isSeed: isSeed) { isNews = true }
        }
        return isNews
    }

    private mutating func add(_ key: JSON, _ shape: Shape) {
        indexes[key] = keys.count
        keys.append(key)
        members.append(shape)
    }

    func violations(in value: JSONView, forKey key: JSONView) -> [Violation] {
        let index: Int? = guess > 0 && key == keys[guess - 1] ? guess - 1 : indexes[JSON(copying: key)]
        return index.map { members[$0].violations(in: value) } ?? []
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
