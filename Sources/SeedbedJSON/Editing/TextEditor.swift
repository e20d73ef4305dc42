import SeedbedBase

/// Changes values in the text of a JSON file, and leaves every other byte as it is. All ranges are those of the
/// original.
package struct TextEditor {
    package typealias Container = SourceText.Container
    package typealias NewItem = (key: JSON?, value: JSON)

    private struct ListChange {
        let container: Container
        let outer: Container?
        var removing: Set<Int> = []
        var appending: [NewItem] = []
    }

    package let text: SourceText
    private let style: TextStyle
    /// By where the container's items start. They wait for the end, since a container's commas depend on all its
    /// changes.
    private var listChanges: [Int: ListChange] = [:]
    private var replacements: [(range: Range<Int>, text: Bytes)] = []

    package init(_ bytes: Bytes) {
        text = SourceText(bytes)
        style = TextStyle(of: text)
    }

    package mutating func finish() throws -> Bytes {
        for change in listChanges.values { try carryOut(change) }
        listChanges = [:]
        var result: Bytes = []
        result.reserveCapacity(replacements.reduce(text.bytes.count) { $0 + $1.text.count })
        var position = 0
        // Removals may overlap. Insertions at one place stay in their order.
        for (range, new) in replacements.sorted(by: { $0.range.lowerBound < $1.range.lowerBound }) {
            result += text.bytes[position..<max(position, range.lowerBound)]
            result += new
            position = max(position, range.upperBound)
        }
        result += text.bytes[position...]
        return result
    }

    /// Gives an item of a container another value, with as little change as it can.
    package mutating func rewrite(_ item: SourceText.Item, of outer: Container, to new: JSON) throws {
        let old: JSON = try text.value(at: item.valueRange)
        guard !old.means(new) else { return }
        guard old.kind == new.kind, !old.isEmpty, !new.isEmpty, let container = try text.container(in: item.valueRange)
        else {
            let spelt: Bytes = try style.value(
                new, like: item.valueRange, within: spacing(of: outer), indent: text.indent(at: item.range.lowerBound))
            return replace(item.valueRange, with: spelt)
        }
        guard new.kind == .array else {
            let kept = Set(new.members.map(\.key))
            let gone: [(JSON, JSON?)] = old.members.filter { !kept.contains($0.key) }.map { ($0.key, nil) }
            return try set(gone + new.members.map { ($0, $1) }, in: container, within: outer)
        }
        try rewrite(container, within: outer, from: Array(old.elements), to: Array(new.elements))
    }

    /// Either elements are taken out and others appended, or each is rewritten in its place: whichever keeps more of
    /// them.
    private mutating func rewrite(
        _ array: Container, within outer: Container, from before: [JSON], to after: [JSON]
    ) throws {
        var kept = 0
        var removed: Set<Int> = []
        for (index, element) in before.enumerated() {
            if kept < after.count, element.means(after[kept]) { kept += 1 } else { removed.insert(index) }
        }
        if kept <= zip(before, after).count(where: { $0.means($1) }) {
            kept = min(before.count, after.count)
            removed = Set(kept..<before.count)
            for index in 0..<kept { try rewrite(array.items[index], of: array, to: after[index]) }
        }
        try change(array, within: outer, removing: removed, appending: after.dropFirst(kept).map { (nil, $0) })
    }

    /// Sets members of an object. A nil value removes one, and new ones go last.
    package mutating func set(
        _ members: [(key: JSON, value: JSON?)], in object: Container, within outer: Container?
    ) throws {
        let indexes = Dictionary(zip(object.items.map(\.key), object.items.indices)) { first, _ in first }
        var removed: Set<Int> = []
        var added: [NewItem] = []
        for (key, value) in members {
            switch (indexes[key], value) {
            case (let index?, let value?): try rewrite(object.items[index], of: object, to: value)
            case (let index?, nil): removed.insert(index)
            case (nil, let value?): added.append((key, value))
            case (nil, nil): break
            }
        }
        try change(object, within: outer, removing: removed, appending: added)
    }

    /// Removes and adds items.
    package mutating func change(
        _ container: Container, within outer: Container?, removing: Set<Int>, appending: [NewItem]
    ) throws {
        guard !removing.isEmpty || !appending.isEmpty else { return }
        var change: ListChange =
            listChanges[container.inside.lowerBound] ?? ListChange(container: container, outer: outer)
        change.removing.formUnion(removing)
        change.appending += appending
        listChanges[container.inside.lowerBound] = change
    }

    private mutating func carryOut(_ change: ListChange) throws {
        let (container, outer, removing, appending) = (
            change.container, change.outer, change.removing, change.appending
        )
        guard let last = container.items.last else { return try fill(container, within: outer, with: appending) }
        if appending.isEmpty, removing.count == container.items.count, container.kind != .sequence,
            !text.hasComments(between: container)
        {
            return replace(container.inside, with: [])
        }
        let spacing: TextStyle.Spacing = style.spacing(of: container, within: spacing(of: outer))
        let indent: ByteSlice = text.indent(at: last.range.lowerBound)
        var added: ArraySlice<Bytes> = try appending.map {
            try style.item($0, $1, in: container, spacing: spacing, indent: indent)
        }[...]
        var removed: Set<Int> = removing
        // With a new item in the place of the last, there is always one for the others to follow.
        if !added.isEmpty, removed.remove(container.items.count - 1) != nil {
            replace(last.range, with: added.removeFirst())
        }

        let lastKept: Int? = container.items.indices.last { !removed.contains($0) }
        for index in removed { remove(container.items[index], isAtEnd: index > lastKept ?? -1) }
        let trailingComma: Int? = text.comma(after: last)
        guard !added.isEmpty else {
            if trailingComma == nil, let comma = lastKept.flatMap({ text.comma(after: container.items[$0]) }) {
                replace(comma..<(comma + 1), with: [])
            }
            return
        }

        let usesCommas: Bool = container.kind != .sequence || text.comma(after: container.items[0]) != nil
        let comma: Bytes = usesCommas ? Bytes(",".utf8) : []
        let lead: Bytes = spacing.isOpen ? style.newline + indent : Bytes(spacing.afterComma)
        var end: Int = trailingComma.map { $0 + 1 } ?? last.range.upperBound
        if trailingComma == nil { replace(end..<end, with: comma) }
        // A comment at the end of the line stays with its item.
        if spacing.isOpen { end = text.endOfLine(ifEmptyFrom: end, allowingComment: true) ?? end }
        replace(end..<end, with: lead + added.joined(separator: comma + lead) + (trailingComma == nil ? [] : comma))
    }

    private mutating func fill(_ empty: Container, within outer: Container?, with items: [NewItem]) throws {
        let value: JSON =
            empty.kind == .object
            ? JSON(members: items.map { ($0.key ?? .null, $0.value) }) : JSON(elements: items.map(\.value))
        let start: Int = empty.inside.lowerBound
        let spelt: Bytes = try style.value(value, like: nil, within: spacing(of: outer), indent: text.indent(at: start))
        replace(
            text.hasComments(between: empty) ? start..<start : empty.inside, with: Bytes(spelt.dropFirst().dropLast()))
    }

    /// With its comma, and with its lines if it has them to itself. One that `isAtEnd` has no item left after it.
    private mutating func remove(_ item: SourceText.Item, isAtEnd: Bool) {
        let start: Int = item.range.lowerBound
        var end: Int = item.range.upperBound
        if let comma = text.comma(after: item) {
            replace(comma..<(comma + 1), with: [])
            if comma == text.endOfBlanks(from: end) { end = comma + 1 }
        }
        if text.startsLine(start), let lineEnd = text.endOfLine(ifEmptyFrom: end, allowingComment: false) {
            let lineBreak: Int =
                text.bytes[lineEnd...].starts(with: "\r\n".utf8) ? 2 : min(1, text.bytes.count - lineEnd)
            replace(text.startOfBlanks(before: start)..<(lineEnd + lineBreak), with: [])
        } else if isAtEnd, !text.startsLine(start) {
            replace(text.startOfBlanks(before: start)..<end, with: [])
        } else {
            replace(start..<text.endOfBlanks(from: end), with: [])
        }
    }

    private func spacing(of container: Container?) -> TextStyle.Spacing {
        container.map { style.spacing(of: $0, within: TextStyle.Spacing()) } ?? TextStyle.Spacing()
    }

    private mutating func replace(_ range: Range<Int>, with new: Bytes) { replacements.append((range, new)) }
}
