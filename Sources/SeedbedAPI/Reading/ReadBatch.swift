import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// Answers one batch of reads. They share a transaction for each store, begun after all their requests came.
final class ReadBatch {
    enum Outcome {
        case response(Response)
        /// An answer that the cache may keep.
        case representation(Representation, Resource)
        /// The request goes on in another queue.
        case moved(RoutedRequest, to: WorkQueue)
        case waiting(WaitingPolls.Poll, seconds: Int)
    }

    /// A reference leads into a remote store, which only its own threads may wait for.
    private struct NeedsRemoteStore: Error {}

    let api: API
    let queues: ReadQueues
    let tier: ReadQueues.Tier
    private var open: [(store: Store, transaction: Transaction)] = []
    /// Why a store cannot be read, so that a batch waits for it only once and uses nothing that came from it.
    private var failures: [(store: Store, error: any Error)] = []
    /// The versions of the remote store's collections, and the cached answers that `lookAhead` found for them.
    private var versions: [String: Int] = [:]
    private var cached: [ObjectIdentifier: Representation] = [:]
    /// For each request, the other collections that it has read through references.
    private var referenced: [ObjectIdentifier: [ServedCollections.Entry]] = [:]
    /// Those of the requests that `lookAhead` has worked out already.
    private var outcomes: [ObjectIdentifier: Result<Outcome, any Error>] = [:]
    private var isAlone = false

    init(api: API, queues: ReadQueues, tier: ReadQueues.Tier) {
        self.api = api
        self.queues = queues
        self.tier = tier
    }

    private var isRemote: Bool { queues === api.remoteReads }

    /// Nothing is cached or answered until the reads have ended, which is when a changed file shows.
    func answer(_ batch: WorkQueue.Batch) -> [(Reply, Response)] {
        isAlone = batch.rest.count == 1
        if isRemote { lookAhead(to: batch.rest) }
        var results: [(RoutedRequest, Result<Outcome, any Error>)] = []
        results.reserveCapacity(batch.rest.count)
        for routed in batch {
            results.append((routed, outcomes[ObjectIdentifier(routed)] ?? Result { try outcome(of: routed) }))
        }
        endReads()
        return results.compactMap { routed, result in
            do {
                if let error = failure(affecting: routed) { throw error }
                return try response(for: result.get(), to: routed).map { (routed.reply, $0) }
            } catch {
                guard WorkLimit.isExceeded(by: error), let next = tier.next.flatMap({ queues[$0] }) else {
                    return (routed.reply, api.response(for: error))
                }
                next.submit([routed])
                return nil
            }
        }
    }

    /// A request that names no records may have read any store.
    private func failure(affecting routed: RoutedRequest) -> (any Error)? {
        guard let store = routed.resource?.entry.store else { return failures.first?.error }
        let stores: [Store] = failures.isEmpty ? [] : [store] + referencedEntries(of: routed).map(\.store)
        return failures.first { failure in stores.contains { $0 === failure.store } }?.error
    }

    /// Nil if another thread will answer.
    private func response(for outcome: Outcome, to routed: RoutedRequest) -> Response? {
        switch outcome {
        case .response(let response): return response
        case .representation(let answer, let resource):
            let version: Int? = versions[resource.entry.name]
            if !resource.isPersonal, version != nil || !isRemote {
                api.cache.keep(
                    answer, for: routed, of: resource.entry.name, version: version,
                    wasCheap: tier == .quick && routed.endOfWait == nil)
            }
            return answer.response(to: routed.request)
        case .moved(let routed, let queue):
            queue.submit([routed])
            return nil
        case .waiting(let poll, let seconds):
            api.polls.add(poll, seconds: seconds)
            return nil
        }
    }

    func endReads() {
        for (store, transaction) in open {
            do { try store.endRead(transaction) } catch { failures.append((store, error)) }
        }
        open = []
    }

    /// For requests to a remote store: finds the cached answers that still hold, and works out the others side by side,
    /// so that they share round trips.
    private func lookAhead(to batch: ArraySlice<RoutedRequest>) {
        guard let store = api.host.served.writable else { return }
        do {
            let requests: [RoutedRequest] = batch.filter(\.request.method.isRead)
            let sharedNames = Set(requests.compactMap(\.resource).filter { !$0.isPersonal }.map(\.entry.name))
            if !sharedNames.isEmpty { _ = try transaction(on: store, expecting: sharedNames) }
            var uncached: [RoutedRequest] = []
            for routed in requests {
                guard let resource = routed.resource else { continue }
                if !resource.isPersonal, let answer = try cachedAnswer(to: routed, about: resource) {
                    cached[ObjectIdentifier(routed)] = answer
                } else if routed.route.kind == .usual {
                    uncached.append(routed)
                }
            }
            guard tier == .quick, uncached.count > 1 else { return }
            let reads: [() throws -> Outcome] = uncached.map { routed in { try self.outcome(of: routed) } }
            let results = try transaction(on: store).interleave(reads, until: .now() + 0.03)
            for (routed, result) in zip(uncached, results) { outcomes[ObjectIdentifier(routed)] = result }
        } catch {
            failures.append((store, error))
        }
    }

    private func cachedAnswer(to routed: RoutedRequest, about resource: Resource) throws -> Representation? {
        let name: String = resource.entry.name
        if versions[name] == nil, let records = try transaction(on: resource.entry.store).records(of: name) {
            versions[name] = try ChangeFeed(records).version()
        }
        return versions[name].flatMap { api.cache.find(routed.request, version: $0) }
    }

    private func outcome(of routed: RoutedRequest) throws -> Outcome {
        guard tier == .quick || .now() < routed.arrival + ReadQueues.timeLimit else {
            return .response(WorkQueue.overloaded)
        }
        guard case .read(let handle) = routed.route.handler else {
            throw Failure("the route \(routed.route.path) is not one of the read queues.")
        }
        return try handle(self, routed)
    }

    /// Lends the records that a request names, under the work limit of this tier. A person whose copy of them is
    /// missing or behind is sent to the writer first.
    func withRecords(of routed: RoutedRequest, _ read: (RecordScope) throws -> Outcome) throws -> Outcome {
        let resource: Resource = try routed.target
        let transaction: Transaction = try transaction(on: resource.entry.store)
        transaction.budget.limit = queues.limit(at: tier, isAlone: isAlone, checkpointer: api.checkpointer)
        transaction.columnFolder = api.columns
        followReferences(in: transaction, for: routed)
        do {
            try requireNoChangesToFollow(in: resource.entry, for: routed)
            return try ColumnFile.readingAgainIfDamaged {
                try read(resource.records(in: transaction, for: routed.caller.person))
            }
        } catch is Resource.NoCopy {
            return .moved(routed, to: api.writes)
        } catch is NeedsRemoteStore {
            return api.remoteReads?[.quick].map { .moved(routed, to: $0) } ?? .response(WorkQueue.overloaded)
        }
    }

    private func requireNoChangesToFollow(in entry: ServedCollections.Entry, for routed: RoutedRequest) throws {
        guard let person = routed.caller.person, entry.access.copiesFollow, !routed.isCopyPrepared else { return }
        if try People(transaction(on: entry.store)).copy(of: entry.name, for: person)?.isBehind == true {
            throw Resource.NoCopy()
        }
    }

    func referencedEntries(of routed: RoutedRequest) -> [ServedCollections.Entry] {
        referenced.isEmpty ? [] : referenced[ObjectIdentifier(routed)] ?? []
    }

    /// Lets a transaction reach the other collections that a request's caller may read.
    private func followReferences(in origin: Transaction, for routed: RoutedRequest) {
        origin.referencedRecords = { [unowned self, limit = origin.budget.limit] name in
            guard let entry = api.host.served[ByteSlice(name.utf8)] else { return nil }
            let person: Person? = entry.access.isPersonal ? routed.caller.person : nil
            if entry.access.isPrivate, person == nil {
                try api.router.authorizer.admit(routed.request, throughReferenceTo: name)
            }
            guard isRemote || !entry.store.isRemote else { throw NeedsRemoteStore() }
            referenced[ObjectIdentifier(routed), default: []].append(entry)
            let transaction: Transaction = try transaction(on: entry.store)
            transaction.budget.limit = limit
            transaction.columnFolder = api.columns
            followReferences(in: transaction, for: routed)
            if let person {
                try requireNoChangesToFollow(in: entry, for: routed)
                if try People(transaction).copy(of: name, for: person)?.isOutdated == true { throw Resource.NoCopy() }
            }
            return try transaction.records(of: name, asSeenBy: person)
        }
    }

    /// While a request waited, another may have worked out the same answer.
    func cachedAnswer(to routed: RoutedRequest) -> Representation? {
        guard !isRemote else { return cached[ObjectIdentifier(routed)] }
        return tier == .quick && routed.endOfWait == nil ? nil : api.cache.find(routed.request, version: nil)
    }

    func transaction(on store: Store, expecting expected: Set<String> = []) throws -> Transaction {
        if let failure = failures.first(where: { $0.store === store }) { throw failure.error }
        if let known = open.first(where: { $0.store === store }) { return known.transaction }
        let transaction: Transaction = try store.beginRead(expecting: expected)
        open.append((store, transaction))
        return transaction
    }
}
