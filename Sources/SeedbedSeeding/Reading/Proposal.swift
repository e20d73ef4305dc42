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
            let proposal = Proposal(idKey: seed.schema.root.idKey) { visit in
                try source.scan { record, _ in visit(0, record) }
            }
            let origin: JSON = ["seed": JSON(source.file.path.fileName), "from": source.member.map { JSON($0.name) }]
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
        var validator = RecordValidator(shapes: [InferredShape()], source: .seed)
        let open: Level = try CollectionSchema(name: "records", text: [:]).root
        var ignored: [Violation] = []
        var withFractions: Set<[JSON]> = []
        try records { _, record in
            Self.findFractions(in: record, at: [], adding: &withFractions)
            _ = validator.check(record, at: open, violations: &ignored)
            ignored.removeAll()
        }
        let shape: InferredShape = validator.shapes[0]
        var id: JSON = idKey
        if shape[idKey] == nil {
            id = try shape.keys.first { try Self.soundsLikeID($0) && identifies($0, mayBeMissing: false) } ?? idKey
        } else if try !identifies(idKey, mayBeMissing: true) {
            id = (1...).lazy.map { JSON(String(repeating: "_", count: $0) + "id") }.first { shape[$0] == nil } ?? id
        }
        let match: JSON? =
            try shape[id] == nil
            ? ["name", "title"].first { try shape[$0] != nil && identifies($0, mayBeMissing: false) } : nil
        let childKeys: [JSON] = shape.keys.filter {
            shape[$0]?.types == .array && shape[$0]?.items.first?.types == .object
                && CollectionSchema.objection(toName: $0.utf8.text) == nil
        }
        let children: [JSON.Member] = try childKeys.map { key in
            let proposal = Proposal(idKey: "id") { visit in
                var parent = 0
                try records { _, record in
                    parent += 1
                    for child in (record[key] ?? []).elements { visit(parent, child) }
                }
            }
            return (key, try proposal.level())
        }
        let fields: [JSON.Member] = zip(shape.keys, shape.members).filter { !childKeys.contains($0.0) }.map {
            key, shape in
            (
                key,
                key == id
                    ? ["type": Self.type(shape.types.contains(.timestamp) ? shape.types.union(.text) : shape.types)]
                    : Self.field(shape, at: [key], withFractions: withFractions)
            )
        }
        return [
            "id": id == "id" ? nil : id, "match": match.map { [$0] },
            "fields": fields.isEmpty ? nil : JSON(members: fields),
            "additionalProperties": shape.isPartial ? JSON(true) : nil,
            "children": children.isEmpty ? nil : JSON(members: children),
        ]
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
                value.withView(RecordValidator.objection) == nil
                && seen.insert(ByteKey(value.utf8).hashValue &+ parent.hashValue).inserted
        }
        return identifies
    }

    /// Names like `userId` are left out: more often than not they point at another collection. Digits are
    /// ignored, so that the usual names of ISO codes, such as `alpha2` and `cca3`, count.
    private static func soundsLikeID(_ key: JSON) -> Bool {
        let name: String = key.utf8.map(\.lowercased).filter { $0 != "_" && $0 != "-" && !$0.isDigit }.text
        return ["id", "uuid", "guid", "key", "slug", "sku", "isbn", "iso", "alpha", "cca"].contains(name)
            || name.hasSuffix("code")
    }

    /// Adds the paths of the times that have a fraction of a second. A null step stands for an array's elements.
    private static func findFractions(in value: JSON, at path: [JSON], adding found: inout Set<[JSON]>) {
        guard value.bytes.contains(where: { $0 == "." }), path.count <= depthLimit + 1 else { return }
        if value.timestamp != nil { found.insert(path) }
        for (key, member) in value.members { findFractions(in: member, at: path + [key], adding: &found) }
        for element in value.elements { findFractions(in: element, at: path + [.null], adding: &found) }
    }

    private static func field(_ shape: InferredShape, at path: [JSON], withFractions: Set<[JSON]>) -> JSON {
        func inner(_ step: JSON, _ shape: InferredShape) -> JSON {
            field(shape, at: path + [step], withFractions: withFractions)
        }
        let descends: Bool = path.count <= depthLimit
        // Many keys are more likely data than names.
        let listsFields: Bool = descends && !shape.isPartial && (1...50).contains(shape.keys.count)
        return [
            "type": type(shape.types),
            "items": shape.items.first.flatMap { descends && !$0.types.isEmpty ? inner(.null, $0) : nil },
            "fields": listsFields ? JSON(members: zip(shape.keys, shape.members).map { ($0, inner($0, $1)) }) : nil,
            "precision": shape.types.isTimestamp && !withFractions.contains(path) ? "second" : nil,
        ]
    }

    private static func type(_ types: Types) -> JSON {
        let names: [JSON] = (types == .null ? .any : types).names.map { JSON($0) }
        return names.count == 1 ? names[0] : JSON(elements: names)
    }
}
