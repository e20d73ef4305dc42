import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedStore

/// Turns seed records into rows: gives them ids, defaults and places in the order.
final class SeedInserter {
    /// For each level, the highest key given to a seed.
    private var lastKeys: [Int?]
    /// For each level, the types that an assigned id may have.
    private let idTypes: [Types]

    init(_ root: Level, isEmpty: Bool) {
        lastKeys = root.flattened.map { _ in isEmpty ? 0 : nil }
        idTypes = root.flattened.map { $0.idTypes(InferredShape()) }
    }

    /// Fills a collection that has never held a record, and gives the shapes of what it holds.
    static func seedEmpty(_ seed: Seed, in records: RecordScope) throws -> [InferredShape] {
        struct IDsOverlap: Error {}
        func attempt(mayOverlap: Bool) throws -> [InferredShape] {
            let inserter = SeedInserter(records.level, isEmpty: true)
            var pass = SeedPass(seed)
            var highest: Highest? = Highest()
            var hasAssigned = false
            do {
                try records.inBulk {
                    try pass.run("Seeding") { incoming, _ in
                        if hasAssigned, mayOverlap, let id = incoming.id?.utf8.decimal, try id < records.totals.nextID {
                            throw IDsOverlap()
                        }
                        hasAssigned = hasAssigned || incoming.idKind == nil
                        try inserter.insert(
                            incoming, in: records, key: inserter.nextKey(in: records), highest: &highest)
                    }
                }
            } catch let error as DatabaseError where error.kind == .constraint {
                pass.suspectsRepeats = true
                try pass.finish()
                throw error
            }
            try pass.finish()
            return pass.validator.shapes
        }
        do { return try attempt(mayOverlap: true) } catch is IDsOverlap {
            // A record late in the file claims an id that was handed out. Start again, from above all that it has.
            try records.transaction.empty(seed.name)
            try seed.source?.scan { record, _ in try record[records.level.idKey].map(records.reserve) }
            return try attempt(mayOverlap: false)
        }
    }

    /// A key after those of all the seeds at this level.
    func nextKey(in records: RecordScope) throws -> Int {
        let key: Int =
            try max(
                Row.keyBeforeSeeds, lastKeys[records.level.number] ?? records.highestKey(below: Row.firstCreatedKey))
            + Row.keyStep
        lastKeys[records.level.number] = key
        return key
    }

    /// Stores a record and its children.
    func insert(
        _ incoming: CheckedRecord, in records: RecordScope, key: Int, isLast: Bool = true, highest: inout Highest?
    ) throws {
        if let id = incoming.id, records.level.filledFields.isEmpty {
            try records.insert(incoming.body, key: key, id: id, origin: Origin(of: incoming), isLast: isLast)
        } else {
            let id: JSON = try incoming.id ?? freshID(in: records)
            let (body, origin) = try complete(incoming, id: id, in: records, highest: highest)
            if !records.level.filledFields.isEmpty { highest?.note(body, at: records.level) }
            try records.insert(body, key: key, id: id, origin: origin, isLast: isLast)
        }
        for index in incoming.children.indices {
            try insert(incoming.children[index] ?? [], in: records.children(index, of: key))
        }
    }

    /// Stores the children of a parent that has none yet.
    func insert(_ incomingRecords: [CheckedRecord], in children: RecordScope) throws {
        for id in incomingRecords.compactMap(\.id) { try children.reserve(id: id) }
        var highest: Highest? = Highest()
        for incoming in incomingRecords {
            try insert(incoming, in: children, key: nextKey(in: children), highest: &highest)
        }
    }

    func freshID(in records: RecordScope) throws -> JSON {
        try records.freshID(types: idTypes[records.level.number])
    }

    /// A seed record with its id and its defaults, and the origin from which they can be taken off again.
    func complete(
        _ incoming: CheckedRecord, id: JSON, in records: RecordScope, earlier: JSON? = nil, highest: Highest? = nil
    ) throws -> (body: JSON, origin: Origin) {
        var origin = Origin(of: incoming)
        let body: JSON = origin.hasAssignedID ? incoming.body.prepending(records.level.idKey, id) : incoming.body
        guard !records.level.filledFields.isEmpty else { return (body, origin) }
        let defaults = try records.defaults(for: body, earlier: earlier, isSeed: true, highest: highest?.value)
        origin.filledCount = defaults.count
        return (body.joined(with: JSON(members: defaults)), origin)
    }

    /// The highest values so far of the fields that default to "last", among siblings that are all being planted.
    struct Highest {
        private var values: [JSON: Int] = [:]

        func value(of field: Field) -> Int? { values[field.key] }

        mutating func note(_ body: JSON, at level: Level) {
            for field in level.filledFields {
                guard case .last? = field.seedFill, let value = body[field.key]?.roundedUp else { continue }
                values[field.key] = max(value, values[field.key] ?? value)
            }
        }
    }
}

extension Origin {
    fileprivate init(of incoming: CheckedRecord) {
        self.init(isSeeded: true)
        (hasAssignedID, seedKey, treeHash) = (incoming.idKind == nil, incoming.seedKey, incoming.treeHash)
    }

    /// Takes a pristine record apart into what the seed said and the defaults that it was given.
    package func parts(of pristine: JSON) -> (seed: JSON, defaults: JSON) {
        guard filledCount > 0 else { return (hasAssignedID ? pristine.droppingFirstMember() : pristine, .emptyObject) }
        let members = Array(pristine.members).dropFirst(hasAssignedID ? 1 : 0)
        return (JSON(members: Array(members.dropLast(filledCount))), JSON(members: Array(members.suffix(filledCount))))
    }
}
