import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A record as it is to be stored, without its children.
package struct NewRecord {
    package let id: JSON
    package let body: JSON
    package let origin: Origin
}

/// Makes checked records ready to store: each gets an id if it has none, and its defaults. Seeds and clients' records
/// both come this way. While a builder is in use, its scope may change only by gaining what it has built.
package struct RecordBuilder {
    package enum Source { case seed, client }

    private let records: RecordScope
    private let source: Source
    private let startedEmpty: Bool
    private var idTypes: Types?
    /// For each field that is filled with "last", the highest value among the siblings, once it is known.
    private var highestValues: [JSON: Int] = [:]

    /// For a scope that `isEmpty`, the builder never reads the store.
    package init(for records: RecordScope, from source: Source, isEmpty: Bool = false) {
        self.records = records
        self.source = source
        startedEmpty = isEmpty
    }

    /// For a record that is stored already, `id` is the one that it has, and `earlier` holds the defaults that it got.
    package mutating func build(_ checked: CheckedRecord, id: JSON? = nil, earlier: JSON? = nil) throws -> NewRecord {
        let level: Level = records.level
        var origin = Origin(isSeeded: source == .seed)
        origin.hasAssignedID = checked.idKind == nil
        origin.seedKey = checked.seedKey
        origin.treeHash = checked.treeHash
        let id: JSON = try id ?? checked.id ?? nextID()
        var body: JSON = source == .client ? level.fields.normalized(checked.body, stored: nil) : checked.body
        if origin.hasAssignedID {
            // An upgrade must be able to take a seed's id off again, so there it is always the first member.
            body =
                source == .seed
                ? body.prepending(level.idKey, id) : level.settingID(id, in: body, fields: records.fields)
        }
        guard !level.filledFields.isEmpty else { return NewRecord(id: id, body: body, origin: origin) }

        let defaults: [JSON.Member] = try defaults(for: body, earlier: earlier)
        body = body.joined(with: JSON(members: defaults))
        // Upgrades and `pull` need to take them off again.
        if source == .seed {
            origin.filledCount = defaults.count
        } else if !records.isPersonal, defaults.contains(where: { level.fields[$0.key]?.fill?.constant == nil }) {
            origin.createdDefaults = JSON(members: defaults)
        }
        noteHighestValues(in: body)
        return NewRecord(id: id, body: body, origin: origin)
    }

    /// `body` with the defaults that it lacks.
    package static func addingDefaults(to body: JSON, in records: RecordScope, from source: Source) throws -> JSON {
        var builder = RecordBuilder(for: records, from: source)
        return body.joined(with: JSON(members: try builder.defaults(for: body, earlier: nil)))
    }

    private mutating func nextID() throws -> JSON {
        // Seeds decide what types there are, so only the manifest binds them.
        var fields: KnownFields {
            source == .seed && !records.isPersonal ? KnownFields(declared: records.level.fields) : records.fields
        }
        let types: Types = idTypes ?? fields.idTypes(named: records.level.idKey)
        idTypes = types
        let id: JSON = try IDAllocator(records).next(of: types)
        guard source == .client, id.kind == .string, records.level.hasWrappedIDs(fields: fields) else { return id }
        // MongoDB's own ids have 24 digits.
        return JSON(String(repeating: "0", count: 24 - id.utf8.count) + id.utf8.text)
    }

    private mutating func defaults(for body: JSON, earlier: JSON?) throws -> [JSON.Member] {
        var defaults: [JSON.Member] = []
        for field in records.level.filledFields where body[field.key] == nil {
            guard let fill = fill(of: field) else { continue }
            defaults.append((field.key, try earlier?[field.key] ?? value(of: fill, for: field)))
        }
        return defaults
    }

    private func fill(of field: Field) -> Fill? { source == .seed ? field.seedFill : field.fill }

    private mutating func value(of fill: Fill, for field: Field) throws -> JSON {
        switch fill {
        case .value(let value): return value
        case .now(let offset): return JSON(Timestamp(seconds: records.transaction.now.seconds + offset).text)
        case .last:
            let next: Int = try highestValue(of: field).map { $0 < .max ? $0 + 1 : $0 } ?? 0
            // At the maximum it ties, and ties go by creation, so it still comes last.
            let capped: Int = min(next, field.maximum?.integer ?? .max)
            return JSON(max(capped, field.minimum?.integer ?? .min))
        }
    }

    private mutating func highestValue(of field: Field) throws -> Int? {
        guard highestValues[field.key] == nil, !startedEmpty else { return highestValues[field.key] }
        var stored: JSON?
        let numbers = KeyRange(high: [Number.tags.upperBound + 1])
        _ = try StoredIndex([records.level.sortTerm(at: [field.key])], of: records)?.walk(
            over: numbers, backwards: true
        ) {
            stored = $0.body[field.key].map(JSON.init(copying:))
            return false
        }
        highestValues[field.key] = stored?.roundedUp
        return highestValues[field.key]
    }

    private mutating func noteHighestValues(in body: JSON) {
        for field in records.level.filledFields {
            guard case .last? = fill(of: field), let value = body[field.key]?.roundedUp else { continue }
            if let known = highestValues[field.key] {
                highestValues[field.key] = max(known, value)
            } else if startedEmpty {
                highestValues[field.key] = value
            }
        }
    }
}

extension JSON {
    /// A number's value, rounded up to an integer, if that fits.
    package var roundedUp: Int? { integer ?? Double(description).flatMap { Int(exactly: $0.rounded(.up)) } }
}
