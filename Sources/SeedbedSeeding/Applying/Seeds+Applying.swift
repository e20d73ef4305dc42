import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seed {
    package func isApplied(in catalog: Catalog) -> Bool {
        guard let stored = catalog[name] else { return false }
        return stored.seedDigest == source?.digest && (try? stored.has(schema(keepingIDsOf: stored.schema))) == true
    }

    /// Stores the settings that take effect with no upgrade.
    package func applySettings(to catalog: inout Catalog) {
        catalog.update(name) { stored in
            stored.access = access
            stored.coreData = coreData
            if stored.reading == nil, stored.seedDigest == source?.digest { stored.reading = source?.reading.stored }
        }
    }

    /// Whether a plain boot may seed the collection: it is new, or it has had no seeds and no records and has changed.
    package func needsFirstSeeding(in transaction: Transaction) throws -> Bool {
        guard let records = try transaction.records(of: name) else { return true }
        return try transaction.catalog[name]?.seedDigest == nil && records.totals.records == 0
            && !isApplied(in: transaction.catalog)
    }
}

extension Seeds {
    /// The collections whose records or schemas `apply` would change.
    package func namesToApply(in catalog: Catalog, isReset: Bool) -> Set<String> {
        Set(collections.filter { isReset || !$0.isApplied(in: catalog) }.map(\.name))
    }

    /// First seeding, upgrade and reset in one. Whatever it throws, the transaction must not commit.
    @discardableResult
    package func apply(
        in transaction: Transaction, isReset: Bool = false, copyCheck: CopyCheck = CopyCheck()
    ) throws -> [SeedReport] {
        var problems: [String] = problems
        var reports: [SeedReport] = []
        let changing: Set<String> = namesToApply(in: transaction.catalog, isReset: isReset)
        for seed in collections {
            let application = SeedApplication(
                seed: seed, transaction: transaction, isReset: isReset, copyCheck: copyCheck)
            do {
                reports.append(try application.run(reportingEverything: reportsEverything))
            } catch let found as SeedProblems {
                problems += found.lines
            }
        }
        guard problems.isEmpty else { throw SeedProblems(problems) }
        let own = Set(names)
        func records(of name: String) throws -> RecordScope? { try transaction.records(of: name) }
        try checkReferences(in: records) { from, to in
            own.contains(to) && (changing.contains(from) || changing.contains(to))
        }
        guard isReset else { return reports }
        for stored in transaction.catalog.collections where !own.contains(stored.name) {
            try CollectionTables(transaction).empty(stored.name)
        }
        try IdempotencyLog(transaction).forgetSharedKeys()
        return reports
    }
}
