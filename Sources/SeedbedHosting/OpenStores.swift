import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore

/// A server's open stores and the seeds that they serve, with the one way in which seeds reach them.
struct OpenStores {
    /// Thrown to roll a transaction back and keep its outcome.
    private struct DryRun: Error { let outcome: StoreHost.Outcome }

    private let settings: StoreHost.Settings
    private let folder: DataFolder
    private var environment: Environment { folder.environment }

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
        do {
            try folder.claim()
            writable = try settings.remote ?? (folder.hasStore ? openWritable() : nil)
        } catch is DataFolder.InUse where settings.isForDryRun {
            writable = try folder.hasStore ? folder.peek() : nil
        }
        // If this one cannot be read, it is built again.
        built = try? openBuilt()
    }

    /// The writable store's, once it has been seeded.
    var catalog: Catalog? { get throws { try writable?.read { $0.catalog.isBlank ? nil : $0.catalog } } }

    var holdsData: Bool { built != nil || (try? catalog) != nil }

    /// Opens the pre-built store's path, for the first time or again. If what is there is bad, nothing changes.
    mutating func openPrebuilt() throws {
        guard let path = settings.prebuiltPath else { return }
        let store: Store = try folder.openPrebuilt(at: path)
        for collection in try store.read(\.catalog.collections) {
            if collection.access.isPrivate {
                privatePrebuiltNames.insert(collection.name)
            } else if collection.access.isDeclaredPublic {
                privatePrebuiltNames.remove(collection.name)
            } else if privatePrebuiltNames.contains(collection.name) {
                environment.log(
                    #"\#(collection.name) stays private until a store is built with "private": false for it."#)
            }
        }
        prebuilt = store
    }

    /// Reads the seeds, makes a `SeedingPlan` and carries it out.
    mutating func apply(
        _ goal: SeedingPlan.Goal, dataset: String? = nil, isDryRun: Bool = false, reportsEverything: Bool = false
    ) throws -> StoreHost.Outcome {
        guard let source = settings.seeds else { return StoreHost.Outcome() }
        let summaries = FileSummaries(keptAt: folder.summariesPath)
        let earlier = EarlierReadings(
            in: goal == .reset ? [] : try catalogs().own.flatMap(\.collections), isUpgrade: goal != .firstSeeding)
        var read: Seeds = try read(
            source, dataset: chooseDataset(for: goal, asked: dataset), summaries: summaries, earlier: earlier)
        read.reportsEverything = reportsEverything
        let plan = SeedingPlan(
            goal, seeds: read, catalogs: try catalogs(), privateNames: seeds.privateNames, settings: settings)
        guard !isDryRun else { return try rehearse(plan) }

        // A collection closes at once and for good, even if the rest of the plan cannot be carried out.
        seeds.privateNames.formUnion(plan.seeds.privateNames)
        do {
            try throwProblems(of: plan.seeds)
            try folder.claim()
            summaries.save()
            return try carryOut(plan)
        } catch {
            if !plan.isOutdated { storePrivateNames(of: plan.seeds) }
            throw error
        }
    }

    /// For when the seeds cannot be read: serves what was served last, as it was.
    mutating func recallSeeds() throws {
        let stored: Catalog? = try catalog
        let writableCollections: [StoredCollection] = stored?.served.compactMap { stored?[$0] } ?? []
        let builtCollections: [StoredCollection] = try built?.read(\.catalog.collections) ?? []
        seeds.collections = (writableCollections + builtCollections).map {
            Seed(schema: $0.schema, access: $0.access, source: nil)
        }
        seeds.dataset = stored?.dataset
    }

    // MARK: Reading

    private func openWritable() throws -> Store { try Store.live(at: folder.storePath, environment: environment) }

    private func openBuilt() throws -> Store {
        try Store.prebuilt(
            at: folder.builtPath, trustsEarlierCheck: true, environment: environment)
    }

    private func catalogs() throws -> SeedingPlan.Catalogs {
        var catalogs = SeedingPlan.Catalogs(
            writable: try catalog, built: try built?.read(\.catalog), prebuilt: try prebuilt?.read(\.catalog))
        if catalogs.own.isEmpty { catalogs.related = folder.catalogsOfSameSource }
        return catalogs
    }

    /// A store keeps its dataset until it is reset.
    private func chooseDataset(for goal: SeedingPlan.Goal, asked: String?) throws -> String? {
        let wanted: String? = asked ?? settings.dataset
        guard goal != .reset, let catalog = try catalog, catalog.dataset != wanted else { return wanted }
        let held: String = catalog.dataset.map { "the dataset \($0)" } ?? "no dataset"
        let reason = "the store holds \(held), and only a reset changes that: seedbed seed --reset --yes."
        guard asked == nil else { throw UpgradeRefusal(reason) }
        if wanted != nil && goal != .upgrade { environment.log(reason) }
        return catalog.dataset
    }

    /// Where the manifest's file is missing, the one that the stores remember stands in.
    private func read(
        _ source: SeedFolder, dataset: String?, summaries: FileSummaries, earlier: EarlierReadings
    ) throws -> Seeds {
        func read(lastManifest: JSON?) throws -> Seeds {
            try SeedReader.read(
                source, dataset: dataset, options: settings.reading, summaries: summaries, lastManifest: lastManifest,
                earlier: earlier)
        }
        let remembered: [Catalog] = try catalogs().remembered
        // Seeds that replicas brought before there was a manifest are whole without one.
        let editions: [String] = remembered.first?.editions ?? []
        if !editions.isEmpty, let alone = try? read(lastManifest: nil),
            alone.manifest != nil || editions.contains(alone.edition)
        {
            return alone
        }
        return try read(lastManifest: remembered.lastManifest)
    }

    /// If some files could not be read, throws their problems together with those in the other files' records.
    private func throwProblems(of seeds: Seeds) throws {
        if !seeds.problems.isEmpty { try seeds.build(at: nil, environment: environment) }
    }

    // MARK: Changing

    /// Builds the read-only collections aside, commits the writable ones, and only then lets the build take its place,
    /// so that a failure at any step changes no data.
    private mutating func carryOut(_ plan: SeedingPlan) throws -> StoreHost.Outcome {
        if let refusal = plan.refusal { throw refusal }
        let staged = "\(folder.path)/.readonly.partial"
        defer { unlink(staged) }
        let builtReports: [SeedReport] = try buildReadOnly(plan, at: staged)
        let outcome: StoreHost.Outcome = try updateWritable(plan, others: otherStores(plan, staged: staged))
        seeds = plan.seeds
        switch plan.builtStoreStep {
        case .keep: break
        case .build:
            guard rename(staged, folder.builtPath) == 0 else { throw Failure.system("write \(folder.builtPath)") }
            built = try openBuilt()
        case .remove:
            unlink(folder.builtPath)
            built = nil
        }
        return outcome.adding(builtReports, notesOf: plan.seeds)
    }

    /// Does the same work, and keeps none of it.
    private func rehearse(_ plan: SeedingPlan) throws -> StoreHost.Outcome {
        try throwProblems(of: plan.seeds)
        if let refusal = plan.refusal { throw refusal }
        let staged = partialPath(in: environment.scratchFolder)
        defer { unlink(staged) }
        let builtReports: [SeedReport] = try buildReadOnly(plan, at: plan.seeds.hasReferences ? staged : nil)
        var update = WritableStoreUpdate(
            plan: plan, settings: settings, built: built, others: try otherStores(plan, staged: staged))
        var outcome = StoreHost.Outcome()
        if let writable, writable.isWritable {
            try update.prepare(reading: writable)
            do { try writable.write { throw DryRun(outcome: try update.apply(in: $0)) } } catch let dryRun as DryRun {
                outcome = dryRun.outcome
            }
        } else if let writable {
            // Another process owns it, and must not have its writes held up.
            outcome = try writable.withCopy(update.apply)
        } else if !plan.writableSeeds.collections.isEmpty {
            outcome = try Store.make(at: nil, environment: environment, update.apply)
        }
        return outcome.adding(builtReports, notesOf: plan.seeds)
    }

    private func buildReadOnly(_ plan: SeedingPlan, at path: String?) throws -> [SeedReport] {
        guard case .build(let isContinuing) = plan.builtStoreStep else { return [] }
        return try plan.readOnlySeeds.rebuild(at: path, previous: isContinuing ? built : nil, environment: environment)
    }

    /// The read-only stores as they will be, if some reference may lead into one or out of it.
    private func otherStores(_ plan: SeedingPlan, staged: String) throws -> [Store] {
        guard plan.seeds.hasReferences else { return [] }
        guard case .build = plan.builtStoreStep else { return [prebuilt, built].compactMap(\.self) }
        return [prebuilt, try Store.prebuilt(at: staged, environment: environment)].compactMap(\.self)
    }

    private mutating func updateWritable(_ plan: SeedingPlan, others: [Store]) throws -> StoreHost.Outcome {
        var update = WritableStoreUpdate(plan: plan, settings: settings, built: built, others: others)
        guard let store = writable else {
            guard !plan.writableSeeds.collections.isEmpty else { return StoreHost.Outcome() }
            let outcome: StoreHost.Outcome = try folder.makeStore(update.apply)
            writable = try openWritable()
            return outcome
        }
        if plan.goal != .reset || !settings.isEphemeral { try update.prepare(reading: store) }
        let savesBackup: Bool = plan.goal == .reset && !store.isRemote && !settings.isEphemeral
        return try store.write { transaction in
            // Under the writer's lock, so that no write falls between the backup and the reset.
            let backup: String? = savesBackup ? try folder.save(store, before: "reset") : nil
            var outcome: StoreHost.Outcome = try update.apply(in: transaction)
            outcome.backup = backup
            return outcome
        }
    }

    private func storePrivateNames(of seeds: Seeds) {
        guard let stored = try? catalog, !seeds.privateNames.isSubset(of: stored.privateNames) else { return }
        try? writable?.write { $0.catalog.privateNames.formUnion(seeds.privateNames) }
    }
}

extension StoreHost.Outcome {
    fileprivate func adding(_ builtReports: [SeedReport], notesOf seeds: Seeds) -> Self {
        Self(reports: reports + builtReports, notes: seeds.notes + notes, backup: backup)
    }
}
