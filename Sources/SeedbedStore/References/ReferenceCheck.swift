import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds out whether the ids that references hold are those of records.
package struct ReferenceCheck {
    /// Most references lead to few records, whose ids are worth remembering.
    private static let memoryLimit = 100_000

    private let records: (String) throws -> RecordScope?
    private var found: [String: Set<ByteKey>] = [:]

    /// References to a collection for which `records` gives nil are not checked.
    package init(records: @escaping (String) throws -> RecordScope?) { self.records = records }

    package mutating func isDangling(_ id: JSONView, of reference: Reference) throws -> Bool {
        guard id.kind == .string || id.kind == .number else { return true }
        let text = ByteKey(id: id)
        guard found[reference.collection]?.contains(text) != true, let target = try records(reference.collection) else {
            return false
        }
        guard try target.row(id: text.bytes) != nil else { return true }
        if found[reference.collection]?.count ?? 0 < Self.memoryLimit {
            found[reference.collection, default: []].insert(text)
        }
        return false
    }

    /// Visits the dangling ids of some records and of all below them, with the path of the record that has each.
    package mutating func forEachDanglingID(
        in scope: RecordScope, at path: String, where isWanted: (Reference) -> Bool = { _ in true },
        _ body: (_ id: JSON, Reference, Level, _ path: String) -> Void
    ) throws {
        guard scope.level.hasReferences else { return }
        let references: [Reference] = scope.level.references.filter(isWanted)
        try scope.forEachRow { row in
            var place: String { "\(path)/\(scope.id(of: Row(copying: row)).utf8.text)" }
            for reference in references {
                for (id, _) in reference.ids(in: row.body) where try isDangling(id, of: reference) {
                    body(JSON(copying: id), reference, scope.level, place)
                }
            }
            for children in scope.children(of: row.key) where children.level.hasReferences {
                try forEachDanglingID(in: children, at: "\(place)/\(children.level.name)", where: isWanted, body)
            }
        }
    }

    package static func reason(id: JSON, of reference: Reference) -> String {
        "\(id.brief) is not the id of any of the \(reference.collection). Correct it, or add that record."
    }

    /// Throws if a record of `referring`, or one below it, refers to a record that has been deleted from `records` since
    /// a change, where nothing else has happened to them.
    package static func refuseDeletions(
        from records: RecordScope, after change: Int, ifReferredToIn referring: RecordScope
    ) throws {
        let pageSize = 20_000
        var page: [ChangeFeed.Event] = []
        repeat {
            page = try ChangeFeed(records).events(after: page.last?.change ?? change, limit: pageSize)
            try refuseDeletion(of: page.compactMap(\.deletedID), from: records.level.name, ifReferredToIn: referring)
        } while page.count == pageSize
    }

    private static func refuseDeletion(
        of ids: [JSON], from collection: String, ifReferredToIn referring: RecordScope
    ) throws {
        guard !ids.isEmpty else { return }
        for level in referring.level.flattened {
            for reference in level.references where reference.collection == collection {
                let children: [JSON] = referring.level.keys(to: level)
                let name: Bytes = Bytes((children + [reference.key]).map(\.utf8).joined(separator: ".".utf8))
                guard let field = FieldFinder(referring).find(name[...], guessing: false) else { continue }
                let values: FieldValues = try FieldFinder(referring).ids(in: field)
                var holder: JSON?
                try QueryExecutor(
                    Query(matching: Filter(anyOf: ids.flatMap(\.spellingsOfID), among: values)), over: referring
                )
                .forEachMatch {
                    holder = referring.id(of: Row(copying: $0))
                    return false
                }
                guard let holder else { continue }
                let deleted: String = ids.count == 1 ? "this record" : "one of these records"
                throw Refusal(
                    .referenced,
                    "\(referring.level.name)/\(holder.utf8.text) refers to \(deleted) in \(name.text). Change or delete the "
                        + "records that do first.")
            }
        }
    }
}
