import SeedbedBase
import SeedbedHTTP
import SeedbedServer
import TestSupport
import Testing

@Suite struct LimitTests {
    @Test(arguments: pollers, ["GET /", post("/", "Content-Length: 9999\r\n")])
    func aDrippedRequestTimesOut(portable: Bool, start: String) throws {
        let fixture = try Fixture(portable: portable) { ($0.limits.head, $0.limits.stall) = (0.15, 0.15) }
        let client = try fixture.connect()
        try client.send(start)
        for _ in 0..<500 where !client.hasInput(within: 10) { try client.send("a") }
        #expect(client.hasInput(within: 0))
        #expect(try client.read().status == 408)
    }

    @Test(arguments: pollers) func anIdleConnectionIsClosedSilently(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.limits.idle = 0.05 }
        let client = try fixture.connect()
        #expect(try client.request("GET", "/").status == 200)
        #expect(try client.readToEnd().isEmpty)
    }

    @Test(arguments: pollers, [String(repeating: get("/large"), count: 9), "nonsense\r\n\r\n"])
    func aClientThatNeitherReadsNorClosesIsDropped(portable: Bool, wire: String) throws {
        let fixture = try Fixture(portable: portable) { ($0.limits.stall, $0.limits.linger) = (0.05, 0.05) }
        let client = try fixture.connect()
        try client.send(wire)
        #expect(client.hasInput(within: 10_000))
        withExtendedLifetime(client) { #expect(fixture.shows("seedbed_http_connections_open 0")) }
    }

    @Test(arguments: pollers) func connectionsBeyondTheLimitAreTurnedAwayWhileAllAreBeingAnswered(portable: Bool) throws
    {
        let fixture = try Fixture(portable: portable) { ($0.workers, $0.limits.connections) = (1, 1) }
        do {
            let first = try fixture.connect()
            try first.send(get("/hold"))
            let reply = try fixture.heldReply()
            let refusal = try fixture.connect().request("GET", "/")
            #expect(refusal.status == 503)
            #expect(refusal.headers["retry-after"] == "1")
            Reply.send([(reply, ok(""))])
            #expect(try first.read().status == 200)
        }
        #expect(fixture.shows("seedbed_http_connections_open 0"))
        #expect(try fixture.connect().request("GET", "/").status == 200)
    }

    @Test(arguments: pollers) func aNewcomerTakesThePlaceOfTheAddressWithTheMostConnections(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { ($0.workers, $0.limits.connections) = (1, 3) }
        let clients = try ["127.0.0.2", "127.0.0.3", "127.0.0.3", "127.0.0.4"].map { address in
            let client = try RawClient(port: fixture.listener.port, from: address)
            #expect(try client.request("GET", "/").status == 200)
            return client
        }
        #expect(try clients[1].readToEnd().isEmpty)
        for client in [clients[0], clients[2]] { #expect(try client.request("GET", "/").status == 200) }
    }

    @Test(arguments: pollers) func waitingRequestsLeaveRoomForOtherClientsAndSmallerRequests(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.limits.memory = 350_000 }
        let (first, body) = (try fixture.connect(), String(repeating: "x", count: 100_000))
        try first.send(post("/hold", "Content-Length: 100000\r\n") + body)
        do {
            let reply = try fixture.heldReply()
            #expect(try fixture.connect().request("POST", "/", body: body).status == 503)
            #expect(try fixture.connect().request("POST", "/", body: String(body.prefix(50_000))).status == 200)
            let other = try RawClient(port: fixture.listener.port, from: "127.0.0.2")
            #expect(try other.request("POST", "/", body: body).status == 200)
            Reply.send([(reply, ok(""))])
        }
        #expect(try first.read().status == 200)
        #expect(try fixture.connect().request("POST", "/", body: body).status == 200)
    }

    @Test(arguments: pollers) func theClientThatHoldsTheMostIsEvicted(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.limits.memory = 1_000_000 }
        func upload(_ count: Int, from address: String) throws -> RawClient {
            let client = try RawClient(port: fixture.listener.port, from: address)
            try client.send(post("/", "Content-Length: \(count + 1)\r\n") + String(repeating: "x", count: count))
            return client
        }
        let other = try upload(200_000, from: "127.0.0.2")
        let greedy = try (0..<10).map { _ in try upload(100_000, from: "127.0.0.3") }
        try eventually("an eviction") { greedy.contains { $0.hasInput(within: 0) } }
        #expect(try greedy.first { $0.hasInput(within: 0) }?.read().status == 503)
        try other.send("x")
        #expect(try other.read().body.count == 200_001)
    }

    @Test(arguments: pollers) func oneAnswerSentToManyCountsOnce(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.limits.memory = 2 * Fixture.large.capacity }
        let clients = try (0..<6).map { _ in try fixture.connect() }
        for client in clients { try client.send(get("/large")) }
        try eventually("the answers") { clients.allSatisfy { $0.hasInput(within: 0) } }
        for client in clients { #expect(try client.read().body.count == Fixture.large.count) }
    }

    @Test(arguments: pollers) func unreadFilesShareABound(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.limits.disk = 3 * Fixture.large.count }
        let clients = try (0..<6).map { _ in try fixture.connect() }
        for client in clients { try client.send(get("/file")) }
        try eventually("the answers") { clients.allSatisfy { $0.hasInput(within: 0) } }
        try eventually("evictions") { (2...3).contains { fixture.metrics.text.contains("connections_open \($0)\n") } }
        #expect((2...3).contains(clients.count { (try? $0.read().body.count) == Fixture.large.count }))
    }
}
