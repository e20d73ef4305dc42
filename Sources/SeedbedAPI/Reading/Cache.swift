import SeedbedBase
import SeedbedHTTP

/// Finished answers by request target. A write removes its collection's answers before it is acknowledged.
/// Other replicas' writes cannot, so an answer from a shared store is kept, and found, only with its data's `version`.
final class Cache: Sendable {
    private static let memoryLimit = 12 << 20

    /// An answer and what it is to. It is filed by a quick hash of that, and a collision is only a miss.
    private final class Entry: Sendable {
        let target: Bytes
        let isGzip: Bool
        let version: Int?
        let answer: Representation

        init(_ answer: Representation, to request: Request, version: Int?) {
            (target, isGzip) = (request.withTarget(Bytes.init), request.acceptsGzip)
            (self.version, self.answer) = (version, answer)
        }
    }

    private struct CollectionEntries {
        var keys: [Int] = []
        var version: Int?
        var memory = 0
        var disk = 0
        /// The clock when its collection last changed.
        var changed = 0
    }

    private struct State {
        var answers: [Int: Entry] = [:]
        var collections: [String: CollectionEntries] = [:]
        /// Counts invalidations, so that an answer that was being worked out during one is not kept.
        var clock = 0
        var allChanged = 0
        /// Hashes of recent misses. Something cheap is kept only when asked for again, so that a crawl through a
        /// million records does not push out what is popular.
        var recent = [Int](repeating: 0, count: 4096)
        var (hits, misses, memory, disk) = (0, 0, 0, 0)

        @inline(__always) func answer(to request: Request, version: Int?) -> Representation? {
            let isGzip: Bool = request.acceptsGzip
            guard let entry = answers[Cache.key(of: request, isGzip: isGzip)], entry.version == version,
                entry.isGzip == isGzip, request.withTarget({ target in entry.target.withView { $0 == target } })
            else { return nil }
            return entry.answer
        }

        mutating func clear(_ name: String) {
            guard let entries = collections[name], !entries.keys.isEmpty else { return }
            for key in entries.keys { answers[key] = nil }
            (memory, disk) = (memory - entries.memory, disk - entries.disk)
            collections[name] = CollectionEntries(changed: entries.changed)
        }
    }

    private let state = Locked(State())
    private let diskLimit: Int

    init(diskLimit: Int) { self.diskLimit = diskLimit }

    private static func key(of request: Request, isGzip: Bool) -> Int {
        request.withTarget { $0.quickHash } &+ (isGzip ? 1 : 0)
    }

    var counts: (hits: Int, misses: Int, bytes: Int) { state.withLock { ($0.hits, $0.misses, $0.memory) } }

    /// The answer, if there is one, and the stamp with which to `keep` one.
    func find(_ request: Request) -> (answer: Representation?, stamp: Int) {
        guard request.method.isRead else { return (nil, 0) }
        return state.withLock { state in
            let answer: Representation? = state.answer(to: request, version: nil)
            if answer == nil { state.misses += 1 } else { state.hits += 1 }
            return (answer, state.clock)
        }
    }

    /// A second look, after a wait or with the version of a shared store's data.
    func find(_ request: Request, version: Int?) -> Representation? {
        state.withLock { state in
            let answer: Representation? = state.answer(to: request, version: version)
            if answer != nil { state.hits += 1 }
            return answer
        }
    }

    func keep(_ answer: Representation, for routed: RoutedRequest, of collection: String, version: Int?, wasCheap: Bool)
    {
        let key: Int = Self.key(of: routed.request, isGzip: routed.request.acceptsGzip)
        state.withLock { state in
            if wasCheap, case let hash = key ^ (version ?? 0), state.recent[hash & 4095] != hash {
                state.recent[hash & 4095] = hash
                return
            }
            guard routed.stamp >= max(state.allChanged, state.collections[collection]?.changed ?? 0) else { return }
            if state.collections[collection]?.version != version { state.clear(collection) }
            guard state.answer(to: routed.request, version: version) == nil else { return }
            let entry = Entry(answer, to: routed.request, version: version)
            var (memory, disk) = (entry.target.count + 640, 0)
            switch answer.response.body {
            case .bytes(let bytes): memory += bytes.capacity
            // Each answer on disk holds a descriptor, which this keeps to 256 in all.
            case .file: disk = max(answer.response.body.count, diskLimit / 256)
            }
            guard disk <= diskLimit else { return }
            while state.memory + memory > Self.memoryLimit || state.disk + disk > diskLimit,
                let largest = state.collections.max(by: {
                    $0.value.memory + $0.value.disk < $1.value.memory + $1.value.disk
                })
            {
                state.clear(largest.key)
            }
            state.answers[key] = entry
            state.collections[collection, default: CollectionEntries()].keys.append(key)
            state.collections[collection]?.version = version
            state.collections[collection]?.memory += memory
            state.collections[collection]?.disk += disk
            (state.memory, state.disk) = (state.memory + memory, state.disk + disk)
        }
    }

    func invalidate(_ names: Set<String>) {
        state.withLock { state in
            state.clock += 1
            for name in names {
                state.clear(name)
                state.collections[name] = CollectionEntries(changed: state.clock)
            }
        }
    }

    func invalidateAll() {
        state.withLock { state in
            state.clock += 1
            state.allChanged = state.clock
            for name in state.collections.keys { state.clear(name) }
        }
    }
}
