import SeedbedBase
import SeedbedJSON

/// The types that a field may have, or was seen to have. Stores hold the raw values.
package struct Types: OptionSet, Sendable {
    package let rawValue: Int

    package init(rawValue: Int) { self.rawValue = rawValue }

    package static var null: Types { Types(rawValue: 1) }
    package static var boolean: Types { Types(rawValue: 2) }
    package static var integer: Types { Types(rawValue: 4) }
    package static var fraction: Types { Types(rawValue: 8) }
    package static var text: Types { Types(rawValue: 16) }
    package static var timestamp: Types { Types(rawValue: 32) }
    package static var array: Types { Types(rawValue: 64) }
    package static var object: Types { Types(rawValue: 128) }
    package static var number: Types { Types(rawValue: integer.rawValue | fraction.rawValue) }
    package static var string: Types { Types(rawValue: text.rawValue | timestamp.rawValue) }
    package static var any: Types { Types(rawValue: 255) }

    /// Wider types come first, so that `names` needs no name twice.
    static let named: [(name: String, types: Types)] = [
        ("any", .any), ("string", .string), ("timestamp", .timestamp), ("number", .number), ("integer", .integer),
        ("boolean", .boolean), ("array", .array), ("object", .object), ("null", .null),
    ]

    package init(of value: JSON) { self = value.withView(Types.init(of:)) }

    package init(of value: JSONView) {
        switch value.kind {
        case .null: self = .null
        case .boolean: self = .boolean
        case .number:
            let isShortInteger: Bool = value.isPlainInteger && value.bytes.count < 19
            self = isShortInteger || Number(value).isInteger ? .integer : .fraction
        case .string: self = value.timestamp == nil ? .text : .timestamp
        case .array: self = .array
        case .object: self = .object
        }
    }

    /// Widened to JSON's own types, in which any number is a number and any string a string.
    package var asJSON: Types {
        union(isDisjoint(with: .number) ? [] : .number).union(isDisjoint(with: .string) ? [] : .string)
    }

    /// Whether every string among them is a timestamp.
    package var isTimestamp: Bool { intersection(.string) == .timestamp }

    package var names: [String] {
        var rest = union(contains(.fraction) ? .number : []).union(contains(.text) ? .string : [])
        return Self.named.compactMap { name, types in
            guard rest.contains(types) else { return nil }
            rest.subtract(types)
            return name
        }
    }

    /// As in "a string or an integer".
    package var phrase: String {
        guard self != .null else { return "null" }
        return subtracting(.null).names.map { name in
            if name == "timestamp" { return "a timestamp like 2027-01-02T09:30:00Z" }
            return "aeiou".contains(name.prefix(1)) ? "an \(name)" : "a \(name)"
        }.joined(separator: " or ")
    }
}

extension JSONView {
    @inline(__always) package var timestamp: Timestamp? {
        // These two tests rule out nearly every other string at once.
        guard bytes.count >= 22, bytes[bytes.startIndex + 5] == "-", kind == .string else { return nil }
        return Timestamp(unquoted)
    }
}

extension JSON {
    package var timestamp: Timestamp? { withView { $0.timestamp } }
}
