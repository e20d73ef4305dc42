import SeedbedJSON

// What a change of schema does with a person's values in fields that come and go.
extension Fields {
    /// Takes out of an object the members that are not allowed in it, at any depth outside arrays, other than
    /// `reserved` ones. They join `setAside`, which has the same structure, and out of which those return that are
    /// allowed again.
    package func conforming(_ object: JSON, setAside: inout JSON, reserved: [JSON] = []) -> JSON {
        var kept: [JSON.Member] = []
        var aside: [JSON: JSON] = Dictionary(setAside.members.map { ($0.key, $0.value) }) { first, _ in first }
        for (key, value) in object.members {
            if let field = self[key], value.kind == .object {
                var inner: JSON = aside[key].flatMap { $0.kind == .object ? $0 : nil } ?? .emptyObject
                kept.append((key, field.fields.conforming(value, setAside: &inner)))
                aside[key] = inner.isEmpty ? nil : inner
            } else if isOpen || self[key] != nil || reserved.contains(key) {
                kept.append((key, value))
            } else if value != .null {
                aside[key] = value
            }
        }
        let taken: Set<JSON> = setAside.isEmpty ? [] : Set(object.members.map(\.key) + reserved)
        for (key, value) in setAside.members where !taken.contains(key) {
            guard self[key].map({ value.withView($0.violations).isEmpty }) ?? isOpen else { continue }
            kept.append((key, value))
            aside[key] = nil
        }
        setAside = JSON(members: aside.sorted { $0.key.bytes.compare($1.key.bytes) < 0 })
        return JSON(members: kept)
    }
}
