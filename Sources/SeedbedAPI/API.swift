import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// The HTTP API over a `StoreHost`. Loops answer what needs no database, and pass the rest to work queues.
package final class API: Sendable {
    package struct Settings: Sendable {
        package var workers = 1
        package var allowsReset = false
        /// Whether people's copies are read-only too.
        package var copiesAreReadOnly = false
        /// Where large answers and snapshots wait for their clients.
        package var spoolFolder = "/tmp"

        /// Whether the writable store is on another machine.
        package var isRemote = false

        package init() {}

        /// How many threads may read a store at once.
        package var readers: Int { ReadQueues(workers: workers, isRemote: false).threads + 2 + (isRemote ? 8 : 0) }
    }

    package let serverMetrics = Metrics()
    let host: StoreHost
    let router: Router
    let settings: Settings
    let cache: Cache
    let spoolSpace: SpoolSpace
    let snapshots: Snapshots
    let isStopping = Locked(false)
    let writeCounts = Locked((writes: 0, commits: 0))
    let checkpointer = Checkpointer()

    let localReads: ReadQueues
    /// A shared store has queues of its own, so that waiting for it holds up no other.
    let remoteReads: ReadQueues?
    let writes = WorkQueue("writes", threads: 1, batchSize: 512, capacity: 10_000)
    /// One thread, so that only one large plan is in memory at a time.
    let largeWrites = WorkQueue("large-writes", threads: 1, capacity: 10_000)
    let reseedings = WorkQueue("seeds", threads: 1, capacity: 64)

    package init(host: StoreHost, authorizer: Authorizer, settings: Settings) {
        self.host = host
        router = Router(authorizer: authorizer, copiesAreReadOnly: settings.copiesAreReadOnly)
        self.settings = settings
        spoolSpace = SpoolSpace(folder: settings.spoolFolder)
        cache = Cache(diskLimit: min(2 << 30, spoolSpace.quota / 4))
        snapshots = Snapshots(spoolSpace: spoolSpace)
        localReads = ReadQueues(workers: settings.workers, isRemote: false)
        remoteReads = host.isRemote ? ReadQueues(workers: settings.workers, isRemote: true) : nil
        for queues in [localReads, remoteReads].compactMap(\.self) { start(queues) }
        host.follow { self.cache.invalidateAll() }
        writes.start { WriteBatch.commit($0, api: self) }
        largeWrites.start { batch in batch.flatMap { LargeWrite(routed: $0, api: self).commit() } }
        reseedings.start { batch in
            batch.compactMap { routed in
                guard case .seeding(let handle) = routed.route.handler else { return nil }
                return (routed.reply, handle(self, routed.request))
            }
        }
        // The last process may have ended between an erasure and its checkpoint.
        if let store = host.served.writable { checkpointer.emptyLog(of: store) }
    }

    var readsOfWritableStore: ReadQueues { remoteReads ?? localReads }

    /// How much disk space clients may hold in answers that they have not read.
    package var diskForUnreadAnswers: Int { spoolSpace.quota / 2 }

    package func makeResponder() -> any Responder { RequestDispatcher(api: self) }

    /// Makes readiness fail, so that load balancers stop sending requests.
    package func beginStopping() { isStopping.withLock { $0 = true } }

    /// Runs something that may change any collection, and then forgets the answers from before it.
    package func changingStores<Result>(_ change: (StoreHost) throws -> Result) rethrows -> Result {
        defer { cache.invalidateAll() }
        return try change(host)
    }

    private func start(_ queues: ReadQueues) {
        for stage in ReadQueues.Stage.allCases {
            queues[stage]?.start { [self] batch in
                func read() -> [(Reply, Response)] { ReadBatch(api: self, queues: queues, stage: stage).answer(batch) }
                return stage == .quick || stage == .modest ? read() : checkpointer.asLongRead(read)
            }
        }
        queues.snapshots.start { [self] batch in checkpointer.asLongRead { snapshots.answer(batch.takeRest()) } }
    }
}

extension ServedCollections {
    func visible(to caller: Caller) -> [Entry] { entries.filter { !$0.access.isPrivate || caller.mayReadPrivate } }
}
