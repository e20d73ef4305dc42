import SeedbedJSON

/// The three-way merge of one record's fields. Objects merge key by key, and an array is one value.
struct FieldMerge {
    /// A value that both sides changed, in different ways. Nil stands for no value.
    struct Conflict {
        let path: JSONPath
        let kept: JSON?
        let lost: JSON?
    }

    /// `ours`, with each value that only `theirs` changed from `base`.
    private(set) var merged: JSON = .null
    private(set) var conflicts: [Conflict] = []

    init(ours: JSON, base: JSON, theirs: JSON) {
        merged = merge(ours: ours, base: base, theirs: theirs, at: JSONPath()) ?? ours
    }

    private mutating func merge(ours: JSON?, base: JSON?, theirs: JSON?, at path: JSONPath) -> JSON? {
        if areSame(base, theirs) { return ours }
        // A record's own members are always merged one by one, so that they keep their places.
        if areSame(base, ours), !path.steps.isEmpty { return theirs }
        guard let ours, let theirs, ours.kind == .object, theirs.kind == .object else {
            if !areSame(ours, theirs) { conflicts.append(Conflict(path: path, kept: ours, lost: theirs)) }
            return ours
        }
        let (own, old, new) = (IndexedObject(ours), IndexedObject(base ?? .null), IndexedObject(theirs))
        var members: [JSON.Member] = []
        for (key, value) in ours.members {
            let (before, after) = (old[key], new[key])
            // Most members are unchanged, and need no path.
            let kept: JSON? = before == after ? value : merge(ours: value, base: before, theirs: after, at: path + key)
            if let kept { members.append((key, kept)) }
        }
        for (key, value) in theirs.members where own[key] == nil {
            if let added = merge(ours: nil, base: old[key], theirs: value, at: path + key) {
                members.append((key, added))
            }
        }
        return JSON(members: members)
    }
}

/// Equality of meaning, where no value is the same only as no value.
func areSame(_ left: JSON?, _ right: JSON?) -> Bool { left?.means(right) ?? (right == nil) }

extension JSON {
    /// How this object differs from a `later` one, inside nested objects too.
    func changes(to later: JSON, at path: JSONPath = JSONPath()) -> [FieldChange] {
        let (before, after) = (IndexedObject(self), IndexedObject(later))
        return keys(followedByThoseOf: later).flatMap { key -> [FieldChange] in
            guard before[key] != after[key] else { return [] }
            guard let from = before[key], let to = after[key], from.kind == .object, to.kind == .object else {
                return [FieldChange(path: path + key, from: before[key], to: after[key])]
            }
            return from.changes(to: to, at: path + key)
        }
    }

    /// Each key of the two objects, once.
    func keys(followedByThoseOf other: JSON) -> [JSON] {
        let own = IndexedObject(self)
        return members.map(\.key) + other.members.map(\.key).filter { own[$0] == nil }
    }
}
