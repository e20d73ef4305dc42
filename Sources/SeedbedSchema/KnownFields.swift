import SeedbedJSON

/// The fields of a record, or of an object inside one: those that the manifest declares, and then those that were seen
/// in the data. No field is both. Queries, OpenAPI and exports all see a level through this.
package struct KnownFields: Sendable {
    package let declared: Fields
    private let inferred: InferredShape

    package init(declared: Fields = Fields(), inferred: InferredShape = InferredShape()) {
        self.declared = declared
        self.inferred = inferred
    }

    package subscript(key: JSON) -> KnownField? {
        if let field = declared[key] { return KnownField(key: key, source: .declared(field)) }
        return inferred[key].map { KnownField(key: key, source: .inferred($0)) }
    }

    package var all: [KnownField] {
        declared.all.map { KnownField(key: $0.key, source: .declared($0)) }
            + zip(inferred.keys, inferred.members).map { KnownField(key: $0, source: .inferred($1)) }
    }

    /// The fields whose names anyone may see.
    package var shown: [KnownField] { all.filter { !$0.isOnlyFromClients } }

    /// Whether the data has fields that are not listed, since there were too many.
    package var isPartial: Bool { inferred.isPartial }

    /// Whether the seeds have any field that is not declared.
    package var hasSeededFields: Bool { inferred.hasSeededMembers }

    package var ids: IDShape { inferred.ids }

    package subscript(path path: [JSON]) -> KnownField? {
        guard let field = path.first.flatMap({ self[$0] }) else { return nil }
        return path.count == 1 ? field : field.members[path: Array(path.dropFirst())]
    }

    /// The keys that a name stands for: those between its dots, if the first is a field and the whole name is not.
    package func keys(inName name: JSON) -> [JSON] {
        guard name.utf8.contains(ascii: "."), self[name] == nil else { return [name] }
        let keys: [JSON] = name.utf8.split(at: ".", keepingEmpty: true).map(JSON.init(utf8:))
        return self[keys[0]] == nil ? [name] : keys
    }

    /// The types that a new id may have: those declared, or else those of the seeds and of the records held.
    package func idTypes(named name: JSON) -> Types {
        let field: KnownField? = self[path: keys(inName: name)]
        if let declared = field?.declaration?.types, declared != .any, !declared.isDisjoint(with: .anyID) {
            return declared.intersection(.anyID)
        }
        return ids.seeded.isEmpty ? .anyID : ids.seeded.union(ids.others)
    }
}

/// One of `KnownFields`, or the elements of an array.
package struct KnownField {
    package enum Source {
        case declared(Field)
        case inferred(InferredShape)
    }

    /// Null for the elements of an array.
    package let key: JSON
    package let source: Source

    /// The types that are declared, or else those that were seen.
    package var types: Types {
        switch source {
        case .declared(let field): field.types
        case .inferred(let shape): shape.types
        }
    }

    /// The types that a write may give it.
    package var writableTypes: Types {
        switch source {
        case .declared(let field): field.types
        case .inferred(let shape): shape.allowed
        }
    }

    /// Such a key may be someone's data, and is still known after its record has gone.
    package var isOnlyFromClients: Bool {
        switch source {
        case .declared: false
        case .inferred(let shape): shape.seeded.isEmpty
        }
    }

    package var declaration: Field? { if case .declared(let field) = source { field } else { nil } }

    /// The fields inside it, where it is an object.
    package var members: KnownFields {
        switch source {
        case .declared(let field): KnownFields(declared: field.fields)
        case .inferred(let shape): KnownFields(inferred: shape)
        }
    }

    /// What is known of its elements, where it is an array.
    package var element: KnownField? {
        switch source {
        case .declared(let field): field.items.first.map { KnownField(key: .null, source: .declared($0)) }
        case .inferred(let shape): shape.items.first.map { KnownField(key: .null, source: .inferred($0)) }
        }
    }
}
