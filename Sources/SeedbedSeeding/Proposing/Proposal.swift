import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seeds {
    /// A manifest that declares what the files hold, with ids and children where the records suggest them.
    /// Collections that are `stored` keep their id fields.
    package func proposedManifest(beside stored: [StoredCollection], environment: Environment) throws -> JSON {
        // Building finds what is wrong with them.
        try build(at: nil, environment: environment)
        let proposals: [(seed: Seed, reading: Reading, proposal: Proposal)] = try collections.compactMap { seed in
            guard let source = seed.source else { return nil }
            let earlier: CollectionSchema? = stored.first { $0.name == seed.name }?.schema
            let idKey: JSON = try seed.schema(inferringIDsBeside: earlier, environment: environment).root.idKey
            var proposal = Proposal(name: seed.name, idKey: idKey, log: environment.log) { visit in
                try source.scan { record, _ in try visit(0, record) }
            }
            proposal.isIDFixed = earlier != nil
            proposal.isFromCSV = SeedFormat(fileName: source.reading.file) == .csv
            return (seed, source.reading, proposal)
        }
        let references = ReferenceProposal(
            collections: try proposals.map { ($0.seed, try $0.proposal.proposedIDKey()) })
        let collections: [JSON.Member] = try proposals.map { seed, reading, proposal in
            let layout: Layout? = reading.layout == .array || reading.layout == .lines ? nil : reading.layout
            let origin: JSON = [
                "seed": JSON(reading.file), "from": reading.from.map { JSON($0) },
                "layout": layout.map { JSON($0.rawValue) },
            ]
            return (JSON(seed.name), origin.joined(with: try proposal.level(references: references)))
        }
        return ["version": JSON(1), "collections": JSON(members: collections)]
    }
}

/// Proposes the manifest entry for one level.
private struct Proposal {
    let name: String
    let idKey: JSON
    let log: (String) -> Void
    let records: IdentityProposal.Records
    var isIDFixed = false
    var isFromCSV = false

    func proposedIDKey(for known: InferredShape? = nil) throws -> JSON {
        guard idKey == "id", !isIDFixed else { return idKey }
        return try IdentityProposal(records: records, shape: known ?? observe().shape).idKey()
    }

    func level(references: ReferenceProposal) throws -> JSON {
        let (shape, details) = try observe()
        let identity = IdentityProposal(records: records, shape: shape)
        let id: JSON = try proposedIDKey(for: shape)
        if id != idKey { log("\(name): the ids are to be in \(id.brief).") }
        let isNumbered: Bool = shape[id] == nil && (id == "id" || id != idKey)
        let match: [JSON]? =
            isNumbered && !shape.keys.isEmpty && !details.hasSeedKeys
            ? try identity.match(longTextPaths: details.longTextPaths) { log("\(name): \($0)") } : nil
        // A field for the server to number must be declared, or it would look like a mistake.
        var fields: [JSON.Member] = []
        if shape[id] == nil, id != idKey { fields.append((id, "integer")) }
        var children: [JSON.Member] = []
        for (key, member) in zip(shape.keys, shape.members) {
            let isListOfObjects: Bool = member.types == .array && member.items.first?.types == .object
            if isListOfObjects, CollectionSchema.objection(toName: key.utf8.text) == nil {
                children.append((key, try proposal(forChildrenAt: key).level(references: references)))
            } else if key == id {
                // An id in an object cannot be declared, and one that looks like a time is still text.
                if member.types.contains(.object) { continue }
                let types: Types = member.types.contains(.timestamp) ? member.types.union(.text) : member.types
                fields.append((key, ["type": Self.type(types)]))
            } else {
                let target: String? = try references.target(of: key, in: records)
                if let target { log("\(name): \(key.brief) is to refer to \(target).") }
                if member.types.contains(.text), let type = details.conversions[key]?.first {
                    log(
                        "\(name): \(key.brief) is declared as text. Its cells would also do for the type \(Self.type(type))."
                    )
                }
                fields.append(
                    (
                        key,
                        Self.field(member, at: [key], details: details).setting(
                            "references", to: target.map { JSON($0) })
                    ))
            }
        }
        return [
            "id": id == "id" ? nil : id, "match": match.map(JSON.init(elements:)),
            "fields": fields.isEmpty ? nil : JSON(members: fields),
            "additionalProperties": shape.isPartial ? JSON(true) : nil,
            "children": children.isEmpty ? nil : JSON(members: children),
        ]
    }

    private func observe() throws -> (shape: InferredShape, details: ValueDetails) {
        var validator = RecordValidator(shapes: [InferredShape()], source: .seed)
        let openLevel: Level = try CollectionSchema(name: "records", text: [:]).root
        var details = ValueDetails(isFromCSV: isFromCSV)
        try records { _, record in
            var ignored: [Violation] = []
            _ = validator.check(record, at: openLevel, violations: &ignored)
            details.observe(record, at: [], shape: validator.shapes[0])
        }
        return (validator.shapes[0], details)
    }

    private func proposal(forChildrenAt key: JSON) -> Proposal {
        Proposal(name: key.utf8.text, idKey: "id", log: log) { visit in
            var parent = 0
            try records { _, record in
                parent += 1
                for child in (record[key] ?? []).elements { try visit(parent, child) }
            }
        }
    }

    private static func field(_ shape: InferredShape, at path: [JSON], details: ValueDetails) -> JSON {
        func nestedField(_ step: JSON, _ shape: InferredShape) -> JSON {
            field(shape, at: path + [step], details: details)
        }
        let descends: Bool = path.count <= ValueDetails.depthLimit
        let listsFields: Bool = descends && !shape.keys.isEmpty && !details.isMap(shape, at: path)
        return [
            "type": type(shape.types.contains(.integer) && isAmount(path) ? shape.types.union(.number) : shape.types),
            "items": shape.items.first.flatMap { descends && !$0.types.isEmpty ? nestedField(.null, $0) : nil },
            "fields": listsFields
                ? JSON(members: zip(shape.keys, shape.members).map { ($0, nestedField($0, $1)) }) : nil,
            "precision": shape.types.isTimestamp && !details.fractionPaths.contains(path) ? "second" : nil,
        ]
    }

    /// A price may be whole in every record today, and not in the next release.
    private static func isAmount(_ path: [JSON]) -> Bool {
        let name: String = path.last { $0.kind == .string }?.utf8.text.lowercased() ?? ""
        let amounts: [String] = [
            "price", "cost", "amount", "weight", "height", "width", "length", "area", "rating", "rate", "latitude",
            "longitude",
        ]
        return amounts.contains(where: name.hasSuffix)
    }

    private static func type(_ types: Types) -> JSON {
        let names: [JSON] = (types == .null ? .any : types).names.map { JSON($0) }
        return names.count == 1 ? names[0] : JSON(elements: names)
    }
}
