import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// How the records at one place in the seeds go into one entity. Fields are matched as they are first met.
final class EntityMapping {
    enum Target: Equatable {
        case attribute(Int, isJSON: Bool)
        case relationship(Int)
        /// The member that names the record's entity.
        case entityName
        case omitted
        case nowhere
    }

    let place: String
    let entity: Int
    let entityNumber: Int
    let root: Int
    let idKey: JSON
    let attributes: [Attribute]
    /// Their indexes.
    let requiredAttributes: [Int]
    /// One for each attribute. Calling an element's own method would copy it for every value.
    let encoders: [(JSON, _ isJSON: Bool, inout [SQLValue]) throws -> Void]
    /// A row before any field is put in.
    let defaults: [SQLValue]
    let hasRelatives: Bool
    /// Nil for records that the schema sees as plain nested objects.
    let level: Level?
    /// The rows that its records have made.
    var count = 0
    /// The records that went into a row which was there.
    var sharedCount = 0
    var hasReplacedIDs = false

    private let isAbstract: Bool
    private let map: StoreMap
    private let overrides: Overrides
    private let relationships: [Int]
    /// Whether `id` is a store's key, beside which the entity's own `id` came under another name.
    private let hasDisplacedID: Bool
    private var targets: [(key: JSON, target: Target)] = []
    private var guess = 0
    private var inner: [(key: JSON, mapping: EntityMapping)] = []
    private var variants: [EntityMapping] = []

    init(_ place: String, entity wanted: Int, level: Level?, keys: [JSON], overrides: Overrides, map: StoreMap) throws {
        self.place = place
        self.level = level
        self.overrides = overrides
        self.map = map
        entity =
            try overrides.entity.map { try map.model.entity(named: $0, among: map.model.family(of: wanted)) } ?? wanted
        entityNumber = map.numbers[entity]
        root = map.model.root(of: entity)
        isAbstract = map.model.entities[entity].isAbstract
        idKey = level?.idKey ?? "id"
        attributes = map.attributes(of: entity)
        requiredAttributes = attributes.enumerated().filter { !$0.element.isOptional }.map(\.offset)
        encoders = attributes.map { attribute in { try attribute.encode($0, isJSON: $1, into: &$2) } }
        relationships = map.model.relationships(of: entity)
        hasRelatives = map.model.family(of: root).count > 1
        hasDisplacedID =
            keys.contains(EntityConventions.displacedIDKey)
            && !attributes.contains { JSON($0.name) == EntityConventions.displacedIDKey }
        var row: [SQLValue] = map.columns[root].map { _ in .null }
        for attribute in attributes where attribute.type != .composite {
            row[attribute.slot] = attribute.defaultValue ?? .null
        }
        defaults = row
    }

    var entityName: String { map.model.entities[entity].name }
    var propertyNames: [String] { attributes.map(\.name) + relationships.map { map.model.relationships[$0].name } }

    /// Whether the rows have their records' ids, by which an app could apply later changes.
    var keepsIDs: Bool {
        let isInAttribute: Bool = (try? targets.first { $0.key == idKey }?.target ?? match(idKey))?.attribute != nil
        return isInAttribute && !([self] + variants).contains(where: \.hasReplacedIDs)
    }

    @inline(__always) func target(of key: JSONView) throws -> Target {
        // Records mostly have their keys in one order.
        if guess >= targets.count { guess = 0 }
        if guess >= targets.count || !(key == targets[guess].key) { guess = try place(of: JSON(copying: key)) }
        guess += 1
        return targets[guess - 1].target
    }

    /// In `targets`.
    private func place(of key: JSON) throws -> Int {
        if let known = targets.firstIndex(where: { $0.key == key }) { return known }
        targets.append((key, try match(key)))
        return targets.count - 1
    }

    /// The mapping for the entity that a record names, or else this one.
    func variant(for record: JSON) throws -> EntityMapping {
        var mapping: EntityMapping = self
        if hasRelatives, let name = record[EntityConventions.entityKey],
            try EntityConventions.entityKey.withView(target) == .entityName
        {
            mapping = try variant(named: name.utf8.text)
        }
        guard mapping.isAbstract else { return mapping }
        throw Failure(
            #"\#(mapping.entityName) is abstract. Name a subentity as "entity", in the record or the manifest."#)
    }

    private func variant(named name: String) throws -> EntityMapping {
        if let known = ([self] + variants).first(where: { $0.entityName == name }) { return known }
        var shared: Overrides = overrides
        shared.entity = nil
        let variant = try EntityMapping(
            place, entity: map.model.entity(named: name, among: map.model.family(of: entity)), level: level,
            keys: hasDisplacedID ? [EntityConventions.displacedIDKey] : [], overrides: shared, map: map)
        variants.append(variant)
        return variant
    }

    /// The mapping for the records that a field holds.
    func nested(under key: JSON, to destination: Int) throws -> EntityMapping {
        if let known = inner.first(where: { $0.key == key }) { return known.mapping }
        let child: Level? = level?.children.first { $0.key == key }
        let given = overrides.children.first { $0.key == key || $0.key.string == child?.name }
        let mapping = try EntityMapping(
            "\(place).\(key.utf8.text)", entity: destination, level: child, keys: [],
            overrides: given?.overrides ?? Overrides(), map: map)
        inner.append((key, mapping))
        return mapping
    }

    /// What was done, a line for each field.
    var report: [String] {
        let names: [String] = propertyNames
        let fields: [String] = targets.compactMap { key, target in
            let place: String? =
                switch target {
                case .attribute(let index, _): "-> \(names[index]) (\(attributes[index].type))"
                case .relationship(let index): "-> \(map.model.relationships[index].name) (relationship)"
                case .entityName: nil
                case .omitted: "is left out, as the manifest says"
                case .nowhere:
                    key == idKey
                        ? "has no attribute, and is only a key"
                        : "is left out: it has no attribute and no value from the seeds"
                }
            return place.map { "  \(key.utf8.text) \($0)" }
        }
        let unfed: [String] = attributes.enumerated().compactMap { index, attribute in
            guard count > 0, !targets.contains(where: { $0.target.attribute == index }) else { return nil }
            let isMadeUp: Bool = attribute.type == .uuid && !attribute.isOptional
            let value: String =
                attribute.defaultValue != nil ? "the model's default" : isMadeUp ? "a made-up UUID" : "no value"
            return "  \(attribute.name) gets \(value)"
        }
        let shared: String = sharedCount > 0 ? ", and \(sharedCount) that went into the row of another" : ""
        return ["\(place) -> \(entityName): \(counted(count, "record"))\(shared)"] + fields + unfed
            + (variants + inner.map(\.mapping)).flatMap(\.report)
    }

    /// Works out which property a field goes to: the one that the overrides name, or else that of the same name.
    private func match(_ key: JSON) throws -> Target {
        let names: [String] = propertyNames
        let child: String? = level?.children.first { $0.key == key }?.name
        var index: Int? = names.match(for: key.utf8.text) ?? child.flatMap(names.match)
        if let given = overrides.fields.first(where: { $0.key == key || child != nil && $0.key.string == child })?.value
        {
            guard let name = given.string else { return .omitted }
            index = names.firstIndex(of: name)
            if index == nil {
                throw Failure("\(entityName) has no property \(given). \(suggestion(for: name, among: names))")
            }
        } else if key == EntityConventions.entityKey, index == nil, hasRelatives {
            return .entityName
        } else if hasDisplacedID, key == "id" || key == EntityConventions.displacedIDKey {
            index = key == "id" ? nil : names.firstIndex(of: "id")
        }
        guard let index else { return .nowhere }
        guard index < attributes.count else { return .relationship(relationships[index - attributes.count]) }
        if let conflict = targets.first(where: { $0.target.attribute == index }) {
            throw Failure(
                "\(conflict.key) also goes to \(entityName).\(names[index]). Send one elsewhere in the manifest.")
        }
        return .attribute(index, isJSON: overrides.json.contains(key))
    }
}

extension EntityMapping.Target {
    var attribute: Int? { if case .attribute(let index, _) = self { index } else { nil } }
}

extension Model {
    func entity(named name: String, among choices: [Int]) throws -> Int {
        if let found = choices.first(where: { entities[$0].name == name }) { return found }
        let advice: String = suggestion(for: name, among: choices.map { entities[$0].name })
        throw Failure("the template has no entity \(JSON(name).brief) for these records. \(advice)")
    }
}
