import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The three-way merge of a collection's old seeds, its new seeds and its stored records, at every level.
struct Merge {
    /// What is left to do for a list once all have been merged. Until then, a record that it has lost may turn up in
    /// another.
    private struct MergedList {
        let records: RecordScope
        let path: ListPath
        let unpairedKeys: [Int]
        /// Only where the level has unique fields.
        let writtenKeys: [Int]
    }

    var report: SeedReport
    /// The paths of records that are to stay as they are.
    var skippedPaths: Set<String> = []
    private let inserter: SeedInserter
    /// Nil if the schema is as it was.
    private let formerSchema: CollectionSchema?
    private var moves: MoveFinder
    private var mergedLists: [MergedList] = []

    init(of root: Level, formerSchema: CollectionSchema? = nil, inserter: SeedInserter, report: SeedReport) {
        self.formerSchema = formerSchema
        self.inserter = inserter
        self.report = report
        moves = MoveFinder(root)
    }

    /// Gives the shapes of the new seeds.
    mutating func run(_ seed: Seed, on records: RecordScope) throws -> [InferredShape] {
        var pairing: Pairing = try pairing(for: records)
        let differing = try DifferingRecords(of: seed, pairing: &pairing) { incoming, _ in
            if records.hasChildLevels { moves.note(childrenOf: incoming, at: records.level) }
            return formerSchema != nil
        }
        try apply(&pairing, differing.forEach, at: ListPath(seed.name), isNew: false)
        try finishLists()
        return differing.shapes
    }

    /// For a person's copy, whose seeds are the shared records.
    mutating func run(_ incoming: [CheckedRecord], on records: RecordScope) throws {
        for record in incoming { moves.note(childrenOf: record, at: records.level) }
        try merge(incoming, into: records, at: ListPath(records.level.name), isNew: false)
        try finishLists()
    }

    func isSkipped(_ row: Row, in records: RecordScope, at path: ListPath) -> Bool {
        !skippedPaths.isEmpty && skippedPaths.contains(path.label(of: row, in: records).path)
    }

    private func pairing(for records: RecordScope) throws -> Pairing {
        let formerLevel: Level? = formerSchema?.root.flattened.first { $0.key == records.level.key }
        return try Pairing(records, formerChildKeys: formerLevel?.children.map(\.key) ?? [])
    }

    /// A list `isNew` if its parent is. Its records are then not reported one by one.
    mutating func merge(_ given: [CheckedRecord], into records: RecordScope, at path: ListPath, isNew: Bool) throws {
        var pairing: Pairing = try pairing(for: records)
        var hasArrivals = false
        for record in given where records.level.number > 0 && !pairing.knows(record) {
            guard let (row, source) = try moves.bring(record, into: records) else { continue }
            hasArrivals = true
            guard !source.isEmpty else { continue }
            try report.note(
                .moved, SeedReport.Line(label: path.label(of: row, in: records), remark: "from \(ListPath(of: source))")
            )
        }
        if hasArrivals { pairing = try self.pairing(for: records) }
        let incoming: [CheckedRecord] = try records.isPersonal ? given.map { try pairing.avoidingOwnIDs($0) } : given
        try pairing.pairAll(incoming)
        try apply(&pairing, incoming.forEachNumbered, at: path, isNew: isNew)
    }

    /// Orders, adds and updates the records of a list that has been paired.
    private mutating func apply(
        _ pairing: inout Pairing, _ incoming: Pairing.IncomingRecords, at path: ListPath, isNew: Bool
    ) throws {
        let records: RecordScope = pairing.old.scope
        let (newKeys, movedKeys) = try pairing.arrange(inserter: inserter)
        for key in movedKeys {
            try report.note(
                .moved, records.row(key: key).map { SeedReport.Line(label: path.label(of: $0, in: records)) })
        }
        if !newKeys.isEmpty { try incoming { try IDAllocator(records).reserve($1.id, from: .seed) } }
        var writtenKeys: [Int] = []
        try incoming { [pairing] number, record in
            let key: Int? = try apply(
                record, number: number, by: pairing, newKey: newKeys[number], at: path, isNew: isNew)
            if let key, !records.level.uniqueTerms.isEmpty { writtenKeys.append(key) }
        }
        let unpaired = pairing.old.filter { !$0.isPaired && $0.state != .created && $0.state != .hashed }
        let mayHaveMissedPair: Bool =
            !newKeys.isEmpty && unpaired.contains { $0.isInSeeds && !$0.hasOwnID && !$0.hasSeedKey }
        if mayHaveMissedPair, records.level.match.isEmpty {
            report.advise(
                "A changed record of \(records.level.name) that has no id is known only by a text that no other has. "
                    + #"Give each an id or a "match"."#)
        }
        guard !unpaired.isEmpty || !writtenKeys.isEmpty else { return }
        mergedLists.append(
            MergedList(records: records, path: path, unpairedKeys: unpaired.map(\.key), writtenKeys: writtenKeys))
    }

    /// Adds or updates one record, and gives the key of its row if it has one. `newKey` is for one that had none.
    private mutating func apply(
        _ record: CheckedRecord, number: Int, by pairing: Pairing, newKey: Int?, at path: ListPath, isNew: Bool
    ) throws -> Int? {
        let records: RecordScope = pairing.old.scope
        let entry: Entry? = try pairing.oldIndex(of: number).flatMap(pairing.old.entry)
        var key: Int? = newKey
        if let key {
            let createdKey: Int? = pairing.createdKey(matching: record.body)
            try add(
                record, to: records, key: key, returning: entry, createdKey: createdKey, at: path, isReported: !isNew)
        } else if let (row, origin) = entry, row.isRemoved {
            try updateDeleted(row, origin, to: record, in: records)
        } else if let (row, origin) = entry {
            try update(row, origin, to: record, in: records, at: path)
            key = row.key
        }
        if let inference = pairing.inferences[number], let row = try key.flatMap(records.row) ?? entry?.row {
            let remark: String = pairing.explanation(of: inference, for: record)
            report.note(.paired, SeedReport.Line(label: path.label(of: row, in: records), remark: remark))
        }
        return key
    }

    private mutating func finishLists() throws {
        for list in mergedLists {
            for key in list.unpairedKeys { try noteAbsence(ofKey: key, from: list.records, at: list.path) }
            var unique = UniqueCheck(list.records)
            for key in list.writtenKeys {
                guard let row = try list.records.row(key: key), !isSkipped(row, in: list.records, at: list.path) else {
                    continue
                }
                try unique.refuseUpgrade(ifConflictWith: row, label: list.path.label(of: row, in: list.records))
            }
        }
    }
}
