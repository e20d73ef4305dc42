import SeedbedJSON

/// The fields of an object that get new names in one change of schema, at any depth.
package struct Renaming {
    /// By the old names.
    private var newKeys: [JSON: JSON] = [:]
    /// For the objects in a field, or in its array. By the field's new name.
    private var inner: [JSON: Renaming] = [:]

    /// A "renamedFrom" that the old schema had too has been carried out, and the old name is free for another field.
    package init(from old: Fields, to new: Fields) {
        for field in new.all {
            var before: Field? = old[field.key]
            if let former = field.formerKey, before?.formerKey != former {
                newKeys[former] = field.key
                before = old[former]
            }
            let nested = Renaming(from: before?.objectFields ?? Fields(), to: field.objectFields)
            if !nested.isEmpty { inner[field.key] = nested }
        }
    }

    package var isEmpty: Bool { newKeys.isEmpty && inner.isEmpty }

    package func newKey(for key: JSON) -> JSON { newKeys[key] ?? key }

    /// Members keep their places. One whose new name holds a value already keeps its old name, so that neither is lost.
    package func apply(to value: JSON) -> JSON {
        guard !isEmpty else { return value }
        if value.kind == .array { return JSON(elements: value.elements.map(apply)) }
        guard value.kind == .object else { return value }
        var members: [JSON.Member] = Array(value.members)
        var waiting: [JSON] = members.map(\.key).filter { newKeys[$0] != nil }
        // A name that is taken may be about to be free, and one member that stays can make another stay.
        while let blocked = waiting.firstIndex(where: { isTaken(newKey(for: $0), in: value, unlessAmong: waiting) }) {
            waiting.remove(at: blocked)
        }
        let targets: [JSON] = waiting.map(newKey)
        members.removeAll { targets.contains($0.key) && !waiting.contains($0.key) }
        return JSON(
            members: members.map { key, member in
                let renamed: JSON = waiting.contains(key) ? newKey(for: key) : key
                return (renamed, inner[renamed]?.apply(to: member) ?? member)
            })
    }

    private func isTaken(_ key: JSON, in object: JSON, unlessAmong leaving: [JSON]) -> Bool {
        (object[key] ?? .null) != .null && !leaving.contains(key)
    }
}

extension Field {
    /// Those of the object that it holds, or of the objects in its array.
    fileprivate var objectFields: Fields { items.first?.objectFields ?? fields }
}
