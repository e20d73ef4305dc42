import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension Seeds {
    /// A manifest that declares what the files hold, with ids and children where the records suggest them.
    package func proposedManifest(environment: Environment) throws -> JSON {
        // Building finds what is wrong with them.
        try build(at: nil, environment: environment)
        let collections: [JSON.Member] = try collections.compactMap { seed in
            guard let source = seed.source as? FileSource else { return nil }
            let idKey: JSON = try seed.schema(inferringIDsBeside: nil, environment: environment).root.idKey
            let proposal = Proposal(idKey: idKey) { visit in
                try source.scan { record, _ in visit(0, record) }
            }
            let origin: JSON = [
                "seed": JSON(source.file.path.fileName), "from": (source.member?.name ?? source.model).map { JSON($0) },
            ]
            return (JSON(seed.name), origin.joined(with: try proposal.level()))
        }
        return ["version": JSON(1), "collections": JSON(members: collections)]
    }
}

/// Proposes the manifest entry for one level.
private struct Proposal {
    /// How many objects and arrays deep a field's contents are declared.
    private static let depthLimit = 8

    let idKey: JSON
    /// Visits each record with a number that its siblings share.
    let records: ((Int, JSON) -> Void) throws -> Void

    func level() throws -> JSON {
        let (shape, fractionPaths) = try observe()
        let id: JSON = try chooseID(in: shape)
        var match: JSON?
        if shape[id] == nil, id == "id" || id != idKey {
            match = try ["name", "title"].first { try shape[$0] != nil && identifies($0, mayBeMissing: false) }
        }
        // A field for the server to number must be declared, or it would look like a mistake.
        var fields: [JSON.Member] = []
        if shape[id] == nil, id != idKey { fields.append((id, "integer")) }
        var children: [JSON.Member] = []
        for (key, member) in zip(shape.keys, shape.members) {
            let isListOfObjects: Bool = member.types == .array && member.items.first?.types == .object
            if isListOfObjects, CollectionSchema.objection(toName: key.utf8.text) == nil {
                children.append((key, try proposal(forChildrenAt: key).level()))
            } else if key == id {
                // An id in an object cannot be declared, and one that looks like a time is still text.
                if member.types.contains(.object) { continue }
                let types: Types = member.types.contains(.timestamp) ? member.types.union(.text) : member.types
                fields.append((key, ["type": Self.type(types)]))
            } else {
                fields.append((key, Self.field(member, at: [key], withFractions: fractionPaths)))
            }
        }
        return [
            "id": id == "id" ? nil : id, "match": match.map { [$0] },
            "fields": fields.isEmpty ? nil : JSON(members: fields),
            "additionalProperties": shape.isPartial ? JSON(true) : nil,
            "children": children.isEmpty ? nil : JSON(members: children),
        ]
    }

    /// Gives the records' shape, and the paths of the times in them that have a fraction of a second.
    private func observe() throws -> (shape: InferredShape, fractionPaths: Set<[JSON]>) {
        var validator = RecordValidator(shapes: [InferredShape()], source: .seed)
        let openLevel: Level = try CollectionSchema(name: "records", text: [:]).root
        var fractionPaths: Set<[JSON]> = []
        try records { _, record in
            var ignored: [Violation] = []
            _ = validator.check(record, at: openLevel, violations: &ignored)
            Self.findFractions(in: record, at: [], adding: &fractionPaths)
        }
        return (validator.shapes[0], fractionPaths)
    }

    private func chooseID(in shape: InferredShape) throws -> JSON {
        guard idKey == "id" else { return idKey }
        guard shape[idKey] != nil else {
            return try shape.keys.first { try IDInference.soundsLikeID($0) && identifies($0, mayBeMissing: false) }
                ?? idKey
        }
        guard try !identifies(idKey, mayBeMissing: true) else { return idKey }
        // The field of that name cannot be the id, so the server is to number the records under another.
        var name = "_id"
        while shape[JSON(name)] != nil { name = "_" + name }
        return JSON(name)
    }

    private func proposal(forChildrenAt key: JSON) -> Proposal {
        Proposal(idKey: "id") { visit in
            var parent = 0
            try records { _, record in
                parent += 1
                for child in (record[key] ?? []).elements { visit(parent, child) }
            }
        }
    }

    /// Whether a field's values could be ids, and no two siblings share one.
    private func identifies(_ key: JSON, mayBeMissing: Bool) throws -> Bool {
        var seen: Set<Int> = []
        var identifies = true
        try records { parent, record in
            guard identifies, let value = record[key] else {
                identifies = identifies && mayBeMissing
                return
            }
            identifies =
                value.withView { RecordValidator.objection(toID: $0.unwrappedID) } == nil
                && seen.insert(ByteKey(value.utf8).hashValue &+ parent.hashValue).inserted
        }
        return identifies
    }

    /// Adds the paths of the times that have a fraction of a second. A null step stands for an array's elements.
    private static func findFractions(in value: JSON, at path: [JSON], adding found: inout Set<[JSON]>) {
        guard value.bytes.contains(where: { $0 == "." }), path.count <= depthLimit + 1 else { return }
        if value.timestamp != nil { found.insert(path) }
        for (key, member) in value.members { findFractions(in: member, at: path + [key], adding: &found) }
        for element in value.elements { findFractions(in: element, at: path + [.null], adding: &found) }
    }

    private static func field(_ shape: InferredShape, at path: [JSON], withFractions: Set<[JSON]>) -> JSON {
        func nestedField(_ step: JSON, _ shape: InferredShape) -> JSON {
            field(shape, at: path + [step], withFractions: withFractions)
        }
        let descends: Bool = path.count <= depthLimit
        // Many keys are more likely data than names.
        let listsFields: Bool = descends && !shape.isPartial && (1...50).contains(shape.keys.count)
        return [
            "type": type(shape.types),
            "items": shape.items.first.flatMap { descends && !$0.types.isEmpty ? nestedField(.null, $0) : nil },
            "fields": listsFields
                ? JSON(members: zip(shape.keys, shape.members).map { ($0, nestedField($0, $1)) }) : nil,
            "precision": shape.types.isTimestamp && !withFractions.contains(path) ? "second" : nil,
        ]
    }

    private static func type(_ types: Types) -> JSON {
        let names: [JSON] = (types == .null ? .any : types).names.map { JSON($0) }
        return names.count == 1 ? names[0] : JSON(elements: names)
    }
}
