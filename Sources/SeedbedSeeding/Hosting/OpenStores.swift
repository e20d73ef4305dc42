import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// A server's open stores and the seeds that they serve, with the one way in which seeds reach them.
struct OpenStores {
    enum Goal {
        /// Seeds only what was never seeded.
        case firstSeeding
        /// An upgrade that gives way to the seeds of replicas that came later.
        case upgradeAtBoot
        case upgrade, reset
    }

    /// What the writable store notes of all the seeds, those in other stores too.
    private typealias Whole = (edition: String, names: [String], opened: [String])

    private struct DryRun: Error { let outcome: StoreHost.Outcome }

    private let settings: StoreHost.Settings
    private let folder: DataFolder
    private(set) var seeds = Seeds()
    private(set) var writable: Store?
    /// Holds the read-only collections.
    private(set) var built: Store?
    private(set) var prebuilt: Store?
    /// The collections that a pre-built store has had as private, and no later one has opened.
    private(set) var privatePrebuiltNames: Set<String> = []

    init(_ settings: StoreHost.Settings, folder: DataFolder) throws {
        self.settings = settings
        self.folder = folder
        try openPrebuilt()
        guard settings.seeds != nil, settings.remote != nil || folder.exists else { return }
        try folder.claim()
        writable = try settings.remote ?? (folder.hasStore ? Store.live(at: folder.storePath) : nil)
        // If this one cannot be read, it is built again.
        built = try? openBuilt()
    }

    private func openBuilt() throws -> Store {
        try Store.prebuilt(at: folder.builtPath, readers: settings.readers, trustsEarlierCheck: true)
    }

    /// Opens the pre-built store's path, for the first time or again. If what is there is bad, nothing changes.
    mutating func openPrebuilt() throws {
        guard let store = try settings.prebuilt?(settings.readers) else { return }
        for collection in try store.read(\.catalog.collections) {
            if collection.access.isPrivate {
                privatePrebuiltNames.insert(collection.name)
            } else if collection.access.isDeclaredPublic {
                privatePrebuiltNames.remove(collection.name)
            } else if privatePrebuiltNames.contains(collection.name) {
                log(#"\#(collection.name) stays private until a store is built with "private": false for it."#)
            }
        }
        prebuilt = store
    }

    /// The writable store's, once it has been seeded.
    var catalog: Catalog? { get throws { try writable?.read { $0.catalog.isBlank ? nil : $0.catalog } } }

    var holdsData: Bool { built != nil || (try? catalog) != nil }

    /// Reads the seeds, builds the read-only ones aside, commits the writable ones, and only then lets the build take
    /// its place, so that a failure at any step changes no data.
    mutating func apply(_ goal: Goal, dataset: String? = nil, isDryRun: Bool = false) throws -> StoreHost.Outcome {
        let catalogs: [Catalog] = try [catalog, built?.read(\.catalog)].compactMap(\.self)
        // The first store of a dataset knows what the seeds' other stores do.
        let memory: [Catalog] = catalogs.isEmpty ? folder.catalogsOfSameSource : catalogs
        let summaries = FileSummaries(keptAt: folder.summariesPath)
        guard var new = try read(for: goal, dataset: dataset, summaries: summaries, remembering: memory) else {
            return StoreHost.Outcome()
        }
        let edition: String = new.edition
        let version: Int = catalogs.map(\.manifestVersion).max() ?? 0
        let isOutdated: Bool = goal != .reset && new.version < version
        new.keepPrivate(asIn: memory, mayOpen: !isOutdated)
        new.keepPrivate(seeds.privateNames, mayOpen: !isOutdated)
        if isOutdated || new.manifest == nil { new.manifest = catalogs.lastManifest }
        // A collection closes at once and for good, even if the rest of the seeds cannot be applied.
        if !isDryRun { seeds.privateNames.formUnion(new.privateNames) }
        var isApplied = false
        defer { if !isApplied && !isDryRun && !isOutdated { storePrivacy(of: new) } }
        if !new.problems.isEmpty { try new.build(at: nil) }
        if !isDryRun {
            try folder.claim()
            summaries.save()
        }
        guard !isOutdated || goal == .firstSeeding else {
            throw UpgradeRefusal("the manifest has version \(new.version), and the store already has \(version).")
        }

        // What the writable store has stays there, so that making a collection read-only hides none of its edits.
        let (supplied, stored) = (try prebuilt?.read(\.catalog), try catalog)
        func isWritable(_ seed: Seed) -> Bool {
            stored?[seed.name] != nil || seed.access.isPersonal || !(seed.access.isReadOnly || settings.isReadOnly)
        }
        let needed: Seeds = new.filter { supplied?[$0.name] == nil }
        let readOnly: Seeds = needed.filter { !isWritable($0) }
        let rebuilds: Bool = try goal == .reset || !(isOutdated && built != nil) && !isBuilt(readOnly)
        let staged: String? = isDryRun ? nil : "\(folder.path)/.readonly.partial"
        defer { if let staged { unlink(staged) } }
        let builds: Bool = rebuilds && !settings.skipsReadOnlyCollections && !readOnly.collections.isEmpty
        let reports: [SeedReport] =
            builds ? try readOnly.rebuild(at: staged, previous: goal == .reset ? nil : built) : []

        let all: Whole = (edition, new.collections.map(\.name), isOutdated ? [] : new.openedNames)
        var outcome: StoreHost.Outcome = try commit(needed.filter(isWritable), of: all, goal, isDryRun: isDryRun)
        isApplied = true
        (outcome.reports, outcome.notes) = (outcome.reports + reports, new.notes + outcome.notes)
        guard let staged else { return outcome }
        seeds = new
        if builds {
            guard rename(staged, folder.builtPath) == 0 else { throw Failure.system("write \(folder.builtPath)") }
            built = try openBuilt()
        } else if goal == .reset || rebuilds && !settings.skipsReadOnlyCollections {
            unlink(folder.builtPath)
            built = nil
        }
        return outcome
    }

    private func storePrivacy(of seeds: Seeds) {
        guard let stored = try? catalog, !seeds.privateNames.isSubset(of: stored.privateNames) else { return }
        try? writable?.write { $0.catalog.privateNames.formUnion(seeds.privateNames) }
    }

    /// For when the seeds cannot be read: serves what was served last, as it was.
    mutating func recallSeeds() throws {
        let stored: Catalog? = try catalog
        let last: [StoredCollection] =
            try (stored?.served.compactMap { stored?[$0] } ?? []) + (built?.read(\.catalog.collections) ?? [])
        seeds.collections = last.map { Seed(schema: $0.schema, access: $0.access, source: nil) }
        seeds.dataset = stored?.dataset
    }

    /// A store keeps its dataset until it is reset.
    private func read(
        for goal: Goal, dataset asked: String?, summaries: FileSummaries, remembering catalogs: [Catalog]
    ) throws -> Seeds? {
        guard let source = settings.seeds else { return nil }
        var dataset: String? = asked ?? settings.dataset
        if goal != .reset, let catalog = try catalog, catalog.dataset != dataset {
            let reason =
                "the store holds \(catalog.dataset.map { "the dataset \($0)" } ?? "no dataset"), and only a reset "
                + "changes that: seedbed seed --reset --yes."
            guard asked == nil else { throw UpgradeRefusal(reason) }
            if dataset != nil && goal != .upgrade { log(reason) }
            dataset = catalog.dataset
        }
        func read(lastManifest: JSON?) throws -> Seeds {
            try SeedReader.read(
                source, dataset: dataset, idField: settings.idField, summaries: summaries, lastManifest: lastManifest)
        }
        // Seeds that replicas brought before there was a manifest are whole without one.
        if let editions = catalogs.first?.editions, !editions.isEmpty, let alone = try? read(lastManifest: nil),
            alone.manifest != nil || editions.contains(alone.edition)
        {
            return alone
        }
        return try read(lastManifest: catalogs.lastManifest)
    }

    private func isBuilt(_ seeds: Seeds) throws -> Bool {
        guard let catalog = try built?.read(\.catalog) else { return seeds.collections.isEmpty }
        return catalog.collections.count == seeds.collections.count && catalog.manifestVersion == seeds.version
            && catalog.manifest == seeds.manifest && catalog.privateNames == seeds.privateNames
            && seeds.collections.allSatisfy { $0.isApplied(in: catalog) && catalog[$0.name]?.access == $0.access }
    }

    private mutating func commit(
        _ seeds: Seeds, of all: Whole, _ goal: Goal, isDryRun: Bool
    ) throws -> StoreHost.Outcome {
        func change(_ transaction: Transaction) throws -> StoreHost.Outcome {
            let outcome: StoreHost.Outcome = try write(seeds, of: all, goal, in: transaction, isDryRun: isDryRun)
            guard !isDryRun else { throw DryRun(outcome: outcome) }
            return outcome
        }
        do {
            if let writable { return try writable.write(change) }
            guard !seeds.collections.isEmpty else { return StoreHost.Outcome() }
            let outcome: StoreHost.Outcome = try folder.makeStore(isKept: !isDryRun, change)
            writable = try Store.live(at: folder.storePath)
            return outcome
        } catch let dryRun as DryRun {
            return dryRun.outcome
        }
    }

    /// All of this is decided under the writer's lock, since replicas boot together and clients go on writing.
    private func write(
        _ seeds: Seeds, of all: Whole, _ goal: Goal, in transaction: Transaction, isDryRun: Bool
    ) throws -> StoreHost.Outcome {
        var outcome = StoreHost.Outcome()
        let isAskedFor: Bool = goal == .upgrade || goal == .reset
        if settings.remote != nil, !isAskedFor, seeds.isSuperseded(as: all.edition, in: transaction.catalog) {
            outcome.notes = [
                "Other replicas have brought newer seeds, so the store is served as it "
                    + "is. To go back, run seedbed seed."
            ]
            return outcome
        }
        if goal == .reset, let writable, !writable.isRemote, !isDryRun, !settings.isEphemeral {
            outcome.backup = try folder.save(writable, before: "reset")
        }
        if goal == .reset, settings.isEphemeral { try People(transaction).eraseEveryone() }
        let isBlank: Bool = transaction.catalog.isBlank
        let due: Seeds = try seeds.filter { try goal != .firstSeeding || $0.isAwaited(in: transaction) }
        outcome.reports = try due.apply(in: transaction, isReset: goal == .reset)
        let isPart: Bool = isPart(seeds, named: all.names, of: transaction.catalog, goal)
        record(seeds, of: all, isPart: isPart, in: &transaction.catalog)
        let behind: [String] = seeds.collections.filter { !$0.isApplied(in: transaction.catalog) }.map(\.name)
        guard behind.isEmpty else {
            outcome.notes = [
                "The seeds of \(behind.joined(separator: ", ")) differ from those "
                    + "applied, and the data stays as it is. "
                    + "To apply them, start with --upgrade or run seedbed seed (--dry-run shows the plan)."
            ]
            return outcome
        }
        transaction.catalog.manifestVersion = max(
            seeds.version, goal == .reset ? 0 : transaction.catalog.manifestVersion)
        if isBlank || goal == .reset { transaction.catalog.dataset = seeds.dataset }
        if !isPart { transaction.catalog.isFromBundledSeeds = seeds.isBundled }
        return outcome
    }

    /// Whether the collections that these seeds leave out stay served. Only an upgrade takes a collection away from
    /// other replicas, and not one that names a single file of the seeds.
    private func isPart(_ seeds: Seeds, named names: [String], of catalog: Catalog, _ goal: Goal) -> Bool {
        guard settings.remote != nil, goal != .reset, !catalog.served.allSatisfy(names.contains) else { return false }
        return goal == .firstSeeding || seeds.fileName != nil && seeds.fileName != catalog.seedFile
    }

    /// Notes in the catalog all that takes effect with no upgrade.
    private func record(_ seeds: Seeds, of all: Whole, isPart: Bool, in catalog: inout Catalog) {
        var seeds: Seeds = seeds
        // Another replica may have closed a collection since the seeds were read.
        seeds.keepPrivate(catalog.privateNames.subtracting(all.opened), mayOpen: false)
        for seed in seeds.collections { seed.applySettings(to: &catalog) }
        catalog.privateNames = seeds.privateNames
        catalog.manifest = seeds.manifest ?? catalog.manifest
        catalog.wasWritable = true
        guard !isPart else {
            catalog.served += all.names.filter { !catalog.served.contains($0) }
            return
        }
        catalog.served = all.names
        catalog.seedFile = seeds.fileName
        if settings.remote != nil {
            catalog.editions = catalog.editions.filter { $0 != all.edition }.suffix(99) + [all.edition]
        }
    }
}
