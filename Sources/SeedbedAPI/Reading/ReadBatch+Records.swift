import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedStore

// The handlers of the routes that read records.
extension ReadBatch {
    func list(_ routed: RoutedRequest) throws -> Outcome {
        let isCSV: Bool = try routed.target.isCSV
        return try render(routed) { records, spool in
            let query = try Query(routed.request.parameters(), over: records)
            let executor = QueryExecutor(query, over: records)
            var cursor: String?
            var count: Int?
            if let grouping = query.grouping {
                (cursor, count) = try spool.appendGroups(by: grouping, asCSV: isCSV) {
                    try executor.groups(by: grouping, $0)
                }
            } else if isCSV {
                cursor = try spool.appendCSV(of: records, as: query.rendering, executor.page)
            } else {
                cursor = try spool.appendArray(of: records, as: query.rendering, executor.page)
            }
            var headers: Headers = [:]
            if let cursor { headers.add("Link", try routed.target.link(to: cursor, following: routed.request)) }
            if query.wantsCount { headers.add("X-Total-Count", String(try count ?? executor.count())) }
            return headers
        }
    }

    func record(_ routed: RoutedRequest) throws -> Outcome {
        try render(routed) { records, spool in
            var rendering: Rendering? = .plain(of: records.level)
            if !routed.request.query.isEmpty {
                _ = try routed.request.parameters(among: ["fields", "expand", "translate"])
                rendering = try Query(routed.request.parameters(), over: records).rendering
            }
            try spool.append(id: routed.target.id ?? [], of: records, as: rendering)
            return [:]
        }
    }

    func fields(_ routed: RoutedRequest) throws -> Outcome {
        _ = try routed.request.parameters(among: [])
        return try render(routed) { records, spool in
            spool.text = Bytes(try records.description().bytes)
            return [:]
        }
    }

    /// A small snapshot is made here, so that it waits for no large one.
    func snapshot(_ routed: RoutedRequest) throws -> Outcome {
        _ = try routed.request.parameters(among: [])
        let resource: Resource = try routed.target
        let records: RecordScope = try resource.records(in: transaction(on: resource.entry.store), for: nil)
        if let response = try api.snapshots.ready(for: routed.request, at: resource, of: records) {
            return .response(response)
        }
        guard try records.sizeWithChildren.bytes <= 1 << 20 else { return .moved(routed, to: queues.snapshots) }
        guard tier != .quick else { throw WorkLimit.Exceeded() }
        endReads()
        return .response(api.snapshots.answer([routed]).first?.1 ?? WorkQueue.overloaded)
    }

    func newSpool() -> Spool { Spool(tier == .quick ? .refuse : .disk(api.spoolSpace)) }

    /// Gives the cached answer, or else has `write` write a body and say which headers go with it.
    @inline(__always) private func render(
        _ routed: RoutedRequest, _ write: (RecordScope, inout Spool) throws -> Headers
    ) throws -> Outcome {
        if let answer = cachedAnswer(to: routed) { return .response(answer.response(to: routed.request)) }
        return try withRecords(of: routed) { records in
            var spool: Spool = newSpool()
            let headers: Headers = try write(records, &spool)
            return try outcome(of: routed, body: &spool, headers: headers, from: records)
        }
    }

    /// For a body that has been written.
    func outcome(
        of routed: RoutedRequest, body spool: inout Spool, headers: Headers = [:], from records: RecordScope,
        clientsMayReuse: Bool = true, isCacheable: Bool = true
    ) throws -> Outcome {
        let resource: Resource = try routed.target
        let content = try spool.finish()
        let limit: WorkLimit = records.transaction.budget.limit
        // The cache and clients hear only of changes to the collection itself.
        let others: [ServedCollections.Entry] = referencedEntries(of: routed)
        let needsToken: Bool = resource.needsToken || others.contains(where: \.access.isPrivate)
        let caching: Caching =
            needsToken ? .needsToken : clientsMayReuse && others.isEmpty ? resource.caching : .revalidate
        // Compressing may take long, and an open read keeps the WAL from being folded in.
        if tier != .quick { endReads() }
        let answer = try Representation(
            content, type: resource.isCSV ? "text/csv; charset=utf-8" : "application/json", headers: headers,
            caching: caching,
            gzipIn: routed.request.acceptsGzip ? api.spoolSpace : nil, within: limit)
        return isCacheable && others.isEmpty
            ? .representation(answer, resource) : .response(answer.response(to: routed.request))
    }
}
