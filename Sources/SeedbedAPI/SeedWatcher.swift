import SeedbedBase
import SeedbedHosting
import SeedbedSeeding

/// Applies the seeds whenever their files have changed and then been still for a moment.
struct SeedWatcher {
    private let api: API
    /// The `seedStamp` of the files as they were last applied, and as they were last seen.
    private var appliedStamp: String
    private var seenStamp: String
    private var lastNotes: [String] = []

    init(api: API, appliedStamp: String) {
        self.api = api
        self.appliedStamp = appliedStamp
        seenStamp = appliedStamp
    }

    func start(in threads: ThreadGroup) {
        var watcher: SeedWatcher = self
        threads.repeating("watch", every: 0.15) { watcher.applyIfChanged() }
    }

    private mutating func applyIfChanged() {
        let stamp: String = api.host.seedStamp
        let isStill: Bool = stamp == seenStamp
        seenStamp = stamp
        guard isStill, stamp != appliedStamp else { return }
        appliedStamp = stamp
        do {
            let outcome: StoreHost.Outcome = try api.changingStores { try $0.reseed(StoreHost.Reseeding()) }
            // Most notes are the same at each save.
            StoreHost.Outcome(reports: outcome.reports, notes: outcome.notes.filter { !lastNotes.contains($0) }).log(
                to: api.environment)
            lastNotes = outcome.notes
        } catch {
            api.environment.log("\(error)\nThe last good data is still being served.")
        }
    }
}
