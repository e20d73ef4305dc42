import SeedbedJSON
import SeedbedSchema

/// JSON Schemas for one level's records, as they come out and as they go in.
struct RecordSchema {
    enum Use: String, CaseIterable {
        /// Nothing is required, since `fields` can leave anything out.
        case answer = ""
        case input = "Input"
        case patch = "Patch"
    }

    let level: Level
    let fields: KnownFields
    /// The name of a child level's schema.
    let childName: (Level) -> String

    /// The schemas of the fields that may be shown, without the children.
    func properties(for use: Use) -> [JSON.Member] {
        let shown: [JSON.Member] = Self.properties(of: fields, for: use, depth: 0)
        let isListed: Bool = fields.keys(inName: level.idKey).count > 1 || shown.contains { $0.key == level.idKey }
        return isListed ? shown : [(level.idKey, idSchema)] + shown
    }

    var idSchema: JSON { ["type": Self.type(fields.idTypes(named: level.idKey))] }

    func schema(for use: Use) -> JSON {
        let children: [JSON.Member] = level.children.map { child in
            let item: JSON = OpenAPI.reference("schemas", childName(child) + (use == .answer ? "" : Use.input.rawValue))
            let items: JSON = use == .answer ? item : ["anyOf": [item, ["type": "null"]]]
            return (child.key, ["type": use == .answer ? "array" : ["array", "null"], "items": items])
        }
        let summary: JSON = ["type": "object", "description": level.summary.map { JSON($0) }]
        let own: [JSON.Member] = use == .answer ? withExpansions(properties(for: use)) : properties(for: use)
        return summary.joined(with: Self.rules(of: level.fields, properties: own + children, for: use))
    }

    /// The other collection may be private, so its schema is not named.
    private func withExpansions(_ properties: [JSON.Member]) -> [JSON.Member] {
        level.references.reduce(into: properties) { properties, reference in
            let expanded: JSON = [
                "type": ["object", "array", "null"],
                "description": JSON(
                    "With expand=\(reference.name.utf8.text), what \(reference.key.utf8.text) refers to."),
            ]
            if let index = properties.firstIndex(where: { $0.key == reference.name }) {
                properties[index].value = ["anyOf": [properties[index].value, expanded]]
            } else {
                properties.append((reference.name, expanded))
            }
        }
    }

    private static func rules(of fields: Fields, properties: [JSON.Member], for use: Use) -> JSON {
        let required: [JSON] = use == .input ? fields.all.filter(\.isRequired).map(\.key) : []
        return [
            "required": required.isEmpty ? nil : JSON(elements: required),
            "properties": properties.isEmpty ? nil : JSON(members: properties),
            // An answer may gain fields in a later release.
            "additionalProperties": fields.isOpen || use == .answer ? nil : JSON(false),
        ]
    }

    private static func properties(of fields: KnownFields, for use: Use, depth: Int) -> [JSON.Member] {
        fields.shown.map { field in
            if let declaration = field.declaration { return (field.key, schema(of: declaration, for: use)) }
            let members: [JSON.Member] = depth < 8 ? properties(of: field.members, for: use, depth: depth + 1) : []
            return (
                field.key,
                ["type": type(field.writableTypes), "properties": members.isEmpty ? nil : JSON(members: members)]
            )
        }
    }

    private static func schema(of field: Field, for use: Use) -> JSON {
        func number(_ value: Int, unless usual: Int) -> JSON? { value == usual ? nil : JSON(value) }
        let schema: JSON = [
            "type": type(field.types), "format": field.types.isTimestamp ? "date-time" : nil,
            "description": field.summary.map { JSON($0) },
            "enum": field.choices.map {
                JSON(elements: $0 + (field.types.contains(.null) && !$0.contains(.null) ? [.null] : []))
            },
            "minimum": field.minimum, "maximum": field.maximum,
            "minLength": number(field.length.lowerBound, unless: 0),
            "maxLength": number(field.length.upperBound, unless: .max),
            "minItems": number(field.itemCount.lowerBound, unless: 0),
            "maxItems": number(field.itemCount.upperBound, unless: .max),
            "uniqueItems": field.hasUniqueItems ? JSON(true) : nil,
            "items": field.items.first.map { self.schema(of: $0, for: use == .patch ? .input : use) },
        ]
        let members: [JSON.Member] = field.fields.all.map { ($0.key, self.schema(of: $0, for: use)) }
        return schema.joined(with: rules(of: field.fields, properties: members, for: use))
    }

    private static func type(_ types: Types) -> JSON? {
        let names: [JSON] = types.names.map { $0 == "timestamp" ? "string" : JSON($0) }
        guard types != .any else { return nil }
        return names.count == 1 ? names[0] : JSON(elements: names)
    }
}
