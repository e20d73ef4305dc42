import Foundation
import SeedbedBase
import TestSupport
import Testing

@Suite(.sqliteOnly) struct CommandTests {
    @Test(arguments: [
        "serve", "build", "seed", "diff", "pull", "check", "init", "export", "backup", "restore", "openapi",
        "healthcheck", "token",
    ])
    func everyCommandHasHelpAndRefusesUnknownFlags(command: String) throws {
        let sandbox = try Sandbox()
        let parts = try sandbox.run(command, "--help").output.components(separatedBy: "Examples:\n")
        try #require(parts.count == 2)
        #expect(parts[0].hasPrefix("Usage: seedbed \(command)") && parts[1].contains("  seedbed \(command)"))
        for flag in parts[1].matches(of: /--[a-z-]+/) { #expect(parts[0].contains("  \(flag.0) ")) }
        #expect(try sandbox.run(command, "--nonsense").status == 2)
        #expect(try sandbox.shell("ls").output == "")
    }

    @Test func aTypedFolderIsNotPassedOverForAVariable() throws {
        let sandbox = try Sandbox(things: "[]")
        try sandbox.run("seed", "seeds", "--data", "data")
        let variable = ["SEEDBED_DATABASE_URL": "postgres:///unused?host=\(sandbox.path)"]
        let outcome = try sandbox.run("seed", "seeds", "--data", "data", "--reset", "--yes", environment: variable)
        #expect(outcome.status == 2 && outcome.errors.contains("names another"), "\(outcome.errors)")
        let typo = try sandbox.run("seed", "seeds", "--data", "dtaa", "--reset", "--yes", environment: variable)
        #expect(typo.status == 2 && typo.errors.contains("and not dtaa"), "\(typo.errors)")
    }

    @Test func aMatchInsideAnObjectIsRefused() throws {
        let manifest = #"{"match":"address.city","fields":{"address":{"fields":{"city":"string"}}}}"#
        #expect(try Sandbox(things: "[]", manifest: manifest).run("check", "seeds").all.contains(#"Use "address""#))
    }

    @Test func anExportGivesEachCollectionAFileOfItsOwn() throws {
        let sandbox = try Sandbox(["db.json": #"{"seedbed_2":[{"id":1}],"seedbed":[{"id":2}],"Seedbed":[{"id":3}]}"#])
        let script =
            "for step in 'db.json -o 1.json' 'db.json -o out' 'out -o 2.json'; do seedbed export $step --format json; done"
        try sandbox.shell(script)
        #expect(try sandbox.read("2.json") == sandbox.read("1.json"))
    }

    @Test func aReferenceFollowsATableThatIsRenamed() throws {
        let sandbox = try Sandbox()
        let tables =
            "CREATE TABLE _tags (id INTEGER PRIMARY KEY); CREATE TABLE notes (id INTEGER PRIMARY KEY, tag_id REFERENCES _tags)"
        try sandbox.shell("sqlite3 a.sqlite '\(tables); INSERT INTO _tags VALUES (7); INSERT INTO notes VALUES (1, 7)'")
        #expect(try sandbox.serve("a.sqlite").get("/v1/notes/1?expand=tag&fields=tag").text == #"{"tag":{"id":7}}"#)
    }

    @Test func anInferredIDIsAnIntegerInTheDocument() throws {
        let sandbox = try Sandbox(["things.json": #"[{"id":1}]"#])
        let document = try sandbox.run("openapi", "things.json").output
        #expect(document.contains(/required: \[id\]\s+properties:\s+id:\s+type: integer\n/))
    }

    @Test func buildIsReproducibleAndServedFromAReadOnlyFile() throws {
        let sandbox = try Sandbox()
        let script =
            "seedbed build -o a.store; seedbed build -o b.store; cmp a.store b.store; seedbed build --only users -o users.store"
        #expect(try sandbox.shell(script, environment: ["SOURCE_DATE_EPOCH": "1700000000"]).status == 0)
        #expect(try sandbox.serve("a.store").get("/v1/prayer-lists/1").json["creationDate"] == "2023-11-07T22:13:20Z")
        let before = try sandbox.bytes("users.store")
        #expect(before[18] == 1)
        let server = try sandbox.serve("users.store")
        #expect(try server.get("/v1/users/10000").json["name"] == "User 10000")
        #expect(try server.send("DELETE", "/v1/users/1").status == 405)
        #expect(try sandbox.bytes("users.store") == before)
        #expect(try sandbox.shell("ls").output == "a.store\nb.store\nusers.store\n")
    }

    @Test func whatStopsABootGetsOneLine() throws {
        let sandbox = try Sandbox(["text.store": "not a store", "file": ""])
        try sandbox.shell("seedbed build -o good.store; head -c -100 good.store > cut.store; cp good.store newer.store")
        try sandbox.shell("sqlite3 newer.store 'UPDATE seedbed_store SET format = 99'")
        let server = try sandbox.serve("--data", "taken")
        let cases: KeyValuePairs = [
            "--store none.store": "No such file", "--store text.store": "not a Seedbed store",
            "--store cut.store": "cut short",
            "--store newer.store": "Upgrade Seedbed", "--port \(server.port)": "--port",
            "--data file/data": "data folder",
            "--data taken": "another Seedbed process", "nowhere": "does not exist", "--dataset dmo": #""demo""#,
            "--tls-cert file --tls-key file": "PEM",
        ]
        for (flags, message) in cases {
            let outcome = try sandbox.shell("seedbed serve --port 0 \(flags)")
            #expect(outcome.status == 1, "\(outcome.errors)")
            #expect(outcome.errors.contains(message), "\(outcome.errors)")
            #expect(outcome.errors.count { $0 == "\n" } == 1, "\(outcome.errors)")
        }
        #expect(try sandbox.run("serve", environment: ["SEEDBED_TOKEN": "short"]).errors.contains("16 characters"))
    }

    @Test func outputReplacesOnlyItsOwnKind() throws {
        let sandbox = try Sandbox(things: "[{}]")
        let commands = [
            "built": "build seeds", "backup": "backup --data data", "plain": "export seeds --format sqlite",
        ]
        try sandbox.shell("seedbed seed seeds --data data; sqlite3 other 'CREATE TABLE t (a)'")
        for (file, command) in commands { try sandbox.shell("seedbed \(command) -o \(file)") }
        try sandbox.run("restore", "backup", "--data", "restored")
        for (own, command) in commands {
            for file in ["built", "backup", "plain", "other", "restored/store.db", "seeds/things.json"] {
                #expect(
                    try sandbox.shell("seedbed \(command) -o \(file)").status == (file == own ? 0 : 1),
                    "\(command) \(file)")
            }
        }
    }

    @Test func oddPathsMeanWhatTheShellMeans() throws {
        let sandbox = try Sandbox(["in/a": "[{}]"])
        let script = """
            cd in; seedbed seed a --data d; seedbed seed a --data '~'; seedbed build ./a -o ../x; seedbed check ../x
            seedbed export d --format json -o ../e/; seedbed build a -o :memory:; seedbed check :memory:
            """
        #expect(try sandbox.shell(script).status == 0)
        #expect(["in/d/store.db", "in/~/store.db", "x", "e/a.json"].allSatisfy(sandbox.exists))
    }

    @Test func newerWritableStoreIsRefusedUntouched() throws {
        let sandbox = try Sandbox()
        try sandbox.shell("seedbed seed --data data; sqlite3 data/store.db 'UPDATE seedbed_store SET format = 99'")
        let before = try sandbox.bytes("data/store.db")
        #expect(try sandbox.run("serve", "--data", "data", "--port", "0").errors.contains("format 99"))
        #expect(try sandbox.bytes("data/store.db") == before)
    }

    @Test func dataFolderIsPrivateAndKeepsItsToken() throws {
        let sandbox = try Sandbox()
        let environment = ["SEEDBED_TOKEN": "", "SEEDBED_PORT": "tcp://127.0.0.1:1", "PORT": "0"]
        try sandbox.serve(environment: environment).stop()
        let token = String(try sandbox.read("seedbed-data/Seeds/token").dropLast())
        let server = try sandbox.serve(environment: environment)
        #expect(try server.send("DELETE", "/v1/countries/FR", token: token).status == 204)
        #expect(!server.child.errors.contains(token))
        #expect(
            try sandbox.shell("cd seedbed-data/Seeds; ls -ld . token store.db | cut -c1-10").output
                == "drwx------\n-rw-------\n-rw-------\n")
        #expect(try sandbox.run("healthcheck", "--port", "\(server.port)").status == 0)
        #expect(server.stop().status == 0)
        #expect(try sandbox.run("healthcheck", "--port", "\(server.port)").status == 1)
    }

    @Test func twoServersBootingAtOnceSeedOnce() throws {
        let sandbox = try Sandbox()
        let children = try (0..<2).map { _ in try sandbox.start([Sandbox.executable, "serve", "--port", "0"]) }
        try eventually("both to settle") { children.allSatisfy { !$0.output.isEmpty || !$0.isRunning } }
        #expect(children.map { $0.finish(signal: SIGTERM).status }.sorted() == [0, 1])
        #expect(try sandbox.serve().get("/v1").column("count") == ["249", "10000", "6"])
    }

    @Test func exportSeedsAnEqualStore() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.serve("--data", "data")
        try server.send("POST", "/v1/prayer-lists", #"{"name":"Mine","order":0,"prayerSubjects":[{"name":"S"}]}"#)
        try server.send("DELETE", "/v1/countries/FR")
        #expect(try sandbox.run("export", "data", "--format", "json", "-o", "out").status == 0)
        #expect(try sandbox.run("export", "data", "--format", "json", "-o", "out").status == 1)
        let copy = try sandbox.serve("out")
        for path in ["/v1/countries", "/v1/users", "/v1/prayer-lists"] {
            #expect(try copy.get(path).etag == server.get(path).etag)
        }
        #expect(try copy.send("DELETE", "/v1/users/1").status == 405)
        #expect(try sandbox.run("build", "-o", "out/countries.json").status == 1)
    }

    @Test func backupUnderLoadOpensWhole() throws {
        let sandbox = try Sandbox(things: "[]")
        let server = try sandbox.serve("seeds", "--data", "data")
        try server.send("POST", "/v1/things", "[{},{}]")
        let backup = try sandbox.start([Sandbox.executable, "backup", "--data", "data", "-o", "backup.db"])
        while backup.isRunning { try server.send("POST", "/v1/things", "[{},{}]") }
        #expect(try sandbox.run("check", "backup.db").status == 0)
        #expect(try sandbox.run("restore", "backup.db", "--data", "data").errors.contains("another Seedbed process"))
        try sandbox.run("restore", "backup.db", "--data", "fresh")
        let ids = try sandbox.serve("seeds", "--data", "fresh").ids("")
        #expect(ids.count >= 2)
        #expect(ids.count % 2 == 0)
        #expect(ids == ids.indices.map { "\($0 + 1)" })
    }

    @Test func hangUpSwapsInAGoodStoreAndKeepsTheOldOverABadOne() throws {
        let sandbox = try Sandbox(things: #"[{"v":1}]"#)
        try sandbox.run("build", "seeds", "-o", "live.store")
        let server = try sandbox.serve("live.store")
        try sandbox.shell("echo junk > live.store")
        server.child.send(SIGHUP)
        try eventually("the refusal") { server.child.errors.contains("Kept the pre-built store") }
        try sandbox.setThings(#"[{"v":2}]"#)
        try sandbox.shell("seedbed build seeds -o new; mv new live.store")
        #expect(try server.things == #"[{"id":1,"v":1}]"#)
        server.child.send(SIGHUP)
        try eventually("the new store") {
            let answer = try server.get("/v1/things")
            #expect(answer.status == 200)
            return answer.text == #"[{"id":1,"v":2}]"#
        }
    }

    @Test func stopFailsReadinessAndFinishesWhatIsInFlight() throws {
        let server = try Sandbox(things: "[]").serve("seeds", "--drain", "1")
        let client = try RawClient(port: server.port)
        try client.send(
            "POST /v1/things HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer \(Sandbox.token)\r\nContent-Length: 2\r\n\r\n{"
        )
        server.child.send(SIGTERM)
        try eventually("readiness to fail") { (try? server.get("/readyz").status) != 200 }
        try eventually("the listener to close") { (try? RawClient(port: server.port)) == nil }
        try client.send("}")
        #expect(try client.read().status == 201)
        #expect(server.child.finish().status == 0)
    }
}
