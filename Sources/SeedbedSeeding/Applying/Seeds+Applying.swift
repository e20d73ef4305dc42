import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seed {
    package func isApplied(in catalog: Catalog) -> Bool {
        guard let stored = catalog[name] else { return false }
        return stored.has(schema) && stored.seedDigest == source?.digest
    }

    /// Stores the settings that take effect with no upgrade.
    func applySettings(to catalog: inout Catalog) {
        catalog.update(name) { stored in
            stored.access = access
            stored.coreData = coreData
        }
    }

    /// Whether the collection was never seeded and holds no records, so that a boot may seed it.
    func isAwaited(in transaction: Transaction) throws -> Bool {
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
        for note in schema.unseenFields(among: shapes) { log(note) }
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

    /// Makes a read-only store of exactly these collections, continuing the history and the ids of `previous`.
    /// With no `path` the store lasts only for `use`. A store that ships should not keep the manifest.
    @discardableResult
    package func build(
        at path: String?, previous: Store? = nil, keepsManifest: Bool = false,
        use: (Transaction) throws -> Void = { _ in }
    ) throws -> [SeedReport] {
        try Store.make(at: path, from: previous) { transaction in
            guard !transaction.catalog.wasWritable else {
                throw Failure(
                    "the previous store is a copy of a writable store, whose edits and people's records "
                        + "must not ship. Name an earlier build."
                )
            }
            if let epoch = ProcessInfo.processInfo.environment["SOURCE_DATE_EPOCH"] {
                guard let seconds = epoch.utf8.decimal, seconds < 1 << 36 else {
                    throw Failure("SOURCE_DATE_EPOCH must be a number of seconds since 1970.")
                }
                transaction.now = Timestamp(seconds: seconds)
            }
            // Equal builds share their change tokens, and any difference in content gives other ones.
            let content: [String] = collections.flatMap {
                [$0.name, $0.schema.text.description, $0.source?.digest ?? ""]
            }
            let time: Int = collections.contains(where: \.schema.root.usesTime) ? transaction.now.seconds : 0
            let history = "\(try transaction.clock.mark()) \(time)"
            let mark: Int = SHA256.of(parts: ([history] + content).map { ByteSlice($0.utf8) }).bigEndian
            for stored in transaction.catalog.collections where !collections.contains(where: { $0.name == stored.name })
            {
                try CollectionTables(transaction).remove(stored.name)
            }
            var seeds: Seeds = self
            seeds.keepPrivate(asIn: [transaction.catalog])
            for note in seeds.notes.dropFirst(notes.count) { log(note) }
            let reports: [SeedReport] = try seeds.apply(in: transaction)
            transaction.catalog.privateNames = seeds.privateNames
            transaction.catalog.manifest = keepsManifest ? manifest : nil
            transaction.catalog.manifestVersion = version
            try transaction.clock.beginEpoch(mark: mark)
            try use(transaction)
            return reports
        }
    }

    /// A read-only store holds no edits, so where its ids cannot be carried over it starts afresh, and clients' copies
    /// with it.
    package func rebuild(at path: String?, previous: Store?) throws -> [SeedReport] {
        do { return try build(at: path, previous: previous, keepsManifest: true) } catch let refusal as UpgradeRefusal {
            // Starting afresh would empty a collection whose seed file has gone.
            let stored: Catalog? = try previous?.read(\.catalog)
            guard !collections.contains(where: { $0.source == nil && stored?[$0.name]?.seedDigest != nil }) else {
                throw refusal
            }
            return try build(at: path, keepsManifest: true)
        }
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

extension Level {
    fileprivate var usesTime: Bool {
        flattened.flatMap(\.filledFields).contains { if case .now? = $0.seedFill { true } else { false } }
    }
}
