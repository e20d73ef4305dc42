import SeedbedAPI
import SeedbedBase
import SeedbedHosting
import TestSupport
import Testing

@Suite struct ApplicationTests {
    let clock = Locked(1_800_000_000)
    let lines = Locked<[String]>([])

    var environment: Environment {
        Environment(log: { line in lines.withLock { $0.append(line) } }, now: { Timestamp(seconds: clock.current) })
    }

    @Test func defaultsKeysAndTokensGoByItsClock() throws {
        let manifest = #"{"personal":true,"fields":{"at":{"type":"timestamp","fill":"now"}}}"#
        let verifier = try JWTVerifier.forTests()
        let server = try InProcessServer(
            in: Sandbox(things: "[]", manifest: manifest), seeds: "seeds", environment: environment
        ) {
            $0.jwtVerifier = verifier
        }
        let day = 24 * 3600
        let token = verifier.sign(subject: "one", expiring: Timestamp(seconds: clock.current + day + 1))
        func create() throws -> String { try server.send("POST", "/v1/things", "{}", ["Idempotency-Key": "k"]).text }

        #expect(try create() == #"{"id":1,"at":"2027-01-15T08:00:00Z"}"#)
        clock.withLock { $0 += day }
        #expect(try create() == #"{"id":1,"at":"2027-01-15T08:00:00Z"}"#)
        #expect(try server.get("/v1/me/things", token: token).status == 200)
        clock.withLock { $0 += 1 }
        #expect(try create() == #"{"id":2,"at":"2027-01-16T08:00:01Z"}"#)
        #expect(try server.get("/v1/me/things", token: token).status == 401)
    }

    @Test func twoInOneProcessShareNothing() throws {
        let sandbox = try Sandbox(things: #"[{"id":1}]"#)
        let first = try InProcessServer(in: sandbox, seeds: "seeds", environment: environment)
        let second = try InProcessServer(in: Sandbox(things: #"[{"id":1},{"id":2}]"#), seeds: "seeds")
        try first.send("DELETE", "/v1/things/1")
        #expect(try first.things == "[]")
        #expect(try second.things == #"[{"id":1},{"id":2}]"#)
        #expect(lines.current.dropFirst() == ["things: seeded with 1 record", "Data folder: \(sandbox.path)/data"])
    }

    @Test func stoppingEndsItsThreadsAndFreesItsFolder() throws {
        let sandbox = try Sandbox(things: "[]")
        weak var firstEnvironment: Environment?
        do {
            let environment = environment
            firstEnvironment = environment
            let first = try InProcessServer(in: sandbox, seeds: "seeds", environment: environment) {
                $0.watchesSeeds = true
            }
            try first.send("POST", "/v1/things", "{}")
            #expect(throws: DataFolder.InUse.self) { try InProcessServer(in: sandbox, seeds: "seeds") }
            first.application.stop()
            #expect(try first.get("/v1/things").status == 503)
        }
        // Every thread holds the environment.
        try eventually("its threads to end") { firstEnvironment == nil }
        #expect(try InProcessServer(in: sandbox, seeds: "seeds").things == #"[{"id":1}]"#)
    }
}
