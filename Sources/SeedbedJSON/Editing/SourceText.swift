import SeedbedBase

/// The text of a JSON file as it was saved, with its white space and comments. It finds where things are in it.
package struct SourceText {
    /// An array, an object, or the values of a file that has them in a row.
    package struct Container {
        package enum Kind { case array, object, sequence }

        package let kind: Kind
        /// What is between its brackets.
        let inside: Range<Int>
        package let items: [Item]
    }

    /// An element, or a member with its key.
    package struct Item {
        package let key: JSON?
        /// Empty for an element.
        let keyRange: Range<Int>
        package let valueRange: Range<Int>

        var range: Range<Int> { keyRange.lowerBound..<valueRange.upperBound }
    }

    let bytes: Bytes

    package init(_ bytes: Bytes) { self.bytes = bytes }

    package func value(at range: Range<Int>) throws -> JSON {
        var reader: JSONReader = try reader(of: range)
        return try reader.value()
    }

    package func kind(of item: Item) -> JSON.Kind { JSON.Kind(firstByte: bytes[item.valueRange.lowerBound]) }

    /// The first value in a range. Nil if it is neither an array nor an object.
    package func container(in range: Range<Int>) throws -> Container? {
        var reader: JSONReader = try reader(of: range)
        let bracket: UInt8? = try reader.peek()
        guard bracket == "[" || bracket == "{" else { return nil }
        reader.enter()
        let start: Int = reader.position.offset
        var items: [Item] = []
        while bracket == "[", try reader.nextElement() { items.append(try Self.item(from: &reader)) }
        while bracket == "{", let member = try reader.nextKeyAndItsRange() {
            items.append(try Self.item(from: &reader, after: member))
        }
        return Container(
            kind: bracket == "[" ? .array : .object, inside: start..<(reader.position.offset - 1), items: items)
    }

    package func sequence() throws -> Container {
        var reader: JSONReader = try reader(of: bytes.indices)
        var items: [Item] = []
        while try reader.peek() != nil {
            items.append(try Self.item(from: &reader))
            if try reader.peek() == "," { reader.enter() }
        }
        return Container(kind: .sequence, inside: bytes.indices, items: items)
    }

    /// Whether it has nothing but white space and comments.
    package var isBlank: Bool {
        get throws {
            var reader: JSONReader = try reader(of: bytes.indices)
            return try reader.peek() == nil
        }
    }

    package var wholeRange: Range<Int> { bytes.indices }

    // MARK: Between the values

    /// The comma that follows an item, if one does.
    func comma(after item: Item) -> Int? {
        var reader: JSONReader? = try? reader(of: item.valueRange.upperBound..<bytes.count, window: 64)
        return (try? reader?.peek()) == "," ? reader?.position.offset : nil
    }

    /// Outside its items.
    func hasComments(between container: Container) -> Bool {
        let starts: [Int] = [container.inside.lowerBound] + container.items.map(\.range.upperBound)
        let ends: [Int] = container.items.map(\.range.lowerBound) + [container.inside.upperBound]
        return zip(starts, ends).contains { bytes[$0..<$1].contains(ascii: "/") }
    }

    func endOfBlanks(from offset: Int) -> Int { bytes[offset...].firstIndex { !$0.isBlank } ?? bytes.count }
    func startOfBlanks(before offset: Int) -> Int { bytes[..<offset].lastIndex { !$0.isBlank }.map { $0 + 1 } ?? 0 }

    /// Whether only blanks come before it on its line.
    func startsLine(_ offset: Int) -> Bool { bytes[..<startOfBlanks(before: offset)].last.map(\.endsLine) ?? true }

    /// The blanks that the line of this offset starts with. The first line counts as having none. So does a very long
    /// one, so that a file on one line is not searched from its start for every change.
    func indent(at offset: Int) -> ByteSlice {
        guard let lineBreak = bytes[..<offset].suffix(1024).lastIndex(where: \.endsLine) else { return [] }
        return bytes[(lineBreak + 1)..<endOfBlanks(from: lineBreak + 1)]
    }

    /// Where the line ends, if it has nothing more than a comment from here on.
    func endOfLine(ifEmptyFrom offset: Int, allowingComment: Bool) -> Int? {
        let next: Int = endOfBlanks(from: offset)
        let end: Int = bytes[next...].firstIndex(where: \.endsLine) ?? bytes.count
        let rest: ByteSlice = bytes[next..<end]
        let isComment: Bool =
            rest.starts(with: "//".utf8)
            || rest.starts(with: "/*".utf8) && rest.firstRange(of: "*/".utf8)?.upperBound == end
        return rest.isEmpty || allowingComment && isComment ? end : nil
    }

    private func reader(of range: Range<Int>, window: Int = .max) throws -> JSONReader {
        var position = Position()
        position.offset = range.lowerBound
        return try JSONReader(
            file: { [bytes] in Bytes(bytes[$0..<range.upperBound].prefix(min($1, window))) }, at: position)
    }

    private static func item(
        from reader: inout JSONReader, after member: (key: JSON, range: Range<Int>)? = nil
    ) throws -> Item {
        _ = try reader.peek()
        let start: Int = reader.position.offset
        _ = try reader.value()
        return Item(
            key: member?.key, keyRange: member?.range ?? start..<start, valueRange: start..<reader.position.offset)
    }
}

extension UInt8 {
    var isBlank: Bool { self == " " || self == "\t" }
    var endsLine: Bool { self == "\n" || self == "\r" }
}
