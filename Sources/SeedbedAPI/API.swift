import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedServer
import SeedbedStore

/// What the handlers of all routes share. Loops answer what needs no database, and pass the rest to the work queues.
final class API: Sendable {
    let host: StoreHost
    let environment: Environment
    let router: Router
    let allowsReset: Bool
    let cache: Cache
    let spoolSpace: SpoolSpace
    let snapshots: Snapshots
    /// Nil if there is no place for them.
    let columns: ColumnFolder?
    let polls = WaitingPolls()
    let checkpointer = Checkpointer()
    let serverMetrics = Metrics()
    let isStopping = Locked(false)
    let writeCounts = Locked((writes: 0, commits: 0))

    let localReads: ReadQueues
    /// A remote store has queues of its own, so that waiting for it holds up no other.
    let remoteReads: ReadQueues?
    let writes = WorkQueue("writes", threads: 1, batchSize: 512, capacity: 10_000)
    /// One thread, so that only one large plan is in memory at a time.
    let largeWrites = WorkQueue("large-writes", threads: 1, capacity: 10_000)
    let reseedings = WorkQueue("seeds", threads: 1, capacity: 64)

    init(host: StoreHost, authorizer: Authorizer, configuration: Application.Configuration, environment: Environment) {
        self.host = host
        self.environment = environment
        router = Router(
            authorizer: authorizer, copiesAreReadOnly: configuration.stores.isReadOnly, basePath: configuration.basePath
        )
        allowsReset = configuration.allowsReset
        spoolSpace = SpoolSpace(folder: environment.scratchFolder)
        cache = Cache(diskLimit: min(2 << 30, spoolSpace.quota / 4))
        snapshots = Snapshots(spoolSpace: spoolSpace, environment: environment)
        columns = host.openColumnFolder()
        localReads = ReadQueues(workers: configuration.workers, isRemote: false)
        remoteReads = host.isRemote ? ReadQueues(workers: configuration.workers, isRemote: true) : nil
    }

    var readsOfWritableStore: ReadQueues { remoteReads ?? localReads }

    func start(in threads: ThreadGroup) {
        for queues in [localReads, remoteReads].compactMap(\.self) { start(queues, in: threads) }
        writes.start(in: threads) { WriteBatch.commit($0, api: self) }
        largeWrites.start(in: threads) { batch in batch.flatMap { LargeWrite(routed: $0, api: self).commit() } }
        reseedings.start(in: threads) { batch in
            batch.compactMap { routed in
                guard case .seeding(let handle) = routed.route.handler else { return nil }
                return (routed.reply, handle(self, routed.request))
            }
        }
        checkpointer.start(in: threads)
        polls.start(in: threads, api: self)
        // The last process may have ended between an erasure and its checkpoint.
        if let store = host.served.writable { checkpointer.emptyLog(of: store) }
        host.follow(in: threads) { self.cache.invalidateAll() }
        guard let columns else { return }
        ColumnKeeper.start(for: columns, in: threads, environment: environment) { [host] in
            host.served.entries.map { ($0.name, $0.store) }
        }
    }

    /// Each thread ends once it has finished the work in hand. Other requests get 503.
    func stop() {
        for queue in localReads.all + (remoteReads?.all ?? []) + [writes, largeWrites, reseedings] { queue.stop() }
        checkpointer.stop()
        polls.stop()
    }

    /// Runs something that may change any collection, and then forgets the answers from before it.
    func changingStores<Result>(_ change: (StoreHost) throws -> Result) rethrows -> Result {
        defer { cache.invalidateAll() }
        return try change(host)
    }

    func response(for error: any Error) -> Response { Problem(error, log: environment.log).response }

    private func start(_ queues: ReadQueues, in threads: ThreadGroup) {
        for tier in ReadQueues.Tier.allCases {
            queues[tier]?.start(in: threads) { [self] batch in
                func read() -> [(Reply, Response)] { ReadBatch(api: self, queues: queues, tier: tier).answer(batch) }
                return tier == .quick || tier == .modest ? read() : checkpointer.asLongRead(read)
            }
        }
        queues.snapshots.start(in: threads) { [self] batch in
            checkpointer.asLongRead { snapshots.answer(batch.takeRest()) }
        }
    }
}

extension ServedCollections {
    func visible(to caller: Caller) -> [Entry] { entries.filter { !$0.access.isPrivate || caller.mayReadPrivate } }
}
