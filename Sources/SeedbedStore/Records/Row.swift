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

    /// Whether it is one of the `RemovedSeeds`, and not a row of its table.
    package var isRemoved: Bool { Self.isRemoved(key: key) }
    package static func isRemoved(key: Int) -> Bool { key < 0 }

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

package typealias Entry = (row: Row, origin: Origin)

extension Table {
    static let entryColumns: SQL = "key, body, origin, seed_key, pristine, tree_hash"
}

extension SQLRow {
    /// From `Table.entryColumns`.
    var entry: Entry { (Row(self), Origin(self, at: 2)) }
}

/// Says whether it wants more rows.
typealias Visitor = (RowView) throws -> Bool
