import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedStore

/// The three-way merge of a collection's old seed, its new seed and its stored records, at every level.
struct Merge {
    private(set) var report: SeedReport
    private let seed: Seed
    private let inserter: SeedInserter
    /// Nil if the schema is as it was.
    private let former: CollectionSchema?

    init(_ seed: Seed, former: CollectionSchema?, inserter: SeedInserter) {
        self.seed = seed
        self.former = former
        self.inserter = inserter
        report = SeedReport(seed.name)
        report.changesSchema = former != nil
    }

    /// Gives the shapes of the new seed.
    mutating func run(on records: RecordScope) throws -> [InferredShape] {
        var pairing = try pairing(for: records)
        var pass = SeedPass(seed)
        var pending = Sorter()
        try pass.run("Upgrading") { incoming, record in
            guard try pairing.pair(incoming) || former != nil else { return }
            try incoming.id.map(records.reserve)
            var number: Bytes = []
            number.append(bigEndian: pairing.pairs.count - 1)
            try number.withView { key in try record.bytes.withView { try pending.add(key: key, value: $0) } }
        }
        if pairing.sawRepeatedID { pass.suspectsRepeats = true }
        try pass.finish()
        var validator = pass.validator
        try apply(&pairing, to: records, listPath: seed.name) { visit in
            try pending.scan { number, text in
                var none: [Violation] = []
                try visit(
                    number.bigEndian,
                    validator.checkSeed(JSON(trusting: Bytes(text)[...]), at: records.level, violations: &none))
                return true
            }
        }
        return pass.validator.shapes
    }

    private func pairing(for records: RecordScope) throws -> Pairing {
        let before: Level? = former?.root.flattened.first { $0.key == records.level.key }
        return try Pairing(records, formerChildKeys: before?.children.map(\.key) ?? [])
    }

    private mutating func merge(_ incomingRecords: [CheckedRecord], into children: RecordScope, listPath: String) throws
    {
        var pairing = try pairing(for: children)
        for incoming in incomingRecords where try pairing.pair(incoming) { try incoming.id.map(children.reserve) }
        try apply(&pairing, to: children, listPath: listPath) { visit in
            for (number, incoming) in incomingRecords.enumerated() { try visit(number, incoming) }
        }
    }

    /// `incomingRecords` visits, with its number, each record of the new seed that may need something done.
    private mutating func apply(
        _ pairing: inout Pairing, to records: RecordScope, listPath: String,
        incomingRecords: ((Int, CheckedRecord) throws -> Void) throws -> Void
    ) throws {
        let (keys, moved) = try pairing.arrange(records, inserter: inserter)
        report.count(.moved, moved)
        var written: [Int] = []
        try incomingRecords { number, incoming in
            let old = Int(pairing.pairs[number])
            if let key = keys[number] {
                try add(
                    incoming, to: records, key: key, createdTwin: pairing.createdKey(matching: incoming.body),
                    listPath: listPath)
                written.append(key)
            } else if let (row, origin) = try pairing.entry(old) {
                if old < pairing.liveCount {
                    try update(row, origin, to: incoming, in: records, listPath: listPath)
                    written.append(row.key)
                } else {
                    let (body, new) = try inserter.complete(
                        incoming, id: records.id(of: row), in: records, earlier: row.body)
                    if body != row.body || new.seedKey != origin.seedKey || new.hasAssignedID != origin.hasAssignedID {
                        try records.updateTombstone(row, origin: new.keeping(body))
                    }
                }
            }
        }
        for old in pairing.oldSeeds[..<pairing.liveCount] where !old.isPaired {
            guard let (row, origin) = try records.entry(key: old.key) else { continue }
            if try records.isUntouched(row, origin) {
                try records.delete(key: row.key, isForGood: false)
                report.note(.deleted, records.label(row, under: listPath))
            } else {
                report.note(
                    .kept, "\(records.label(row, under: listPath)): it left the seed, but it or a child was edited")
            }
        }
        if records.level.match.isEmpty, pairing.hasLostAnonymous, !keys.isEmpty {
            report.advise(
                "Give the \(records.level.name) ids or a \"match\": without either, a "
                    + "changed record counts as a new one."
            )
        }
        var unique = UniqueCheck(records)
        for key in records.level.uniqueTerms.isEmpty ? [] : written {
            try records.row(key: key).map { try records.refuseUniqueConflict(of: $0, under: listPath, with: &unique) }
        }
    }

    private mutating func add(
        _ incoming: CheckedRecord, to records: RecordScope, key: Int, createdTwin: Int?, listPath: String
    ) throws {
        let holder: Row? = try incoming.id.flatMap { try records.row(id: $0.utf8) }
        guard let (stored, origin) = try (holder?.key ?? createdTwin).flatMap(records.entry) else {
            var highest: SeedInserter.Highest?
            try inserter.insert(incoming, in: records, key: key, isLast: records.highestKey() < key, highest: &highest)
            return try records.row(key: key).map { report.note(.added, records.label($0, under: listPath)) } ?? ()
        }
        // Seeds exported from this store hold its records, with the ids and the defaults that it gave them.
        if holder != nil, stored.body.means(incoming.body) {
            try records.move(key: stored.key, to: key)
            report.count(.moved, 1)
            let (row, adopted) = (Row(key: key, body: stored.body), Origin(isSeeded: true))
            try records.update(row, to: row.body, origin: adopted)
            return try update(row, adopted, to: incoming, in: records, listPath: listPath)
        }
        if holder != nil, origin.hasAssignedID, stored.key != createdTwin {
            throw UpgradeRefusal(
                "the new seed record \(incoming.body.brief) has the id that the server gave to "
                    + "\(records.label(stored, under: listPath)), "
                    + "\(stored.body.brief). Give the new record another id.")
        }
        // A tombstone keeps the seed record out for good, even if the client's one is deleted later.
        let (body, declined) = try inserter.complete(
            incoming, id: incoming.id ?? inserter.freshID(in: records), in: records)
        try records.addTombstone(key: stored.key, origin: declined.keeping(body))
        if origin.isSeeded { try records.update(stored, to: stored.body, origin: Origin()) }
        report.note(.kept, "\(records.label(stored, under: listPath)): it was stored before the seed had it")
    }

    private mutating func update(
        _ row: Row, _ origin: Origin, to incoming: CheckedRecord, in records: RecordScope, listPath: String
    ) throws {
        let before: JSON = origin.pristine ?? row.body
        let id: JSON = records.id(of: row)
        let (after, new) = try inserter.complete(
            incoming, id: id, in: records, earlier: origin.parts(of: before).defaults)
        if new.keeping(after) != origin.keeping(before) {
            let (body, conflicts) = origin.isUntouched ? (after, []) : row.body.merging(from: before, to: after)
            try records.update(row, to: body, origin: origin.isUntouched ? new : new.keeping(after))
            let label: String = records.label(row, under: listPath)
            if body != row.body { report.note(.updated, "\(label): \(row.body.differences(from: body))") }
            for key in conflicts {
                report.note(
                    .kept,
                    "\(label): \(key) stays as edited, though the seed now says \(after[key]?.brief ?? "nothing")")
            }
        }
        for (children, incomingRecords) in zip(records.children(of: row.key), incoming.children) {
            try merge(
                incomingRecords ?? [], into: children,
                listPath: records.childListPath(to: children, of: row, under: listPath))
        }
    }
}

extension JSON {
    /// This edited record with each field that changed from `before` to `after`, unless that field was edited too.
    fileprivate func merging(from before: JSON, to after: JSON) -> (merged: JSON, conflicts: [JSON]) {
        func same(_ left: JSON?, _ right: JSON?) -> Bool { left?.means(right) ?? (right == nil) }
        let (own, old, new) = (dictionary, before.dictionary, after.dictionary)
        var conflicts: [JSON] = []
        let keys: [JSON] = members.map(\.key) + after.members.map(\.key).filter { own[$0] == nil }
        let merged: [Member] = keys.compactMap { key in
            guard !same(old[key], new[key]) else { return own[key].map { (key, $0) } }
            let isEdited = !same(own[key], old[key])
            if isEdited && !same(own[key], new[key]) { conflicts.append(key) }
            return (isEdited ? own[key] : new[key]).map { (key, $0) }
        }
        return (JSON(members: merged), conflicts)
    }

    fileprivate func differences(from other: JSON) -> String {
        let (own, others) = (dictionary, other.dictionary)
        let keys: [JSON] = members.map(\.key) + other.members.map(\.key).filter { own[$0] == nil }
        let changes: [String] = keys.filter { own[$0] != others[$0] }.prefix(5).map {
            "\($0) from \(own[$0]?.brief ?? "nothing") to \(others[$0]?.brief ?? "nothing")"
        }
        return changes.isEmpty ? "the order of its keys" : changes.joined(separator: ", ")
    }
}
