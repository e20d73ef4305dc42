import SeedbedBase
import SeedbedJSON

extension JSON {
    /// The ids that a piece of text stands for: `7` and `"7"` are one.
    package static func ids(spelt text: ByteSlice) -> (number: JSON?, string: JSON) {
        let digits: ByteSlice = text.first == "-" ? text.dropFirst() : text
        let isInteger = !digits.isEmpty && digits.allSatisfy(\.isDigit) && (digits.first != "0" || text.count == 1)
        return (isInteger ? JSON(trusting: text) : nil, JSON(utf8: text))
    }

    /// Bytes that are equal for equal values, however numbers are spelt and keys ordered.
    package var identity: Bytes {
        var identity: Bytes = []
        switch kind {
        case .number:
            identity = [0]
            withView { Number.appendKey(of: $0, to: &identity) }
        case .array: identity = "[".utf8 + elements.flatMap(\.identity) + "]".utf8
        case .object:
            let sorted: [Member] = members.sorted { $0.key.bytes.compare($1.key.bytes) < 0 }
            identity.append(ascii: "{")
            for (key, value) in sorted { identity += key.bytes + value.identity }
            identity.append(ascii: "}")
        default: identity = Bytes(bytes)
        }
        return identity
    }
}

extension ByteKey {
    /// The same for `7` and `"7"`.
    package init(id: JSONView) { self.init(id.withUTF8(Bytes.init)[...]) }
}

extension JSON {
    /// For an id: `7` and `"7"` are one.
    package var spellingsOfID: [JSON] {
        let (number, string) = JSON.ids(spelt: utf8)
        return [number, string].compactMap(\.self)
    }
}
