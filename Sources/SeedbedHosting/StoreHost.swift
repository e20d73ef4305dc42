import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// Keeps a server's stores in step with its seeds, and says which store serves each collection.
package final class StoreHost: Sendable {
    package struct Settings: Sendable {
        /// Nil to serve only the pre-built store.
        package var seeds: SeedFolder?
        package var dataset: String?
        package var reading = SeedReader.Options()
        /// The store that `--store` names.
        package var prebuiltPath: String?
        /// Takes the place of the writable store in the data folder.
        package var remote: Store?
        package var isReadOnly = false
        package var isPrivate = false
        package var isEphemeral = false
        /// Whether to leave read-only collections unbuilt, since nothing will be served.
        package var skipsReadOnlyCollections = false
        /// Whether nothing will be changed, so that it can do with a folder that another process is using.
        package var isForDryRun = false
        package init() {}
    }

    package struct Reseeding: Sendable {
        package var isDryRun = false
        package var isReset = false
        package var reportsEverything = false
        package var dataset: String?

        package init() {}
    }

    package struct Outcome: Sendable {
        package var reports: [SeedReport] = []
        package var notes: [String] = []
        /// Where a reset saved the store.
        package var backup: String?

        package init(reports: [SeedReport] = [], notes: [String] = [], backup: String? = nil) {
            self.reports = reports
            self.notes = notes
            self.backup = backup
        }

        package func log(to environment: Environment) {
            for note in notes { environment.log(note) }
            for report in reports { report.log(to: environment) }
        }

        /// `flags` come first, and say what was asked for.
        package func json(flags: JSON = [:]) -> JSON {
            flags.joined(with: [
                "collections": JSON(elements: reports.map(\.json)), "notes": JSON(elements: notes.map { JSON($0) }),
                "backup": backup.map { JSON($0) },
            ])
        }
    }

    package let folder: DataFolder
    private let settings: Settings
    /// Held for the whole of each change, so that they happen one at a time.
    private let stores: Locked<OpenStores>
    private let current = Locked(ServedCollections([], writable: nil))

    package var served: ServedCollections { current.current }
    package var isRemote: Bool { settings.remote != nil }
    /// Where the writable store is, for messages.
    package var place: String { settings.remote?.name ?? folder.path }

    /// Where columns go, so that they outlast a restart. That is the data folder, unless a pre-built store or a database
    /// is served with none. Nil if there is no place.
    package func openColumnFolder() -> ColumnFolder? {
        let source: String? = settings.remote?.name ?? settings.prebuiltPath.map { $0.realPath ?? $0 }
        let lacksFolder: Bool = !folder.isClaimed || folder.isTemporary && !settings.isEphemeral
        guard lacksFolder, let source else { return ColumnFolder(path: "\(folder.path)/columns") }
        return ColumnFolder.temporary(for: source)
    }

    /// The collections whose records are not in the data folder.
    package var namesOutsideFolder: [String] {
        let outside: [Store?] = [settings.remote, stores.current.prebuilt]
        return served.entries.filter { entry in outside.contains { $0 === entry.store } }.map(\.name)
    }

    /// Claims the folder if it is needed, and opens the stores. It applies no seeds.
    package init(_ settings: Settings, folder: DataFolder) throws {
        self.settings = settings
        self.folder = folder
        stores = Locked(try OpenStores(settings, folder: folder))
        guard settings.seeds?.isBundled == true, try stores.current.catalog?.isFromBundledSeeds == false else { return }
        throw Failure(
            "the store in \(place) was not made from the bundled seeds. Name its seeds, or choose another "
                + (isRemote ? "database." : "--data."))
    }

    /// Seeds what was never seeded. Other changes to the seeds are applied if `upgrades`, and otherwise reported.
    package func boot(upgrades: Bool) throws {
        do {
            try applyAndLog(upgrades ? .upgradeAtBoot : .firstSeeding)
        } catch {
            // Bad seeds stop a plain boot. A boot that upgrades may be a restart in the middle of someone's edit.
            let isSurvivable: Bool =
                error is UpgradeRefusal || error is MissingManifest || error is SeedProblems && upgrades
            guard isSurvivable, stores.current.holdsData else { throw error }
            folder.environment.log("\(error)\nThe stored data is served as it is.")
            do { try applyAndLog(.firstSeeding) } catch { try change { try $0.recallSeeds() } }
        }
    }

    /// Reads the seeds again, and upgrades or resets the stores.
    package func reseed(_ request: Reseeding) throws -> Outcome {
        try change {
            try $0.apply(
                request.isReset ? .reset : .upgrade, dataset: request.dataset, isDryRun: request.isDryRun,
                reportsEverything: request.reportsEverything)
        }
    }

    /// Opens the pre-built store's path again. If what is there now is bad, the old store stays.
    package func reloadPrebuilt() throws { try change { try $0.openPrebuilt() } }

    /// Keeps `served` in step with what other replicas do to a remote store, and calls `changed` when it may differ.
    package func follow(in threads: ThreadGroup, changed: @escaping @Sendable () -> Void) {
        guard let store = settings.remote else { return }
        store.server?.watch(in: threads)
        var knownRevision = 0
        threads.repeating("replicas", every: 0.1) { [self] in
            do {
                let revision: Int = try store.read(\.catalog.revision)
                guard revision != knownRevision else { return }
                try change { _ in }
                knownRevision = revision
                changed()
            } catch {
                // The database is away, which `watch` reports. The next round tries again.
            }
        }
    }

    /// Changes whenever a seed file does.
    package var seedStamp: String {
        let seeds: Seeds = stores.current.seeds
        return settings.seeds?.stamp(dataset: seeds.dataset, including: seeds.filePaths) ?? ""
    }

    package func close() { stores.withLock { $0.writable?.close() } }

    private func applyAndLog(_ goal: SeedingPlan.Goal) throws {
        try change { try $0.apply(goal) }.log(to: folder.environment)
    }

    /// `served` is renewed even if `body` fails, which may yet have made a collection private.
    private func change<Value>(_ body: (inout OpenStores) throws -> Value) throws -> Value {
        try stores.withLock { stores in
            let result = Result { try body(&stores) }
            let served = try ServedCollections(stores, settings: settings)
            current.withLock { $0 = served }
            return try result.get()
        }
    }
}
