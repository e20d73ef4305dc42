import SeedbedBase

/// A JSON value, held as its own text. The text is valid, compact and escaped in one way only, so equal strings have
/// equal bytes, while key order and the spelling of numbers stay as they came. Parts are slices of the whole.
@usableFromInline package struct JSON: Sendable, Hashable, CustomStringConvertible {
    @usableFromInline package enum Kind: Sendable { case null, boolean, number, string, array, object }
    @usableFromInline package typealias Member = (key: JSON, value: JSON)

    @usableFromInline package let bytes: ByteSlice

    /// For text that was once the `bytes` of a value. Anything else goes through `JSONReader`.
    @inlinable package init(trusting bytes: ByteSlice) { self.bytes = bytes }

    @inlinable package init(copying view: JSONView) { bytes = Bytes(view.bytes)[...] }

    @inlinable @inline(__always) package func withView<Result>(_ body: (JSONView) throws -> Result) rethrows -> Result {
        try bytes.withView { try body(JSONView(trusting: $0)) }
    }

    /// The part of this value that a part of its view shows.
    @inlinable package func part(_ view: JSONView) -> JSON {
        JSON(trusting: bytes[view.bytes.startIndex..<view.bytes.endIndex])
    }

    @inlinable package var kind: Kind { withView { $0.kind } }
    package var boolean: Bool? { withView { $0.boolean } }
    package var integer: Int? { withView { $0.integer } }
    package var isPlainInteger: Bool { withView { $0.isPlainInteger } }
    package var isEmpty: Bool { bytes.count == 2 && kind != .number }
    package var string: String? { kind == .string ? utf8.text : nil }
    package var members: Members { Members(whole: self, rest: withView { $0.members.rest.indices }) }
    package var elements: Elements { Elements(whole: self, rest: withView { $0.elements.rest.indices }) }

    package subscript(key: JSON) -> JSON? { withView { $0[key].map(part) } }
    package subscript(path path: [JSON]) -> JSON? { withView { $0[path: path].map(part) } }

    /// A string's characters without quotes or escapes; any other value's text.
    package var utf8: ByteSlice { withView { $0.unescaped?[...] ?? bytes[$0.unquoted.indices] } }

    @usableFromInline package var description: String { bytes.text }

    /// The text, cut short enough for a message.
    package var brief: String { bytes.count <= 80 ? description : bytes.prefix(76).text + "..." }

    @inlinable package static func == (left: JSON, right: JSON) -> Bool {
        left.bytes.count == right.bytes.count && left.bytes.compare(right.bytes) == 0
    }

    @usableFromInline package func hash(into hasher: inout Hasher) { ByteKey(bytes).hash(into: &hasher) }

    package struct Members: Sequence, IteratorProtocol {
        fileprivate let whole: JSON
        fileprivate var rest: Range<Int>

        package mutating func next() -> Member? {
            let whole: JSON = whole
            return whole.withView { view in
                var members = JSONView.Members(rest: view.bytes[rest])
                defer { rest = members.rest.indices }
                return members.next().map { (whole.part($0.key), whole.part($0.value)) }
            }
        }
    }

    package struct Elements: Sequence, IteratorProtocol {
        fileprivate let whole: JSON
        fileprivate var rest: Range<Int>

        package mutating func next() -> JSON? {
            let whole: JSON = whole
            return whole.withView { view in
                var elements = JSONView.Elements(list: view.bytes[rest])
                defer { rest = elements.rest.indices }
                return elements.next().map(whole.part)
            }
        }
    }
}
