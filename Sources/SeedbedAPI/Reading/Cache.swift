import SeedbedBase
import SeedbedHTTP

/// Finished answers by request target. A write removes its collection's answers before it is acknowledged.
/// Other replicas' writes cannot, so an answer from a remote store is kept, and found, only with its data's `version`.
final class Cache: Sendable {
    private static let memoryLimit = 12 << 20

    /// An answer and its request. It is filed under a quick hash of that, so a collision is only a miss.
    private final class Entry: Sendable {
        let target: Bytes
        let isGzip: Bool
        let version: Int?
        let answer: Representation

        init(_ answer: Representation, to request: Request, version: Int?) {
            self.answer = answer
            self.version = version
            target = request.withTarget(Bytes.init)
            isGzip = request.acceptsGzip
        }
    }

    /// In bytes.
    private struct Size {
        var memory = 0
        var disk = 0

        mutating func add(_ other: Size, times: Int = 1) {
            memory += other.memory * times
            disk += other.disk * times
        }
    }

    private struct CollectionEntries {
        var keys: [Int] = []
        var version: Int?
        var size = Size()
        /// The clock when the collection last changed.
        var changed = 0
    }

    private struct State {
        var answers: [Int: Entry] = [:]
        var collections: [String: CollectionEntries] = [:]
        var size = Size()
        /// Counts invalidations, so that an answer that was being worked out during one is not kept.
        var clock = 0
        /// The clock when everything was last invalidated.
        var allChanged = 0
        var recentMisses = [Int](repeating: 0, count: 4096)
        var hits = 0
        var misses = 0

        @inline(__always) func answer(to request: Request, version: Int?) -> Representation? {
            let isGzip: Bool = request.acceptsGzip
            guard let entry = answers[Cache.key(of: request, isGzip: isGzip)], entry.version == version,
                entry.isGzip == isGzip, request.withTarget({ target in entry.target.withView { $0 == target } })
            else { return nil }
            return entry.answer
        }

        /// Notes a miss, and says whether the same one came shortly before.
        mutating func isRepeatedMiss(_ hash: Int) -> Bool {
            let slot: Int = hash & (recentMisses.count - 1)
            defer { recentMisses[slot] = hash }
            return recentMisses[slot] == hash
        }

        mutating func clear(_ name: String) {
            guard let entries = collections[name], !entries.keys.isEmpty else { return }
            for key in entries.keys { answers[key] = nil }
            size.add(entries.size, times: -1)
            collections[name] = CollectionEntries(changed: entries.changed)
        }

        /// Clears whole collections, those that hold the most first.
        mutating func makeRoom(for needed: Size, within limit: Size) {
            func bytesHeld(_ entries: CollectionEntries) -> Int { entries.size.memory + entries.size.disk }
            while size.memory + needed.memory > limit.memory || size.disk + needed.disk > limit.disk {
                guard let largest = collections.max(by: { bytesHeld($0.value) < bytesHeld($1.value) }) else { return }
                clear(largest.key)
            }
        }
    }

    private let state = Locked(State())
    private let limit: Size

    init(diskLimit: Int) { limit = Size(memory: Self.memoryLimit, disk: diskLimit) }

    var counts: (hits: Int, misses: Int, bytes: Int) { state.withLock { ($0.hits, $0.misses, $0.size.memory) } }

    /// The lowest stamp that is from after the last time that any collection may have changed.
    var lastRenewal: Int { state.withLock { $0.allChanged } }

    /// The answer, if there is one, and the stamp with which to `keep` one.
    func find(_ request: Request) -> (answer: Representation?, stamp: Int) {
        guard request.method.isRead else { return (nil, 0) }
        return state.withLock { state in
            let answer: Representation? = state.answer(to: request, version: nil)
            if answer != nil { state.hits += 1 }
            return (answer, state.clock)
        }
    }

    /// For reads of records only: no other answer is ever kept.
    func countMisses(_ count: Int) { if count > 0 { state.withLock { $0.misses += count } } }

    /// A second look, after a wait or with the version of a remote store's data.
    func find(_ request: Request, version: Int?) -> Representation? {
        state.withLock { state in
            let answer: Representation? = state.answer(to: request, version: version)
            if answer != nil { state.hits += 1 }
            return answer
        }
    }

    /// An answer that `wasCheap` is kept only when it is asked for again, so that a crawl through a million records
    /// does not push out what is popular.
    func keep(_ answer: Representation, for routed: RoutedRequest, of collection: String, version: Int?, wasCheap: Bool)
    {
        let key: Int = Self.key(of: routed.request)
        state.withLock { state in
            guard !wasCheap || state.isRepeatedMiss(key ^ (version ?? 0)) else { return }
            let lastChange: Int = max(state.allChanged, state.collections[collection]?.changed ?? 0)
            guard routed.stamp >= lastChange else { return }
            if state.collections[collection]?.version != version { state.clear(collection) }
            guard state.answer(to: routed.request, version: version) == nil else { return }

            let entry = Entry(answer, to: routed.request, version: version)
            let size: Size = size(of: entry)
            guard size.disk <= limit.disk else { return }
            state.makeRoom(for: size, within: limit)
            state.answers[key] = entry
            state.size.add(size)
            state.collections[collection, default: CollectionEntries()].keys.append(key)
            state.collections[collection]?.version = version
            state.collections[collection]?.size.add(size)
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

    static func key(of request: Request) -> Int { key(of: request, isGzip: request.acceptsGzip) }

    private static func key(of request: Request, isGzip: Bool) -> Int {
        request.withTarget { $0.quickHash } &+ (isGzip ? 1 : 0)
    }

    private func size(of entry: Entry) -> Size {
        let overhead: Int = entry.target.count + 640
        return switch entry.answer.response.body {
        case .bytes(let bytes): Size(memory: overhead + bytes.capacity)
        // Each answer on disk holds a descriptor, which this keeps to 256 in all.
        case .file(_, let range): Size(memory: overhead, disk: max(range.count, limit.disk / 256))
        }
    }
}
