import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// Reads each entity of a Core Data store as a collection, which holds its subentities' rows too, as a fetch would.
final class EntityReader {
    private typealias Property = (member: RowMapping.Member, entry: JSON?)

    private let map: StoreMap
    private let file: ForeignFile
    private let writer: ValueWriter
    /// For each root entity, the column that its whole family takes ids from.
    private var ids: [Int: (name: String, kind: ValueKind)] = [:]
    private var types: [Int: [JSON?]] = [:]
    /// For each to-many relationship, an indexed copy of its links, whatever indexes the store has.
    private var lists: [Int: SQL] = [:]

    /// For each root entity, the slots that hold nothing but arrays, and whether those are kept as JSON text.
    private var arrays: [Int: [Int: Bool]] = [:]

    /// By entity.
    private lazy var servedNames: [Int: String] = Dictionary(
        uniqueKeysWithValues: zip(
            entitiesInOrder, ForeignStore.servedNames(for: entitiesInOrder.map { model.entities[$0].collectionName })))

    private var model: Model { map.model }
    private var entitiesInOrder: [Int] { model.entities.indices.sorted { map.numbers[$0] < map.numbers[$1] } }

    init(_ map: StoreMap, in file: ForeignFile, writer: ValueWriter) throws {
        self.map = map
        self.file = file
        self.writer = writer
        for root in model.entities.indices where model.entities[root].parent == nil {
            let table = SQL(name: map.table(of: root))
            types[root] = try ValueKind.types(
                of: map.columns[root].map { (SQL(name: $0.name), $0.kind) }, from: table, in: file.database)
            arrays[root] = try findArrays(ofRoot: root)
            let own: Attribute? = map.attributes(of: root).first { $0.name == "id" }
            guard let own, [.integer, .string, .uuid].contains(own.kind) else { continue }
            let column: (name: String, kind: ValueKind) = map.columns[root][own.slot]
            let values: SQL = "SELECT \(SQL(name: column.name)) FROM \(table)"
            guard try file.database.identifies(values, by: writer.member("id", at: 0, own.kind).write) else { continue }
            ids[root] = column
        }
        for (index, relationship) in model.relationships.enumerated() where !relationship.isToOne {
            guard let links = map.links[index] else { continue }
            let owner: SQL = "t.\(SQL(name: links.owner))"
            let target: SQL = "t.\(SQL(name: links.target))"
            let order = SQL(list: [owner] + (links.order.map { [SQL(name: $0)] } ?? []) + [target])
            let list: SQL = try file.scratchTable(
                columns: ["owner", "id"],
                from: """
                    SELECT \(owner), \(id(of: relationship.destination, at: target).sql) FROM \(SQL(name: links.table)) AS t
                    WHERE \(owner) NOTNULL ORDER BY \(order)
                    """)
            try file.database.run("CREATE INDEX temp.\(SQL(name: "seedbed owners \(index)")) ON \(list) (owner)")
            lists[index] = list
        }
    }

    func all(notes: inout [String]) throws -> [RowMapping] {
        let unknown: [Int] = map.links.indices.filter { map.links[$0] == nil }
        let others: [String] = try file.database.tables().map(\.name).filter { name in
            !map.tables.contains(name) && !["Z_", "ACHANGE", "ATRANSACTION", "ANSCK"].contains(where: name.hasPrefix)
        }
        notes += (map.unexplainedColumns + others).map { "\(file.path): skipped \($0), which is not in the model." }
        notes += unknown.map {
            "\(file.path): skipped \(model.label(ofRelationship: $0)): how a relationship that is "
                + "its own inverse is stored is not known."
        }
        for entity in model.entities {
            notes += entity.attributes.filter(\.isExternal).map {
                "\(file.path): \(entity.name).\($0.name) uses external storage, and is "
                    + "given as the bytes in its column."
            }
        }
        return try entitiesInOrder.map(mapping)
    }

    /// A column is read as arrays only if all its values are, and are kept in one way, so that they can be put back.
    private func findArrays(ofRoot root: Int) throws -> [Int: Bool] {
        var found: [Int: Bool] = [:]
        let leaves: [Attribute] = model.family(of: root).flatMap(map.attributes).flatMap(\.leaves)
        for attribute in leaves
        where attribute.type == .data || attribute.type == .transformable && attribute.isArchived {
            let column = SQL(name: map.columns[root][attribute.slot].name)
            var forms: Set<Bool?> = []
            try file.database.scanValues(
                "SELECT \(column) FROM \(SQL(name: map.table(of: root))) WHERE \(column) NOTNULL"
            ) {
                let bytes: ByteSlice = $0.bytes(0)[...]
                // Only a transformable is archived.
                let fitsType: Bool = (bytes.first == "[") == (attribute.type == .data)
                forms.insert(fitsType ? StoredArray(bytes)?.isKeptAsText : nil)
                return forms.count == 1 && forms != [nil]
            }
            if forms.count == 1, let isText = forms.first { found[attribute.slot] = isText }
        }
        return found
    }

    private func mapping(of entity: Int) throws -> RowMapping {
        let root: Int = model.root(of: entity)
        let filter: SQL = entity == root ? "" : "WHERE Z_ENT IN (\(map.family(of: entity)))"
        var mapping = RowMapping(
            name: model.entities[entity].collectionName, origin: "the entity \(model.entities[entity].name)",
            source: "\(SQL(name: map.table(of: entity))) AS t NOT INDEXED \(filter)")
        // An attribute's slot is its place in the query.
        mapping.columns = map.columns[root].map { SQL(name: $0.name) }
        let key: Int = mapping.select("Z_PK")
        let number: Int = mapping.select("Z_ENT")
        let indexed: [String] = try file.database.indexedColumns(of: map.table(of: entity))
        let hasRelatives: Bool = model.family(of: root).count > 1
        var linked: [Int: Property] = [:]
        var members: [Int: [RowMapping.Member]] = [:]
        var entries: [(key: JSON, entry: JSON?)] = []
        for each in model.family(of: entity) {
            var properties: [Property] = map.attributes(of: each).map {
                property(for: $0, root: root, indexed: indexed)
            }
            for index in model.relationships(of: each) {
                if linked[index] == nil {
                    linked[index] = property(forRelationship: index, key: key, in: &mapping)
                }
                if let property = linked[index] { properties.append(property) }
            }
            var leading: [Property] = [(writer.member("id", at: key, .integer), ["type": "integer"])]
            if ids[root] != nil, let own = properties.firstIndex(where: { $0.member.key == "id" }) {
                leading = [properties.remove(at: own)]
            }
            if hasRelatives {
                let name = JSON(model.entities[each].name)
                leading.append(
                    (RowMapping.Member(key: EntityConventions.entityKey) { $1 += name.bytes }, ["type": "string"]))
            }
            var names = FreeNames(besides: properties.map(\.member.key.utf8.text))
            properties = properties.map { member, entry in
                guard member.key == "$key" || leading.contains(where: { $0.member.key == member.key }) else {
                    return (member, entry)
                }
                return (RowMapping.Member(key: JSON(names.spare(member.key.utf8.text)), write: member.write), entry)
            }
            members[map.numbers[each]] = (leading + properties).map(\.member)
            for (member, entry) in leading + properties {
                // Sibling entities may use one name for different things.
                guard let twin = entries.firstIndex(where: { $0.key == member.key }) else {
                    entries.append((member.key, entry))
                    continue
                }
                if entries[twin].entry != entry { entries[twin].entry = nil }
            }
        }
        let own: [RowMapping.Member] = members[map.numbers[entity]] ?? []
        mapping.members = { [members] in hasRelatives ? members[$0.integer(number)] ?? own : own }
        let keptAsText: [JSON] = model.family(of: entity).flatMap(map.attributes).filter {
            arrays[root]?[$0.slot] == true && $0.type != .composite
        }
        .map { JSON($0.name) }
        if !keptAsText.isEmpty { mapping.coreData = ["json": JSON(elements: keptAsText)] }
        mapping.fields = entries.compactMap { key, entry in entry.map { (key, $0) } }
        return mapping
    }

    private func property(for attribute: Attribute, root: Int, indexed: [String]) -> Property {
        let key = JSON(attribute.name)
        if attribute.type != .composite, arrays[root]?[attribute.slot] != nil {
            let member = RowMapping.Member(key: key) { row, text in
                text += (StoredArray(row.bytes(attribute.slot)[...])?.json ?? .null).bytes
            }
            return (member, ["type": "array"])
        }
        guard attribute.type == .composite else {
            let isIndexed: Bool = indexed.contains(map.columns[root][attribute.slot].name)
            let entry = JSON(fieldOf: types[root]?[attribute.slot], isIndexed: isIndexed)
            return (writer.member(key, at: attribute.slot, attribute.kind), entry)
        }
        let elements: [Property] = attribute.elements.map { property(for: $0, root: root, indexed: indexed) }
        if attribute.form == .rawValue { return elements[0] }
        let members: [RowMapping.Member] = elements.map(\.member)
        let leaves: [Attribute] = attribute.leaves
        let member = RowMapping.Member(key: key) { row, text in
            let present: [Attribute] = leaves.filter { row.value($0.slot) != .null }
            guard let first = present.first else {
                text += JSON.null.bytes
                return
            }
            guard attribute.form == .cases, present.count == 1, row.value(first.slot) == SQLValue(first.name) else {
                return try RowMapping.write(members, of: row, to: &text)
            }
            text += JSON(first.name).bytes
        }
        let fields = JSON(members: elements.compactMap { member, entry in entry.map { (member.key, $0) } })
        let entry: JSON = ["type": "object", "fields": fields, "additionalProperties": JSON(true)]
        return (member, attribute.form == .cases ? nil : entry)
    }

    /// How a relationship is read into a field. Nil if the store does not show where its links are.
    private func property(
        forRelationship index: Int, key: Int, in mapping: inout RowMapping
    ) -> Property? {
        guard let links = map.links[index] else { return nil }
        let relationship: Model.Relationship = model.relationships[index]
        let (sql, kind) = id(of: relationship.destination, at: "t.\(SQL(name: links.target))")
        let collection: String = servedNames[relationship.destination] ?? ""
        guard let list = lists[index] else {
            let entry: JSON = [
                "references": JSON(collection), "description": JSON("An id of \(collection)."),
            ]
            return (writer.member(JSON(relationship.name), at: mapping.select(sql), kind), entry)
        }
        let member = RowMapping.Member(key: JSON(relationship.name)) { [file, writer] row, text in
            text.append(ascii: "[")
            let start: Int = text.count
            try file.database.scanValues("SELECT id FROM temp.\(list) WHERE owner = \(row.integer(key)) ORDER BY rowid")
            {
                if text.count > start { text.append(ascii: ",") }
                writer.append($0.value(0), as: kind, to: &text)
                return true
            }
            text.append(ascii: "]")
        }
        return (member, EntityConventions.toManyField(of: collection))
    }

    /// The id of the record with a key.
    private func id(of entity: Int, at key: SQL) -> (sql: SQL, kind: ValueKind) {
        guard let column = ids[model.root(of: entity)] else { return (key, .integer) }
        let table = SQL(name: map.table(of: entity))
        return ("(SELECT far.\(SQL(name: column.name)) FROM \(table) AS far WHERE far.Z_PK = \(key))", column.kind)
    }
}
