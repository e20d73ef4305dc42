import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Applies one collection's seeds to a store: it makes or changes the tables, and then fills them or merges into them.
struct SeedApplication {
    private let seed: Seed
    private let transaction: Transaction
    private let isReset: Bool
    private let copyCheck: CopyCheck

    init(seed: Seed, transaction: Transaction, isReset: Bool, copyCheck: CopyCheck) {
        self.seed = seed.continuing(isReset ? nil : transaction.catalog[seed.name])
        self.transaction = transaction
        self.isReset = isReset
        self.copyCheck = copyCheck
    }

    private var name: String { seed.name }

    func run(reportingEverything isWhole: Bool) throws -> SeedReport {
        var report = SeedReport(name, isWhole: isWhole)
        if isReset || !seed.isApplied(in: transaction.catalog) { try applyRecords(report: &report) }
        seed.applySettings(to: &transaction.catalog)
        return report
    }

    private func applyRecords(report: inout SeedReport) throws {
        let stored: StoredCollection? = transaction.catalog[name]
        guard isReset || seed.source != nil || stored?.seedDigest == nil else {
            throw UpgradeRefusal("\(name) has no seed file any more. Put it back, or write [] in it to empty it.")
        }
        // The shared records that are to go on, if there have ever been any.
        let continued: RecordScope? = try transaction.records(of: name).flatMap {
            try !isReset && $0.hasEverHeldRecords ? $0 : nil
        }
        let schema: CollectionSchema = try chooseSchema(
            after: stored, keepsIDFields: continued != nil || stored?.hasCopies == true)
        let change: SchemaChange? = stored.flatMap {
            $0.schema.text == schema.text ? nil : SchemaChange(from: [$0.schema], to: schema)
        }
        if let continued { try change?.refuseLosses(in: continued, newIDKey: schema.root.idKey) }
        if change != nil { report.people = try copyCheck.checkRemainingCopies(against: schema, in: transaction) }

        let tables = CollectionTables(transaction)
        if isReset { try tables.empty(name) }
        let records: RecordScope = try tables.define(schema, isSmall: seed.isSmall)
        var shapes: [InferredShape] =
            try stored == nil || isReset
            ? fill(records, report: &report) : merge(into: records, after: change, report: &report)
        if stored?.schemaBeforeMigration != nil, change != nil {
            report.advise(#"Times are now kept as written, unless their field says "precision": "second"."#)
        }

        try schema.checkIDsWereFound(
            among: shapes, source: seed.source, formerly: continued == nil ? nil : stored?.schema)
        for note in schema.unseenFields(among: shapes) { transaction.environment.log(note) }
        if let stored, continued != nil { schema.keepIDShapes(of: stored, in: &shapes) }
        if stored?.seedDigest == nil || isReset { report.origin = seed.origin(under: schema, ids: shapes[0].ids) }
        transaction.catalog.update(name) { collection in
            collection.reading = seed.source?.reading.stored
            collection.shapes = shapes
            collection.seedDigest = seed.source?.digest
        }
    }

    private func chooseSchema(after stored: StoredCollection?, keepsIDFields: Bool) throws -> CollectionSchema {
        let schema: CollectionSchema = try seed.schema(
            inferringIDsBeside: keepsIDFields ? stored?.schema : nil, environment: transaction.environment)
        // A migration may have spelt the stored schema out, and that form stands until the manifest changes.
        guard let stored, !isReset, stored.has(schema) else { return schema }
        return stored.schema
    }

    private func fill(_ records: RecordScope, report: inout SeedReport) throws -> [InferredShape] {
        var shapes: [InferredShape] = try SeedInserter.seedEmpty(seed, in: records)
        // Only now are there defaults that could repeat a unique value.
        if records.level.flattened.flatMap(\.filledFields).contains(where: \.isUnique) {
            shapes = try StoredRecordCheck.run(on: records, shapes: shapes, isSchemaNew: true)
        }
        report.isFirst = true
        report.count(.added, try records.totals.records)
        return shapes
    }

    private func merge(
        into records: RecordScope, after change: SchemaChange?, report: inout SeedReport
    ) throws -> [InferredShape] {
        let inserter = SeedInserter(records.level, isEmpty: false)
        try change?.carry(records, inserter: inserter)
        report.changesSchema = change != nil
        var merge = Merge(of: records.level, formerSchema: change?.old, inserter: inserter, report: report)
        let seedShapes: [InferredShape] = try merge.run(seed, on: records)
        report = merge.report
        return try StoredRecordCheck.run(on: records, shapes: seedShapes, isSchemaNew: change != nil)
    }
}

extension Seed {
    /// Where its records were found, and which field is the id.
    fileprivate func origin(under schema: CollectionSchema, ids: IDShape) -> String? {
        let key: String = schema.root.idKey.brief
        guard let source, let place = source.whereabouts else { return nil }
        let line =
            "\(name): the records are in \(place), and \(ids.hasOwnIDs ? "the ids are in" : "they are numbered in") \(key)."
        return ([line] + source.remarks).joined(separator: "\n")
    }
}
