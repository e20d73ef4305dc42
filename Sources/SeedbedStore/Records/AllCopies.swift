import SeedbedSQL
import SeedbedSchema

/// Everyone's copies of one collection, for checking them against a new schema.
package struct AllCopies {
    /// The copies that have one schema.
    package struct Group {
        /// Theirs, and each that has followed.
        package let schemas: [CollectionSchema]
        fileprivate let root: Table
    }

    package enum Owners {
        /// By the numbers that people have in the store, which run from 1 to `highestOwner`.
        case owners(Range<Int>)
        case changed(after: Int)
    }

    private let transaction: Transaction
    private let collection: StoredCollection

    /// Nil if nobody ever had one.
    package init?(of name: String, in transaction: Transaction) {
        guard let collection = transaction.catalog[name], collection.hasCopies else { return nil }
        self.transaction = transaction
        self.collection = collection
    }

    package var count: Int {
        get throws {
            try transaction.database.integer(
                "SELECT count(*) FROM seedbed_copies WHERE level = \(text: collection.copies.name) AND owner > 0")
        }
    }

    package var highestOwner: Int {
        get throws { try transaction.database.integer("SELECT max(owner) FROM seedbed_people") }
    }

    package var groups: [Group] {
        get throws {
            try collection.generations.enumerated().compactMap { number, generation in
                guard let root = generation.root else { return nil }
                let schemas: [CollectionSchema] = try collection.schemas(from: number)
                return Group(schemas: schemas, root: root)
            }
        }
    }

    /// Visits a group's records at one of its levels, list by list.
    package func forEachEntry(
        of group: Group, at level: Level, in selection: Owners, _ body: (_ list: Int, Row, Origin) throws -> Void
    ) throws {
        let condition: SQL =
            switch selection {
            case .owners(let range): "owner >= \(range.lowerBound) AND owner < \(range.upperBound)"
            // Said in this way, only the index of versions can serve it.
            case .changed(let change): "owner <> 0 AND owner <> \(Copy.formatOneOwner) AND version > \(change)"
            }
        let owners: SQL = "SELECT owner FROM seedbed_tallies WHERE \(condition) AND level = \(text: group.root.name)"
        try group.root.forEachEntry(at: level, owners: owners, in: transaction.database, body)
    }
}
