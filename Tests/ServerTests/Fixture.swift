import Foundation
import SeedbedBase
import SeedbedHTTP
import TestSupport

@testable import SeedbedServer

/// A running server whose responder echoes, defers, refuses or sends something large, as the path says.
final class Fixture: Sendable {
    static let large: Bytes = repeatElement(Bytes(0...250), count: 32_000).reduce(into: []) { $0 += $1 }

    let listener: Listener
    let metrics = Metrics()
    let server: Server
    let state = State()

    final class State: Sendable {
        let held = Locked<[Reply]>([])
        let arrivals = DispatchSemaphore(value: 0)
        let largeAnswers = Locked(0)
    }

    init(portable: Bool = false, host: String = "127.0.0.1", _ change: (inout ServerOptions) -> Void = { _ in }) throws
    {
        var options = ServerOptions()
        options.workers = 2
        options.usesPortablePoller = portable
        change(&options)
        listener = try Listener(host: host, port: 0)
        server = try Server(listener: listener, options: options, metrics: metrics) { [state] in Echo(state) }
        server.start()
    }

    deinit { server.stop(grace: 0) }

    func connect() throws -> RawClient { try RawClient(port: listener.port) }

    /// Waits for a request to `/hold`.
    func heldReply() throws -> Reply {
        guard state.arrivals.wait(timeout: .now() + 10) == .success else { throw Failure("no request came.") }
        return state.held.withLock { $0.removeFirst() }
    }

    /// Waits for a line of the metrics, which have no event to wait on.
    func shows(_ line: String) -> Bool {
        for _ in 0..<2000 {
            if metrics.text.contains(line + "\n") { return true }
            usleep(5000)
        }
        return false
    }
}

func get(_ target: String, _ headers: String = "") -> String { "GET \(target) HTTP/1.1\r\nHost: a\r\n\(headers)\r\n" }
func post(_ target: String, _ headers: String) -> String { "POST \(target) HTTP/1.1\r\nHost: a\r\n\(headers)\r\n" }
func ok(_ text: String) -> Response { Response(200, body: .bytes(Bytes(text.utf8))) }

private final class Echo: Responder {
    let state: Fixture.State
    let worker = DispatchQueue(label: "worker")
    var jobs: [(Reply, Response)] = []

    init(_ state: Fixture.State) { self.state = state }

    func checkHead(_ head: Request, client: inout Client) -> Response? {
        head.path.text == "/refuse" ? Problem(401, "no_token", "Send a token.").response : nil
    }

    func respond(to request: Request, reply: Reply) -> Response? {
        switch request.path.text {
        case "/later":
            jobs.append((reply, ok(request.target.text)))
            return nil
        case "/hold":
            state.held.withLock { $0.append(reply) }
            state.arrivals.signal()
            return nil
        case "/large":
            state.largeAnswers.withLock { $0 += 1 }
            return Response(200, body: .bytes(Fixture.large))
        case "/file":
            guard let file = try? OpenFile.unlinked(in: NSTemporaryDirectory()) else { return Response(500) }
            try? file.append(Fixture.large[...])
            let size = Fixture.large.count + (request.query.decimal ?? 0)
            return Response(200, body: .file(file, 0..<size)).ranged(for: request, tag: ByteSlice("v1".utf8))
        case "/status": return Response(request.query.decimal ?? 500, body: .bytes([1, 2, 3]))
        case "/loop": return ok("\(ObjectIdentifier(self))")
        default: return Response(200, body: .bytes(request.body.isEmpty ? Bytes(request.target) : request.body))
        }
    }

    func flush() {
        if !jobs.isEmpty { worker.async { [jobs] in Reply.send(jobs) } }
        jobs = []
    }
}
