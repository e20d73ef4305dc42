import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension EntityWriter {
    /// What a row that records may share holds through a relationship.
    struct Holding: Hashable {
        let owner: Int
        let relationship: Int
        let contentHash: Int
    }

    /// Fills a relationship of the row `key` from its field, which holds children, nested objects, plain values or ids.
    func fill(_ link: EntityMapping.Link, ofKey key: Int, _ record: SourceRecord, by mapping: EntityMapping) throws {
        let (index, name, value) = link
        let relationship: Model.Relationship = model.relationships[index]
        func nestedMapping() throws -> EntityMapping { try mapping.nested(under: name, to: relationship.destination) }
        // Records that share a row also share the rows that they hold alike.
        func addHeld(_ inner: SourceRecord) throws -> Int {
            guard uniqueRows[mapping.root] != nil else { return try add(inner, by: nestedMapping()).key }
            let holding = Holding(owner: key, relationship: index, contentHash: inner.contentHash)
            if record.sharesRow, let known = heldKeys[holding] { return known }
            let innerKey: Int = try add(inner, by: nestedMapping()).key
            heldKeys[holding] = innerKey
            return innerKey
        }
        if let stored = record.stored, let child = mapping.level?.children.firstIndex(where: { $0.key == name }) {
            let children: RecordScope = stored.records.children(child, of: stored.row.key)
            return try children.forEachEntry { row, origin in
                try linker.note(
                    key, through: index, to: addHeld(SourceRecord(row, origin, in: children, parent: record)))
            }
        }
        // Plain values, such as tags, become rows of an entity that has one attribute and no collection of its own.
        let mayHoldValues: Bool =
            !relationship.isToOne && !EntityConventions.holdsIDs(mapping.level?.fields[name])
            && !isFilled(relationship.destination)
        for (place, element) in (value.kind == .array ? Array(value.elements) : [value]).enumerated()
        where element.kind != .null {
            func add(_ body: JSON) throws -> Int {
                try addHeld(SourceRecord(body, at: place, under: name, in: record))
            }
            if element.kind == .object {
                try linker.note(key, through: index, to: add(element))
            } else if mayHoldValues, try nestedMapping().attributes.count == 1 {
                try linker.note(
                    key, through: index, to: row(holding: element, by: nestedMapping(), for: relationship, add))
            } else {
                try linker.note(key, through: index, toID: element)
            }
        }
    }

    /// The key of a row whose one attribute has this value. Where a row can have many owners, equal values share one.
    private func row(
        holding value: JSON, by mapping: EntityMapping, for relationship: Model.Relationship,
        _ add: (JSON) throws -> Int
    ) throws -> Int {
        if let key = sharedValues[mapping.entity]?[value] { return key }
        let key: Int = try add([JSON(mapping.attributes[0].name): value])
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
