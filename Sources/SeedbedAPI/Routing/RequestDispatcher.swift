import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedServer

/// One loop's part of the API. It never waits: what needs a store is gathered, and handed over once for each batch
/// of events, so that threads wake once for many requests.
final class RequestDispatcher: Responder {
    private let api: API
    private var reads: [RoutedRequest] = []
    private var writes: [RoutedRequest] = []

    init(api: API) { self.api = api }

    func checkHead(_ head: Request, client: inout Client) -> Response? {
        do {
            if case .handle(_, _, let caller) = try api.router.decide(head, among: api.host.served) {
                client = caller.client(at: client)
            }
            return nil
        } catch is JWTVerifier.KeyMayCome {
            return nil
        } catch {
            return api.response(for: error)
        }
    }

    func respond(to request: Request, reply: Reply) -> Response? { respond(to: request, reply: reply, endOfWait: nil) }

    func mayKeepWaiting(_ request: Request) -> Bool {
        api.router.route(of: request, among: api.host.served)?.route.kind == .poll
    }

    /// Takes polls as if they had just come, since what is served, and to whom, may have changed meanwhile.
    func dispatchAgain(_ polls: [WaitingPolls.Poll]) {
        // In parts, so that the first answers are on their way while the others are made.
        for start in stride(from: 0, to: polls.count, by: 256) {
            let answers: [(Reply, Response)] = polls[start...].prefix(256).compactMap { poll in
                let reply: Reply = poll.routed.reply
                return respond(to: poll.routed.request, reply: reply, endOfWait: poll.end).map { (reply, $0) }
            }
            flush()
            Reply.send(answers)
        }
    }

    private func respond(to request: Request, reply: Reply, endOfWait: DispatchTime?) -> Response? {
        let (cached, stamp) = api.cache.find(request)
        do {
            if let cached {
                if cached.needsToken { _ = try api.router.authorizer.admit(request, as: .reader) }
                return cached.response(to: request)
            }
            if let plain = try request.withoutCacheKey() {
                return respond(to: plain, reply: reply, endOfWait: endOfWait)
            }
            switch try api.router.decide(request, among: api.host.served) {
            case .options(let response): return response
            case .handle(let route, let resource, let caller):
                var reply: Reply = reply
                if endOfWait == nil { reply.client = caller.client(at: reply.client) }
                return dispatch(
                    RoutedRequest(
                        request, route: route, resource: resource, caller: caller, reply: reply, stamp: stamp,
                        endOfWait: endOfWait)
                )
            }
        } catch let unknown as JWTVerifier.KeyMayCome {
            unknown.fetcher.afterFetch { [api] in
                let dispatcher = RequestDispatcher(api: api)
                if let response = dispatcher.respond(to: request, reply: reply, endOfWait: endOfWait) {
                    Reply.send([(reply, response)])
                }
                dispatcher.flush()
            }
            return nil
        } catch {
            return api.response(for: error)
        }
    }

    /// Nil if another thread will answer.
    private func dispatch(_ routed: RoutedRequest) -> Response? {
        switch routed.route.handler {
        case .immediate(let handle): return handle(api, routed.request)
        case .read: if routed.route.kind != .poll || !api.polls.addIfAlike(routed) { reads.append(routed) }
        case .write: writes.append(routed)
        case .seeding: api.reseedings.submit([routed])
        }
        return nil
    }

    func flush() {
        guard !reads.isEmpty || !writes.isEmpty else { return }
        api.cache.countMisses(reads.count { $0.resource != nil })
        if let remote = api.remoteReads {
            remote[.quick]?.submit(reads.filter(\.mayUseRemoteStore))
            reads.removeAll(where: \.mayUseRemoteStore)
        }
        api.localReads[.quick]?.submit(reads)
        api.writes.submit(writes)
        reads.removeAll(keepingCapacity: true)
        writes.removeAll(keepingCapacity: true)
    }
}
