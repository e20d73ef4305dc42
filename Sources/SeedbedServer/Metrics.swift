import SeedbedBase

/// The server's figures, in Prometheus's text format.
package final class Metrics: Sendable {
    /// One loop's counts. Each loop has its own, so that loops never wait for each other.
    struct LoopCounters {
        /// The histogram's upper bounds, in seconds.
        static let bounds: [Double] = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, .infinity]

        var statuses: [Int] = Array(repeating: 0, count: 600)
        var buckets: [Int] = bounds.map { _ in 0 }
        var seconds: Double = 0
        var opened: Int = 0
        var closed: Int = 0
        var droppedLogLines: Int = 0

        mutating func count(status: Int, seconds taken: Double) {
            if statuses.indices.contains(status) { statuses[status] += 1 }
            if let bucket = Self.bounds.firstIndex(where: { taken <= $0 }) { buckets[bucket] += 1 }
            seconds += taken
        }
    }

    private let loopCounters: Locked<[Locked<LoopCounters>]> = Locked([])

    package init() {}

    package var text: String {
        let all: [LoopCounters] = loopCounters.current.map(\.current)
        func total(_ count: (LoopCounters) -> Int) -> Int { all.reduce(0) { $0 + count($1) } }
        func unlabelledMetric(_ name: String, _ type: String, _ help: String, _ count: (LoopCounters) -> Int) -> String
        {
            Self.family(name, type: type, help: help, samples: [("", "\(total(count))")])
        }
        let statuses: [(String, String)] = LoopCounters().statuses.indices.compactMap { status in
            let count: Int = total { $0.statuses[status] }
            return count == 0 ? nil : ("{status=\"\(status)\"}", "\(count)")
        }
        var count: Int = 0
        var durations: [(String, String)] = LoopCounters.bounds.enumerated().map { bucket, bound in
            count += total { $0.buckets[bucket] }
            return ("_bucket{le=\"\(bound.isFinite ? "\(bound)" : "+Inf")\"}", "\(count)")
        }
        durations += [("_sum", "\(all.map(\.seconds).reduce(0, +))"), ("_count", "\(count)")]
        return [
            Self.family("seedbed_http_requests_total", type: "counter", help: "Requests answered.", samples: statuses),
            Self.family(
                "seedbed_http_request_duration_seconds", type: "histogram",
                help: "Time from a complete request to its answer.", samples: durations),
            unlabelledMetric("seedbed_http_connections_open", "gauge", "Connections now open.") {
                $0.opened - $0.closed
            },
            unlabelledMetric("seedbed_http_connections_accepted_total", "counter", "Connections accepted.") {
                $0.opened
            },
            unlabelledMetric("seedbed_access_log_dropped_total", "counter", "Log lines dropped.") {
                $0.droppedLogLines
            },
        ].joined()
    }

    /// One metric's lines. A sample's `suffix` follows the name: labels, or an ending such as `_sum`.
    package static func family(
        _ name: String, type: String, help: String, samples: [(suffix: String, value: String)]
    ) -> String {
        "# HELP \(name) \(help)\n# TYPE \(name) \(type)\n"
            + samples.map { "\(name)\($0.suffix) \($0.value)\n" }.joined()
    }

    func makeCounters() -> Locked<LoopCounters> {
        let counters: Locked<LoopCounters> = Locked(LoopCounters())
        loopCounters.withLock { $0.append(counters) }
        return counters
    }
}
