import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedServer
import SeedbedStore

/// Empties a store's write-ahead log, when it has grown large or holds text that was erased.
///
/// That takes a moment with no write and no old read. Writes are never made to wait long for it: if long reads keep
/// getting in the way, it is new long reads that wait, until those in hand have ended.
final class Checkpointer: @unchecked Sendable {
    /// SQLite starts a log again by itself only if reads leave a gap.
    static let largeLog = 32 << 20

    private let queue = DispatchQueue(label: "seedbed.checkpoint")
    private let condition = NSCondition()
    private var isScheduled = false
    private var answers: [(Reply, Response)] = []
    private var holdsLongReads = false
    private var longReads = 0

    var wantsLongReadsToEnd: Bool { condition.withLock { holdsLongReads } }

    /// Sends `answers` once the log is empty, or once it is clear that another process keeps it from being emptied.
    func emptyLog(of store: Store, thenSend answers: [(Reply, Response)] = []) {
        condition.withLock {
            self.answers += answers
            if !isScheduled { queue.async { self.run(on: store) } }
            isScheduled = true
        }
    }

    func asLongRead<Result>(_ read: () throws -> Result) rethrows -> Result {
        condition.withLock {
            while holdsLongReads { condition.wait() }
            longReads += 1
        }
        defer {
            condition.withLock { longReads -= 1 }
            condition.broadcast()
        }
        return try read()
    }

    private func run(on store: Store) {
        let due: [(Reply, Response)] = condition.withLock {
            isScheduled = false
            defer { answers = [] }
            return answers
        }
        let isEmpty: Bool = emptyLogInAGap(of: store) || withoutLongReads { store.emptyLog(timeout: 0.25) }
        Reply.send(due)
        guard !isEmpty else { return }
        // Another process, such as a backup, is reading.
        sleep(2)
        emptyLog(of: store)
    }

    private func emptyLogInAGap(of store: Store) -> Bool {
        for _ in 0..<10 {
            if store.emptyLog(timeout: 0.02) { return true }
            usleep(100_000)
        }
        return false
    }

    private func withoutLongReads(_ body: () -> Bool) -> Bool {
        condition.withLock {
            holdsLongReads = true
            while longReads > 0 { condition.wait() }
        }
        defer {
            condition.withLock { holdsLongReads = false }
            condition.broadcast()
        }
        return body()
    }
}
