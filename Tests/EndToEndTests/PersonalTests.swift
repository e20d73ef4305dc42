import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct PersonalTests {
    let lists = "/v1/me/prayer-lists"

    func tokens(_ names: String...) throws -> [String] {
        try names.map { String(try Sandbox().run("token", $0, environment: Sandbox.people).output.dropLast()) }
    }

    @Test func copyIsSeededOnceAndThenIsThePersonsOwn() throws {
        let sandbox = try Sandbox()
        try sandbox.run("init")
        let server = try sandbox.serve("Seeds", environment: Sandbox.people)
        let person = try tokens("one")[0]
        let clients = try (0..<12).map { _ in try RawClient(port: server.port) }
        for client in clients {
            try client.send("GET \(lists) HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer \(person)\r\n\r\n")
        }
        #expect(try Set(clients.map { try $0.read().text }) == [server.get("/v1/prayer-lists").text])

        var mirror = Mirror(path: "/v1/me/_changes/prayer-lists")
        try mirror.step(server, as: person)
        for id in 1...6 { try server.send("DELETE", "\(lists)/\(id)", token: person) }
        try sandbox.write("Seeds/prayer-lists.json", #"[{"name":"Only"}]"#)
        try server.send("POST", "/v1/_seed")
        #expect(try server.get(lists, token: person).text == "[]")
        #expect(try mirror.step(server, as: person) != nil)
        #expect(mirror.records.isEmpty)
        #expect(try server.send("POST", lists, #"{"name":"Mine"}"#, token: person).headers["location"] == "\(lists)/7")

        #expect(try server.send("DELETE", "/v1/me", token: person).status == 204)
        #expect(try server.get(lists, token: person).column("name") == ["Only"])
        #expect(try mirror.step(server, as: person) == nil)
    }

    @Test func childrenFromBeforeAFilledFieldAreNumberedOneAfterAnother() throws {
        let records = #"[{"id":1,"lines":[{"id":1},{"id":2},{"id":3}]}]"#
        let sandbox = try Sandbox()
        try sandbox.setThings(records, manifest: #"{"personal":true,"children":{"lines":{}}}"#)
        let server = try sandbox.api("seeds", hasPeople: true)
        let person = try tokens("one")[0]
        let before = try server.get("/v1/me/things/1", token: person).text
        let lines = #"{"fields":{"place":{"type":"integer","fill":"last"}}}"#
        try sandbox.setThings(records, manifest: #"{"personal":true,"children":{"lines":\#(lines)}}"#)
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        try server.send("PUT", "/v1/me/things/1", before, token: person)
        #expect(try server.get("/v1/me/things/1/lines", token: person).column("place") == ["0", "1", "2"])
    }

    @Test func nothingLeaks() throws {
        let manifest =
            #"{"personal":true,"additionalProperties":true,"fields":{"name":{"unique":true}},"children":{"items":{}}}"#
        let sandbox = try Sandbox(things: #"[{"name":"a","items":[{}]},{"name":"b"}]"#, manifest: manifest)
        let server = try sandbox.serve("seeds", "--access-log", "--data", "data", environment: Sandbox.people)
        let people = try tokens("hidden-subject", "other")
        let record = #"{"id":987654,"name":"hidden-text","hiddenField":1,"items":[{"id":987655,"v":"hidden-child"}]}"#
        let queries = [
            "", "?count=true&limit=1", "?q=hidden", "?sort=-name&limit=1", "/987654", "/987654/items",
            "/1/items/987655", "?hiden=1",
        ]
        let targets =
            ["/v1/me/things", "/v1/things"].flatMap { list in queries.map { list + $0 } }
            + [
                "/v1", "/openapi.yaml", "/v1/_changes/things", "/v1/me/_changes/things", "/v1/_snapshots/things",
                "/v1/me/_snapshots/things",
            ]
        func walk(as token: String?) throws -> [String] {
            try (targets + targets).map { try server.get($0, token: token) }.map {
                "\($0.status) \($0.etag) \($0.next ?? "") \($0.text)"
            }
        }
        let before = try [people[1], Sandbox.token, nil].map(walk)

        #expect(
            try server.send("POST", "/v1/me/things", record, ["Idempotency-Key": "k"], token: people[0]).status == 201)
        #expect(try walk(as: people[0]).count { $0.contains("hidden-child") } >= 8)
        #expect(try [people[1], Sandbox.token, nil].map(walk) == before)

        let cursor = try #require(try server.get("/v1/me/things?limit=1", token: people[0]).next)
        let since = try server.get("/v1/me/_changes/things", token: people[0]).json["next"]?.string
        #expect(try server.get(cursor, token: people[1]).status == 400)
        #expect(try server.get("/v1/me/_changes/things?since=\(since ?? "")", token: people[1]).status == 410)
        for (path, token) in [("/v1/me/things", people[1]), ("/v1/things", Sandbox.token)] {
            #expect(try server.send("DELETE", "\(path)/987654", token: token).status == 404)
            #expect(
                try server.send("POST", path, #"{"name":"hidden-text"}"#, ["Idempotency-Key": "k"], token: token).json[
                    "id"] == JSON(3))
            try server.send("DELETE", "\(path)/3", token: token)
        }
        #expect(
            try [
                server.get("/v1/me/things", token: Sandbox.token),
                server.send("POST", "/v1/things", "{}", token: people[0]),
            ].map(\.status) == [403, 403])
        #expect(try !server.get("/metrics", token: Sandbox.token).text.contains("hidden"))
        let log = server.stop().errors.split(separator: "\n").filter { $0.contains("/v1/me") }
        #expect(!log.isEmpty)
        #expect(log.allSatisfy { $0.contains(#""/v1/me""#) && !$0.contains("hidden") })
    }

    @Test(.sqliteOnly) func copiesAreInBackupsAndNoExportAndSurviveAReset() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.serve("--data", "data", "--allow-reset", environment: Sandbox.people)
        let person = try tokens("one")[0]
        try server.send("POST", lists, #"{"name":"hidden-text"}"#, ["Idempotency-Key": "k"], token: person)
        try server.send("POST", "/v1/_seed?reset=true&dataset=empty")
        #expect(try server.get("\(lists)/7", token: person).json["name"] == "hidden-text")
        let script = """
            seedbed export data --format json -o json; seedbed export data --format sqlite -o plain.db
            seedbed backup --data data -o backup.db
            """
        #expect(try sandbox.shell(script).status == 0)
        #expect(try sandbox.run("build", "-o", "built.db", "--previous", "backup.db").errors.contains("writable store"))
        try server.send("DELETE", "/v1/me", token: person)
        server.stop()
        #expect(try sandbox.shell("grep -rl hidden-text json *.db data/store.db*").output == "backup.db\n")
    }

    @Test func writePastTheQuotaStoresNothing() throws {
        let server = try Sandbox(things: "[]", manifest: #"{"personal":true}"#).api("seeds", hasPeople: true)
        let people = try tokens("many", "large")
        #expect(
            try server.send(
                "POST", "/v1/me/things", JSON(elements: Array(repeating: [:], count: 10_000)).description,
                token: people[0]
            ).status == 201)
        #expect(try server.send("POST", "/v1/me/things", "{}", token: people[0]).code == "quota_exceeded")
        #expect(
            try server.get("/v1/me/things?count=true&limit=1", token: people[0]).headers["x-total-count"] == "10000")
        let large = #"{"v":"\#(String(repeating: "x", count: 9 << 20))"}"#
        #expect(
            try (0..<2).map { _ in try server.send("POST", "/v1/me/things", large, token: people[1]).status } == [
                201, 413,
            ])
    }

    @Test func keptAnswersAreBoundedToo() throws {
        let server = try Sandbox(things: "[]", manifest: #"{"personal":true}"#).api("seeds", hasPeople: true)
        let person = try tokens("one")[0]
        try server.send("POST", "/v1/me/things", #"{"v":"\#(String(repeating: "x", count: 15 << 20))"}"#, token: person)
        let statuses = try (0..<5).map {
            try server.send("PATCH", "/v1/me/things/1", "{}", ["Idempotency-Key": "\($0)"], token: person).status
        }
        #expect(statuses == [200, 200, 200, 200, 413])
        #expect(try server.send("DELETE", "/v1/me?dry-run=true", token: person).status == 400)
        #expect(try server.get("/v1/me").status == 401)
    }

    @Test func withNoSettingTheRefusalSaysWhatToSet() throws {
        let answer = try Sandbox().api().get(lists, token: Sandbox.token)
        #expect(answer.status == 401)
        #expect(answer.text.contains("SEEDBED_JWT_SECRET"))
        #expect(answer.headers["www-authenticate"] == "Bearer")
    }

    /// The tokens come from PyJWT, so that a mistake in ours cannot hide one in the checks.
    @Test(.needsPyJWT)
    func onlyGoodTokensFromAnotherLibraryPass() throws {
        let sandbox = try Sandbox()
        let made = try sandbox.shell(
            "/usr/bin/python3 '\(Sandbox.repository)/Tests/Scripts/make_tokens.py'", environment: Sandbox.people)
        let flags = ["--jwt-keys", "keys.json", "--jwt-issuer", "https://issuer.test", "--jwt-audience", "app"]
        let server = try sandbox.serve(flags, environment: Sandbox.people)
        let tokens = try JSON(text: made.output)
        #expect(Array(tokens.members).count > 15)
        for (name, token) in tokens.members {
            #expect(
                try server.get(lists, token: token.string).status == (name.utf8.starts(with: "good".utf8) ? 200 : 401),
                "\(name)")
        }
        try sandbox.write("keys.json", "{}")
        server.child.send(SIGHUP)
        try eventually("the bad keys to be refused") { server.child.errors.contains("Kept the JWT keys") }
        #expect(try server.get(lists, token: tokens["good ES256"]?.string).status == 200)
        try sandbox.shell("mv rotated.json keys.json")
        server.child.send(SIGHUP)
        try eventually("the new keys") { try server.get(lists, token: tokens["good ES256"]?.string).status == 401 }
        #expect(try server.get(lists, token: tokens["another key"]?.string).status == 200)
    }
}
