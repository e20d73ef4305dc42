import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension People {
    /// Thrown to undo the guessing of seeds.
    private struct StillBehindReset: Error {}

    /// Makes a person's copy ready for a request. It is made if there is none, takes any new schema, and if it follows
    /// the shared records, takes their changes.
    package func prepareCopy(of name: String, for person: Person) throws {
        guard let copy = try copy(of: name, for: person) else { return try makeCopy(of: name, for: person) }
        try copy.takeNewSchema()
        guard try copy.isBehind else { return }
        guard try Person.mayHold(copy.shared.sizeWithChildren) else {
            // The mark would also say that it knows its seeds, and has the ids that the shared records have now.
            if copy.knowsItsSeeds, !copy.hasMissedReset { try copy.noteFollowed() }
            return
        }
        do {
            try copy.records.transaction.savepoint {
                if !copy.knowsItsSeeds { try copy.guessSeeds() }
                guard try follow(copy, of: person) || !copy.hasMissedReset else { throw StillBehindReset() }
                try copy.noteFollowed()
            }
        } catch is StillBehindReset {
            // It is tried again at the next request.
        }
    }

    /// Nobody can be asked to mend what the person's own records stand in the way of. So a change that would repeat a
    /// unique value is left out, and all of them are if they would break the quota. They are tried again with the next
    /// change.
    private func follow(_ copy: Copy, of person: Person) throws -> Bool {
        let records: RecordScope = copy.records
        let shared: [CheckedRecord] = try copy.shared.asSeeds(keepingNumbers: !copy.hasMissedReset)
        var skippedPaths: Set<String> = []
        while skippedPaths.count <= 20 {
            var merge = Merge(
                of: records.level, inserter: SeedInserter(records.level, isEmpty: false), report: SeedReport(""))
            merge.skippedPaths = skippedPaths
            do {
                try records.transaction.savepoint {
                    if copy.hasMissedReset { try records.forgetSharedNumbers() }
                    try withinQuota(of: person) { try merge.run(shared, on: records) }
                }
                return true
            } catch let refusal as UpgradeRefusal {
                guard let path = refusal.recordPath, skippedPaths.insert(path).inserted else { return false }
            } catch is Refusal {
                return false
            }
        }
        return false
    }
}

extension Copy {
    fileprivate func takeNewSchema() throws {
        guard isOutdated else { return }
        let schemas: [CollectionSchema] = try schemas
        try moveToPresentTables()
        let change = SchemaChange(from: schemas.dropLast(), to: schemas[schemas.count - 1])
        try change.carry(records, inserter: SeedInserter(records.level, isEmpty: false))
    }

    /// For a copy of format 1. A record that has the id of a shared one is taken to have come from it.
    fileprivate func guessSeeds() throws {
        var seeds: RecordScope = shared
        if let standIn = try standInForSeeds {
            do {
                try records.transaction.savepoint(standIn.takeNewSchema)
                seeds = standIn.records
            } catch is UpgradeRefusal {
                // Only people's copies are checked against a new schema.
            }
        }
        try Self.guessSeeds(of: records, from: seeds)
    }

    private static func guessSeeds(of own: RecordScope, from seeds: RecordScope) throws {
        try seeds.forEachEntry { seed, _ in
            let id: JSON = seeds.id(of: seed)
            guard let row = try own.row(id: id.utf8), var origin = try own.entry(key: row.key)?.origin else {
                // The copy's counter has passed every number that it ever held.
                let isNewer: Bool = try id.utf8.decimal.map { try $0 >= own.totals.nextID } ?? false
                if !isNewer { try RemovedSeeds(own).add(Origin(isSeeded: true).keeping(seed.body)) }
                return
            }
            // The person may have got the same number for a record of their own.
            guard !origin.hasAssignedID else { return }
            origin.isSeeded = true
            origin.pristine = row.body == seed.body && origin.setAside == nil ? nil : seed.body
            try RowWriter(own).update(row, to: row.body, origin: origin)
            for (children, seedChildren) in zip(own.children(of: row.key), seeds.children(of: seed.key)) {
                try guessSeeds(of: children, from: seedChildren)
            }
        }
    }
}

extension RecordScope {
    /// Whether the shared records of this level have ids that Seedbed gave them, which a reset may give to others.
    private var isNumbered: Bool { !fields.ids.hasOwnIDs }

    /// Unless it is `keepingNumbers`, an id that Seedbed gave becomes a `$key`, by which later changes will be known.
    fileprivate func asSeeds(keepingNumbers: Bool) throws -> [CheckedRecord] {
        var seeds: [CheckedRecord] = []
        let keepsIDs: Bool = keepingNumbers || !isNumbered
        try forEachEntry { row, _ in
            var seed: CheckedRecord =
                keepsIDs
                ? CheckedRecord(body: row.body, id: id(of: row))
                : CheckedRecord(body: level.removingID(from: row.body, fields: fields), seedKey: id(of: row))
            seed.children = try children(of: row.key).map { try $0.asSeeds(keepingNumbers: keepingNumbers) }
            seeds.append(seed)
        }
        return seeds
    }

    /// Has a copy's records keep their ids, and be paired with the shared ones as if they had none.
    fileprivate func forgetSharedNumbers() throws {
        var entries: [Entry] = []
        try forEachEntry { entries.append(($0, $1)) }
        try RemovedSeeds(self).forEachEntry { entries.append(($0, $1)) }
        for (row, origin) in entries {
            for children in children(of: row.key) { try children.forgetSharedNumbers() }
            guard origin.isSeeded, isNumbered else { continue }
            func withIDFirst(_ body: JSON) -> JSON {
                level.removingID(from: body, fields: fields).prepending(level.idKey, id(of: row))
            }
            var detached: Origin = origin.keeping(origin.pristine.map(withIDFirst))
            detached.hasAssignedID = true
            detached.seedKey = nil
            try rewrite(row, to: origin.isUntouched ? withIDFirst(row.body) : nil, origin: detached)
        }
    }
}
