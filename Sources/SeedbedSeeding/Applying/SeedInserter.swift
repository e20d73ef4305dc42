import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedStore

/// Stores seed records with their children, each under a key that leaves room for later seeds to go before it.
final class SeedInserter {
    /// A record late in the file claims an id that was handed out to an earlier one.
    private struct IDsOverlap: Error {}

    /// For each level, the highest key given to a seed, once that is known.
    private var lastKeys: [Int?]

    init(_ root: Level, isEmpty: Bool) { lastKeys = root.flattened.map { _ in isEmpty ? 0 : nil } }

    /// Fills a collection that has never held a record, and gives the shapes of what it holds.
    static func seedEmpty(_ seed: Seed, in records: RecordScope) throws -> [InferredShape] {
        do {
            return try load(seed, into: records, areIDsReserved: false)
        } catch is IDsOverlap {
            try CollectionTables(records.transaction).empty(seed.name)
            try seed.source?.scan { record, _ in
                try IDAllocator(records).reserve(records.level.id(in: record), from: .seed)
            }
            return try load(seed, into: records, areIDsReserved: true)
        }
    }

    /// A key after those of all the seeds at this level. In a person's copy, it is after all the records.
    func nextKey(in records: RecordScope) throws -> Int {
        guard !records.isPersonal else { return try RowWriter(records).nextCreatedKey() }
        let last: Int = try lastKeys[records.level.number] ?? records.highestKey(below: Row.firstCreatedKey)
        let key: Int = max(Row.keyBeforeSeeds, last) + Row.keyStep
        lastKeys[records.level.number] = key
        return key
    }

    /// Stores a record and its children, after all the others.
    private func insert(_ incoming: CheckedRecord, in records: RecordScope, with builder: inout RecordBuilder) throws {
        let key: Int = try nextKey(in: records)
        try RowWriter(records).insert(builder.build(incoming), key: key)
        for index in incoming.children.indices {
            try insert(incoming.children[index] ?? [], in: records.children(index, of: key))
        }
    }

    /// Stores the children of a parent that has none yet.
    func insert(_ incoming: [CheckedRecord], in children: RecordScope) throws {
        for record in incoming { try IDAllocator(children).reserve(record.id, from: .seed) }
        var builder = RecordBuilder(for: children, from: .seed, isEmpty: true)
        for record in incoming { try insert(record, in: children, with: &builder) }
    }

    private static func load(_ seed: Seed, into records: RecordScope, areIDsReserved: Bool) throws -> [InferredShape] {
        let inserter = SeedInserter(records.level, isEmpty: true)
        var builder = RecordBuilder(for: records, from: .seed, isEmpty: true)
        var pass = SeedPass(seed, level: records.level, environment: records.transaction.environment)
        var hasAssignedIDs = false
        do {
            try BulkLoad.fill(records, isSmall: seed.isSmall) {
                try pass.run("Seeding") { incoming, _ in
                    if hasAssignedIDs, !areIDsReserved, let id = incoming.id?.utf8.decimal,
                        try id < records.totals.nextID
                    {
                        throw IDsOverlap()
                    }
                    if incoming.idKind == nil { hasAssignedIDs = true }
                    try inserter.insert(incoming, in: records, with: &builder)
                }
            }
        } catch let error as DatabaseError where error.kind == .constraint {
            // This finds the places of the repeated ids, and throws them.
            pass.suspectsRepeats = true
            try pass.finish()
            throw error
        }
        try pass.finish()
        return pass.validator.shapes
    }
}
