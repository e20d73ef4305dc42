import SeedbedBase

/// A `JSON` value on loan, for work that is done for every field of every row. It never reads outside its bytes,
/// whatever a damaged store holds.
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

    @inlinable @inline(__always) package var kind: JSON.Kind { JSON.Kind(firstByte: bytes.first ?? 0) }

    @inlinable package var boolean: Bool? { kind == .boolean ? bytes.count == 4 : nil }

    /// The value of a number written as plain digits, if it fits.
    @inlinable package var integer: Int? { bytes.first == "-" ? Int(bytes.text) : bytes.decimal }

    /// Whether it is a whole number in plain digits, of any size.
    @inlinable package var isPlainInteger: Bool {
        let isNegative: Bool = bytes.first == "-"
        let digits: ByteView = bytes.dropFirst(isNegative ? 1 : 0)
        // -0 is left out: it is another spelling of 0.
        if isNegative, digits.first == "0" { return false }
        return digits.end(from: digits.startIndex) { $0.isDigit } == digits.endIndex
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

    /// How many objects and arrays deep it goes, and how many values it holds. An empty object or array counts as two.
    package var extent: (depth: Int, values: Int) {
        var index: Int = bytes.startIndex
        var depth = 0
        var deepest = 0
        var values = 1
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
    @inlinable package var elements: Elements { Elements(list: contents(of: .array)) }

    @inlinable @inline(__always) func contents(of wanted: JSON.Kind) -> ByteView {
        kind == wanted ? bytes.dropFirst().dropLast() : bytes.prefix(0)
    }

    @inlinable package subscript(key: JSON) -> JSONView? { key.withView(value(forKey:)) }

    @usableFromInline func value(forKey key: JSONView) -> JSONView? {
        if let start = searchText(forKey: key.bytes) {
            let rest: ByteView = bytes.dropLast().dropFirst(start + key.bytes.count + 1 - bytes.startIndex)
            return JSONView(trusting: rest.prefix(rest.endOfValue - rest.startIndex))
        }
        for member in members where member.key == key { return member.value }
        return nil
    }

    /// Searches the text for a key, eight places at a time, which takes half as long as a walk over the members. Nil if
    /// it is not found before the first nested object, where a key of that name might not be this object's own.
    ///
    /// The key must begin with a letter. Then `,"x` cannot be the end of a string, since no letter may follow one.
    @inline(__always) private func searchText(forKey key: ByteView) -> Int? {
        guard kind == .object, let letter = key.dropFirst().first, letter.isLetter else { return nil }
        let lastBlock: Int = bytes.endIndex &- 8 &- key.count
        var start: Int = bytes.startIndex + 1
        while start < lastBlock &+ 8 {
            // The last block may overlap the one before it.
            let block: Int = min(start, lastBlock)
            guard let letters = bytes.word(at: block &+ 1), let colons = bytes.word(at: block &+ key.count) else {
                return nil
            }
            let possibleKeys: UInt64 = letters.marks(of: Unicode.Scalar(letter)) & colons.marks(of: ":")
            let marks: UInt64 = (possibleKeys | letters.marks(of: "{")) &>> (8 &* (start &- block))
            guard marks != 0 else {
                start = block &+ 8
                continue
            }
            start &+= marks.trailingZeroBitCount >> 3
            if bytes[start &+ 1] == "{" { return nil }
            let isKey: Bool = bytes[start..<(start &+ key.count)] == key && bytes[start &+ key.count] == ":"
            if isKey, bytes[start &- 1] == "," || start == bytes.startIndex + 1 { return start }
            start &+= 1
        }
        return nil
    }

    /// Each step is a key, or `JSON.dottedStep`.
    @inlinable package subscript(path path: [JSON]) -> JSONView? {
        var value: JSONView? = self
        for index in path.indices {
            value = path[index].withView { value?.value(atStep: $0) }
        }
        return value
    }

    @inlinable @inline(__always) func value(atStep step: JSONView) -> JSONView? {
        step.kind == .array ? value(atDottedStep: step) : value(forKey: step)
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

        /// From values with commas between them, and no brackets.
        @inlinable package init(list: ByteView) { rest = list }

        @inlinable package mutating func next() -> JSONView? {
            rest.isEmpty ? nil : JSONView(trusting: rest.takeItem(upTo: rest.endOfValue))
        }
    }
}

extension JSON.Kind {
    @inlinable @inline(__always) package init(firstByte: UInt8) {
        self =
            switch firstByte {
            case "\"": .string
            case "{": .object
            case "[": .array
            case "t", "f": .boolean
            case "n": .null
            default: .number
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
        var index: Int = startIndex
        var depth = 0
        while index < endIndex {
            let byte: UInt8 = self[index]
            if byte == "\"" {
                index = endOfString(at: index)
                continue
            }
            if byte == "," && depth == 0 { break }
            if byte == "{" || byte == "[" { depth &+= 1 }
            if byte == "}" || byte == "]" { depth &-= 1 }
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
