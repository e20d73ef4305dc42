import SeedbedBase

extension JSONView {
    /// Whether any value at a path passes the test. Where the path meets an array, it goes on in each element. Where it
    /// leads nowhere, the value is null.
    package func contains(at path: ArraySlice<JSON>, where test: (JSONView) throws -> Bool) rethrows -> Bool {
        guard let step = path.first else { return try test(self) }
        guard kind != .array else { return try elements.contains { try $0.contains(at: path, where: test) } }
        if let value = step.withView(value(atStep:)) { return try value.contains(at: path.dropFirst(), where: test) }
        guard step.kind == .array else { return try test(.null) }
        // A dotted step may lead into an array, too.
        for (key, member) in members where member.kind == .array || member.kind == .object {
            if case .step(let rest)? = step.dottedRest(after: key) {
                return try member.contains(at: [rest], where: test)
            }
        }
        return try test(.null)
    }

    /// Whether it is, or holds at any depth, a string that passes the test. Keys do not count.
    package func containsString(where test: (JSONView) -> Bool) -> Bool {
        switch kind {
        case .object: members.contains { $0.value.containsString(where: test) }
        case .array: elements.contains { $0.containsString(where: test) }
        case .string: test(self)
        case .null, .boolean, .number: false
        }
    }
}
