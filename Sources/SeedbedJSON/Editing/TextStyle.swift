import SeedbedBase

/// Spells new values as their neighbours in a file are spelt.
struct TextStyle {
    /// How one array or object is laid out.
    struct Spacing {
        /// Whether each item has a line of its own.
        var isOpen = true
        var afterComma: ByteSlice = [UInt8(ascii: " ")]
        var colon = ByteSlice(": ".utf8)
        /// Inside the braces of an object on one line.
        var padding: ByteSlice = []
    }

    let newline: Bytes
    private let text: SourceText
    private let indentStep: ByteSlice
    /// Some tools write only ASCII.
    private let escapesUnicode: Bool

    init(of text: SourceText) {
        let bytes: Bytes = text.bytes
        self.text = text
        let firstEnd: Int? = bytes.firstIndex(where: \.endsLine)
        newline =
            firstEnd.map { bytes[$0...].starts(with: "\r\n".utf8) ? Bytes("\r\n".utf8) : [bytes[$0]] }
            ?? Bytes("\n".utf8)
        // A line that starts with a blank and a star is inside a comment.
        let indented: Int? = bytes.indices.dropFirst().first {
            bytes[$0].isBlank && bytes[$0 - 1].endsLine
                && bytes[text.endOfBlanks(from: $0)...].first.map { $0 != "*" && !$0.endsLine } == true
        }
        indentStep = indented.map { text.indent(at: $0) } ?? ByteSlice("  ".utf8)
        escapesUnicode = bytes.allSatisfy(\.isASCII) && bytes.withView { $0.holds(ByteView("\\u")) }
    }

    /// That of a container, with what it does not show taken from an `outer` one.
    func spacing(of container: SourceText.Container, within outer: Spacing) -> Spacing {
        guard let first = container.items.first, let last = container.items.last else { return outer }
        var spacing: Spacing = outer
        spacing.isOpen = container.kind == .sequence || text.startsLine(last.range.lowerBound)
        if container.kind == .object {
            let colon: ByteSlice = text.bytes[first.keyRange.upperBound..<first.valueRange.lowerBound]
            if colon.count <= 3, !colon.contains(where: \.endsLine) { spacing.colon = colon }
            spacing.afterComma = spacing.colon.suffix(1).filter(\.isBlank)[...]
        }
        guard !spacing.isOpen else { return spacing }
        if container.items.count > 1 { spacing.afterComma = blanks(before: last) }
        if container.kind == .object, !text.startsLine(first.range.lowerBound) {
            spacing.padding = blanks(before: first)
        }
        return spacing
    }

    /// An element, or a member, for a container. It is laid out like the most similar item there.
    func item(
        _ key: JSON?, _ value: JSON, in container: SourceText.Container?, spacing: Spacing, indent: ByteSlice
    ) throws -> Bytes {
        let near: ArraySlice<SourceText.Item> = container?.items.suffix(256) ?? []
        let model: SourceText.Item? =
            near.last { $0.key == key } ?? near.last { text.bytes[$0.valueRange.lowerBound] == value.bytes.first }
        var inner: Spacing = spacing
        if container?.kind == .sequence { inner.isOpen = false }
        let label: Bytes = key.map { scalar($0) + spacing.colon } ?? []
        return try label + self.value(value, like: model?.valueRange, within: inner, indent: indent)
    }

    /// `indent` is that of the line on which the value starts.
    func value(_ value: JSON, like modelRange: Range<Int>?, within outer: Spacing, indent: ByteSlice) throws -> Bytes {
        guard value.kind == .object || value.kind == .array, !value.isEmpty else { return scalar(value) }
        let model: SourceText.Container? = try modelRange.flatMap(text.container).flatMap {
            ($0.kind == .object) == (value.kind == .object) ? $0 : nil
        }
        let spacing: Spacing = model.map { self.spacing(of: $0, within: outer) } ?? outer
        let innerIndent: ByteSlice = spacing.isOpen ? indent + indentStep : indent
        let items: [Bytes] =
            try value.members.map { try item($0, $1, in: model, spacing: spacing, indent: innerIndent) }
            + value.elements.map { try item(nil, $0, in: model, spacing: spacing, indent: innerIndent) }

        let padding: Bytes = value.kind == .object ? Bytes(spacing.padding) : []
        let (first, between, last): (Bytes, Bytes, Bytes) =
            spacing.isOpen
            ? (newline + innerIndent, newline + innerIndent, newline + indent)
            : (padding, Bytes(spacing.afterComma), padding)
        let inside: Bytes = first + items.joined(separator: ",".utf8 + between) + last
        return value.bytes.prefix(1) + inside + value.bytes.suffix(1)
    }

    private func blanks(before item: SourceText.Item) -> ByteSlice {
        text.bytes[text.startOfBlanks(before: item.range.lowerBound)..<item.range.lowerBound]
    }

    private func scalar(_ value: JSON) -> Bytes {
        guard escapesUnicode else { return Bytes(value.bytes) }
        return value.description.utf16.flatMap { unit in
            unit < 0x80 ? [UInt8(unit)] : "\\u".utf8 + [UInt8(unit >> 8), UInt8(unit & 0xFF)].hexBytes
        }
    }
}
