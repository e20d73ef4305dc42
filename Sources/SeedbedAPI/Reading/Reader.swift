import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// Answers a batch of reads.
final class Reader {
    private let api: API
    private let isQuick: Bool
    private var open: [(store: Store, transaction: Transaction)] = []
    /// Why the shared store could not be read, so that a batch waits for it only once.
    private var failure: (any Error)?
    /// Of the shared store's collections, for the cache.
    private var versions: [String: Int] = [:]
    private var cached: [ObjectIdentifier: Representation] = [:]

    init(api: API, isQuick: Bool) {
        self.api = api
        self.isQuick = isQuick
    }

    func finish() {
        for (store, transaction) in open { store.endRead(transaction) }
        open = []
    }

    /// For calls to a shared store: finds the cached answers that still hold, and fetches together the records that
    /// the others name.
    func lookAhead(to calls: [Call]) {
        var wanted: (records: Siblings, ids: [ByteSlice])?
        do {
            for call in calls {
                guard let address = call.route.address, !address.isPersonal,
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
            failure = error
        }
    }

    /// Nil for a snapshot that has yet to be made.
    func answer(_ call: Call, within seconds: Double) throws -> Response? {
        switch call.route {
        case .records(let address), .changes(let address):
            if !cached.isEmpty, let answer = cached[ObjectIdentifier(call)] { return answer.response(to: call.request) }
            let transaction: Transaction = try transaction(on: address.entry.store)
            (transaction.deadline, transaction.isSlow) = (.now() + seconds, !isQuick)
            let answer: Representation = try read(call, at: address, in: transaction)
            let (name, version) = (address.entry.name, versions[address.entry.name])
            if !address.isPersonal, version != nil || !address.entry.store.isShared {
                api.cache.keep(answer, for: call, of: name, version: version, wasCheap: isQuick)
            }
            return answer.response(to: call.request)
        case .snapshot(let address):
            _ = try call.request.parameters(among: [])
            return try api.snapshots.ready(for: call.request, at: address, in: transaction(on: address.entry.store))
        case .readiness:
            guard !api.isStopping.current else { throw Problem.busy("stopping", "The server is stopping.") }
            for entry in api.site.lineup.entries { _ = try transaction(on: entry.store) }
            return Response(200, json: ["status": "ready"], headers: ["Cache-Control": "no-store"])
        default: return try describe(for: call)
        }
    }

    /// A list, a record or a page of changes.
    private func read(_ call: Call, at address: Address, in transaction: Transaction) throws -> Representation {
        let request: Request = call.request
        let records: Siblings = try address.siblings(in: transaction, for: call.caller.person)
        var spool = Spool(in: isQuick ? nil : api.spools)
        var headers: Headers = [:]
        if case .changes = call.route {
            try spool.appendChanges(to: records, parameters: request.parameters(among: ["since", "limit"]))
        } else if let id = address.id {
            let fields: Bytes? = request.query.isEmpty ? nil : try request.parameters(among: ["fields"])["fields"]
            let projection: Projection? = try fields.flatMap {
                try Query([(Bytes("fields".utf8), $0)], over: records).projection
            }
            let row: Row = try records.existingRow(id: id)
            if records.hasDistantChildren, projection == nil { try records.expectChildren(of: [row.key]) }
            try row.withView { try spool.append($0, of: records, projection: projection) }
        } else {
            let parameters: [Query.Parameter] = try request.parameters()
            let query = try Query(parameters, over: records)
            let selection = try Selection(query, over: records)
            if let cursor = try spool.appendArray(of: records, projection: query.projection, selection.page) {
                headers.add("Link", address.link(to: cursor, keeping: parameters))
            }
            if query.wantsCount { headers.add("X-Total-Count", String(try selection.count())) }
        }
        let content = try spool.finish()
        // Compressing may take long, and an open read keeps the WAL from being folded in.
        if !isQuick { finish() }
        let isLiveFeed: Bool = if case .changes = call.route { !address.needsToken } else { false }
        return try Representation(
            content, headers: headers, cacheControl: isLiveFeed ? "no-cache" : address.cacheControl,
            gzipIn: request.acceptsGzip ? api.spools : nil)
    }

    /// The index of collections, or the OpenAPI document.
    private func describe(for call: Call) throws -> Response {
        _ = try call.request.parameters(among: [])
        let entries: [Lineup.Entry] = api.site.lineup.visible(to: call.caller)
        let collections: [(records: Siblings, access: Access)] = try entries.compactMap { entry in
            try transaction(on: entry.store).records(of: entry.name).map { ($0, entry.access) }
        }
        var spool = Spool(in: api.spools)
        var type: StaticString = "application/json"
        if case .index = call.route {
            spool.text += JSON(elements: try collections.map(Self.summary)).bytes
        } else {
            guard !isQuick else { throw Refusal(.outOfTime, "The document takes a while.") }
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
        if let failure, store.isShared { throw failure }
        if let known = open.first(where: { $0.store === store }) { return known.transaction }
        let transaction: Transaction = try store.beginRead()
        open.append((store, transaction))
        return transaction
    }
}

extension Spool {
    mutating func append(_ row: RowView, of records: Siblings, projection: Projection? = nil) throws {
        guard let projection else { return try records.render(row, into: &text) }
        guard !records.level.children.isEmpty else { return projection.append(row.body, to: &text) }
        var own: Bytes = []
        projection.append(row.body, to: &own)
        try own.withView { try records.render(RowView(key: row.key, body: JSONView(trusting: $0)), into: &text) }
    }

    fileprivate mutating func appendChanges(to records: Siblings, parameters: [String: Bytes]) throws {
        let limit: Int = try parameters["limit"].map { try Query.number($0, named: "limit", in: Query.limits) } ?? 1000
        text.append(literal: #"{"upserts":"#)
        let page = try appendArray(of: records) {
            try records.changes(since: parameters["since"]?[...], limit: limit, upsert: $0)
        }
        let rest: JSON = ["deletes": JSON(elements: page.deletes), "next": JSON(page.next), "more": JSON(page.hasMore)]
        text.append(ascii: ",")
        text += rest.bytes.dropFirst()
    }

    mutating func appendArray<Result>(
        of records: Siblings, projection: Projection? = nil, _ rows: ((RowView) throws -> Void) throws -> Result
    ) throws -> Result {
        text.reserveCapacity(1 << 14)
        text.append(ascii: "[")
        defer { text.append(ascii: "]") }
        func add(_ row: RowView) throws {
            if text.last != UInt8(ascii: "[") { text.append(ascii: ",") }
            try append(row, of: records, projection: projection)
            try spillIfLarge()
        }
        guard records.hasDistantChildren else { return try rows(add) }
        var (held, size): ([Row], Int) = ([], 0)
        func release() throws {
            if projection == nil { try records.expectChildren(of: held.map(\.key)) }
            for row in held { try row.withView(add) }
            (held, size) = ([], 0)
        }
        let result: Result = try rows { row in
            held.append(Row(copying: row))
            size += row.body.bytes.count + 2048
            if size > 1 << 18 { try release() }
        }
        try release()
        return result
    }
}
