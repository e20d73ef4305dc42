import Dispatch
import SeedbedStore

/// The queues that a read passes through. It starts in the first, and starts again in the next if it proves too costly,
/// so that however many costly reads there are, they hold up no cheap one.
final class ReadQueues: Sendable {
    enum Tier: CaseIterable {
        /// Batches of reads that take a moment each.
        case quick
        /// A read may take its time here, but makes way as soon as others are waiting.
        case modest
        case slow
        /// For rows so large that only one should be in memory at a time.
        case large

        var next: Tier? { Self.allCases.drop { $0 != self }.dropFirst().first }
    }

    /// In seconds, for a read's waiting and again for its work.
    static let timeLimit: Double = 5
    private static let longestQuickTime: Double = 0.02

    let snapshots = WorkQueue("snapshots", threads: 1, batchSize: .max, capacity: 1024)
    private let quick, modest, slow: WorkQueue
    /// Nil for a database that cannot tell a row's size before it has sent it.
    private let large: WorkQueue?
    private let quickTime: Double

    /// The threads that read a store on another machine bound the connections to it.
    init(workers: Int, isRemote: Bool) {
        let several: Int = min(max(2, workers), 6)
        quick = WorkQueue("quick", threads: isRemote ? 4 : workers, batchSize: 64, capacity: 10_000)
        modest = WorkQueue("modest", threads: isRemote ? 1 : several, capacity: 256)
        slow = WorkQueue("slow", threads: isRemote ? 2 : several + 2, capacity: 256, sparesThreads: true)
        large = isRemote ? nil : WorkQueue("large", threads: 1, capacity: 256)
        quickTime = isRemote ? Self.longestQuickTime : 0.001
    }

    var all: [WorkQueue] { Tier.allCases.compactMap { self[$0] } + [snapshots] }

    subscript(tier: Tier) -> WorkQueue? {
        switch tier {
        case .quick: quick
        case .modest: modest
        case .slow: slow
        case .large: large
        }
    }

    /// For a read that starts now. A modest one also makes way for the `checkpointer`. A quick one that `isAlone` in its
    /// batch goes on for a while if it holds up nobody, since starting again would cost as much again.
    func limit(at tier: Tier, isAlone: Bool, checkpointer: Checkpointer) -> WorkLimit {
        let start: DispatchTime = .now()
        var limit = WorkLimit()
        if tier != .quick { limit.deadline = start + Self.timeLimit }
        switch tier {
        case .quick:
            limit.endOfTurn = start + quickTime
            if isAlone {
                limit.othersAreWaiting = { [quick] in .now() > start + Self.longestQuickTime || quick.isBehind }
            }
            limit.largestStep = 128 << 10
            limit.largestRow = 256 << 10
        case .modest:
            limit.endOfTurn = start + 0.05
            limit.othersAreWaiting = { [modest] in modest.isBehind || checkpointer.wantsLongReadsToEnd }
            limit.largestStep = 16 << 20
            limit.largestRow = 1 << 20
        case .slow: limit.largestRow = 4 << 20
        case .large: break
        }
        return limit
    }
}
