import SeedbedJSON
import SeedbedSchema

extension RecordScope {
    /// What a program needs to show and edit these records, and those below them.
    package func description() throws -> JSON { try FieldFinder(self).description(sampling: self) }
}

extension FieldFinder {
    private static let sampleSize = 100

    /// Nothing declares a collection's languages, so they are those of the first records of `list`.
    fileprivate func description(sampling list: RecordScope) throws -> JSON {
        var languages: Set<String> = []
        var keys: [Int] = []
        try list.scan(keys: 0..<Int.max) { row in
            for field in level.translatedFields { languages.formUnion(field.translations?.tags(in: row.body) ?? []) }
            keys.append(row.key)
            return !level.translatedFields.isEmpty && keys.count < Self.sampleSize
        }
        let children: [JSON] = try level.children.indices.map {
            try finder(ofChildren: $0).description(sampling: list.children($0, of: keys.first ?? 0))
        }
        let suggested: [FieldValues] = Suggestions.fields(finder: self)
        let place: [[JSON]]? = Location(finder: self, guessing: false)?.choices.first
        return [
            "name": JSON(level.name), "key": level.key, "id": level.idKey,
            "label": suggested.first?.term.path.first.flatMap { $0.kind == .string ? $0 : nil },
            "location": place.map { JSON(elements: $0.map { JSON(elements: $0) }) },
            "languages": JSON(elements: languages.sorted().map { JSON($0) }),
            "fields": JSON(elements: fields.shown.map(Self.description)), "children": JSON(elements: children),
        ]
    }

    private static func description(of field: KnownField) -> JSON {
        let declared: Field? = field.declaration
        return [
            "name": field.key, "types": JSON(elements: field.types.names.map { JSON($0) }),
            "required": declared?.isRequired == true ? JSON(true) : nil,
            "enum": declared?.choices.map { JSON(elements: $0) },
            "references": declared?.reference.map { JSON($0.collection) },
            "onRequest": declared?.isOnRequest == true ? JSON(true) : nil,
            "description": declared?.summary.map { JSON($0) },
        ]
    }
}
