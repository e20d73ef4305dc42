import Foundation
import SeedbedHTTP
import SeedbedServer

/// A bounded queue of requests, and the fixed set of threads that take them off in batches. When there are more requests
/// than one batch takes, their flows take turns.
final class WorkQueue: @unchecked Sendable {
    /// The requests that one thread has taken. It stops giving them out when its time is up, and the rest wait again.
    final class Batch: Sequence, IteratorProtocol {
        private static let seconds: Double = 0.03

        private(set) var rest: ArraySlice<RoutedRequest>
        fileprivate private(set) var latest: RoutedRequest?
        private var end: DispatchTime?

        init(_ requests: [RoutedRequest]) { rest = requests[...] }

        var isOvertime: Bool { end.map { .now() > $0 } ?? false }

        func next() -> RoutedRequest? {
            guard let routed = rest.first, !isOvertime else { return nil }
            if end == nil { end = .now() + Self.seconds }
            latest = rest.removeFirst()
            return routed
        }

        /// Gives out all that are left, whatever the time.
        func takeRest() -> [RoutedRequest] {
            defer { rest = [] }
            return Array(rest)
        }
    }

    static let overloaded: Response = Problem.busy("overloaded", "The server has too much waiting. Try again shortly.")
        .response

    let threads: Int
    private let name: String
    private let batchSize: Int
    private let capacity: Int
    /// Whether a client, and within that a collection, must leave a thread free for others.
    private let sparesThreads: Bool

    private let condition = NSCondition()
    /// Sorting requests into flows is put off until some of them have to wait.
    private var arrivals: [RoutedRequest] = []
    private var backlog = FairQueue<RoutedRequest>()
    /// Those of the requests being worked on, if threads are spared.
    private var runningFlows: [[Int]] = []
    private var idleThreads = 0

    init(_ name: String, threads: Int, batchSize: Int = 1, capacity: Int, sparesThreads: Bool = false) {
        self.name = name
        self.threads = threads
        self.batchSize = batchSize
        self.capacity = capacity
        self.sparesThreads = sparesThreads
    }

    /// Each thread has a serial queue of its own: global queues are slow to add threads when theirs block.
    func start(_ work: @escaping @Sendable (Batch) -> [(Reply, Response)]) {
        for _ in 0..<threads {
            DispatchQueue(label: "seedbed.\(name)").async { [self] in
                while true {
                    let (batch, flow) = take()
                    Reply.send(work(batch))
                    if flow != nil || !batch.rest.isEmpty || batch.isOvertime { finish(batch, of: flow) }
                }
            }
        }
    }

    /// Where there is no room, those of the longest flow get 503.
    func submit(_ requests: [RoutedRequest]) {
        guard !requests.isEmpty else { return }
        let refused: [RoutedRequest] = condition.withLock {
            arrivals += requests
            guard arrivals.count + backlog.count > capacity else { return [] }
            sortArrivals()
            return (capacity..<backlog.count).compactMap { _ in backlog.shed() }
        }
        condition.signal()
        if !refused.isEmpty { Reply.send(refused.map { ($0.reply, Self.overloaded) }) }
    }

    /// Whether a request is waiting that no thread is free for.
    var isBehind: Bool { condition.withLock { arrivals.count + backlog.count > idleThreads } }

    private func take() -> (batch: Batch, flow: [Int]?) {
        condition.lock()
        defer { condition.unlock() }
        var requests: [RoutedRequest] = nextRequests()
        while requests.isEmpty {
            idleThreads += 1
            condition.wait()
            idleThreads -= 1
            requests = nextRequests()
        }
        if backlog.count > 0 { condition.signal() }
        let flow: [Int]? = sparesThreads ? requests[0].flow : nil
        if let flow { runningFlows.append(flow) }
        return (Batch(requests), flow)
    }

    private func nextRequests() -> [RoutedRequest] {
        var requests: [RoutedRequest] = []
        if backlog.count == 0, arrivals.count <= batchSize, !sparesThreads {
            swap(&requests, &arrivals)
            return requests
        }
        sortArrivals()
        while requests.count < batchSize, let routed = backlog.take(isHeldBack: hasItsShare) { requests.append(routed) }
        return requests
    }

    /// A client may have all the threads but one, and its requests to one collection all but two.
    private func hasItsShare(_ path: [Int]) -> Bool {
        sparesThreads && runningFlows.count { $0.starts(with: path) } >= max(1, threads - min(path.count, 2))
    }

    private func sortArrivals() {
        for routed in arrivals { backlog.add(routed, to: routed.flow[...]) }
        arrivals = []
    }

    /// Puts back what is left of a batch. The flow that used up its time goes last.
    private func finish(_ batch: Batch, of flow: [Int]?) {
        condition.withLock {
            if let index = flow.flatMap(runningFlows.firstIndex) { runningFlows.remove(at: index) }
            sortArrivals()
            for routed in batch.rest.reversed() { backlog.add(routed, to: routed.flow[...], hadItsTurn: true) }
            if let latest = batch.latest { backlog.sendToBack(latest.flow[...]) }
        }
    }
}
