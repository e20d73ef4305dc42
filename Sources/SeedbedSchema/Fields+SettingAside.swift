import SeedbedJSON

// What a change of schema does with a person's values in fields that come and go.
extension Fields {
    /// Takes out of an object the members that are not allowed in it, at any depth outside arrays, other than `reserved` ones.
    /// They join `setAside`, which has the same structure, and out of which those return that are allowed again.
    package func conforming(_ object: JSON, setAside: inout JSON, reserved: [JSON] = []) -> JSON {
        var kept: [JSON.Member] = []
        for (key, value) in object.members {
            if let field = self[key], value.kind == .object {
                var inner: JSON = setAside[key].flatMap { $0.kind == .object ? $0 : nil } ?? .emptyObject
                kept.append((key, field.fields.conforming(value, setAside: &inner)))
                setAside = setAside.setting(key, to: inner.isEmpty ? nil : inner)
            } else if isOpen || self[key] != nil || reserved.contains(key) {
                kept.append((key, value))
            } else if value != .null {
                setAside = setAside.setting(key, to: value)
            }
        }
        for (key, value) in setAside.members where object[key] == nil && !reserved.contains(key) {
            guard self[key].map({ value.withView($0.violations).isEmpty }) ?? isOpen else { continue }
            kept.append((key, value))
            setAside = setAside.setting(key, to: nil)
        }
        return JSON(members: kept)
    }
}
