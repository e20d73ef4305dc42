import SeedbedBase
import SeedbedJSON

/// The keys that `fields` asks for.
package struct Projection {
    /// `inside` is nil for a key that is wanted whole.
    private var wanted: [(key: JSON, inside: Projection?)] = []
    /// Names such as `a.b`, which may be one key or a path of two. Only a record's own keys can tell which.
    private var dottedSteps: [JSON] = []

    /// The paths that were named, in their order.
    package private(set) var paths: [[JSON]] = []

    /// The keys under which there may be an array of records, or null.
    private var expandedKeys: [JSON] = []

    private init() {}

    /// What is expanded is wanted whole, unless some of its fields are named.
    init(_ list: ByteSlice, finder: FieldFinder, expansions: [Expansion]) throws {
        for name in try finder.names(in: list) {
            addNamed(try Self.path(named: name, finder: finder, expansions: expansions))
        }
        for name in expansions.map(\.reference.name) where !paths.contains(where: { $0[0] == name }) {
            addNamed([name])
        }
        note(expansions)
    }

    private mutating func note(_ expansions: [Expansion]) {
        expandedKeys = expansions.map(\.reference.name)
        for expansion in expansions {
            guard let index = wanted.firstIndex(where: { $0.key == expansion.reference.name }) else { continue }
            wanted[index].inside?.note(expansion.rendering.expansions)
        }
    }

    private static func path(named name: ByteSlice, finder: FieldFinder, expansions: [Expansion]) throws -> [JSON] {
        let wholes: [JSON] = finder.level.children.map(\.key) + expansions.map(\.reference.name)
        if let key = wholes.first(where: { $0.utf8 == name }) { return [key] }
        if let expansion = expansions.first(where: { name.starts(with: $0.reference.name.utf8 + ".".utf8) }) {
            let key: JSON = expansion.reference.name
            let rest: ByteSlice = name.dropFirst(key.utf8.count + 1)
            expansion.rendering.keepsOnRequest = true
            return try [key] + path(named: rest, finder: expansion.finder, expansions: expansion.rendering.expansions)
        }
        guard let field = finder.find(name, guessing: true) else { throw finder.unknown(name) }
        guard !field.isAlwaysPlural else {
            let outer: String = name.prefix { $0 != "." }.text
            throw Refusal(.badQuery, "fields does not reach into arrays or children. Ask for the whole of \(outer).")
        }
        return field.path
    }

    private mutating func addNamed(_ path: [JSON]) {
        add(path.prefix(JSONReader.depthLimit))
        if !paths.contains(path) { paths.append(path) }
    }

    private mutating func add(_ path: ArraySlice<JSON>) {
        guard let key = path.first else { return }
        guard key.kind != .array else { return dottedSteps.append(key) }
        if !wanted.contains(where: { $0.key == key }) { wanted.append((key, Projection())) }
        for index in wanted.indices where wanted[index].key == key {
            if path.count == 1 { wanted[index].inside = nil } else { wanted[index].inside?.add(path.dropFirst()) }
        }
    }

    /// The same with its dotted steps taken apart at this object's keys.
    private func resolved(in object: JSONView) -> Projection {
        var resolved: Projection = self
        resolved.dottedSteps = []
        for (key, _) in object.members {
            for step in dottedSteps {
                switch step.dottedRest(after: key) {
                case .nothing: resolved.add([JSON(copying: key)])
                case .step(let rest): resolved.add([JSON(copying: key), rest])
                case nil: break
                }
            }
        }
        return resolved
    }

    private func appendExpanded(_ value: JSONView, to text: inout Bytes) {
        if value.kind == .object { return append(value, to: &text) }
        guard value.kind == .array else { return text.append(contentsOf: value.bytes) }
        text.append(ascii: "[")
        for (index, element) in value.elements.enumerated() {
            if index > 0 { text.append(ascii: ",") }
            appendExpanded(element, to: &text)
        }
        text.append(ascii: "]")
    }

    package func append(_ object: JSONView, to text: inout Bytes) {
        guard dottedSteps.isEmpty else { return resolved(in: object).append(object, to: &text) }
        text.append(ascii: "{")
        let start: Int = text.count
        for (key, value) in object.members {
            guard let index = wanted.indices.first(where: { key == wanted[$0].key }),
                wanted[index].inside == nil || value.kind == .object || expandedKeys.contains(where: { key == $0 })
            else { continue }
            if text.count > start { text.append(ascii: ",") }
            // The key and its colon.
            text += object.bytes[key.bytes.startIndex..<value.bytes.startIndex]
            if let inside = wanted[index].inside {
                inside.appendExpanded(value, to: &text)
            } else {
                text += value.bytes
            }
        }
        text.append(ascii: "}")
    }
}
