import SeedbedSeeding
import SeedbedStore

/// What applying seeds is to do to each of a server's stores. Working it out reads and changes nothing.
struct SeedingPlan {
    enum Goal {
        /// Seeds only what was never seeded.
        case firstSeeding
        /// An upgrade that gives way to the seeds of replicas that came later.
        case upgradeAtBoot
        case upgrade
        case reset
    }

    /// What the stores hold. A store that is not there, or was never seeded, has no catalog.
    struct Catalogs {
        var writable: Catalog?
        var built: Catalog?
        var prebuilt: Catalog?
        /// Those in the data folders of the same seeds' other datasets. They count until this one has a store.
        var related: [Catalog] = []

        var own: [Catalog] { [writable, built].compactMap(\.self) }
        /// All that know which collections have been private, and what the last manifest said.
        var remembered: [Catalog] { own.isEmpty ? related : own }
    }

    /// What becomes of the store of read-only collections.
    enum BuiltStoreStep: Equatable {
        case keep
        /// A new one takes its place. Unless this is a reset, it has the old one's ids and history.
        case build(continuing: Bool)
        case remove
    }

    let goal: Goal
    /// All the seeds, with every collection private that has to stay so.
    let seeds: Seeds
    /// A mark of the seeds as they were read, by which replicas know them.
    let edition: String
    /// The part of `seeds` that goes into the writable store, and the part that is built.
    let writableSeeds: Seeds
    let readOnlySeeds: Seeds
    let builtStoreStep: BuiltStoreStep
    /// Whether the stores have had a manifest of a later version. Such seeds can open no collection.
    let isOutdated: Bool
    /// Why the plan must not be carried out.
    let refusal: UpgradeRefusal?

    /// `privateNames` are the collections that the running server holds as private.
    init(_ goal: Goal, seeds read: Seeds, catalogs: Catalogs, privateNames: Set<String>, settings: StoreHost.Settings) {
        let storedVersion: Int = catalogs.own.map(\.manifestVersion).max() ?? 0
        self.goal = goal
        edition = read.edition
        isOutdated = goal != .reset && read.version < storedVersion
        refusal =
            isOutdated && goal != .firstSeeding
            ? UpgradeRefusal("the manifest has version \(read.version), and the store already has \(storedVersion).")
            : nil

        var seeds: Seeds = read
        seeds.keepPrivate(asIn: catalogs.remembered, mayOpen: !isOutdated)
        seeds.keepPrivate(privateNames, mayOpen: !isOutdated)
        if isOutdated || seeds.manifest == nil { seeds.manifest = catalogs.own.lastManifest }
        self.seeds = seeds

        func isWritable(_ seed: Seed) -> Bool {
            // What the writable store has stays there, so that making a collection read-only hides none of its edits.
            if catalogs.writable?[seed.name] != nil || seed.access.isPersonal { return true }
            return !seed.access.isReadOnly && !settings.isReadOnly
        }
        let needed: Seeds = seeds.filter { catalogs.prebuilt?[$0.name] == nil }
        writableSeeds = needed.filter(isWritable)
        readOnlySeeds = needed.filter { !isWritable($0) }

        // References are checked against the read-only collections as they will be.
        let skipsBuilding: Bool = settings.skipsReadOnlyCollections && !seeds.hasReferences
        let hasNothingToBuild: Bool = skipsBuilding || readOnlySeeds.collections.isEmpty
        if goal == .reset {
            builtStoreStep = hasNothingToBuild ? .remove : .build(continuing: false)
        } else if skipsBuilding || isOutdated && catalogs.built != nil {
            builtStoreStep = .keep
        } else if Self.isBuilt(readOnlySeeds, in: catalogs.built) {
            builtStoreStep = .keep
        } else {
            builtStoreStep = hasNothingToBuild ? .remove : .build(continuing: true)
        }
    }

    /// The collections that may stop being private.
    var openedNames: [String] { isOutdated ? [] : seeds.openedNames }

    private static func isBuilt(_ seeds: Seeds, in catalog: Catalog?) -> Bool {
        guard let catalog else { return seeds.collections.isEmpty }
        return catalog.collections.count == seeds.collections.count && catalog.manifestVersion == seeds.version
            && catalog.manifest == seeds.manifest && catalog.privateNames == seeds.privateNames
            && seeds.collections.allSatisfy { $0.isApplied(in: catalog) && catalog[$0.name]?.access == $0.access }
    }
}
