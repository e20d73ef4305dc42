import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

// The handlers of the routes that describe the server, and need its stores to do so.
extension ReadBatch {
    func readiness(_ routed: RoutedRequest) throws -> Outcome {
        guard !api.isStopping.current else { throw Problem.busy("stopping", "The server is stopping.") }
        for entry in api.host.served.entries { _ = try transaction(on: entry.store) }
        try api.host.served.writable?.checkWritesWouldLast()
        return .response(Response(200, json: ["status": "ready"], headers: ["Cache-Control": "no-store"]))
    }

    func collections(_ routed: RoutedRequest) throws -> Outcome {
        let summaries: [JSON] = try visibleCollections(for: routed).map(summary)
        return try describe(Bytes(JSON(elements: summaries).bytes), type: "application/json", to: routed)
    }

    func openAPI(_ routed: RoutedRequest) throws -> Outcome {
        let collections: [(records: RecordScope, access: Access)] = try visibleCollections(for: routed)
        guard tier != .quick else { throw WorkLimit.Exceeded() }
        let document: String = OpenAPI.document(for: collections, under: api.router.basePath)
        return try describe(Bytes(document.utf8), type: "application/yaml", to: routed)
    }

    private func visibleCollections(for routed: RoutedRequest) throws -> [(records: RecordScope, access: Access)] {
        _ = try routed.request.parameters(among: [])
        return try api.host.served.visible(to: routed.caller).compactMap { entry in
            try transaction(on: entry.store).records(of: entry.name).map { ($0, entry.access) }
        }
    }

    private func describe(_ text: Bytes, type: StaticString, to routed: RoutedRequest) throws -> Outcome {
        var spool = Spool(.disk(api.spoolSpace))
        spool.text = text
        let answer = try Representation(
            spool.finish(), type: type, caching: routed.caller.mayReadPrivate ? .needsToken : .revalidate,
            gzipIn: routed.request.acceptsGzip ? api.spoolSpace : nil)
        return .response(answer.response(to: routed.request))
    }

    private func summary(of records: RecordScope, access: Access) throws -> JSON {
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
            "url": "\(api.router.basePath.text)/v1/\(ByteSlice(records.level.name.utf8).percentEncoded)",
        ]
        return summary.joined(with: structure(records.level))
    }
}
