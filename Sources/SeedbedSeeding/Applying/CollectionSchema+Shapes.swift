import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

// What the shapes that a seeding has inferred say about its schema.
extension CollectionSchema {
    /// A release that empties a level says nothing about its ids.
    func keepIDShapes(of stored: StoredCollection, in shapes: inout [InferredShape]) {
        for level in root.flattened where shapes[level.number].ids.seeded.isEmpty {
            guard let former = counterpart(of: level, in: stored.schema).map({ stored.shapes[$0.number].ids }),
                !former.seeded.isEmpty
            else { continue }
            shapes[level.number].ids = former
        }
    }

    /// Throws if an id field was named that is not declared and that no seed has. A store that has it already goes on.
    func checkIDsWereFound(
        among shapes: [InferredShape], source: (any RecordSource)?, formerly stored: CollectionSchema?
    ) throws {
        for level in root.flattened where level.idKey != "id" && level.fields[level.idKey] == nil {
            let fields: KnownFields = level.knownFields(among: shapes)
            let isAsBefore: Bool = stored.flatMap { counterpart(of: level, in: $0) }?.idKey == level.idKey
            guard !fields.ids.seeded.isEmpty, !fields.ids.hasOwnIDs, !isAsBefore else { continue }
            let advice: String = suggestion(for: level.idKey.utf8.text, among: fields.all.map(\.key.utf8.text))
            throw SeedProblems([
                "\(source?.filePaths.first ?? name): none of the \(level.name) has the id field \(level.idKey). \(advice) "
                    + "To have them numbered under that name, declare it in the manifest's \"fields\"."
            ])
        }
    }

    /// A note for each field that the settings of an open level name and no record has, which is most likely a typo.
    func unseenFields(among shapes: [InferredShape]) -> [String] {
        var notes: [String] = []
        for level in root.flattened where level.fields.isOpen {
            let fields: KnownFields = level.knownFields(among: shapes)
            let seenNames: [String] = fields.all.filter { $0.declaration == nil }.map(\.key.utf8.text)
            guard !seenNames.isEmpty, !fields.isPartial else { continue }
            let namedKeys: [JSON] = level.match + level.sort.compactMap(\.path.first)
            for key in namedKeys where key != level.idKey && key.dottedName == nil && fields[key] == nil {
                let advice: String = suggestion(for: key.utf8.text, among: seenNames)
                notes.append("\(level.name): no seed record has the field \(key). \(advice)")
            }
        }
        return notes
    }
}
