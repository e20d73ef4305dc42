import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seed {
    package func isApplied(in catalog: Catalog) -> Bool {
        guard let stored = catalog[name] else { return false }
        return stored.has(schema) && stored.seedDigest == source?.digest
    }

    /// Stores the settings that take effect with no upgrade.
    package func applySettings(to catalog: inout Catalog) {
        catalog.update(name) { stored in
            stored.access = access
            stored.coreData = coreData
        }
    }

    /// Whether a plain boot may seed the collection: it is new, or it has had no seeds and no records and has changed.
    package func needsFirstSeeding(in transaction: Transaction) throws -> Bool {
        guard let records = try transaction.records(of: name) else { return true }
        return try transaction.catalog[name]?.seedDigest == nil && records.totals.records == 0
            && !isApplied(in: transaction.catalog)
    }

    fileprivate func apply(in transaction: Transaction, isReset: Bool) throws -> SeedReport {
        let isDue: Bool = isReset || !isApplied(in: transaction.catalog)
        let report: SeedReport = isDue ? try applyRecords(in: transaction, isReset: isReset) : SeedReport(name)
        applySettings(to: &transaction.catalog)
        return report
    }

    private func applyRecords(in transaction: Transaction, isReset: Bool) throws -> SeedReport {
        let stored: StoredCollection? = transaction.catalog[name]
        guard isReset || source != nil || stored?.seedDigest == nil else {
            throw UpgradeRefusal("\(name) has no seed file any more. Put it back, or write [] in it to empty it.")
        }
        var schema: CollectionSchema = schema
        var change: SchemaChange?
        if let stored {
            // A migration may have spelt the stored schema out, and that form stands until the manifest changes.
            if !isReset, stored.has(schema) { schema = stored.schema }
            if stored.schema.text != schema.text { change = SchemaChange(old: stored.schema, new: schema) }
        }

        let tables = CollectionTables(transaction)
        let inserter = SeedInserter(schema.root, isEmpty: false)
        try change?.refuseLosses(in: transaction, isReset: isReset)
        if isReset { try tables.empty(name) }
        let records: RecordScope = try tables.define(schema)
        try change?.moveChildren(of: records, inserter: inserter)

        var (report, shapes) =
            try stored == nil || isReset
            ? fill(records) : merge(into: records, formerSchema: change?.old, inserter: inserter)
        if stored?.schemaBeforeMigration != nil, change != nil {
            report.advise(#"Times are now kept as written, unless their field says "precision": "second"."#)
        }
        for note in schema.unseenFields(among: shapes) { transaction.environment.log(note) }
        transaction.catalog.update(name) { collection in
            collection.shapes = shapes
            collection.seedDigest = source?.digest
        }
        return report
    }

    private func fill(_ records: RecordScope) throws -> (SeedReport, [InferredShape]) {
        var shapes: [InferredShape] = try SeedInserter.seedEmpty(self, in: records)
        // Only now are there defaults that could repeat a unique value.
        if records.level.flattened.flatMap(\.filledFields).contains(where: \.isUnique) {
            shapes = try StoredRecordCheck.run(on: records, shapes: shapes, isSchemaNew: true)
        }
        var report = SeedReport(name)
        report.isFirst = true
        report.count(.added, try records.totals.records)
        return (report, shapes)
    }

    private func merge(
        into records: RecordScope, formerSchema: CollectionSchema?, inserter: SeedInserter
    ) throws -> (SeedReport, [InferredShape]) {
        var merge = Merge(self, formerSchema: formerSchema, inserter: inserter)
        let seedShapes: [InferredShape] = try merge.run(on: records)
        let shapes = try StoredRecordCheck.run(on: records, shapes: seedShapes, isSchemaNew: formerSchema != nil)
        return (merge.report, shapes)
    }
}

extension Seeds {
    /// First seeding, upgrade and reset in one. Whatever it throws, the transaction must not commit.
    @discardableResult
    package func apply(in transaction: Transaction, isReset: Bool = false) throws -> [SeedReport] {
        var problems: [String] = problems
        var reports: [SeedReport] = []
        for seed in collections {
            do { reports.append(try seed.apply(in: transaction, isReset: isReset)) } catch let found as SeedProblems {
                problems += found.lines
            }
        }
        guard problems.isEmpty else { throw SeedProblems(problems) }
        guard isReset else { return reports }
        for stored in transaction.catalog.collections where !reports.contains(where: { $0.collection == stored.name }) {
            try CollectionTables(transaction).empty(stored.name)
        }
        try IdempotencyLog(transaction).forgetSharedKeys()
        return reports
    }
}

extension CollectionSchema {
    /// A note for each field that the settings of an open level name and no record has, which is most likely a typo.
    fileprivate func unseenFields(among shapes: [InferredShape]) -> [String] {
        var notes: [String] = []
        for level in root.flattened where level.fields.isOpen {
            let fields: KnownFields = level.knownFields(among: shapes)
            let seenNames: [String] = fields.all.filter { $0.declaration == nil }.map(\.key.utf8.text)
            guard !seenNames.isEmpty, !fields.isPartial else { continue }
            let namedKeys: [JSON] = level.match + level.sort.compactMap(\.path.first) + [level.idKey]
            for key in namedKeys where key != "id" && fields[key] == nil {
                let advice: String = suggestion(for: key.utf8.text, among: seenNames)
                notes.append("\(level.name): no seed record has the field \(key). \(advice)")
            }
        }
        return notes
    }
}
