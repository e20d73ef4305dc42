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

    private init() {}

    init(_ list: ByteSlice, finder: FieldFinder) throws {
        for name in try finder.names(in: list) {
            let child: [JSON]? = finder.level.children.first { $0.key.utf8 == name }.map { [$0.key] }
            let field: QueryField? = child == nil ? finder.find(name, guessing: true) : nil
            guard let path = child ?? field?.path else { throw finder.unknown(name) }
            guard field?.isAlwaysPlural != true else {
                let outer: String = name.prefix { $0 != "." }.text
                throw Refusal(
                    .badQuery, "fields does not reach into arrays or children. Ask for the whole of \(outer).")
            }
            add(path.prefix(JSONReader.depthLimit))
            if !paths.contains(path) { paths.append(path) }
        }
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

    package func append(_ object: JSONView, to text: inout Bytes) {
        guard dottedSteps.isEmpty else { return resolved(in: object).append(object, to: &text) }
        text.append(ascii: "{")
        let start: Int = text.count
        for (key, value) in object.members {
            guard let index = wanted.indices.first(where: { key == wanted[$0].key }),
                wanted[index].inside == nil || value.kind == .object
            else { continue }
            if text.count > start { text.append(ascii: ",") }
            // The key and its colon.
            text += object.bytes[key.bytes.startIndex..<value.bytes.startIndex]
            if let inside = wanted[index].inside { inside.append(value, to: &text) } else { text += value.bytes }
        }
        text.append(ascii: "}")
    }
}
