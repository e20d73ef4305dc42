import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedServer
import TestSupport
import Testing

/// False is the system's best poller; true is poll(2).
let pollers = [false, true]

@Suite struct ConnectionTests {
    @Test(arguments: pollers) func bodiesAreLeftOutWhereHTTPHasNone(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        #expect(try client.request("HEAD", "/abc").headers["content-length"] == "4")
        #expect(try client.request("GET", "/status?204").headers["content-length"] == nil)
        #expect(try client.request("GET", "/status?304").headers["content-length"] == nil)
        #expect(try client.request("GET", "/").headers["date"]?.hasSuffix(" GMT") == true)
        try client.send("HEAD / HTTP/1.1\r\n\r\n")
        #expect(try client.read(hasBody: false).status == 400)
        #expect(try client.readToEnd().isEmpty)
    }

    @Test(arguments: pollers, ["GET / HTTP/1.0\r\n\r\n", get("/later", "Connection: close\r\n")])
    func nothingIsServedAfterTheLastRequest(portable: Bool, last: String) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        try client.send("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n" + last + get("/"))
        #expect(try client.read().headers["connection"] == "keep-alive")
        #expect(try client.read().headers["connection"] == "close")
        #expect(try client.readToEnd().isEmpty)
    }

    @Test(arguments: pollers, ["/large", "/file"])
    func aLastAnswerThatFillsTheSocketArrivesWhole(portable: Bool, target: String) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        try client.send(get(target, "Connection: close\r\n"))
        usleep(50_000)
        #expect(try client.read().body == Fixture.large)
        #expect(try client.readToEnd().isEmpty)
    }

    @Test(arguments: pollers) func pipelinedAnswersKeepTheirOrderAfterAHalfClose(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        let targets = (0..<600).map { $0 % 3 == 0 && $0 > 300 ? "/later?\($0)" : "/now?\($0)" }
        try client.send(targets.map { get($0) }.joined() + post("/", "Content-Length: 5\r\n") + "abc")
        client.finishSending()
        #expect(try targets.map { _ in try client.read().text } == targets)
        #expect(try client.read().status == 400)
        #expect(try client.readToEnd().isEmpty)
    }

    @Test(arguments: pollers) func aReplyReachesOnlyItsOwnRequest(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        try client.send(get("/hold") + get("/hold"))
        let first = try fixture.heldReply()
        Reply.send([(first, ok("1"))])
        Reply.send([(first, ok("stale")), (try fixture.heldReply(), ok("2"))])
        #expect(try [client.read().text, client.read().text] == ["1", "2"])
    }

    @Test(arguments: pollers) func bodiesAreScreenedBeforeTheyAreSent(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        #expect(try client.request("POST", "/refuse", body: get("/smuggled")).status == 401)
        try client.send(post("/", "Content-Length: 2\r\nExpect: 100-continue\r\n"))
        #expect(try client.read().status == 100)
        try client.send("hi")
        #expect(try client.read().text == "hi")
        try client.send(post("/refuse", "Content-Length: 2\r\nExpect: 100-continue\r\n"))
        let refusal = try client.read()
        #expect(refusal.status == 401)
        #expect(refusal.headers["connection"] == "close")
    }

    @Test(arguments: pollers, [("/refuse", 8 << 20, 401), ("/", 17 << 20, 413), ("/", 16 << 20, 200)])
    func aClientThatSendsEverythingFirstSeesItsAnswer(portable: Bool, upload: (String, Int, Int)) throws {
        let fixture = try Fixture(portable: portable)
        let body = String(repeating: "a", count: upload.1)
        #expect(try fixture.connect().request("POST", upload.0, body: body).status == upload.2)
    }

    @Test(arguments: pollers) func aClientThatDoesNotReadHoldsUpOnlyItself(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.workers = 1 }
        let slow = try fixture.connect()
        try slow.send(String(repeating: get("/large"), count: 6))
        #expect(slow.hasInput(within: 10_000))
        #expect(try fixture.connect().request("GET", "/other").text == "/other")
        #expect(fixture.state.largeAnswers.current < 6)
        #expect(try (0..<6).allSatisfy { _ in try slow.read().body[...].compare(Fixture.large[...]) == 0 })
    }

    @Test(arguments: pollers) func filesAreSentWholeOrInPart(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        #expect(try client.request("GET", "/file").body[...].compare(Fixture.large[...]) == 0)
        let part = try client.request("GET", "/file", headers: ["Range": "bytes=252-254"])
        #expect(part.body == [1, 2, 3])
        #expect(part.headers["content-range"] == "bytes 252-254/8032000")
        // A file shorter than promised ends the connection.
        #expect(throws: Failure.self) { try client.request("GET", "/file?1") }
    }

    @Test func connectionsAreDealtEvenly() throws {
        let fixture = try Fixture()
        let loops = try (0..<6).map { _ in try fixture.connect().request("GET", "/loop").text }
        #expect(Dictionary(grouping: loops) { $0 }.values.map(\.count) == [3, 3])
    }

    @Test(arguments: pollers) func stoppingAnswersWhatIsInFlight(portable: Bool) throws {
        let fixture = try Fixture(portable: portable) { $0.workers = 1 }
        let stopped = DispatchSemaphore(value: 0)
        do {
            let (idle, busy, uploading) = try (fixture.connect(), fixture.connect(), fixture.connect())
            try uploading.send(post("/", "Content-Length: 2\r\n") + "h")
            try busy.send(get("/hold"))
            let reply = try fixture.heldReply()
            Thread.detachNewThread {
                fixture.server.stop(grace: 60)
                stopped.signal()
            }
            #expect(try idle.readToEnd().isEmpty)
            Reply.send([(reply, ok("done"))])
            try uploading.send("i")
            #expect(try [busy, uploading].map { try $0.read().headers["connection"] } == ["close", "close"])
        }
        #expect(stopped.wait(timeout: .now() + 10) == .success)
    }

    @Test(arguments: pollers) func stoppingGivesUpAfterTheGrace(portable: Bool) throws {
        let fixture = try Fixture(portable: portable)
        let client = try fixture.connect()
        try client.send(get("/hold"))
        let reply = try fixture.heldReply()
        fixture.server.stop(grace: 0.05)
        Reply.send([(reply, ok("late"))])
        #expect(try client.readToEnd().isEmpty)
    }
}
