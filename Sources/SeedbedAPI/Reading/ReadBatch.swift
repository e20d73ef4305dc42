import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// Answers one batch of reads. They share a transaction for each store, begun after all their requests came.
final class ReadBatch {
    private enum Outcome {
        case response(Response)
        /// An answer that the cache may keep.
        case representation(Representation, Address)
        case moved(RoutedRequest, to: WorkQueue)
    }

    private let api: API
    private let queues: ReadQueues
    private let stage: ReadQueues.Stage
    private var open: [(store: Store, transaction: Transaction)] = []
    /// Why a store cannot be read, so that a batch waits for it only once and uses nothing that came from it.
    private var failures: [(store: Store, error: any Error)] = []
    /// Of the shared store's collections, for the cache.
    private var versions: [String: Int] = [:]
    private var cached: [ObjectIdentifier: Representation] = [:]

    init(api: API, queues: ReadQueues, stage: ReadQueues.Stage) {
        self.api = api
        self.queues = queues
        self.stage = stage
    }

    /// Nothing is cached or answered until the reads have ended, which is when a changed file shows.
    func answer(_ batch: WorkQueue.Batch) -> [(Reply, Response)] {
        if queues === api.remoteReads { lookAhead(to: batch.rest) }
        var results: [(RoutedRequest, Result<Outcome, any Error>)] = []
        results.reserveCapacity(batch.rest.count)
        for routed in batch { results.append((routed, Result { try outcome(of: routed) })) }
        endReads()
        return results.compactMap { routed, result in
            do {
                if let failure = failures.first(where: { routed.route.address?.entry.store ?? $0.store === $0.store }) {
                    throw failure.error
                }
                return try response(for: result.get(), to: routed).map { (routed.reply, $0) }
            } catch {
                guard WorkLimit.isExceeded(by: error), let next = stage.next.flatMap({ queues[$0] }) else {
                    return (routed.reply, Response(error))
                }
                next.submit([routed])
                return nil
            }
        }
    }

    private func response(for outcome: Outcome, to routed: RoutedRequest) -> Response? {
        switch outcome {
        case .response(let response): return response
        case .representation(let answer, let address):
            let isRemote: Bool = queues === api.remoteReads
            let version: Int? = isRemote ? versions[address.entry.name] : nil
            if !address.isPersonal, version != nil || !isRemote {
                api.cache.keep(answer, for: routed, of: address.entry.name, version: version, wasCheap: stage == .quick)
            }
            return answer.response(to: routed.request)
        case .moved(let routed, let queue):
            queue.submit([routed])
            return nil
        }
    }

    private func endReads() {
        for (store, transaction) in open {
            do { try store.endRead(transaction) } catch { failures.append((store, error)) }
        }
        open = []
    }

    /// For requests to a shared store: finds the cached answers that still hold, and fetches together the records that
    /// the others name.
    private func lookAhead(to requests: ArraySlice<RoutedRequest>) {
        var wanted: (records: RecordScope, ids: [ByteSlice])?
        do {
            for routed in requests {
                guard let address = routed.route.address, !address.isPersonal, routed.request.method.isRead,
                    let records = try transaction(on: address.entry.store).records(of: address.entry.name)
                else { continue }
                let version: Int = try versions[address.entry.name] ?? records.version()
                versions[address.entry.name] = version
                if let answer = api.cache.find(routed.request, version: version) {
                    cached[ObjectIdentifier(routed)] = answer
                } else if let id = address.path.first, records.level === (wanted?.records ?? records).level {
                    if wanted == nil { wanted = (records, []) }
                    wanted?.ids.append(id[...])
                }
            }
            if let wanted { try wanted.records.expect(ids: wanted.ids) }
        } catch {
            if let store = api.host.served.writable { failures.append((store, error)) }
        }
    }

    private func outcome(of routed: RoutedRequest) throws -> Outcome {
        guard stage == .quick || .now() < routed.arrival + ReadQueues.timeLimit else {
            return .response(WorkQueue.overloaded)
        }
        switch routed.route {
        case .records(let address), .changes(let address):
            if let answer = cachedAnswer(to: routed, at: address) {
                return .response(answer.response(to: routed.request))
            }
            let transaction: Transaction = try transaction(on: address.entry.store)
            transaction.limit = queues.limit(at: stage, checkpointer: api.checkpointer)
            do {
                let records: RecordScope = try address.siblings(in: transaction, for: routed.caller.person)
                guard routed.request.method.isRead else {
                    return .moved(routed.with(try KnownDigest(of: records, for: routed)), to: api.writes)
                }
                return .representation(try read(routed, at: address, from: records), address)
            } catch is Address.NoCopy {
                return .moved(routed, to: api.writes)
            }
        case .snapshot(let address): return try snapshot(for: routed, at: address)
        case .readiness:
            guard !api.isStopping.current else { throw Problem.busy("stopping", "The server is stopping.") }
            for entry in api.host.served.entries { _ = try transaction(on: entry.store) }
            try api.host.served.writable?.checkWritesWouldLast()
            return .response(Response(200, json: ["status": "ready"], headers: ["Cache-Control": "no-store"]))
        default: return .response(try describe(for: routed))
        }
    }

    /// While a request waited, another may have worked out the same answer.
    private func cachedAnswer(to routed: RoutedRequest, at address: Address) -> Representation? {
        guard queues !== api.remoteReads else { return cached[ObjectIdentifier(routed)] }
        return stage != .quick && routed.request.method.isRead ? api.cache.find(routed.request, version: nil) : nil
    }

    /// A small snapshot is made here, so that it waits for no large one.
    private func snapshot(for routed: RoutedRequest, at address: Address) throws -> Outcome {
        _ = try routed.request.parameters(among: [])
        let records: RecordScope = try address.siblings(in: transaction(on: address.entry.store), for: nil)
        if let response = try api.snapshots.ready(for: routed.request, at: address, of: records) {
            return .response(response)
        }
        guard try records.totalBytes <= 1 << 20 else { return .moved(routed, to: queues.snapshots) }
        guard stage != .quick else { throw WorkLimit.Exceeded() }
        endReads()
        return .response(api.snapshots.answer([routed]).first?.1 ?? WorkQueue.overloaded)
    }

    /// A list, a record or a page of changes.
    private func read(_ routed: RoutedRequest, at address: Address, from records: RecordScope) throws -> Representation
    {
        let request: Request = routed.request
        var spool = Spool(stage == .quick ? .refuse : .disk(api.spools))
        var headers: Headers = [:]
        if case .changes = routed.route {
            try spool.appendChanges(to: records, parameters: request.parameters(among: ["since", "limit"]))
        } else if let id = address.id {
            let fields: Bytes? = request.query.isEmpty ? nil : try request.parameters(among: ["fields"])["fields"]
            let projection: Projection? = try fields.flatMap {
                try Query([(Bytes("fields".utf8), $0)], over: records).projection
            }
            try spool.append(id: id, of: records, projection: projection)
        } else {
            let query = try Query(request.parameters(), over: records)
            let selection = try Selection(query, over: records)
            if let cursor = try spool.appendArray(of: records, projection: query.projection, selection.page) {
                headers.add("Link", address.link(to: cursor, following: request))
            }
            if query.wantsCount { headers.add("X-Total-Count", String(try selection.count())) }
        }
        let content = try spool.finish()
        let limit: WorkLimit = records.transaction.limit
        // Compressing may take long, and an open read keeps the WAL from being folded in.
        if stage != .quick { endReads() }
        let isLiveFeed: Bool = if case .changes = routed.route { !address.needsToken } else { false }
        return try Representation(
            content, headers: headers, cacheControl: isLiveFeed ? "no-cache" : address.cacheControl,
            gzipIn: request.acceptsGzip ? api.spools : nil, within: limit)
    }

    /// The index of collections, or the OpenAPI document.
    private func describe(for routed: RoutedRequest) throws -> Response {
        _ = try routed.request.parameters(among: [])
        let entries: [ServedCollections.Entry] = api.host.served.visible(to: routed.caller)
        let collections: [(records: RecordScope, access: Access)] = try entries.compactMap { entry in
            try transaction(on: entry.store).records(of: entry.name).map { ($0, entry.access) }
        }
        var spool = Spool(.disk(api.spools))
        var type: StaticString = "application/json"
        if case .index = routed.route {
            spool.text += JSON(elements: try collections.map(Self.summary)).bytes
        } else {
            guard stage != .quick else { throw WorkLimit.Exceeded() }
            spool.text += OpenAPI.document(for: collections).utf8
            type = "application/yaml"
        }
        return try Representation(
            spool.finish(), type: type, cacheControl: routed.caller.mayReadPrivate ? "private, no-store" : "no-cache",
            gzipIn: routed.request.acceptsGzip ? api.spools : nil
        ).response(to: routed.request)
    }

    private static func summary(of records: RecordScope, access: Access) throws -> JSON {
        func structure(_ level: Level) -> JSON {
            let children: [JSON] = level.children.map {
                JSON(members: [("name", JSON($0.name)), ("key", $0.key)]).joined(with: structure($0))
            }
            return ["id": level.idKey, "children": JSON(elements: children)]
        }
        let summary: JSON = [
            "name": JSON(records.level.name), "count": JSON(try records.totals.records),
            "readOnly": JSON(access.isReadOnly),
            "private": JSON(access.isPrivate), "personal": JSON(access.isPersonal),
            "url": "/v1/\(ByteSlice(records.level.name.utf8).percentEncoded)",
        ]
        return summary.joined(with: structure(records.level))
    }

    private func transaction(on store: Store) throws -> Transaction {
        if let failure = failures.first(where: { $0.store === store }) { throw failure.error }
        if let known = open.first(where: { $0.store === store }) { return known.transaction }
        let transaction: Transaction = try store.beginRead()
        open.append((store, transaction))
        return transaction
    }
}
