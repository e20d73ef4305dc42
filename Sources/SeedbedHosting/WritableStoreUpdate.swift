import SeedbedSeeding
import SeedbedStore

/// Carries out the part of a `SeedingPlan` that is for the writable store. Replicas boot together and clients go on
/// writing, so whatever depends on that store's contents is decided here, inside its transaction.
struct WritableStoreUpdate {
    let plan: SeedingPlan
    let settings: StoreHost.Settings
    /// The store of read-only collections, for those that stop being so.
    let built: Store?
    /// The stores that will serve the other collections, in the order in which they count.
    let others: [Store]
    private(set) var copyCheck = CopyCheck()

    private var seeds: Seeds { plan.writableSeeds }
    private var isReset: Bool { plan.goal == .reset }
    private var isRemote: Bool { settings.remote != nil }

    /// Does what it can of the work beforehand, so that writes do not wait for it.
    mutating func prepare(reading store: Store) throws {
        guard plan.goal != .firstSeeding, try !givesWay(to: store.read(\.catalog)) else { return }
        copyCheck = try CopyCheck(of: seeds, in: store)
    }

    func apply(in transaction: Transaction) throws -> StoreHost.Outcome {
        var outcome = StoreHost.Outcome()
        if givesWay(to: transaction.catalog) {
            outcome.notes = [
                "Other replicas have brought newer seeds, so the store is served as it is. To go back, run seedbed seed."
            ]
            return outcome
        }
        if isReset, settings.isEphemeral { try People(transaction).eraseEveryone() }
        if plan.goal != .firstSeeding { try People(transaction).eraseStandInsIfUnneeded() }
        let wasBlank: Bool = transaction.catalog.isBlank
        let due: Seeds =
            plan.goal == .firstSeeding ? try seeds.filter { try $0.needsFirstSeeding(in: transaction) } : seeds
        if !isReset { try takeOverBuiltCollections(in: transaction) }
        let changing: Set<String> = due.namesToApply(in: transaction.catalog, isReset: isReset)
        outcome.reports = try due.apply(in: transaction, isReset: isReset, copyCheck: copyCheck)
        try checkReferences(in: transaction, changing: changing, checked: Set(due.names))

        let isPartial: Bool = leavesOthersServed(in: transaction.catalog)
        noteSettings(in: &transaction.catalog)
        noteServedCollections(in: &transaction.catalog, isPartial: isPartial)
        let unapplied: [String] = seeds.filter { !$0.isApplied(in: transaction.catalog) }.names
        guard unapplied.isEmpty else {
            outcome.notes = [
                "The seeds of \(unapplied.joined(separator: ", ")) differ from those applied, and the data stays as it "
                    + "is. To apply them, start with --upgrade or run seedbed seed (--dry-run shows the plan)."
            ]
            return outcome
        }
        transaction.catalog.manifestVersion =
            isReset ? seeds.version : max(seeds.version, transaction.catalog.manifestVersion)
        if wasBlank || isReset { transaction.catalog.dataset = seeds.dataset }
        if !isPartial { transaction.catalog.isFromBundledSeeds = seeds.isBundled }
        return outcome
    }

    /// For the references that lead out of what was just applied, or into it.
    private func checkReferences(in transaction: Transaction, changing: Set<String>, checked: Set<String>) throws {
        let (readOnly, writable) = (Set(plan.readOnlySeeds.names), Set(seeds.names))
        var changed: Set<String> = changing
        if case .build = plan.builtStoreStep { changed.formUnion(readOnly) }
        var reads: [Transaction] = []
        defer { for (store, read) in zip(others, reads) { try? store.endRead(read) } }
        for store in others { reads.append(try store.beginRead()) }
        func records(of name: String) throws -> RecordScope? {
            try (writable.contains(name) ? [transaction] : reads).compactMap { try $0.records(of: name) }.first
        }
        try plan.seeds.checkReferences(in: records) { from, to in
            let areInOneStep: Bool = checked.isSuperset(of: [from, to]) || readOnly.isSuperset(of: [from, to])
            return !areInOneStep && !changed.isDisjoint(with: [from, to])
        }
    }

    private func givesWay(to catalog: Catalog) -> Bool {
        let isBoot: Bool = plan.goal == .firstSeeding || plan.goal == .upgradeAtBoot
        return isRemote && isBoot && seeds.isSuperseded(as: plan.edition, in: catalog)
    }

    /// A collection that stops being read-only keeps its ids.
    private func takeOverBuiltCollections(in transaction: Transaction) throws {
        let names: [String] = seeds.names.filter { transaction.catalog[$0] == nil }
        guard !names.isEmpty else { return }
        try built?.read { source in
            for name in names { try CollectionTables(transaction).takeOver(name, from: source) }
        }
    }

    /// Whether collections that these seeds leave out stay served. Only an upgrade takes a collection away from other
    /// replicas, and not one that names a single file of the seeds.
    private func leavesOthersServed(in catalog: Catalog) -> Bool {
        guard isRemote, !isReset, !Set(catalog.served).isSubset(of: plan.seeds.names) else { return false }
        let namesOneFile: Bool = seeds.fileName != nil && seeds.fileName != catalog.seedFile
        return plan.goal == .firstSeeding || namesOneFile
    }

    /// These take effect with no upgrade.
    private func noteSettings(in catalog: inout Catalog) {
        var seeds: Seeds = seeds
        // Another replica may have closed a collection since the plan was made.
        seeds.keepPrivate(catalog.privateNames.subtracting(plan.openedNames), mayOpen: false)
        for seed in seeds.collections { seed.applySettings(to: &catalog) }
        catalog.privateNames = seeds.privateNames
        catalog.manifest = seeds.manifest ?? catalog.manifest
        catalog.wasWritable = true
    }

    /// The writable store lists all the collections, those in other stores too.
    private func noteServedCollections(in catalog: inout Catalog, isPartial: Bool) {
        guard !isPartial else {
            catalog.served += plan.seeds.names.filter { !catalog.served.contains($0) }
            return
        }
        catalog.served = plan.seeds.names
        catalog.seedFile = seeds.fileName
        if isRemote { catalog.editions = catalog.editions.filter { $0 != plan.edition }.suffix(99) + [plan.edition] }
    }
}
