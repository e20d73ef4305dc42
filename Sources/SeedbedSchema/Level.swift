import SeedbedBase
import SeedbedJSON

/// One level of a hierarchy: a collection's own records, or one kind of child.
package final class Level: Sendable {
    /// The names in the manifest's "suggest".
    package struct Suggest: Sendable {
        package var fields: [JSON] = []
        package var boost: JSON?
    }

    /// Its segment in a URL.
    package let name: String
    /// The member of the parent record that holds these.
    package let key: JSON
    /// Its place in `flattened` of the top level.
    package let number: Int
    /// The name of the field that holds the id, which may have dots, and the path that it stands for.
    package let idKey: JSON
    package let idPath: [JSON]
    package let fields: Fields
    /// What identifies a seed record that has no id.
    package let match: [JSON]
    package let sort: [SortTerm]
    package let children: [Level]
    package let summary: String?
    package let suggest: Suggest
    /// The names of a latitude and a longitude, or of a GeoJSON point. Empty unless the manifest gives them.
    package let location: [JSON]
    package let references: [Reference]
    /// Whether it, or a level below it, has any.
    package let hasReferences: Bool
    package let translatedFields: [Field]
    /// The keys of the fields that are served only on request.
    package let onRequestKeys: [JSON]
    /// Whether it, or a level below it, has any such.
    package let hasFieldsOnRequest: Bool

    /// The orders that the store keeps an index for. The first is always by id.
    package let indexes: [[SortTerm]]
    package let idTerm: SortTerm
    package let uniqueTerms: [SortTerm]
    package let filledFields: [Field]

    init(
        name: String, key: JSON, number: Int, idKey: JSON, fields: Fields, match: [JSON], sort: [SortTerm],
        children: [Level], summary: String?, suggest: Suggest, location: [JSON]
    ) {
        self.name = name
        self.key = key
        self.number = number
        self.idKey = idKey
        idPath = Self.idPath(named: idKey, in: fields)
        self.fields = fields
        self.match = match
        self.sort = sort
        self.children = children
        self.summary = summary
        self.suggest = suggest
        self.location = location
        references = fields.all.compactMap(\.reference)
        hasReferences = !references.isEmpty || children.contains(where: \.hasReferences)
        translatedFields = fields.all.filter { $0.translations != nil }
        onRequestKeys = fields.all.filter(\.isOnRequest).map(\.key)
        hasFieldsOnRequest = !onRequestKeys.isEmpty || children.contains(where: \.hasFieldsOnRequest)

        func terms(in inner: Fields, under path: [JSON], where test: (Field) -> Bool) -> [SortTerm] {
            inner.all.flatMap { field in
                let path = path + [field.key]
                let own: [SortTerm] = test(field) && path != [idKey] ? [SortTerm(path, in: fields, idKey: idKey)] : []
                return own + terms(in: field.fields, under: path, where: test)
            }
        }
        let wanted: [[SortTerm]] = terms(in: fields, under: [], where: \.isIndexed).map { [$0] } + [sort]
        idTerm = SortTerm(idPath, in: fields, idKey: idKey)
        indexes = wanted.reduce(into: [[idTerm]]) { indexes, terms in
            if !terms.isEmpty && !indexes.contains(terms) { indexes.append(terms) }
        }
        uniqueTerms = terms(in: fields, under: [], where: \.isUnique)
        filledFields = fields.all.filter { $0.fill != nil }
    }

    /// The levels from this one down to one at or below it.
    package func lineage(of level: Level) -> [Level] {
        let next: Level? = children.first { $0.flattened.contains { $0.number == level.number } }
        return [self] + (next?.lineage(of: level) ?? [])
    }

    /// The keys of the members that lead from one of its records to a level below.
    package func keys(to level: Level) -> [JSON] { lineage(of: level).dropFirst().map(\.key) }

    /// This level and all below it, parents first.
    package var flattened: [Level] { [self] + children.flatMap(\.flattened) }

    /// The child level that goes on with the records of one under another schema. With ids in another field, it does
    /// not.
    package func child(continuing other: Level) -> Level? {
        children.first { $0.key == other.key && $0.idKey == other.idKey }
    }

    /// Whether any children are in another order than under an `old` schema.
    package func reordersChildren(of old: Level) -> Bool {
        old.children.contains { oldChild in
            child(continuing: oldChild).map { $0.sort != oldChild.sort || $0.reordersChildren(of: oldChild) } ?? false
        }
    }

    /// Which of `children` a record holds under this key.
    @inline(__always) package func childIndex(of key: JSONView) -> Int? {
        children.indices.first { key == children[$0].key }
    }

    /// What sorts this level by one field. `path` has the key of each object on the way to it.
    package func sortTerm(at path: [JSON], isDescending: Bool = false) -> SortTerm {
        SortTerm(path, isDescending: isDescending, in: fields, idKey: idKey)
    }

    /// The same, reading the field in a language if it has translations.
    package func sortTerm(at path: [JSON], in language: Language?) -> SortTerm {
        var term: SortTerm = sortTerm(at: path)
        if let language, path.count == 1, let source = fields[path[0]]?.translations {
            term.translation = SortTerm.Translation(from: source, into: language)
        }
        return term
    }

    /// Its fields, given the shapes that were inferred for each level of its collection.
    package func knownFields(among shapes: [InferredShape]) -> KnownFields {
        KnownFields(declared: fields, inferred: number < shapes.count ? shapes[number] : InferredShape())
    }
}
