import SeedbedBase
import SeedbedJSON

/// Puts stored records together with their children.
package struct RecordRenderer {
    /// How much text may gather before it is offered to `flush`.
    private static let pieceSize = 1 << 18

    private let records: RecordScope

    private let rendering: Rendering?

    /// With no `rendering`, records come as they are stored.
    package init(_ records: RecordScope, as rendering: Rendering? = nil) {
        self.records = records
        self.rendering = rendering
    }

    /// Appends a record, with each list of children in the `[]` that its body holds for it. `flush` may take text away
    /// as it grows, so that no record has to be held whole.
    package func append(_ row: RowView, to text: inout Bytes, flush: (inout Bytes) throws -> Void) throws {
        guard let rendering, rendering.changesText else { return try appendWithChildren(row, to: &text, flush: flush) }
        guard records.hasChildLevels else {
            try rendering.append(row.body, to: &text)
            if text.count > Self.pieceSize { try flush(&text) }
            return
        }
        var own: Bytes = []
        try rendering.append(row.body, to: &own)
        try own.withView {
            try appendWithChildren(RowView(key: row.key, body: JSONView(trusting: $0)), to: &text, flush: flush)
        }
    }

    private func appendWithChildren(_ row: RowView, to text: inout Bytes, flush: (inout Bytes) throws -> Void) throws {
        var rest: ByteView = row.body.bytes
        if records.hasChildLevels {
            for (key, brackets) in row.body.members where brackets.kind == .array {
                guard let index = records.level.childIndex(of: key) else { continue }
                let opening: Int = brackets.bytes.startIndex
                // In a damaged store, the closing bracket may be missing.
                let closing: Int = max(opening + 1, brackets.bytes.endIndex - 1)
                try Self.append(rest[...opening], to: &text, flush: flush)
                try RecordRenderer(records.children(index, of: row.key), as: rendering?.children[index]).appendAll(
                    to: &text, flush: flush)
                rest = rest[closing...]
            }
        }
        try Self.append(rest, to: &text, flush: flush)
    }

    /// Appends all the records, with commas between them.
    private func appendAll(to text: inout Bytes, flush: (inout Bytes) throws -> Void) throws {
        var isFirst = true
        try records.forEachRow { row in
            if !isFirst { text.append(ascii: ",") }
            isFirst = false
            try append(row, to: &text, flush: flush)
        }
    }

    private static func append(_ bytes: ByteView, to text: inout Bytes, flush: (inout Bytes) throws -> Void) throws {
        var rest: ByteView = bytes
        while !rest.isEmpty {
            text += rest.take(pieceSize)
            if text.count > pieceSize { try flush(&text) }
        }
    }
}
