import SeedbedBase
import SeedbedJSON
import SeedbedSchema

// Where a manifest does not name a level's id field, a store keeps the one that it has, and else the records decide.
extension Seed {
    /// The schema with the id fields of a `stored` one, at the levels that it has.
    func schema(keepingIDsOf stored: CollectionSchema?) throws -> CollectionSchema {
        guard infersIDs, let stored else { return schema }
        return try schema.namingIDs { level, _ in schema.counterpart(of: level, in: stored)?.idKey }
    }

    /// The same, with id fields inferred for the other levels. That may take a reading of the seeds.
    func schema(inferringIDsBeside stored: CollectionSchema?, environment: Environment) throws -> CollectionSchema {
        let kept: CollectionSchema = try schema(keepingIDsOf: stored)
        guard infersIDs, let source else { return kept }
        return try kept.namingIDs { level, entry in
            guard entry["fields"] == nil, stored.flatMap({ kept.counterpart(of: level, in: $0) }) == nil,
                let key = try IDInference.idKey(under: kept.root.keys(to: level), in: source)
            else { return nil }
            if level.number > 0 { environment.log("\(level.name): the ids are in \(key).") }
            return key
        }
    }
}

extension CollectionSchema {
    /// Has `choose` name the id field of each level whose entry does not.
    fileprivate func namingIDs(_ choose: (Level, _ entry: JSON) throws -> JSON?) throws -> CollectionSchema {
        func naming(_ level: Level, _ entry: JSON) throws -> JSON {
            var named: JSON = entry
            if entry["id"] == nil, let key = try choose(level, entry), key != "id" {
                named = named.setting("id", to: key)
            }
            guard let entries = entry["children"] else { return named }
            let children: [JSON.Member] = try zip(level.children, entries.members).map {
                ($1.key, try naming($0, $1.value))
            }
            return named.setting("children", to: JSON(members: children))
        }
        let named: JSON = try naming(root, text)
        return named == text ? self : try CollectionSchema(name: name, text: named)
    }
}

/// Looks for the field that is the id of records that have no `id`.
struct IDInference {
    /// Ends the reading once no field can be.
    private struct NoCandidates: Error {}

    private static let usualKeys: [JSON] = ["_id", "Id", "ID", "iD", "pk", "uuid", "objectId"]

    /// Best first. Nil before the first record.
    private var candidates: [(key: JSON, values: DistinctValues)]?

    /// `keys` lead from a top-level record to the level's lists. A child's id need only differ from its siblings'.
    static func idKey(under keys: [JSON], in source: any RecordSource) throws -> JSON? {
        var inference = IDInference()
        var listCount = 0
        func visit(_ record: JSON, list: Int, keys: ArraySlice<JSON>) throws {
            guard let key = keys.first else { return try inference.observe(record, inList: list) }
            listCount += 1
            let inner: Int = listCount
            for child in (record[key] ?? []).elements { try visit(child, list: inner, keys: keys.dropFirst()) }
        }
        do {
            try source.scan { record, _ in try visit(record, list: 0, keys: keys[...]) }
        } catch is NoCandidates, is SeedProblems {
            // Seeding reports the problems, with all the others.
            return nil
        }
        var candidates = inference.candidates ?? []
        return candidates.indices.first { candidates[$0].values.areDistinct() }.map { candidates[$0].key }
    }

    /// Names like `userId` are left out: more often than not they point at another collection. Digits are
    /// ignored, so that the usual names of ISO codes, such as `alpha2` and `cca3`, count.
    static func soundsLikeID(_ key: JSON) -> Bool {
        let name: String = key.utf8.map(\.lowercased).filter { $0 != "_" && $0 != "-" && !$0.isDigit }.text
        return ["id", "pk", "objectid", "uuid", "guid", "key", "slug", "sku", "isbn", "iso", "alpha", "cca"].contains(
            name)
            || name.hasSuffix("code")
    }

    static func soundsLikeIDOrName(_ key: JSON) -> Bool {
        soundsLikeID(key) || ["name", "title"].contains(key.utf8.text.lowercased())
    }

    @inline(__always) static func isUsualKey(_ key: JSONView) -> Bool {
        usualKeys.indices.contains { key == usualKeys[$0] }
    }

    private mutating func observe(_ record: JSON, inList list: Int) throws {
        guard record.kind == .object else { return }
        var remaining = candidates.take() ?? Self.usualKeys.filter { record[$0] != nil }.map { ($0, DistinctValues()) }
        record.withView { record in
            for index in remaining.indices.reversed() {
                guard let id = record[remaining[index].key]?.unwrappedID, RecordValidator.objection(toID: id) == nil
                else {
                    remaining.remove(at: index)
                    continue
                }
                remaining[index].values.add(id.unquoted.seededHash &+ list)
            }
        }
        guard !remaining.isEmpty, record["id"] == nil else { throw NoCandidates() }
        candidates = remaining
    }
}
