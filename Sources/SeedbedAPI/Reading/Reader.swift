import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// Answers one batch of reads. They share a transaction for each store, begun after all their requests came.
final class Reader {
    private enum Outcome {
        case response(Response)
        /// An answer that the cache may keep.
        case representation(Representation, Address)
        case moved(Call, to: WorkQueue)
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
        if queues === api.sharedReads { lookAhead(to: batch.rest) }
        var results: [(Call, Result<Outcome, any Error>)] = []
        results.reserveCapacity(batch.rest.count)
        for call in batch { results.append((call, Result { try outcome(of: call) })) }
        endReads()
        return results.compactMap { call, result in
            do {
                if let failure = failures.first(where: { call.route.address?.entry.store ?? $0.store === $0.store }) {
                    throw failure.error
                }
                return try response(for: result.get(), to: call).map { (call.reply, $0) }
            } catch {
                guard WorkLimit.isExceeded(by: error), let next = stage.next.flatMap({ queues[$0] }) else {
                    return (call.reply, Response(error))
                }
                next.submit([call])
                return nil
            }
        }
    }

    private func response(for outcome: Outcome, to call: Call) -> Response? {
        switch outcome {
        case .response(let response): return response
        case .representation(let answer, let address):
            let isShared: Bool = queues === api.sharedReads
            let version: Int? = isShared ? versions[address.entry.name] : nil
            if !address.isPersonal, version != nil || !isShared {
                api.cache.keep(answer, for: call, of: address.entry.name, version: version, wasCheap: stage == .quick)
            }
            return answer.response(to: call.request)
        case .moved(let call, let queue):
            queue.submit([call])
            return nil
        }
    }

    private func endReads() {
        for (store, transaction) in open {
            do { try store.endRead(transaction) } catch { failures.append((store, error)) }
        }
        open = []
    }

    /// For calls to a shared store: finds the cached answers that still hold, and fetches together the records that
    /// the others name.
    private func lookAhead(to calls: ArraySlice<Call>) {
        var wanted: (records: Siblings, ids: [ByteSlice])?
        do {
            for call in calls {
                guard let address = call.route.address, !address.isPersonal, call.request.method.isRead,
                    let records = try transaction(on: address.entry.store).records(of: address.entry.name)
                else { continue }
                let version: Int = try versions[address.entry.name] ?? records.version()
                versions[address.entry.name] = version
                if let answer = api.cache.find(call.request, version: version) {
                    cached[ObjectIdentifier(call)] = answer
                } else if let id = address.path.first, records.level === (wanted?.records ?? records).level {
                    if wanted == nil { wanted = (records, []) }
                    wanted?.ids.append(id[...])
                }
            }
            if let wanted { try wanted.records.expect(ids: wanted.ids) }
        } catch {
            if let store = api.site.lineup.writable { failures.append((store, error)) }
        }
    }

    private func outcome(of call: Call) throws -> Outcome {
        guard stage == .quick || .now() < call.arrival + ReadQueues.timeLimit else {
            return .response(WorkQueue.overloaded)
        }
        switch call.route {
        case .records(let address), .changes(let address):
            if let answer = cachedAnswer(to: call, at: address) { return .response(answer.response(to: call.request)) }
            let transaction: Transaction = try transaction(on: address.entry.store)
            transaction.limit = queues.limit(at: stage, checkpointer: api.checkpointer)
            do {
                let records: Siblings = try address.siblings(in: transaction, for: call.caller.person)
                guard call.request.method.isRead else {
                    return .moved(call.with(try KnownDigest(of: records, for: call)), to: api.writes)
                }
                return .representation(try read(call, at: address, from: records), address)
            } catch is Address.NoCopy {
                return .moved(call, to: api.writes)
            }
        case .snapshot(let address): return try snapshot(for: call, at: address)
        case .readiness:
            guard !api.isStopping.current else { throw Problem.busy("stopping", "The server is stopping.") }
            for entry in api.site.lineup.entries { _ = try transaction(on: entry.store) }
            try api.site.lineup.writable?.checkWritesWouldLast()
            return .response(Response(200, json: ["status": "ready"], headers: ["Cache-Control": "no-store"]))
        default: return .response(try describe(for: call))
        }
    }

    /// While a call waited, another may have worked out the same answer.
    private func cachedAnswer(to call: Call, at address: Address) -> Representation? {
        guard queues !== api.sharedReads else { return cached[ObjectIdentifier(call)] }
        return stage != .quick && call.request.method.isRead ? api.cache.find(call.request, version: nil) : nil
    }

    /// A small snapshot is made here, so that it waits for no large one.
    private func snapshot(for call: Call, at address: Address) throws -> Outcome {
        _ = try call.request.parameters(among: [])
        let records: Siblings = try address.siblings(in: transaction(on: address.entry.store), for: nil)
        if let response = try api.snapshots.ready(for: call.request, at: address, of: records) {
            return .response(response)
        }
        guard try records.totalBytes <= 1 << 20 else { return .moved(call, to: queues.snapshots) }
        guard stage != .quick else { throw WorkLimit.Exceeded() }
        endReads()
        return .response(api.snapshots.answer([call]).first?.1 ?? WorkQueue.overloaded)
    }

    /// A list, a record or a page of changes.
    private func read(_ call: Call, at address: Address, from records: Siblings) throws -> Representation {
        let request: Request = call.request
        var spool = Spool(stage == .quick ? .refuse : .disk(api.spools))
        var headers: Headers = [:]
        if case .changes = call.route {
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
        let isLiveFeed: Bool = if case .changes = call.route { !address.needsToken } else { false }
        return try Representation(
            content, headers: headers, cacheControl: isLiveFeed ? "no-cache" : address.cacheControl,
            gzipIn: request.acceptsGzip ? api.spools : nil, within: limit)
    }

    /// The index of collections, or the OpenAPI document.
    private func describe(for call: Call) throws -> Response {
        _ = try call.request.parameters(among: [])
        let entries: [Lineup.Entry] = api.site.lineup.visible(to: call.caller)
        let collections: [(records: Siblings, access: Access)] = try entries.compactMap { entry in
            try transaction(on: entry.store).records(of: entry.name).map { ($0, entry.access) }
        }
        var spool = Spool(.disk(api.spools))
        var type: StaticString = "application/json"
        if case .index = call.route {
            spool.text += JSON(elements: try collections.map(Self.summary)).bytes
        } else {
            guard stage != .quick else { throw WorkLimit.Exceeded() }
            spool.text += OpenAPI.document(for: collections).utf8
            type = "application/yaml"
        }
        return try Representation(
            spool.finish(), type: type, cacheControl: call.caller.mayReadPrivate ? "private, no-store" : "no-cache",
            gzipIn: call.request.acceptsGzip ? api.spools : nil
        ).response(to: call.request)
    }

    private static func summary(of records: Siblings, access: Access) throws -> JSON {
        func structure(_ level: Level) -> JSON {
            let children: [JSON] = level.children.map {
                JSON(members: [("name", JSON($0.name)), ("key", $0.key)]).joined(with: structure($0))
            }
            return ["id": level.idKey, "children": JSON(elements: children)]
        }
        let summary: JSON = [
            "name": JSON(records.level.name), "count": JSON(try records.tally.records),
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
