import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedServer

/// One loop's part of the API. It never waits: what needs a store is gathered, and handed over once for each batch
/// of events, so that threads wake once for many requests.
final class RequestDispatcher: Responder {
    private let api: API
    private var reads: [RoutedRequest] = []
    private var writes: [RoutedRequest] = []

    init(api: API) { self.api = api }

    func screen(_ head: Request, client: inout Client) -> Response? {
        do {
            client = try api.admit(head).caller.client(at: client)
            return nil
        } catch {
            return Response(error)
        }
    }

    func respond(to request: Request, reply: Reply) -> Response? {
        let (cached, stamp) = api.cache.find(request)
        do {
            if let cached {
                if cached.needsToken { _ = try api.authorizer.admit(request, as: .reader) }
                return cached.response(to: request)
            }
            let (route, caller) = try api.admit(request)
            guard request.method != .options else {
                return Response(204, headers: route.allow(isFrozen: api.settings.isFrozen))
            }
            var reply: Reply = reply
            reply.client = caller.client(at: reply.client)
            let routed = RoutedRequest(request, route: route, caller: caller, reply: reply, stamp: stamp)
            switch route {
            case .health: return Response(200, json: ["status": "ok"], headers: ["Cache-Control": "no-store"])
            case .metrics: return metrics
            case .home: return RootPage.response(to: request)
            case .seed: api.reseedings.submit([routed])
            default: if request.method.isRead { reads.append(routed) } else { writes.append(routed) }
            }
            return nil
        } catch {
            return Response(error)
        }
    }

    func flush() {
        guard !reads.isEmpty || !writes.isEmpty else { return }
        if let shared = api.remoteReads {
            shared[.quick]?.submit(reads.filter(\.mayUseRemoteStore))
            reads.removeAll(where: \.mayUseRemoteStore)
        }
        api.localReads[.quick]?.submit(reads)
        api.writes.submit(writes)
        reads.removeAll(keepingCapacity: true)
        writes.removeAll(keepingCapacity: true)
    }

    private var metrics: Response {
        let (cache, writes) = (api.cache.counts, api.writeCounts.current)
        let stores = Dictionary(api.host.served.entries.map { (ObjectIdentifier($0.store), $0.store) }) { $1 }
        let families: [(name: String, help: String, value: Int)] = [
            ("cache_hits_total", "Reads answered from the cache.", cache.hits),
            ("cache_misses_total", "Reads that the cache could not answer.", cache.misses),
            ("cache_bytes", "Bytes of answers held in memory.", cache.bytes),
            ("learned_bytes", "Bytes of indexes learned from queries.", stores.values.map(\.learnedBytes).reduce(0, +)),
            ("writes_total", "Write requests that were stored.", writes.writes),
            ("commits_total", "Transactions that stored them.", writes.commits),
        ]
        let text: String = families.reduce(api.metrics.text) { text, family in
            let type = family.name.hasSuffix("_total") ? "counter" : "gauge"
            return text
                + Metrics.family(
                    "seedbed_\(family.name)", type: type, help: family.help, samples: [("", "\(family.value)")])
        }
        let headers: Headers = [
            "Content-Type": "text/plain; version=0.0.4; charset=utf-8", "Cache-Control": "private, no-store",
        ]
        return Response(200, headers: headers, body: .bytes(Bytes(text.utf8)))
    }
}
