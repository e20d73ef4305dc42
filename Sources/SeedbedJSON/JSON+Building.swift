import SeedbedBase

extension JSON: ExpressibleByStringInterpolation, ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral {
    package static let null = JSON(trusting: ByteSlice("null".utf8))
    package static let emptyObject = JSON(members: [])
    package static let emptyArray = JSON(elements: [])

    /// A string of these characters, which must be UTF-8.
    package init(utf8: ByteSlice) {
        var text: Bytes = []
        text.reserveCapacity(utf8.count + 2)
        text.append(ascii: "\"")
        for byte in utf8 { Escape.append(byte, to: &text) }
        text.append(ascii: "\"")
        self.init(trusting: text[...])
    }

    package init(_ string: String) { self.init(utf8: ByteSlice(string.utf8)) }
    package init(_ boolean: Bool) { self.init(trusting: ByteSlice(String(boolean).utf8)) }

    package init(_ integer: Int) {
        var text: Bytes = []
        text.append(decimal: integer)
        self.init(trusting: text[...])
    }

    package init(elements: [JSON]) {
        var text: Bytes = [UInt8(ascii: "[")]
        for element in elements {
            if text.count > 1 { text.append(ascii: ",") }
            text += element.bytes
        }
        text.append(ascii: "]")
        self.init(trusting: text[...])
    }

    /// The keys must be distinct strings.
    package init(members: [Member]) {
        var text: Bytes = [UInt8(ascii: "{")]
        text.reserveCapacity(members.reduce(2) { $0 + $1.key.bytes.count + $1.value.bytes.count + 2 })
        for (key, value) in members {
            if text.count > 1 { text.append(ascii: ",") }
            text += key.bytes
            text.append(ascii: ":")
            text += value.bytes
        }
        text.append(ascii: "}")
        self.init(trusting: text[...])
    }

    @usableFromInline package init(stringLiteral value: String) { self.init(value) }
    @usableFromInline package init(arrayLiteral elements: JSON...) { self.init(elements: elements) }

    /// Members whose value is nil are left out.
    @usableFromInline package init(dictionaryLiteral members: (JSON, JSON?)...) {
        self.init(members: members.compactMap { key, value in value.map { (key, $0) } })
    }

    /// This object with one member replaced in place, appended, or removed if `value` is nil.
    package func setting(_ key: JSON, to value: JSON?) -> JSON {
        withView { object in
            guard let old = object[key]?.bytes.indices else {
                guard let value else { return self }
                return joined(with: JSON(members: [(key, value)]))
            }
            guard let value else { return patched(with: JSON(members: [(key, .null)])) }
            var text: Bytes = []
            text.reserveCapacity(bytes.count - old.count + value.bytes.count)
            text += object.bytes[..<old.lowerBound]
            text += value.bytes
            text += object.bytes[old.upperBound...]
            return JSON(trusting: text[...])
        }
    }

    /// This object with a first member, whose key it must not have.
    package func prepending(_ key: JSON, _ value: JSON) -> JSON {
        var text: Bytes = []
        text.reserveCapacity(bytes.count + key.bytes.count + value.bytes.count + 2)
        text.append(ascii: "{")
        key.bytes.withView { text += $0 }
        text.append(ascii: ":")
        value.bytes.withView { text += $0 }
        if !isEmpty { text.append(ascii: ",") }
        bytes.withView { text += $0.dropFirst() }
        return JSON(trusting: text[...])
    }

    /// This object followed by the members of `other`, whose keys it must not have.
    package func joined(with other: JSON) -> JSON {
        if isEmpty || other.isEmpty { return isEmpty ? other : self }
        var text: Bytes = []
        text.reserveCapacity(bytes.count + other.bytes.count)
        text += bytes.dropLast()
        text.append(ascii: ",")
        text += other.bytes.dropFirst()
        return JSON(trusting: text[...])
    }

    package func droppingFirstMember() -> JSON {
        var members: Members = members
        guard let end = members.next()?.value.bytes.endIndex, end < bytes.endIndex - 1 else { return .emptyObject }
        var text = Bytes(bytes[end...])
        text[0] = UInt8(ascii: "{")
        return JSON(trusting: text[...])
    }

    /// JSON Merge Patch (RFC 7396). Members keep their places, and new ones go last.
    package func patched(with patch: JSON) -> JSON {
        var text: Bytes = []
        text.reserveCapacity(bytes.count + patch.bytes.count)
        withView { value in patch.withView { value.append(patchedWith: $0, to: &text) } }
        return JSON(trusting: text[...])
    }

    /// Equality of meaning: a client's encoder may reorder keys and respell numbers without editing anything.
    package func means(_ other: JSON?) -> Bool { withView { value in other?.withView(value.means) ?? false } }

    /// The text for a person to edit: what does not fit on a line is opened up.
    package func indented(by indent: String = "") -> String {
        guard kind == .object || kind == .array, !isEmpty else { return description }
        let inner = indent + "  "
        let (open, close) = kind == .object ? ("{", "}") : ("[", "]")
        let parts: [String] =
            members.map { "\($0.key): \($0.value.indented(by: inner))" } + elements.map { $0.indented(by: inner) }
        guard indent.isEmpty || indent.count + bytes.count > 80 else {
            return kind == .object ? "{ \(parts.joined(separator: ", ")) }" : "[\(parts.joined(separator: ", "))]"
        }
        return "\(open)\n\(parts.map { inner + $0 }.joined(separator: ",\n"))\n\(indent)\(close)"
    }
}
