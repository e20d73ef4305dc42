import SeedbedBase
import SeedbedCrypto
import SeedbedHTTP
import SeedbedStore

/// A body being written, and its hash.
struct Spool {
    /// What becomes of a body that is too large to keep in memory.
    enum Overflow {
        case disk(SpoolSpace)
        /// Only its hash is wanted.
        case discard
        /// It exceeds the work limit.
        case refuse
    }

    /// The text that has left memory.
    private struct Spilled {
        let overflow: Overflow
        var hash = SHA256()
        var file: SpoolFile?

        // Takes text out of memory, as `overflow` says.
        mutating func drain(_ text: inout Bytes) throws {
            switch overflow {
            case .disk(let spoolSpace): if file == nil { file = try SpoolFile(in: spoolSpace) }
            case .discard: break
            case .refuse: throw WorkLimit.Exceeded()
            }
            hash.add(text[...])
            try file?.append(text[...])
            text.removeAll(keepingCapacity: true)
        }
    }

    private static let memoryLimit = 1 << 18

    /// Append here, and call `spillIfLarge` now and then.
    var text: Bytes = []
    private var spilled: Spilled

    init(_ overflow: Overflow) { spilled = Spilled(overflow: overflow) }

    @inline(__always) mutating func spillIfLarge() throws {
        if text.count > Self.memoryLimit { try spilled.drain(&text) }
    }

    /// Appends a record with its children.
    @inline(__always) mutating func append(_ row: RowView, of records: RecordScope, as rendering: Rendering?) throws {
        if row.body.bytes.count <= Self.memoryLimit, !records.hasChildLevels, rendering == nil {
            text += row.body.bytes
        } else {
            try RecordRenderer(records, as: rendering).append(row, to: &text) { try spilled.drain(&$0) }
        }
    }

    mutating func finish() throws -> (body: Body, hash: SHA256) {
        if spilled.file != nil || text.count > Self.memoryLimit { try spilled.drain(&text) }
        spilled.hash.add(text[...])
        guard let file = spilled.file?.file else { return (.bytes(text), spilled.hash) }
        return (.file(file, 0..<file.size), spilled.hash)
    }
}
