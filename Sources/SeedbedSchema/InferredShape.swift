import SeedbedJSON

/// What was seen of values that no manifest declares: their types, and those of what they hold.
package struct InferredShape: Sendable {
    /// How many shapes a level may hold, at all depths together. More keys than this are data, not field names.
    private static let budget = 2000
    /// A long key counts as one more shape for each so many bytes.
    private static let bytesPerShape = 128

    package private(set) var types: Types = []
    /// The types in the seeds. If that is one JSON type, writes must keep to it.
    package private(set) var seeded: Types = []
    package private(set) var keys: [JSON] = []
    package private(set) var members: [InferredShape] = []
    /// The shape of its elements, if it has been an array with some. A struct cannot hold an optional of itself.
    package private(set) var items: [InferredShape] = []
    /// Whether there may be members that `keys` does not list, or elements that `items` does not describe.
    package private(set) var isPartial = false
    /// Only in the shape of a level's records, and not in those of their fields.
    package var ids = IDShape()
    private var indexes: [JSON: Int] = [:]
    /// How many shapes it holds, at any depth.
    private var size = 0

    package init() {}

    package subscript(key: JSON) -> InferredShape? { indexes[key].map { members[$0] } }

    /// Seeds are observed first, so their keys come first.
    package var hasSeededMembers: Bool { members.first?.seeded.isEmpty == false }

    /// The types that a write may give it.
    package var allowed: Types {
        let kinds: Types = seeded.subtracting(.null).asJSON
        let isOneKind: Bool = kinds.rawValue.nonzeroBitCount == 1 || kinds == .number || kinds == .string
        return isOneKind ? kinds.union(.null) : .any
    }

    /// Whether there is nothing to learn from one member of an object. Records mostly have their keys in one order, so
    /// `guess` follows along.
    @inline(__always) func knows(_ value: JSONView, forKey key: JSONView, guess: inout Int, isSeed: Bool) -> Bool {
        guard let index = index(of: key, guess: guess) else { return isPartial }
        guess = index + 1
        return Self.knows(value, in: members, at: index, isSeed: isSeed)
    }

    /// True once nothing is listed of what it holds, nor will be.
    private var ignoresContents: Bool { isPartial && size == 0 }

    private func knowsInside(_ value: JSONView, isSeed: Bool) -> Bool {
        guard !ignoresContents else { return true }
        var guess = 0
        return value.members.allSatisfy { knows($1, forKey: $0, guess: &guess, isSeed: isSeed) }
            && value.elements.allSatisfy {
                items.isEmpty ? isPartial : Self.knows($0, in: items, at: 0, isSeed: isSeed)
            }
    }

    /// Calling a method of `shapes[index]` copies that shape, so this does so only for an object or an array.
    @inline(__always) private static func knows(
        _ value: JSONView, in shapes: [InferredShape], at index: Int, isSeed: Bool
    ) -> Bool {
        let type = Types(of: value)
        let seen: Types = isSeed ? shapes[index].seeded : shapes[index].types
        guard seen.contains(type) else { return false }
        return type == .array || type == .object ? shapes[index].knowsInside(value, isSeed: isSeed) : true
    }

    @inline(__always) private func index(of key: JSONView, guess: Int) -> Int? {
        // A field or two may be left out.
        for index in guess..<max(guess, min(guess + 4, keys.count)) where key == keys[index] { return index }
        return indexes[JSON(copying: key)]
    }

    /// Takes note of one member of a record. Seeds may overrun the budget, which shows which objects are maps of data.
    mutating func observe(_ value: JSONView, forKey key: JSONView, isSeed: Bool) {
        var room: Int = Self.budget * (isSeed ? 2 : 1) - size
        observe(value, forKey: key, isSeed: isSeed, room: &room)
        keepWithinBudget()
    }

    private mutating func observe(_ value: JSONView, forKey key: JSONView, isSeed: Bool, room: inout Int) {
        let key = JSON(copying: key)
        let before: Int = room
        if let index = indexes[key] ?? add(key, room: &room) {
            members[index].observe(value, isSeed: isSeed, room: &room)
        }
        size += before - room
    }

    private mutating func observe(_ value: JSONView, isSeed: Bool, room: inout Int) {
        let type = Types(of: value)
        types.formUnion(type)
        if isSeed { seeded.formUnion(type) }
        // The keys of an object that only clients fill are left unlisted.
        if type == .object, !isSeed, !hasSeededMembers { isPartial = true }
        guard !ignoresContents else { return }
        for (key, inner) in value.members { observe(inner, forKey: key, isSeed: isSeed, room: &room) }
        guard type == .array else { return }
        let before: Int = room
        if !items.isEmpty || addItems(room: &room) {
            for element in value.elements { items[0].observe(element, isSeed: isSeed, room: &room) }
        }
        size += before - room
    }

    /// The new member's index, if it can be listed.
    private mutating func add(_ key: JSON, room: inout Int) -> Int? {
        let cost: Int = 1 + key.bytes.count / Self.bytesPerShape
        isPartial = isPartial || room < cost || keys.count >= Self.budget
        guard !isPartial else { return nil }
        room -= cost
        indexes[key] = keys.count
        keys.append(key)
        members.append(InferredShape())
        return keys.count - 1
    }

    private mutating func addItems(room: inout Int) -> Bool {
        isPartial = isPartial || room <= 0
        guard !isPartial else { return false }
        room -= 1
        items = [InferredShape()]
        return true
    }

    /// Forgets the contents of the largest nested objects. A record's own fields always stay.
    private mutating func keepWithinBudget() {
        while size > Self.budget, let largest = members.indices.max(by: { members[$0].size < members[$1].size }),
            members[largest].size > 0
        {
            size -= members[largest].forgetBulk()
        }
    }

    /// Empties the innermost shape that holds most of this one, and says how many shapes went.
    private mutating func forgetBulk() -> Int {
        var forgotten: Int = size
        if let index = members.firstIndex(where: { $0.size > size / 2 }) {
            forgotten = members[index].forgetBulk()
        } else if items.first?.size ?? 0 > size / 2 {
            forgotten = items[0].forgetBulk()
        } else {
            keys = []
            members = []
            items = []
            indexes = [:]
            isPartial = true
        }
        size -= forgotten
        return forgotten
    }

    func violations(in value: JSONView, forKey key: JSONView, guess: Int = 0) -> [Violation] {
        guard let index = index(of: key, guess: guess) else { return [] }
        if value.kind != .object, members[index].seeded.contains(Types(of: value)) { return [] }
        return members[index].violations(in: value)
    }

    private func violations(in value: JSONView) -> [Violation] {
        let type = Types(of: value)
        guard seeded.contains(type) || allowed.contains(type) else {
            let reason = "must be \(allowed.phrase), as in the seeds, not \(JSON(copying: value).brief)."
            return [Violation(at: JSONPath(), reason)]
        }
        var found: [Violation] = []
        guard !keys.isEmpty else { return found }
        for (key, inner) in value.members where found.count < Violation.limit {
            found += violations(in: inner, forKey: key).map { $0.inside(JSON(copying: key)) }
        }
        return found
    }

    /// The form in which stores hold it: one flat list of `[depth, key, types, seeded, isPartial]`, where a null key
    /// stands for an array's elements. Nesting it would pass the depth limit sooner than the records do. The `ids` come
    /// last, as an object.
    package var stored: JSON {
        var entries: [JSON] = []
        func append(_ shape: InferredShape, key: JSON, depth: Int) {
            entries.append([
                JSON(depth), key, JSON(shape.types.rawValue), JSON(shape.seeded.rawValue), JSON(shape.isPartial),
            ])
            for (key, member) in zip(shape.keys, shape.members) { append(member, key: key, depth: depth + 1) }
            for item in shape.items { append(item, key: .null, depth: depth + 1) }
        }
        append(self, key: .null, depth: 0)
        return JSON(elements: entries + [ids.stored])
    }

    /// A store of format 1 may hold any number of shapes, so the budget applies here too.
    package init(stored: JSON) {
        var entries = StoredEntries(stored)
        var room = 0
        load(from: &entries, depth: 0, room: &room)
        ids = IDShape(stored: stored.elements.first { $0.kind == .object } ?? [:])
    }

    private mutating func load(from entries: inout StoredEntries, depth: Int, room: inout Int) {
        guard let entry = entries.take() else { return }
        types = entry.types
        seeded = entry.seeded
        while let next = entries.next, next.depth > depth {
            if depth == 0 { room = Self.budget * 2 - size }
            let key: JSON = next.key
            let before: Int = room
            let isDirect: Bool = next.depth == depth + 1 && depth <= JSONReader.depthLimit
            if isDirect, key.kind == .null, addItems(room: &room) {
                items[0].load(from: &entries, depth: depth + 1, room: &room)
            } else if isDirect, key.kind != .null, let index = add(key, room: &room) {
                members[index].load(from: &entries, depth: depth + 1, room: &room)
            } else {
                _ = entries.take()
            }
            size += before - room
            if depth == 0 { keepWithinBudget() }
        }
        // Format 1 had no such mark, and stopped listing an object's keys at the same number.
        if entry.isPartial ?? (keys.count >= Self.budget) { isPartial = true }
    }
}

/// The entries of a stored shape, read one at a time.
private struct StoredEntries {
    struct Entry {
        let depth: Int
        let key: JSON
        let types: Types
        let seeded: Types
        /// Nil in format 1.
        let isPartial: Bool?

        init?(_ stored: JSON) {
            let parts = Array(stored.elements)
            guard parts.count >= 4 else { return nil }
            depth = parts[0].integer ?? 0
            key = parts[1]
            types = Types(rawValue: parts[2].integer ?? 0)
            seeded = Types(rawValue: parts[3].integer ?? 0)
            isPartial = parts.count > 4 ? parts[4].boolean : nil
        }
    }

    private var rest: JSON.Elements
    private(set) var next: Entry?

    init(_ stored: JSON) {
        rest = stored.elements
        _ = take()
    }

    mutating func take() -> Entry? {
        defer { next = rest.next().flatMap(Entry.init) }
        return next
    }
}
