import SeedbedBase

/// Reads JSON from bytes, checking all of it. `value` reads a whole value; `enter`, `nextElement` and `nextKey` walk
/// containers of any size in bounded memory. `JSONDecoder` can do neither that nor keep key order and number spelling.
package struct JSONReader {
    package static let depthLimit = 128
    static let sizeLimit = 64 << 20

    var stream: ByteStream
    /// Files may have a byte-order mark, comments and trailing commas; requests may not.
    private let isFile: Bool
    private var isAtStartOfContainer = false
    /// The keys of the objects that `value` has open.
    private var keys: [Key] = []

    /// Where a key is. An object may have millions, so this is kept small.
    private struct Key {
        private let start, end, line, column: UInt32

        init(range: Range<Int>, position: Position) {
            start = UInt32(clamping: range.lowerBound)
            end = UInt32(clamping: range.upperBound)
            line = UInt32(clamping: position.line)
            column = UInt32(clamping: position.column)
        }

        var range: Range<Int> { Int(start)..<Int(end) }

        /// Without its offset.
        var position: Position {
            var position = Position()
            position.line = Int(line)
            position.column = Int(column)
            return position
        }
    }

    package init(file source: @escaping ByteSource, at position: Position = Position()) throws {
        stream = ByteStream(window: [], source: source, at: position)
        isFile = true
        if position.offset == 0 { try stream.skipByteOrderMark() }
    }

    fileprivate init(request bytes: Bytes) {
        stream = ByteStream(window: bytes, source: nil, at: Position())
        isFile = false
    }

    /// After `peek`, `nextElement` or `nextKey`, this is where the coming value starts.
    package var position: Position { stream.position }

    /// The first byte of what comes next; nil at the end.
    @inline(__always) package mutating func peek() throws -> UInt8? {
        if let byte = try stream.peek(), byte > UInt8(ascii: " "), byte != "/" { return byte }
        return try skipSpace()
    }

    package mutating func value() throws -> JSON {
        _ = try peek()
        // A caller that holds on to small values should not be left with copies of a large buffer.
        stream.kept.removeAll(keepingCapacity: stream.kept.capacity < 4096)
        stream.keep(true)
        try pass(depth: 1)
        stream.keep(false)
        return JSON(trusting: stream.kept[...])
    }

    /// Steps over the `[` or `{` that `peek` found.
    package mutating func enter() {
        stream.advance()
        isAtStartOfContainer = true
    }

    package mutating func nextElement() throws -> Bool { try nextItem(before: "]") }

    package mutating func nextKey() throws -> JSON? { try nextKeyAndItsRange()?.key }

    mutating func nextKeyAndItsRange() throws -> (key: JSON, range: Range<Int>)? {
        guard try nextItem(before: "}") else { return nil }
        guard try peek() == "\"" else { throw unexpected("a key in double quotes") }
        let start: Int = position.offset
        let key: JSON = try value()
        let end: Int = position.offset
        try passColon()
        return (key, start..<end)
    }

    /// Passes over a value of any size. Near the top it goes item by item, so that only one record is held at a time.
    package mutating func skip(depth: Int = 0) throws {
        switch try peek() ?? 0 {
        case "[" where depth < 2:
            enter()
            while try nextElement() { try skip(depth: 2) }
        case "{" where depth < 2:
            enter()
            while try nextKey() != nil { try skip(depth: depth + 1) }
        default: _ = try value()
        }
    }

    package mutating func expectEnd() throws {
        guard try peek() == nil else { throw unexpected("the end of the text") }
    }

    /// Where `path` leads in the coming value, or the nearest place above if it leads nowhere.
    package mutating func locate(_ path: JSONPath) throws -> Position {
        _ = try peek()
        var found: Position = position
        for step in path.steps {
            guard try step.kind == .string ? advance(toKey: step) : advance(toElement: step.integer ?? 0) else { break }
            found = position
        }
        return found
    }

    package mutating func unexpected(_ expected: String) -> JSONError {
        JSONError(expected: expected, at: position, ahead: stream.ahead)
    }

    /// Moves to the value of a key in the coming object, and says whether there is one.
    private mutating func advance(toKey wanted: JSON) throws -> Bool {
        guard try peek() == "{" else { return false }
        enter()
        while let key = try nextKey() {
            if key == wanted { return true }
            try skip()
        }
        return false
    }

    private mutating func advance(toElement wanted: Int) throws -> Bool {
        guard try peek() == "[" else { return false }
        enter()
        var index = 0
        while try nextElement() {
            if index == wanted { return true }
            try skip()
            index += 1
        }
        return false
    }

    /// Checks the coming value and moves past it.
    private mutating func pass(depth: Int) throws {
        switch try peek() ?? 0 {
        case "\"": try passString()
        case "{" where depth <= Self.depthLimit: try passObject(depth: depth)
        case "[" where depth <= Self.depthLimit:
            enter()
            while try nextItem(before: "]") { try pass(depth: depth + 1) }
        case "{", "[": throw JSONError(position, "this is nested more than \(Self.depthLimit) deep. Flatten it.")
        case "t": try passWord("true")
        case "f": try passWord("false")
        case "n": try passWord("null")
        default: try passNumber()
        }
    }

    private mutating func passObject(depth: Int) throws {
        let firstKey = keys.count
        enter()
        while try nextItem(before: "}") {
            guard try peek() == "\"" else { throw unexpected("a key in double quotes") }
            let start: Int = stream.keptCount
            let place: Position = position
            try passString()
            keys.append(Key(range: start..<stream.keptCount, position: place))
            try passColon()
            try pass(depth: depth + 1)
        }
        stream.keep(true)
        if mayRepeatKeys(from: firstKey) { try refuseRepeatedKeys(from: firstKey) }
        keys.removeLast(keys.count - firstKey)
    }

    private func refuseRepeatedKeys(from first: Int) throws {
        var table = KeyTable(count: keys.count - first)
        try stream.kept.withView { text in
            for key in keys[first...] {
                guard let start = table.insert(text[key.range], in: text),
                    let twin = keys[first...].first(where: { $0.range.lowerBound == start })
                else { continue }
                let name: String = JSON(trusting: stream.kept[key.range]).brief
                throw JSONError(
                    key.position,
                    "the key \(name) is also at line \(twin.position.line), column \(twin.position.column). Keep one of them."
                )
            }
        }
    }

    /// False if the keys all differ, which for an object of usual size is quick to see.
    private func mayRepeatKeys(from first: Int) -> Bool {
        guard keys.count - first <= 64 else { return true }
        return stream.kept.withView { text in
            var seen: UInt64 = 0
            for index in first..<keys.count {
                let key: ByteView = text[keys[index].range]
                // One of 64 bits, chosen by the key's length and its first and last letters.
                let shortHash: Int = key.count &* 11 &+ Int(key[key.startIndex + 1]) &+ Int(key[key.endIndex - 2]) &* 5
                let bit: UInt64 = 1 &<< shortHash
                if seen & bit != 0, (first..<index).contains(where: { text[keys[$0].range] == key }) { return true }
                seen |= bit
            }
            return false
        }
    }

    @inline(__always) private mutating func passColon() throws {
        guard try peek() == ":" else { throw unexpected("\":\" after the key") }
        stream.advance()
        _ = try peek()
    }

    @inline(__always) private mutating func nextItem(before close: Unicode.Scalar) throws -> Bool {
        let isFirst = isAtStartOfContainer
        isAtStartOfContainer = false
        _ = try peek()
        if try stream.take(close) { return false }
        if isFirst { return true }
        guard try stream.take(",") else { throw unexpected("\",\" or \"\(close)\"") }
        guard try peek() == UInt8(ascii: close) else { return true }
        guard isFile else { throw JSONError(position, "a comma comes before \"\(close)\". Remove it.") }
        if stream.isKeeping {
            stream.keep(true)
            stream.kept.removeLast()
        }
        stream.advance()
        return false
    }

    private mutating func skipSpace() throws -> UInt8? {
        let wasKeeping = stream.isKeeping
        stream.keep(false)
        defer { stream.keep(wasKeeping) }
        while let byte = try stream.peek() {
            switch byte {
            case " ", "\t", "\r": stream.advance { $0 == " " || $0 == "\t" || $0 == "\r" }
            case "\n": stream.advance(over: byte)
            case "/" where isFile: try skipComment()
            default: return byte
            }
        }
        return nil
    }

    private mutating func skipComment() throws {
        let start = position
        stream.advance()
        if try stream.take("/") {
            while let byte = try stream.peek(), byte != "\n", byte != "\r" { stream.advance(over: byte) }
            return
        }
        guard try stream.take("*") else { throw JSONError(start, "a comment starts with // or /*.") }
        while let byte = try stream.peek() {
            stream.advance(over: byte)
            if byte == "*", try stream.take("/") { return }
        }
        throw JSONError(start, "this comment never ends. Close it with */.")
    }
}

extension JSON {
    /// Reads one value of strict JSON (RFC 8259).
    package init(parsing bytes: Bytes) throws {
        var reader = JSONReader(request: bytes)
        self = try reader.value()
        try reader.expectEnd()
    }
}
