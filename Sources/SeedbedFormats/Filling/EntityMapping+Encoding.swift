import SeedbedBase
import SeedbedJSON
import SeedbedSQL

extension EntityMapping {
    /// A member that goes to a relationship.
    typealias Link = (relationship: Int, name: JSON, value: JSON)

    /// Puts the members of `body` into a row, and gives those that are for relationships.
    func encode(_ body: JSON, of record: SourceRecord, key: Int, into row: inout [SQLValue]) throws -> [Link] {
        var links: [Link] = []
        let hasAssignedID: Bool = record.hasAssignedID
        try body.withView { view in
            for (name, value) in view.members {
                do {
                    switch try target(of: name) {
                    case .attribute(let index, let isJSON) where hasAssignedID && name == idKey:
                        try encoders[index](assignedID(body.part(value), key: key, for: index), isJSON, &row)
                    case .attribute(let index, let isJSON): try encoders[index](body.part(value), isJSON, &row)
                    case .relationship(let index): links.append((index, body.part(name), body.part(value)))
                    case .nowhere where !record.canDoWithout(name, value, in: self):
                        throw unknownProperty(body.part(name))
                    default: break
                    }
                } catch let failure as Failure {
                    throw naming(field: body.part(name), in: failure)
                }
            }
        }
        return links
    }

    /// Makes up the UUIDs that are required and missing. Any other such value is a fault, unless a record that shares the
    /// row gives it.
    func complete(_ row: inout [SQLValue], of record: SourceRecord, key: Int, among rows: UniqueRows?) throws {
        for index in requiredAttributes where attributes[index].isMissing(from: row) {
            let attribute: Attribute = attributes[index]
            if attribute.type == .uuid {
                // A place changes when an earlier record is removed, unless it ends in the record's own id.
                let unique: String? = record.stored == nil || record.hasAssignedID ? rows?.name(of: row) : nil
                row[attribute.slot] = .blob(
                    .uuid(named: attribute.name, unique.map { "\(entityName) \($0)" } ?? record.place))
                continue
            }
            let note: String = attribute.hasOpaqueDefault ? ", and its default cannot be used" : ""
            let reason = "\(entityName).\(attribute.name) is required\(note). Give it a value."
            guard let rows, rows.name(of: row) != nil else { throw Failure(reason) }
            rows.expect(attribute, forKey: key, orFail: Failure("\(record.place): \(reason)"))
        }
    }

    /// An id that Seedbed made up can take the type that the model wants.
    private func assignedID(_ id: JSON, key: Int, for attribute: Int) -> JSON {
        switch attributes[attribute].type {
        case .string: return JSON(utf8: id.utf8)
        case .uuid:
            hasReplacedIDs = true
            return JSON(utf8: ByteSlice.uuid(named: entityName, String(key)).uuidText[...])
        default: return id
        }
    }

    private func unknownProperty(_ name: JSON) -> Failure {
        Failure(
            "\(entityName) has no such property. \(suggestion(for: name.utf8.text, among: propertyNames)) In the manifest, "
                + "\"coreData\": {\"fields\": {\(name): null}} leaves the field out, and a name in place of null maps it."
        )
    }

    private func naming(field name: JSON, in failure: Failure) -> Failure {
        let isMisfitID: Bool = name == idKey && (try? name.withView(target))?.attribute != nil
        let advice = #" To use it only for links, put "coreData": {"fields": {\#(name): null}} in the manifest."#
        return Failure("\(name.utf8.text): \(failure)\(isMisfitID ? advice : "")")
    }
}

extension Attribute {
    fileprivate func isMissing(from row: [SQLValue]) -> Bool {
        if type == .composite { return elements.allSatisfy { $0.isMissing(from: row) } }
        if case .null = row[slot] { return true }
        return false
    }
}
