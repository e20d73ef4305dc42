import SeedbedBase
import SeedbedJSON

extension RecordScope {
    /// How much text may gather before it is offered to `flush`.
    private static let pieceSize = 1 << 18

    /// Appends the record with its children, in those places that its body holds for them. `flush` may take text away
    /// as it grows, so that no record has to be held whole.
    package func render(_ row: RowView, into text: inout Bytes, flush: (inout Bytes) throws -> Void) throws {
        func append(_ bytes: ByteView, to text: inout Bytes) throws {
            var rest: ByteView = bytes
            while !rest.isEmpty {
                text += rest.take(Self.pieceSize)
                if text.count > Self.pieceSize { try flush(&text) }
            }
        }
        var rest: ByteView = row.body.bytes
        if !table.children.isEmpty {
            for (key, place) in row.body.members where place.kind == .array {
                guard let index = level.childIndex(of: key) else { continue }
                try append(rest[...place.bytes.startIndex], to: &text)
                rest = rest[max(place.bytes.startIndex + 1, place.bytes.endIndex - 1)...]
                let children: RecordScope = children(index, of: row.key)
                var isFirst = true
                try children.forEachRow { child in
                    if !isFirst { text.append(ascii: ",") }
                    isFirst = false
                    try children.render(child, into: &text, flush: flush)
                }
            }
        }
        try append(rest, to: &text)
    }

    package func rendered(_ row: Row) throws -> JSON {
        guard !table.children.isEmpty else { return row.body }
        var text: Bytes = []
        try prefetchChildren(of: [row.key])
        try row.withView { try render($0, into: &text) { _ in } }
        return JSON(trusting: text[...])
    }

    /// Whether the record's own members pass a test, or those of any record below it.
    @inline(__always) func anyLevel(of row: RowView, passes test: (JSONView) throws -> Bool) throws -> Bool {
        if try test(row.body) { return true }
        guard !table.children.isEmpty else { return false }
        try prefetchChildren(of: [row.key])
        return try anyDescendant(of: row.key, passes: test)
    }

    private func anyDescendant(of key: Int, passes test: (JSONView) throws -> Bool) throws -> Bool {
        try children(of: key).contains { children in
            try !children.scan(children.listing) {
                try !(test($0.body) || children.anyDescendant(of: $0.key, passes: test))
            }
        }
    }

    /// Whether `prefetchChildren` spares any round trips.
    package var prefetchesChildren: Bool { !table.children.isEmpty && !database.isLocal }

    /// A hint that these rows will be rendered next. Each level below them is then fetched in one round trip.
    package func prefetchChildren(of keys: [Int]) throws {
        guard prefetchesChildren else { return }
        for index in table.children.indices {
            let lists: [RecordScope] = keys.prefix(1024).map { children(index, of: $0) }
            try lists.first?.prefetchChildren(of: database.prefetch(lists.map(\.listing)))
        }
    }
}
