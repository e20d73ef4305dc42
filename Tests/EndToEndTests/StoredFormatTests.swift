import SeedbedJSON
import TestSupport
import Testing

@Suite(.sqliteOnly) struct StoredFormatTests {
    @Test func storeOfFormatOneOpensWhole() throws {
        let sandbox = try Sandbox()
        try sandbox.shell(
            "cp -R '\(Sandbox.repository)/Tests/Fixtures/format-1/.' .; mkdir data; sqlite3 data/store.db < store.sql")
        let server = try sandbox.serve("seeds", "--data", "data", environment: Sandbox.people)
        #expect(try server.ids("") == ["2", "1", "4"])
        #expect(try server.get("/v1/things/1/parts/A").status == 200)
        for query in ["name=%C3%89lan", "at__gt=2027-01-02T09:29:59Z", "rank=0", "id=1"] {
            #expect(try server.ids(query) == ["1"])
        }
        let changes = try server.get("/v1/_changes/things?since=\(sandbox.read("token.txt").dropLast())").json
        #expect(changes["upserts"]?.column("id") == ["2", "4"])
        #expect(changes["deletes"] == [JSON(3)])
        let person = String(try sandbox.run("token", "one", environment: Sandbox.people).output.dropLast())
        #expect(try server.get("/v1/me/things", token: person).column("name") == ["own", "edited", "Élan", "created"])

        try sandbox.write("seeds/things.json", #"[{"name":"edited","v":3,"w":3},{"name":"deleted","w":3}]"#)
        try server.send("POST", "/v1/_seed")
        #expect(try server.get("/v1/things?fields=id,v,w").text == #"[{"id":2,"v":2,"w":3},{"id":4}]"#)
    }

    @Test func keysThatWereFoldedByEarlierRulesStillFindTheirRecords() throws {
        let sandbox = try Sandbox()
        try sandbox.shell(
            "cp -R '\(Sandbox.repository)/Tests/Fixtures/1.0.0-keys/.' .; mkdir data; sqlite3 data/store.db < store.sql; "
                + "sqlite3 built.store < built.sql")
        let ids = try JSON(parsing: sandbox.bytes("seeds/things.json")).column("id")
        for arguments in [["built.store"], ["seeds", "--data", "data"]] {
            let server = try sandbox.serve(arguments)
            for id in ids.map(MatchingTests.escaped) {
                #expect(try server.get("/v1/things/\(id)/parts/\(id)").status == 200)
                for query in ["id=", "name=", "name__startswith=", "sort=name&limit=1&name__gte="] {
                    #expect(try server.ids(query + id).map(MatchingTests.escaped) == [id], "\(query)\(id)")
                }
            }
            guard arguments.count > 1 else { continue }
            #expect(try server.send("POST", "/v1/things", #"{"id":"Ærø"}"#).status == 409)
            #expect(try server.send("POST", "/v1/things", #"{"id":"new","name":"ドイツ"}"#).status == 409)
        }
    }

    @Test func dataFolderOfTheFirstReleaseOpensWhole() throws {
        let sandbox = try Sandbox.firstRelease()
        for flags in [[], ["--upgrade"], []] {
            let server = try sandbox.serve(["seeds"] + flags, environment: Sandbox.people)
            #expect(try sandbox.differences(of: server, from: "answers.json") == [])
            #expect(try server.get("/v1/staff").status == 401)
            let log = server.stop().errors
            #expect(log.hasPrefix("Data folder: seedbed-data/seeds\n"))
        }
    }

    @Test func backupAndDryRunLeaveTheFormatAsItIs() throws {
        let sandbox = try Sandbox.firstRelease()
        func format(of file: String) throws -> String {
            try sandbox.shell("sqlite3 \(file) 'SELECT format FROM seedbed_store'").output
        }
        try sandbox.shell("seedbed seed seeds --dry-run; seedbed backup --data seedbed-data/seeds -o copy.db")
        #expect(try [format(of: "seedbed-data/seeds/store.db"), format(of: "copy.db")] == ["1\n", "1\n"])
        try sandbox.run("seed", "seeds")
        #expect(try format(of: "seedbed-data/seeds/store.db") == "2\n")
    }

    @Test func backupOfTheFirstReleaseIsRestored() throws {
        let sandbox = try Sandbox.firstRelease()
        #expect(try sandbox.run("restore", "backup.db", "--data", "new").status == 0)
        let server = try sandbox.serve("seeds", "--data", "new", environment: Sandbox.people)
        #expect(try sandbox.differences(of: server, from: "answers.json") == [])
    }

    @Test func prebuiltStoreOfTheFirstReleaseIsServedAsItIsAndContinued() throws {
        let sandbox = try Sandbox.firstRelease()
        let before = try sandbox.bytes("built.store")
        #expect(try sandbox.differences(of: sandbox.serve("built.store"), from: "built-answers.json") == [])

        try sandbox.write("seeds/places.json", #"[{"code":"ØS","name":"Old Weir"}]"#)
        #expect(try sandbox.run("build", "seeds", "-o", "next.store", "--previous", "built.store").status == 0)
        #expect(try sandbox.differences(of: sandbox.serve("next.store"), from: "built-answers.json") == [])
        #expect(try sandbox.bytes("built.store") == before)
    }

    @Test func bundledStoreOfTheFirstReleaseOpensWholeAndCanGainTranslations() throws {
        let sandbox = try Sandbox.firstRelease()
        let server = try sandbox.serve("--data", "bundled-data", environment: Sandbox.people)
        #expect(try sandbox.differences(of: server, from: "bundled-answers.json") == [])
        #expect(server.child.errors.contains("The seeds of countries differ"))
        let plain = try server.get("/v1/countries").text
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try server.get("/v1/countries").text == plain)
        #expect(try server.get("/v1/countries/NO?translate=de&fields=name").text == #"{"name":"Norwegen"}"#)
    }
}
