import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedSeeding
import SeedbedServer

/// What signals do to a server. It is set up before the slow part of a boot, since process 1 gets only the signals
/// that it handles.
final class Lifecycle: Sendable {
    typealias Reload = (name: String, run: @Sendable () throws -> Void)

    let cleanUp: @Sendable () -> Void
    /// Nil until the server is up.
    private let reloads = Locked<[Reload]?>(nil)
    /// Suspended until then, so that a SIGHUP during the boot is not lost.
    private let reloading = DispatchQueue(label: "seedbed.reload")
    private let stop = DispatchSemaphore(value: 0)

    init(cleanUp: @escaping @Sendable () -> Void) {
        self.cleanUp = cleanUp
        for number in [SIGTERM, SIGINT] {
            onSignal(number) { [self] in
                stop.signal()
                guard reloads.current == nil else { return }
                // Seeding is all or nothing, so there is nothing to finish.
                cleanUp()
                _exit(0)
            }
        }
        reloading.suspend()
        onSignal(SIGHUP) { [self] in reloading.async { self.reload() } }
    }

    func begin(reloads: [Reload]) {
        self.reloads.withLock { $0 = reloads }
        reloading.resume()
    }

    func waitForStop() { stop.wait() }

    private func reload() {
        for (name, run) in reloads.current ?? [] {
            do {
                try run()
                log("Reloaded \(name).")
            } catch {
                log("Kept \(name) as before: \(error)")
            }
        }
    }
}

/// Applies the seeds whenever their files have changed and then been still for a moment.
struct SeedWatcher {
    let api: API
    let host: StoreHost
    let applied: String

    func start() {
        DispatchQueue(label: "seedbed.watch").async {
            var (applied, seen) = (applied, applied)
            while true {
                usleep(150_000)
                let stamp: String = host.seedStamp
                defer { seen = stamp }
                guard stamp == seen, stamp != applied else { continue }
                applied = stamp
                do {
                    for report in try api.changingStores({ try $0.reseed(StoreHost.Reseeding()) }).reports
                    where !report.isEmpty {
                        log("\(report)")
                    }
                } catch {
                    log("\(error)\nThe last good data is still being served.")
                }
            }
        }
    }
}
