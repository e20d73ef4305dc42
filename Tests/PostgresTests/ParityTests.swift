import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite(.needsPostgres) struct ParityTests {
    let inSQLite = ["SEEDBED_DATABASE_URL": ""]

    @Test func keysTooLongForAnIndexGiveSQLitesAnswers() throws {
        var random = SeededRandom(seed: 1)
        // Random, since PostgreSQL compresses index entries.
        let stem = String((0..<3500).map { _ in random.pick(Array("abcdefghijklmnopqrstuvwxyz0123456789")) })
        func text() -> String {
            stem.prefix(random.pick([0, 1, 1996, 1997, 1998, 3500])) + random.pick(["", "B", "_", "a"])
        }
        // The key of an id in capitals holds it twice.
        let ids = (0..<200).map { "\(stem.uppercased().prefix(random.pick([1, 994, 995, 1010])))-\($0)" }
        let sandbox = try Sandbox([
            "seeds/things.json": "[" + ids.map { #"{"id":"\#($0)","v":"\#(text())"}"# }.joined(separator: ",") + "]",
            "seeds/seedbed.json": #"{"collections":{"things":{"fields":{"v":{"type":"string","indexed":true}}}}}"#,
        ])
        let servers = [try sandbox.serve("seeds"), try sandbox.serve("seeds", environment: inSQLite)]
        let queries = [
            "sort=v", "sort=-v", "sort=id", "sort=-id", "v=\(stem)a", "v__gt=\(stem)",
            "v__lte=\(stem.prefix(1997))a&sort=-v",
        ]
        for query in queries {
            let pages = try servers.map { try $0.pages("/v1/things?\(query)&limit=37&fields=id") }
            let isSame = pages[0] == pages[1] && !pages[0][0].column("id").isEmpty
            #expect(isSame, "\(query.prefix(10))")
        }
        let long = try #require(ids.first { $0.count > 1010 })
        #expect(try servers[0].get("/v1/things/\(long)").status == 200)
        #expect(try servers[0].send("POST", "/v1/things", #"{"id":"\#(long)","v":""}"#).status == 409)
        #expect(try servers[0].send("POST", "/v1/things", #"{"id":"\#(long)x","v":"\#(stem)"}"#).status == 201)
    }

    /// Requests that arrive together share their round trips.
    @Test func readsThatComeAtOnceEachGetTheirOwnAnswer() throws {
        let things = (1...400).map { #"{"id":\#($0),"v":\#($0 % 7),"parts":[{"id":1,"w":"p\#($0)"}]}"# }.joined(
            separator: ",")
        let sandbox = try Sandbox([
            "seeds/things.json": "[\(things)]", "seeds/flat.json": "[\(things)]",
            "seeds/seedbed.json":
                #"{"collections":{"flat":{},"things":{"additionalProperties":true,"fields":{"v":{"indexed":true}},"children":{"parts":{}}}}}"#,
        ])
        let (remote, local) = (try sandbox.serve("seeds"), try sandbox.serve("seeds", environment: inSQLite))
        let targets = (1...20).flatMap { n in
            [
                "things/\(n * 21)", "things/\(n)/parts", "things?v=\(n % 7)&limit=\(n)&count=true", "things?id=x\(n)",
                "things?parts.w=p\(n)", "flat?id__gt=\(n)&limit=\(n * 9)&sort=-id", "flat.csv?limit=\(n)",
            ]
        }
        let clients = try targets.map { _ in try RawClient(port: remote.port) }
        remote.child.send(SIGSTOP)
        for (client, target) in zip(clients, targets) {
            try client.send("GET /v1/\(target) HTTP/1.1\r\nHost: localhost\r\n\r\n")
        }
        remote.child.send(SIGCONT)
        for (client, target) in zip(clients, targets) {
            let (answer, expected) = (try client.read(), try local.get("/v1/\(target)"))
            #expect(answer.text == expected.text && answer.etag == expected.etag, "\(target)")
        }
    }

    @Test func repeatedIDsAreAllPlacedAndStoreNothing() throws {
        let sandbox = try Sandbox(["seeds/a.json": #"[{"id":1},{"id":1}]"#, "seeds/b.json": #"[{"id":2},{"id":2}]"#])
        let errors = try sandbox.run("seed", "seeds").errors
        #expect(errors.contains("a.json:1:"))
        #expect(errors.contains("b.json:1:"))
        try sandbox.shell("rm seeds/b.json; echo '[{}]' > seeds/a.json")
        #expect(try sandbox.serve("seeds").get("/v1").column("count") == ["1"])
    }

    @Test func backupMovesUpAndDownWithCopiesAndHistory() throws {
        let secret = ["SEEDBED_JWT_SECRET": "a-secret-of-thirty-two-characters"]
        let sandbox = try Sandbox([
            "seeds/things.json": #"[{"id":1,"a":1,"b":1,"parts":[{}]},{"id":2}]"#,
            "seeds/seedbed.json": #"{"collections":{"things":{"personal":true,"children":{"parts":{}}}}}"#,
        ])
        let person = String(try sandbox.run("token", "someone", environment: secret).output.dropLast())
        let small = try sandbox.serve("seeds", "--data", "data", environment: secret.merging(inSQLite) { $1 })
        let since = try #require(small.get("/v1/_changes/things").json["next"]?.string)
        try small.send("PATCH", "/v1/things/1", #"{"a":9}"#)
        try small.send("DELETE", "/v1/things/2", nil, ["Idempotency-Key": "k"])
        try small.send("POST", "/v1/me/things", #"{"a":5}"#, token: person)
        func state(of server: RunningServer) throws -> [String] {
            try [
                server.get("/v1/things").text, server.get("/v1/_changes/things?since=\(since)").text,
                server.get("/v1/me/things", token: person).text,
                "\(server.send("DELETE", "/v1/things/2", nil, ["Idempotency-Key": "k"]).status)",
            ]
        }
        try sandbox.run("backup", "--data", "data", "-o", "up.db", environment: inSQLite)
        #expect(try sandbox.run("restore", "up.db").status == 0)
        #expect(try sandbox.run("restore", "up.db").errors.contains("already holds a store"))
        let large = try sandbox.serve("seeds", environment: secret)
        #expect(try state(of: large) == state(of: small))
        #expect(try state(of: large)[2].contains(#""a":5"#))

        try sandbox.write("seeds/things.json", #"[{"id":1,"a":2,"b":2,"parts":[{}]},{"id":2,"a":2}]"#)
        try large.send("POST", "/v1/_seed")
        let merged = #"[{"id":1,"a":9,"b":2,"parts":[{"id":1}]}]"#
        #expect(try large.get("/v1/things").text == merged)
        try sandbox.run("export", "--database-url", sandbox.databases.url(), "--format", "json", "-o", "out")
        #expect(try JSON(text: sandbox.read("out/things.json")).column("a") == ["9"])

        try sandbox.run("backup", "-o", "down.db")
        try sandbox.run("restore", "down.db", "--data", "again", environment: inSQLite)
        let again = try sandbox.serve("seeds", "--data", "again", environment: secret.merging(inSQLite) { $1 })
        #expect(try state(of: again) == state(of: large))
    }
}
