import SeedbedBase

/// A `JSON` value on loan, for work that is done for every field of every row. It finds its way in the text without
/// reading past the closing bracket's place, whatever a damaged store holds.
@usableFromInline package struct JSONView: Equatable {
    @usableFromInline package let bytes: ByteView

    @inlinable package init(trusting bytes: ByteView) { self.bytes = bytes }

    @inlinable package static var null: JSONView { JSONView(trusting: ByteView("null")) }

    @inlinable @inline(__always) package static func == (left: JSONView, right: JSONView) -> Bool {
        left.bytes == right.bytes
    }
    @inlinable @inline(__always) package static func == (left: JSONView, right: JSON) -> Bool {
        right.withView { $0 == left }
    }

    @inlinable @inline(__always) package var kind: JSON.Kind {
        switch bytes.first ?? 0 {
        case "\"": .string
        case "{": .object
        case "[": .array
        case "t", "f": .boolean
        case "n": .null
        default: .number
        }
    }

    @inlinable package var boolean: Bool? { kind == .boolean ? bytes.count == 4 : nil }

    /// The value of a number written as plain digits, if it fits.
    @inlinable package var integer: Int? { bytes.first == 0x2D ? Int(bytes.text) : bytes.decimal }

    /// Whether it is a whole number in plain digits, of any size.
    @inlinable package var isPlainInteger: Bool {
        let digits: ByteView = bytes.dropFirst(bytes.first == 0x2D ? 1 : 0)
        return digits.end(from: digits.startIndex) { $0.isDigit } == digits.endIndex
            && (digits.count == bytes.count || digits.first != 0x30)
    }

    /// A string's text between its quotes, escapes and all; any other value's text.
    @inlinable package var unquoted: ByteView { kind == .string ? bytes.dropFirst().dropLast() : bytes }

    /// Lends a string's characters without quotes or escapes; any other value's text.
    @inlinable @inline(__always) package func withUTF8<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
        try unescaped?.withView(body) ?? body(unquoted)
    }

    /// Nil if there is no escape to undo.
    @usableFromInline var unescaped: Bytes? {
        kind == .string && bytes.find("\\") != nil ? Escape.undo(unquoted) : nil
    }

    /// How many objects and arrays deep it goes, and how many values it is made of, an empty one of those counting twice.
    package var extent: (depth: Int, values: Int) {
        var (index, depth, deepest, values) = (bytes.startIndex, 0, 0, 1)
        while index < bytes.endIndex {
            let byte: UInt8 = bytes[index]
            if byte == "{" || byte == "[" { depth += 1 }
            if byte == "}" || byte == "]" { depth -= 1 }
            if byte == "{" || byte == "[" || byte == "," { values += 1 }
            deepest = max(deepest, depth)
            index = byte == "\"" ? bytes.endOfString(at: index) : index + 1
        }
        return (deepest, values)
    }

    /// An object's members in order; none for any other kind.
    @inlinable package var members: Members { Members(rest: contents(of: .object)) }

    /// An array's elements; none for any other kind.
    @inlinable package var elements: Elements { Elements(rest: contents(of: .array)) }

    @inlinable @inline(__always) func contents(of wanted: JSON.Kind) -> ByteView {
        kind == wanted ? bytes.dropFirst().dropLast() : bytes.prefix(0)
    }

    @inlinable package subscript(key: JSON) -> JSONView? { key.withView(value(forKey:)) }

    @usableFromInline func value(forKey key: JSONView) -> JSONView? {
        if let start = plainPlace(of: key.bytes) {
            let rest: ByteView = bytes.dropLast().dropFirst(start + key.bytes.count + 1 - bytes.startIndex)
            return JSONView(trusting: rest.prefix(rest.endOfValue - rest.startIndex))
        }
        for member in members where member.key == key { return member.value }
        return nil
    }

    /// Finds a key by its text, which takes half the time of a walk over the members before it, unless an object or
    /// the end comes first. A quote after a comma may also close a string, but then no letter follows it.
    @inline(__always) private func plainPlace(of key: ByteView) -> Int? {
        guard kind == .object, let letter = key.dropFirst().first, letter.lowercased &- 0x61 < 26 else { return nil }
        var start: Int = bytes.startIndex + 1
        // The last eight places overlap those before them.
        while case let block = min(start, bytes.endIndex &- 8 &- key.count), start < block &+ 8,
            let word = bytes.word(at: block &+ 1), let colons = bytes.word(at: block &+ key.count)
        {
            let marks: UInt64 = word.marks(of: Unicode.Scalar(letter)) & colons.marks(of: ":") | word.marks(of: "{")
            guard case let found = marks &>> (8 &* (start &- block)), found != 0 else {
                start = block &+ 8
                continue
            }
            start &+= found.trailingZeroBitCount >> 3
            if bytes[start &+ 1] == "{" { return nil }
            if bytes[start..<(start &+ key.count)] == key, bytes[start &+ key.count] == ":",
                bytes[start &- 1] == "," || start == bytes.startIndex + 1
            {
                return start
            }
            start &+= 1
        }
        return nil
    }

    /// Each step is a key, or `JSON.dottedStep`.
    @inlinable package subscript(path path: [JSON]) -> JSONView? {
        var value: JSONView? = self
        for index in path.indices {
            value = path[index].withView {
                $0.kind == .array ? value?.value(atDottedStep: $0) : value?.value(forKey: $0)
            }
        }
        return value
    }

    @usableFromInline package struct Members: Sequence, IteratorProtocol {
        @usableFromInline var rest: ByteView

        @inlinable init(rest: ByteView) { self.rest = rest }

        @inlinable @inline(__always) package mutating func next() -> (key: JSONView, value: JSONView)? {
            guard !rest.isEmpty else { return nil }
            let key: ByteView = rest.takeItem(upTo: rest.endOfString(at: rest.startIndex))
            return (JSONView(trusting: key), JSONView(trusting: rest.takeItem(upTo: rest.endOfValue)))
        }
    }

    @usableFromInline package struct Elements: Sequence, IteratorProtocol {
        @usableFromInline var rest: ByteView

        @inlinable init(rest: ByteView) { self.rest = rest }

        @inlinable package mutating func next() -> JSONView? {
            rest.isEmpty ? nil : JSONView(trusting: rest.takeItem(upTo: rest.endOfValue))
        }
    }
}

extension ByteView {
    /// Removes what comes before `end`, and the colon or comma there.
    @inlinable @inline(__always) mutating func takeItem(upTo end: Int) -> ByteView {
        defer { self = dropFirst(end &+ 1 &- startIndex) }
        return prefix(end &- startIndex)
    }

    @inlinable @inline(__always) var endOfValue: Int {
        var (index, depth) = (startIndex, 0)
        while index < endIndex {
            let byte: UInt8 = self[index]
            if byte == "\"" {
                index = endOfString(at: index)
                continue
            }
            if byte == "," && depth == 0 { break }
            // The two kinds of bracket differ in one bit.
            depth &+= (byte | 0x20 == "{" ? 1 : 0) &- (byte | 0x20 == "}" ? 1 : 0)
            index &+= 1
        }
        return index
    }

    @inlinable @inline(__always) func endOfString(at start: Int) -> Int {
        var index: Int = start &+ 1
        while index < endIndex {
            index = end(
                from: index, marks: { $0.marks(of: "\"") | $0.marks(of: "\\") }, while: { $0 != "\"" && $0 != "\\" })
            guard index < endIndex, self[index] == "\\" else { break }
            index &+= 2
        }
        return Swift.min(index &+ 1, endIndex)
    }
}
