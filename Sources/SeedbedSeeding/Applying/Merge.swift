import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The three-way merge of a collection's old seed, its new seed and its stored records, at every level.
struct Merge {
    /// Takes a record of the new seed, and its number among its siblings.
    private typealias IncomingVisitor = (_ number: Int, CheckedRecord) throws -> Void

    private(set) var report: SeedReport
    private let seed: Seed
    private let inserter: SeedInserter
    /// Nil if the schema is as it was.
    private let formerSchema: CollectionSchema?

    init(_ seed: Seed, formerSchema: CollectionSchema?, inserter: SeedInserter) {
        self.seed = seed
        self.formerSchema = formerSchema
        self.inserter = inserter
        report = SeedReport(seed.name)
        report.changesSchema = formerSchema != nil
    }

    /// Pairs all the top-level records first, keeping aside those that differ, and then merges these. Gives the shapes
    /// of the new seed.
    mutating func run(on records: RecordScope) throws -> [InferredShape] {
        var pairing: Pairing = try pairing(for: records)
        let environment: Environment = records.transaction.environment
        var pass = SeedPass(seed, environment: environment)
        var differing = Sorter(scratchFolder: environment.scratchFolder)
        try pass.run("Upgrading") { incoming, text in
            guard try pairing.pair(incoming) || formerSchema != nil else { return }
            try IDAllocator(records).reserve(incoming.id)
            var number: Bytes = []
            number.append(bigEndian: pairing.pairs.count - 1)
            try differing.add(key: number[...], value: text.bytes)
        }
        if pairing.sawRepeatedID { pass.suspectsRepeats = true }
        try pass.finish()

        var validator: RecordValidator = pass.validator
        try apply(&pairing, to: records, at: ListPath(seed.name)) { visit in
            try differing.scan { number, text in
                // The pass has found that there are none.
                var violations: [Violation] = []
                let record = JSON(trusting: Bytes(text)[...])
                try visit(number.bigEndian, validator.checkSeed(record, at: records.level, violations: &violations))
                return true
            }
        }
        return pass.validator.shapes
    }

    private func pairing(for records: RecordScope) throws -> Pairing {
        let formerLevel: Level? = formerSchema?.root.flattened.first { $0.key == records.level.key }
        return try Pairing(records, formerChildKeys: formerLevel?.children.map(\.key) ?? [])
    }

    private mutating func merge(_ incoming: [CheckedRecord], into children: RecordScope, at path: ListPath) throws {
        var pairing: Pairing = try pairing(for: children)
        for record in incoming where try pairing.pair(record) { try IDAllocator(children).reserve(record.id) }
        try apply(&pairing, to: children, at: path) { visit in
            for (number, record) in incoming.enumerated() { try visit(number, record) }
        }
    }

    /// Orders, adds, updates and removes the records of one list. `forEachIncoming` visits at least those records of
    /// the new seed that differ from the old.
    private mutating func apply(
        _ pairing: inout Pairing, to records: RecordScope, at path: ListPath,
        forEachIncoming: (IncomingVisitor) throws -> Void
    ) throws {
        let (newKeys, moved) = try pairing.arrange(records, inserter: inserter)
        report.count(.moved, moved)
        var writtenKeys: [Int] = []
        try forEachIncoming { number, incoming in
            if let key = newKeys[number] {
                let createdKey: Int? = pairing.createdKey(matching: incoming.body)
                try add(incoming, to: records, key: key, createdKey: createdKey, at: path)
                writtenKeys.append(key)
                return
            }
            let old = Int(pairing.pairs[number])
            guard let (row, origin) = try pairing.entry(old) else { return }
            if old < pairing.liveCount {
                try update(row, origin, to: incoming, in: records, at: path)
                writtenKeys.append(row.key)
            } else {
                try updateTombstone(row, origin, to: incoming, in: records)
            }
        }
        for old in pairing.oldSeeds[..<pairing.liveCount] where !old.isPaired {
            try removeUnlessEdited(key: old.key, from: records, at: path)
        }
        if records.level.match.isEmpty, pairing.hasLostRecordWithoutID, !newKeys.isEmpty {
            report.advise(
                "Give the \(records.level.name) ids or a \"match\": without either, a changed record counts as a new one."
            )
        }
        guard !records.level.uniqueTerms.isEmpty else { return }
        var unique = UniqueCheck(records)
        for key in writtenKeys {
            guard let row = try records.row(key: key) else { continue }
            try unique.refuseUpgrade(ifConflictWith: row, label: path.label(of: row, in: records))
        }
    }

    /// Adds a record that the old seed did not have, unless the store has its id or, at `createdKey`, its `match`.
    private mutating func add(
        _ incoming: CheckedRecord, to records: RecordScope, key: Int, createdKey: Int?, at path: ListPath
    ) throws {
        let writer = RowWriter(records)
        var builder = RecordBuilder(for: records, from: .seed)
        let sameID: Row? = try incoming.id.flatMap { try records.row(id: $0.utf8) }
        guard let storedKey = sameID?.key ?? createdKey, let (stored, origin) = try records.entry(key: storedKey) else {
            try inserter.insert(incoming, in: records, key: key, isLast: records.highestKey() < key, with: &builder)
            if let row = try records.row(key: key) { report.note(.added, path.label(of: row, in: records)) }
            return
        }
        // Seeds exported from this store hold its records, with the ids and the defaults that it gave them.
        if sameID != nil, stored.body.means(incoming.body) {
            let row = Row(key: key, body: stored.body)
            try writer.move(key: stored.key, to: key)
            try writer.update(row, to: row.body, origin: Origin(isSeeded: true))
            report.count(.moved, 1)
            return try update(row, Origin(isSeeded: true), to: incoming, in: records, at: path)
        }
        let label: String = path.label(of: stored, in: records)
        if sameID != nil, origin.hasAssignedID, stored.key != createdKey {
            throw UpgradeRefusal(
                "the new seed record \(incoming.body.brief) has the id that the server gave to \(label), "
                    + "\(stored.body.brief). Give the new record another id.")
        }
        // A tombstone keeps the seed record out for good, even if the client's one is deleted later.
        let declined: NewRecord = try builder.build(incoming)
        try Tombstones(records).add(key: stored.key, origin: declined.origin.keeping(declined.body))
        if origin.isSeeded { try writer.update(stored, to: stored.body, origin: Origin()) }
        report.note(.kept, "\(label): it was stored before the seed had it")
    }

    /// Brings a stored record and its children up to its new seed, and keeps what clients have edited.
    private mutating func update(
        _ row: Row, _ origin: Origin, to incoming: CheckedRecord, in records: RecordScope, at path: ListPath
    ) throws {
        let oldSeed: JSON = origin.pristine ?? row.body
        var builder = RecordBuilder(for: records, from: .seed)
        let new: NewRecord = try builder.build(
            incoming, id: records.id(of: row), earlier: origin.parts(of: oldSeed).defaults)
        if new.origin.keeping(new.body) != origin.keeping(oldSeed) {
            let merge: FieldMerge? =
                origin.isUntouched ? nil : FieldMerge(edited: row.body, oldSeed: oldSeed, newSeed: new.body)
            let body: JSON = merge?.merged ?? new.body
            try RowWriter(records).update(
                row, to: body, origin: new.origin.keeping(origin.isUntouched ? nil : new.body))
            let label: String = path.label(of: row, in: records)
            if body != row.body { report.note(.updated, "\(label): \(row.body.changes(to: body))") }
            for key in merge?.conflicts ?? [] {
                let value: String = new.body[key]?.brief ?? "nothing"
                report.note(.kept, "\(label): \(key) stays as edited, though the seed now says \(value)")
            }
        }
        for (children, incomingChildren) in zip(records.children(of: row.key), incoming.children) {
            try merge(incomingChildren ?? [], into: children, at: path.path(to: children, of: row, in: records))
        }
    }

    /// A deleted seed stays deleted, and its tombstone follows the seed.
    private func updateTombstone(
        _ old: Row, _ origin: Origin, to incoming: CheckedRecord, in records: RecordScope
    ) throws {
        var builder = RecordBuilder(for: records, from: .seed)
        let new: NewRecord = try builder.build(incoming, id: records.id(of: old), earlier: old.body)
        let isKnownAsBefore: Bool =
            new.origin.seedKey == origin.seedKey && new.origin.hasAssignedID == origin.hasAssignedID
        guard new.body != old.body || !isKnownAsBefore else { return }
        try Tombstones(records).update(old, to: new.origin.keeping(new.body))
    }

    private mutating func removeUnlessEdited(key: Int, from records: RecordScope, at path: ListPath) throws {
        guard let (row, origin) = try records.entry(key: key) else { return }
        if try origin.isUntouched && Self.areChildrenUntouched(of: key, in: records) {
            try RowWriter(records).delete(key: key, isForGood: false)
            report.note(.deleted, path.label(of: row, in: records))
        } else {
            report.note(.kept, "\(path.label(of: row, in: records)): it left the seed, but it or a child was edited")
        }
    }

    /// Whether all the records below one are as they were seeded.
    private static func areChildrenUntouched(of key: Int, in records: RecordScope) throws -> Bool {
        var areUntouched = true
        for children in records.children(of: key) {
            try children.forEachEntry { row, origin in
                areUntouched = try areUntouched && origin.isUntouched && areChildrenUntouched(of: row.key, in: children)
            }
        }
        return areUntouched
    }
}
