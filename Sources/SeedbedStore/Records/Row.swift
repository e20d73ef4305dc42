import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// A stored record without its children.
package struct Row: Sendable {
    /// Seeds take keys below this, with gaps for later seeds to fall into; what clients create comes after them all.
    package static let firstCreatedKey = 1 << 52

    /// The room between the keys of neighbouring seeds, and the room for seeds to be put at the top.
    package static let keyStep = 1 << 16
    package static let keyBeforeSeeds = 1 << 28

    package var key: Int
    /// With `[]` in the place of each list of children.
    package var body: JSON

    package init(key: Int, body: JSON) {
        self.key = key
        self.body = body
    }

    package init(copying row: RowView) { self.init(key: row.key, body: JSON(copying: row.body)) }

    /// From the columns `key, body`.
    init(_ row: any SQLRow) { self.init(key: row.integer(0), body: JSON(trusting: row.bytes(1)[...])) }

    package func withView<Result>(_ use: (RowView) throws -> Result) rethrows -> Result {
        try body.withView { try use(RowView(key: key, body: $0)) }
    }
}

/// A row on loan from a scan, good until the scan moves on.
package struct RowView {
    package let key: Int
    package let body: JSONView

    package init(key: Int, body: JSONView) {
        self.key = key
        self.body = body
    }
}

/// Says whether it wants more rows.
typealias Visitor = (RowView) throws -> Bool

/// Where a record came from: all that a later upgrade needs to work out the seed that made it.
package struct Origin: Sendable, Equatable {
    package var isSeeded = false
    /// Whether the server chose its id, which is then its first member.
    package var hasAssignedID = false
    /// How many of its last members are defaults.
    package var filledCount = 0
    package var seedKey: JSON?
    /// A hash of a top-level seed with all its children, so that an upgrade need not visit them if it is the same.
    package var treeHash = 0
    /// A seeded record as it was before anyone edited it; nil if nobody has.
    package var pristine: JSON?

    package init(isSeeded: Bool = false) { self.isSeeded = isSeeded }

    /// From the columns `origin, seed_key, pristine, tree_hash`.
    init(_ row: any SQLRow, at column: Int) {
        let flags = row.integer(column)
        isSeeded = flags & 1 != 0
        hasAssignedID = flags & 2 != 0
        filledCount = max(0, flags >> 2)
        seedKey = row.json(column + 1)
        pristine = row.json(column + 2)
        treeHash = row.integer(column + 3)
    }

    package var isUntouched: Bool { isSeeded && pristine == nil }

    /// Takes a pristine record apart into what the seed said and the defaults that it was given.
    package func parts(of pristine: JSON) -> (seed: JSON, defaults: JSON) {
        let withoutID: JSON = hasAssignedID ? pristine.droppingFirstMember() : pristine
        guard filledCount > 0 else { return (withoutID, .emptyObject) }
        let members = Array(withoutID.members)
        return (JSON(members: Array(members.dropLast(filledCount))), JSON(members: Array(members.suffix(filledCount))))
    }

    /// The same origin with another pristine record, or with none.
    package func keeping(_ pristine: JSON?) -> Origin {
        var origin = self
        origin.pristine = pristine
        return origin
    }

    /// The column `origin`.
    var flags: Int { (isSeeded ? 1 : 0) | (hasAssignedID ? 2 : 0) | filledCount << 2 }
}

extension SQLValue {
    init(json: JSON?) { self = json.map { .text($0.bytes) } ?? .null }
}

extension SQLRow {
    /// Nil for NULL.
    fileprivate func json(_ column: Int) -> JSON? {
        let text: Bytes = bytes(column)
        return text.isEmpty ? nil : JSON(trusting: text[...])
    }
}
