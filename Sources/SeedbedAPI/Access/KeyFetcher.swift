import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedServer

/// Keeps a `KeySet` up to date with a URL, on a thread of its own.
final class KeyFetcher: Sendable {
    // In seconds.
    private static let period: Double = 15 * 60
    private static let longestPauseAfterFailure: Double = 60
    /// Anyone can send a token with an unknown key.
    private static let pauseBetweenRequested: Double = 10
    /// How long after its start a fetch is still worth waiting for.
    private static let patience: Double = 2

    private struct State {
        /// That of the fetch which is due or under way. The first is due at once.
        var start: DispatchTime? = .now()
        var nextRequested: DispatchTime = .now()
        var waiting: [@Sendable () -> Void] = []
        var isStopped = false
    }

    /// Held for the whole of a fetch, so that an earlier answer cannot replace a later one.
    private struct Outlets {
        var log: @Sendable (String) -> Void = { _ in }
        /// Where the last good keys are kept, and what that holds.
        var path: String?
        var kept: JSON?
    }

    private let url: URL
    private let keys: KeySet
    private let state = Locked(State())
    private let outlets = Locked(Outlets())
    private let wakeUp = DispatchSemaphore(value: 0)

    init(_ url: URL, into keys: KeySet) {
        self.url = url
        self.keys = keys
    }

    /// Begins with the keys that are kept at `path`, if they came from the same URL.
    func start(in threads: ThreadGroup, keepingKeysAt path: String?, log: @escaping @Sendable (String) -> Void) {
        var kept: JSON? = path.flatMap(FileManager.default.contents).flatMap { try? JSON(parsing: Bytes($0)) }
        if kept?["url"] != JSON(url.absoluteString) { kept = nil }
        if let kept { try? keys.replace(with: kept, from: "") }
        outlets.withLock { $0 = Outlets(log: log, path: path, kept: kept) }
        state.withLock { $0.start = .now() }
        threads.start("jwt-keys") { [self] in run(log: log) }
    }

    func stop() {
        state.withLock { $0.isStopped = true }
        wakeUp.signal()
    }

    /// Has the keys fetched, unless that was asked for just now. Says whether a fetch is worth waiting for.
    func noteUnknownKey() -> Bool {
        state.withLock { state in
            let now: DispatchTime = .now()
            if let start = state.start { return now < start + Self.patience }
            guard now >= state.nextRequested else { return false }
            state.start = now
            state.nextRequested = now + Self.pauseBetweenRequested
            wakeUp.signal()
            return true
        }
    }

    /// Calls `body` on another thread, once the fetch has ended or is no longer worth waiting for.
    func afterFetch(_ body: @escaping @Sendable () -> Void) {
        state.withLock { state in
            state.waiting.append(body)
            guard state.waiting.count == 1 else { return }
            DispatchQueue.global().asyncAfter(
                deadline: state.start.map { $0 + Self.patience } ?? .now(), execute: endWaits)
        }
    }

    /// If it fails, the keys stay as they were.
    func fetch() throws {
        try outlets.withLock { outlets in
            // The rest of a URL may hold a secret.
            let host: String = url.host() ?? ""
            let text: Bytes = try HTTPSDownload.body(of: url)
            guard let set = try? JSON(parsing: text) else {
                throw Failure("the answer from \(host) is not JSON. Give --jwt-keys the URL of a JWKS.")
            }
            try keys.replace(with: set, from: "the answer from \(host)")
            let new: JSON = ["url": JSON(url.absoluteString), "keys": set["keys"]]
            guard new != outlets.kept else { return }
            outlets.log("Fetched new JWT keys from \(host).")
            do {
                if let path = outlets.path { try publish(new.bytes, at: path, mode: 0o600) }
                outlets.kept = new
            } catch {
                outlets.log("The JWT keys will not outlast a restart: \(error)")
            }
        }
    }

    private func run(log: (String) -> Void) {
        var pauseAfterFailure: Double = 0.5
        var lastFailure: String?
        while !state.withLock(\.isStopped) {
            var pause: Double = Self.period
            state.withLock { $0.start = $0.start ?? .now() }
            do {
                try withAutoreleasePool(fetch)
                (pauseAfterFailure, lastFailure) = (0.5, nil)
            } catch {
                if "\(error)" != lastFailure { log("Could not fetch the JWT keys, and will try again: \(error)") }
                lastFailure = "\(error)"
                pauseAfterFailure = min(pauseAfterFailure * 4, Self.longestPauseAfterFailure)
                pause = pauseAfterFailure
            }
            state.withLock { $0.start = nil }
            endWaits()
            _ = wakeUp.wait(timeout: .now() + pause)
        }
    }

    @Sendable private func endWaits() {
        let waiting: [@Sendable () -> Void] = state.withLock { state in
            defer { state.waiting = [] }
            return state.waiting
        }
        for body in waiting { body() }
    }
}
