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
                    try pass.run("Seeding") { draft, _ in
                        if hasAssigned, mayOverlap, let id = draft.id?.utf8.decimal, try id < records.totals.nextID {
                            throw IDsOverlap()
                        }
                        hasAssigned = hasAssigned || draft.idKind == nil
                        try inserter.insert(draft, in: records, key: inserter.nextKey(in: records), highest: &highest)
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
    func nextKey(in siblings: RecordScope) throws -> Int {
        let key: Int =
            try max(
                Row.keyBeforeSeeds, lastKeys[siblings.level.number] ?? siblings.highestKey(below: Row.firstCreatedKey))
            + Row.keyStep
        lastKeys[siblings.level.number] = key
        return key
    }

    /// Stores a record and its children.
    func insert(
        _ draft: CheckedRecord, in siblings: RecordScope, key: Int, isLast: Bool = true, highest: inout Highest?
    ) throws {
        if let id = draft.id, siblings.level.filledFields.isEmpty {
            try siblings.insert(draft.body, key: key, id: id, origin: Origin(of: draft), isLast: isLast)
        } else {
            let id: JSON = try draft.id ?? freshID(in: siblings)
            let (body, origin) = try complete(draft, id: id, in: siblings, highest: highest)
            if !siblings.level.filledFields.isEmpty { highest?.note(body, at: siblings.level) }
            try siblings.insert(body, key: key, id: id, origin: origin, isLast: isLast)
        }
        for index in draft.children.indices {
            try insert(draft.children[index] ?? [], in: siblings.children(index, of: key))
        }
    }

    /// Stores the children of a parent that has none yet.
    func insert(_ drafts: [CheckedRecord], in children: RecordScope) throws {
        for id in drafts.compactMap(\.id) { try children.reserve(id: id) }
        var highest: Highest? = Highest()
        for draft in drafts { try insert(draft, in: children, key: nextKey(in: children), highest: &highest) }
    }

    func freshID(in siblings: RecordScope) throws -> JSON {
        try siblings.freshID(types: idTypes[siblings.level.number])
    }

    /// A seed record with its id and its defaults, and the origin from which they can be taken off again.
    func complete(
        _ draft: CheckedRecord, id: JSON, in siblings: RecordScope, earlier: JSON? = nil, highest: Highest? = nil
    ) throws -> (body: JSON, origin: Origin) {
        var origin = Origin(of: draft)
        let body: JSON = origin.hasAssignedID ? draft.body.prepending(siblings.level.idKey, id) : draft.body
        guard !siblings.level.filledFields.isEmpty else { return (body, origin) }
        let defaults = try siblings.defaults(for: body, earlier: earlier, isSeed: true, highest: highest?.value)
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
    fileprivate init(of draft: CheckedRecord) {
        self.init(isSeeded: true)
        (hasAssignedID, seedKey, treeHash) = (draft.idKind == nil, draft.seedKey, draft.treeHash)
    }

    /// Takes a pristine record apart into what the seed said and the defaults that it was given.
    package func parts(of pristine: JSON) -> (seed: JSON, defaults: JSON) {
        guard filledCount > 0 else { return (hasAssignedID ? pristine.droppingFirstMember() : pristine, .emptyObject) }
        let members = Array(pristine.members).dropFirst(hasAssignedID ? 1 : 0)
        return (JSON(members: Array(members.dropLast(filledCount))), JSON(members: Array(members.suffix(filledCount))))
    }
}
