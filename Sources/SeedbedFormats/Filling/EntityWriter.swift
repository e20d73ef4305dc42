import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// Writes records as the rows of an empty store, and notes their links for a `Linker` to make.
final class EntityWriter {
    /// A record in a store, which may have children and members that Seedbed added.
    private struct StoredRecord {
        let records: RecordScope
        let row: Row
        let origin: Origin
    }

    /// For each root entity, the last key handed out.
    private(set) var lastKeys: [Int]

    private let map: StoreMap
    private let bulk: BulkInsert
    private let linker: Linker
    private let tables: [BulkInsert.Target]
    /// The entities that collections go into.
    private let filledEntities: [Int]
    private var sharedValues: [Int: [JSON: Int]] = [:]

    private var model: Model { map.model }

    init(_ map: StoreMap, filledEntities: [Int], lastKeys: [Int], bulk: BulkInsert, linker: Linker) {
        self.map = map
        self.filledEntities = filledEntities
        self.lastKeys = lastKeys
        self.bulk = bulk
        self.linker = linker
        tables = map.columns.indices.map { entity in
            bulk.target(
                SQL(name: map.table(of: entity)),
                columns: ["Z_PK", "Z_ENT", "Z_OPT"] + map.columns[entity].map { SQL(name: $0.name) })
        }
    }

    func fill(_ records: RecordScope, by mapping: EntityMapping) throws {
        let isTarget: Bool = model.relationships.contains { model.root(of: $0.destination) == mapping.root }
        let hasFilledAncestor: Bool = model.lineage(of: mapping.entity).dropLast().contains(
            where: filledEntities.contains)
        let progress = Progress(
            "Filling \(mapping.entityName)", total: try records.totals.records,
            environment: records.transaction.environment)
        var done = 0
        try records.forEachEntry { row, origin in
            let id: JSON = records.id(of: row)
            done += 1
            progress.step(reaching: done)
            // A store's subentity rows come twice: in their own collection, and in their parent entity's.
            if hasFilledAncestor, row.body[EntityConventions.entityKey] != nil {
                return try linker.note(id, of: row.body, entity: mapping.entity, key: nil)
            }
            do {
                let stored = StoredRecord(records: records, row: row, origin: origin)
                let (key, entity) = try add(row.body, by: mapping, stored: stored, preferredKey: id.integer)
                if isTarget || mapping.hasRelatives { try linker.note(id, of: row.body, entity: entity, key: key) }
            } catch let failure as Failure {
                throw Failure("\(mapping.place)/\(id.utf8.text): \(failure)")
            }
        }
    }

    /// Inserts a record as a row of its entity, with all that it holds. `stored` is nil for an object nested in a
    /// field.
    private func add(
        _ body: JSON, by general: EntityMapping, stored: StoredRecord? = nil, preferredKey: Int? = nil
    ) throws -> (key: Int, entity: Int) {
        var mapping: EntityMapping = general
        if general.hasRelatives, let name = body[EntityConventions.entityKey],
            try general.target(of: EntityConventions.entityKey) == .entityName
        {
            mapping = try general.variant(named: name.utf8.text)
        }
        guard !model.entities[mapping.entity].isAbstract else {
            throw Failure(
                #"\#(mapping.entityName) is abstract. Name a subentity as "entity", in the record or the manifest."#)
        }
        let key: Int = max(lastKeys[mapping.root] + 1, preferredKey.flatMap { $0 < 1 << 48 ? $0 : nil } ?? 0)
        lastKeys[mapping.root] = key
        mapping.count += 1
        var row: [SQLValue] = mapping.defaults
        for (name, value) in body.members {
            do {
                switch try mapping.target(of: name) {
                case .attribute(let index, let isJSON):
                    let isAssigned: Bool = stored?.origin.hasAssignedID == true && name == mapping.idKey
                    let given: JSON = isAssigned ? assignedID(value, key: key, for: index, in: mapping) : value
                    try mapping.encoders[index](given, isJSON, &row)
                case .relationship(let index):
                    try link(key, through: index, to: value, name: name, from: mapping, stored: stored)
                case .nowhere where !isDispensable(name, value, in: mapping, stored: stored):
                    let advice: String = suggestion(for: name.utf8.text, among: mapping.propertyNames)
                    throw Failure(
                        "\(mapping.entityName) has no such property. \(advice) In the manifest, \"coreData\": "
                            + "{\"fields\": {\(name): null}} leaves the field out, and a name in place of null maps it."
                    )
                default: break
                }
            } catch let failure as Failure {
                throw Failure("\(name.utf8.text): \(failure)")
            }
        }
        for index in mapping.attributes.indices where !mapping.attributes[index].isOptional {
            guard mapping.attributes[index].isMissing(from: row) else { continue }
            let note: String = mapping.attributes[index].hasOpaqueDefault ? ", and its default cannot be used" : ""
            throw Failure(
                "\(mapping.entityName).\(mapping.attributes[index].name) is required\(note). Give it a value.")
        }
        try bulk.add(to: tables[mapping.root]) { batch in
            batch.append(.integer(key))
            batch.append(.integer(map.numbers[mapping.entity]))
            batch.append(.integer(1))
            for value in row { batch.append(value) }
        }
        return (key, mapping.entity)
    }

    /// An id that Seedbed made up can take the type that the model wants.
    private func assignedID(_ id: JSON, key: Int, for attribute: Int, in mapping: EntityMapping) -> JSON {
        switch mapping.attributes[attribute].type {
        case .string: return JSON(utf8: id.utf8)
        case .uuid:
            // Version 8 is for UUIDs made in one's own way (RFC 9562 §5.8).
            var bytes: ByteSlice = SHA256.of(texts: mapping.entityName, String(key)).prefix(16)
            bytes[6] = bytes[6] & 0x0F | 0x80
            bytes[8] = bytes[8] & 0x3F | 0x80
            return JSON(utf8: bytes.uuidText[...])
        default: return id
        }
    }

    /// Whether a member can be left out with no loss: it is only a key, an empty list of children, a default, or a
    /// field that plain answers lack too.
    private func isDispensable(_ name: JSON, _ value: JSON, in mapping: EntityMapping, stored: StoredRecord?) -> Bool {
        if name == mapping.idKey { return value.kind == .number || stored?.origin.hasAssignedID == true }
        guard let stored else { return false }
        if stored.records.level.onRequestKeys.contains(name) { return true }
        if let child = stored.records.children(of: stored.row.key).first(where: { $0.level.key == name }) {
            return (try? child.totals.records) == 0
        }
        let defaults: JSON = stored.origin.parts(of: stored.origin.pristine ?? stored.row.body).defaults
        if defaults[name] == value { return true }
        // A record that a client made does not say which of its values were defaults.
        return switch stored.origin.isSeeded ? nil : mapping.level?.fields[name]?.fill {
        case .value(let fill): fill == value
        case .now, .last: true
        case nil: false
        }
    }

    /// Fills a relationship of the row `key` from its field, which holds children, nested objects, plain values or ids.
    private func link(
        _ key: Int, through index: Int, to value: JSON, name: JSON, from mapping: EntityMapping, stored: StoredRecord?
    ) throws {
        let relationship: Model.Relationship = model.relationships[index]
        func nestedMapping() throws -> EntityMapping { try mapping.nested(under: name, to: relationship.destination) }
        if let stored, let child = mapping.level?.children.firstIndex(where: { $0.key == name }) {
            let children: RecordScope = stored.records.children(child, of: stored.row.key)
            return try children.forEachEntry { row, origin in
                do {
                    let stored = StoredRecord(records: children, row: row, origin: origin)
                    try linker.note(key, through: index, to: add(row.body, by: nestedMapping(), stored: stored).key)
                } catch let failure as Failure {
                    throw Failure("\(children.id(of: row).utf8.text): \(failure)")
                }
            }
        }
        let holdsIDs: Bool = EntityConventions.holdsIDs(mapping.level?.fields[name])
        // Plain values, such as tags, become rows of an entity that has one attribute and no collection of its own.
        let mayHoldValues: Bool = !relationship.isToOne && !holdsIDs && !isFilled(relationship.destination)
        for element in value.kind == .array ? Array(value.elements) : [value] where element.kind != .null {
            if element.kind == .object {
                try linker.note(key, through: index, to: add(element, by: nestedMapping()).key)
            } else if mayHoldValues, try nestedMapping().attributes.count == 1 {
                try linker.note(key, through: index, to: row(holding: element, by: nestedMapping(), for: relationship))
            } else {
                try linker.note(key, through: index, toID: element)
            }
        }
    }

    /// The key of a row whose one attribute has this value. Where a row can have many owners, equal values share one.
    private func row(holding value: JSON, by mapping: EntityMapping, for relationship: Model.Relationship) throws -> Int
    {
        if let key = sharedValues[mapping.entity]?[value] { return key }
        let key: Int = try add([JSON(mapping.attributes[0].name): value], by: mapping).key
        if let inverse = relationship.inverse, !model.relationships[inverse].isToOne {
            // A copy, since the value is a slice of its whole record.
            sharedValues[mapping.entity, default: [:]][value.withView(JSON.init(copying:))] = key
        }
        return key
    }

    private func isFilled(_ entity: Int) -> Bool {
        filledEntities.contains { model.root(of: $0) == model.root(of: entity) }
    }
}

extension Attribute {
    fileprivate func isMissing(from row: [SQLValue]) -> Bool {
        if type == .composite { return elements.allSatisfy { $0.isMissing(from: row) } }
        if case .null = row[slot] { return true }
        return false
    }
}
