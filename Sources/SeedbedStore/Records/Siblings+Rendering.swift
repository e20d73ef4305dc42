import SeedbedBase
import SeedbedJSON

extension Siblings {
    /// Appends the record with its children, in those places that its body holds for them.
    package func render(_ row: RowView, into text: inout Bytes) throws {
        var rest: ByteView = row.body.bytes
        if !table.children.isEmpty {
            for (key, place) in row.body.members where place.kind == .array {
                guard let index = level.childIndex(of: key) else { continue }
                text += rest[...place.bytes.startIndex]
                rest = rest[max(place.bytes.startIndex + 1, place.bytes.endIndex - 1)...]
                let (children, start) = (children(index, of: row.key), text.count)
                try children.forEachRow { child in
                    if text.count > start { text.append(ascii: ",") }
                    try children.render(child, into: &text)
                }
            }
        }
        text += rest
    }

    package func rendered(_ row: Row) throws -> JSON {
        guard !table.children.isEmpty else { return row.body }
        var text: Bytes = []
        try expectChildren(of: [row.key])
        try row.withView { try render($0, into: &text) }
        return JSON(trusting: text[...])
    }

    func withRendered<Result>(_ row: RowView, _ body: (JSONView) throws -> Result) throws -> Result {
        try table.children.isEmpty ? body(row.body) : rendered(Row(copying: row)).withView(body)
    }

    /// Whether `expectChildren` spares any round trips.
    package var hasDistantChildren: Bool { !table.children.isEmpty && !database.isLocal }

    /// A hint that these rows will be rendered next. Each level below them is then fetched in one round trip.
    package func expectChildren(of keys: [Int]) throws {
        guard hasDistantChildren else { return }
        for index in table.children.indices {
            let lists: [Siblings] = keys.prefix(1024).map { children(index, of: $0) }
            try lists.first?.expectChildren(of: database.expect(lists.map(\.listing)))
        }
    }
}
