import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct PrivacyTests {
    static let staff = """
        {"collections":{"staff":{"private":true,"seed":"staff-2026.json"},"places":{"readOnly":true}}}
        """

    func project() throws -> Sandbox {
        try Sandbox([
            "seeds/seedbed.json": Self.staff, "seeds/staff-2026.json": #"[{"id":1,"pay":"secret"}]"#,
            "seeds/places.json": #"[{"id":1}]"#, "seeds/unnamed.json": #"[{"id":1}]"#,
        ])
    }

    func statuses(_ server: RunningServer) throws -> [Int] {
        try ["staff", "staff-2026", "unnamed", "places"].map { try server.get("/v1/\($0)").status }
    }

    @Test func storeGoesOnAsItsMissingManifestLastSaid() throws {
        let sandbox = try project()
        let server = try sandbox.serve("seeds", "--watch", "--data", "data")
        try sandbox.shell("rm seeds/seedbed.json")
        try sandbox.write("seeds/places.json", #"[{"id":1},{"id":2}]"#)
        try eventually("the read-only collection to follow") { try server.get("/v1/places/2").status == 200 }
        #expect(try statuses(server) == [401, 404, 404, 200])
        #expect(try server.send("POST", "/v1/places", "{}").status == 405)
        server.stop()

        #expect(try statuses(sandbox.serve("seeds", "--data", "data")) == [401, 404, 404, 200])
        #expect(try sandbox.run("seed", "seeds", "--data", "data", "--reset", "--yes").status == 0)
        #expect(try statuses(sandbox.serve("seeds", "--upgrade", "--data", "data")) == [401, 404, 404, 200])
    }

    @Test(.sqliteOnly) func storeOfTheFirstReleaseIsServedAsItWasWithoutItsManifest() throws {
        let sandbox = try Sandbox.firstRelease()
        try sandbox.shell("rm seeds/seedbed.json")
        for flags in [[], ["--upgrade"]] {
            let server = try sandbox.serve(["seeds"] + flags, environment: Sandbox.people)
            #expect(try statuses(server) == [401, 404, 404, 200])
            #expect(try sandbox.differences(of: server, from: "answers.json") == [])
            #expect(try server.send("POST", "/v1/_seed").code == "invalid_seeds")
        }
    }

    @Test(arguments: ["", #""readOnly":true,"#])
    func onlyPrivateFalseOpensACollection(settings: String) throws {
        let sandbox = try Sandbox(things: "[{}]", manifest: #"{\#(settings)"private":true}"#)
        func status(with entry: String, _ flags: String...) throws -> Int {
            try sandbox.write("seeds/seedbed.json", #"{"collections":{\#(entry)}}"#)
            return try sandbox.serve(["seeds", "--data", "data"] + flags).get("/v1/things").status
        }
        try sandbox.serve("seeds", "--data", "data").stop()
        #expect(try status(with: #""things":{\#(settings)"id":"id"}"#, "--upgrade") == 401)
        #expect(try status(with: #""other":{}"#, "--upgrade") == 404)
        #expect(try status(with: #""things":{}"#, "--upgrade") == 401)
        #expect(try status(with: #""things":{\#(settings)"private":false}"#, "--upgrade") == 200)
        #expect(try status(with: #""things":{\#(settings)"cacheSeconds":1}"#, "--upgrade") == 200)
    }

    @Test func collectionClosesEvenIfItsSeedsAreBroken() throws {
        let sandbox = try Sandbox(things: "[{}]")
        try sandbox.serve("seeds").stop()
        try sandbox.setThings("[{", manifest: #"{"private":true}"#)
        #expect(try sandbox.serve("seeds", "--upgrade").get("/v1/things").status == 401)
    }

    @Test func rememberedManifestOpensNothing() throws {
        let sandbox = try Sandbox(things: "[{}]", manifest: #"{"private":false}"#)
        try sandbox.serve("seeds").stop()
        try sandbox.setThings("[{}]", manifest: #"{"private":true,"id":"other"}"#)
        #expect(try sandbox.run("seed", "seeds").errors.contains("refused"))
        try sandbox.shell("rm seeds/seedbed.json")
        #expect(try sandbox.serve("seeds", "--upgrade").get("/v1/things").status == 401)
    }

    @Test func renamedCollectionStaysPrivate() throws {
        let sandbox = try project()
        try sandbox.run("seed", "seeds")
        try sandbox.write("seeds/seedbed.json", #"{"collections":{"team":{"seed":"staff-2026.json"}}}"#)
        for _ in 0..<2 { #expect(try sandbox.serve("seeds").get("/v1/team").status == 401) }
    }

    @Test(.sqliteOnly) func restoreOpensNothing() throws {
        let sandbox = try Sandbox(things: "[{}]")
        try sandbox.shell("seedbed seed seeds --data data; seedbed backup --data data -o public.db")
        try sandbox.setThings("[{}]", manifest: #"{"private":true}"#)
        try sandbox.shell("seedbed seed seeds --data data; seedbed restore public.db --data data")
        try sandbox.setThings("[{}]", manifest: "{}")
        #expect(try sandbox.serve("seeds", "--data", "data").get("/v1/things").status == 401)
    }

    @Test(.sqliteOnly) func whatTheSeedsOwnStoreRemembersHoldsForDatasetsBuildsAndExports() throws {
        let sandbox = try project()
        try sandbox.shell("seedbed seed seeds; rm seeds/seedbed.json; mkdir -p seeds/datasets/demo")
        #expect(try statuses(sandbox.serve("seeds", "--dataset", "demo")) == [401, 404, 404, 200])
        try sandbox.shell("seedbed build seeds -o out.store; seedbed export seeds --format json -o out.json")
        #expect(try statuses(sandbox.serve("out.store")) == [401, 404, 404, 200])
        #expect(try !sandbox.read("out.json").contains("secret"))
    }

    @Test(.sqliteOnly) func projectsThatShareAFolderOfDataFoldersGetOneEach() throws {
        let sandbox = try Sandbox(["one/seeds/things.json": "[{}]", "two/seeds/things.json": "[{},{}]"])
        try sandbox.shell(
            "mkdir all; for p in one two; do (cd $p; ln -s ../all seedbed-data; seedbed seed seeds); done")
        #expect(try sandbox.shell("ls all").output == "seeds\nseeds.2\n")
    }

    @Test func readOnlyCollectionOutlastsItsMissingFile() throws {
        let sandbox = try Sandbox(things: "[{}]", manifest: #"{"readOnly":true}"#)
        let server = try sandbox.serve("seeds")
        try sandbox.shell("rm seeds/things.json")
        #expect(try server.send("POST", "/v1/_seed").code == "upgrade_refused")
        #expect(try server.things == #"[{"id":1}]"#)
    }

    @Test(.sqliteOnly) func laterBuildStaysPrivate() throws {
        let sandbox = try Sandbox(things: "[{}]")
        try sandbox.run("build", "seeds", "--private", "-o", "live.store")
        try sandbox.run("build", "seeds", "--previous", "live.store", "-o", "next.store")
        #expect(try sandbox.serve("next.store").get("/v1/things").status == 401)

        try sandbox.run("build", "seeds", "-o", "next.store")
        #expect(try sandbox.serve("next.store").get("/v1/things").status == 401)

        let server = try sandbox.serve("live.store")
        for (round, status) in [401, 200].enumerated() {
            try sandbox.shell("seedbed build seeds -o new.store; mv new.store live.store")
            server.child.send(SIGHUP)
            try eventually("the reload") { server.child.errors.components(separatedBy: "Reloaded").count == round + 2 }
            #expect(try server.get("/v1/things").status == status)
            try sandbox.setThings("[{}]", manifest: #"{"private":false}"#)
        }
    }

    @Test(.sqliteOnly) func defaultDataFolderBelongsToItsSeedsAndMovesWithThem() throws {
        let sandbox = try Sandbox([
            "one/a/seeds/seedbed.json": #"{"collections":{"users":{"private":true}}}"#,
            "one/a/seeds/users.json": #"[{"name":"a"}]"#, "one/b/seeds/users.json": #"[{"name":"b"}]"#,
        ])
        func serve(_ seeds: String, in folder: String) throws -> RunningServer {
            let script = "cd \(folder); exec seedbed serve \(seeds) --watch --port 0"
            return try RunningServer(
                sandbox.start(["sh", "-c", script], environment: ["SEEDBED_TOKEN": Sandbox.token]))
        }
        try serve("a/seeds", in: "one").send("POST", "/v1/users", #"{"name":"a2"}"#)
        try serve("b/seeds", in: "one").send("POST", "/v1/users", #"{"name":"b2"}"#)
        try sandbox.shell("mv one two")
        #expect(try serve("./b/seeds/", in: "two").get("/v1/users").column("name") == ["b", "b2"])
        #expect(
            try serve("$PWD/a/seeds", in: "two").get("/v1/users", token: Sandbox.token).column("name") == ["a", "a2"])
        #expect(try sandbox.shell("ls two/seedbed-data").output == "seeds\nseeds.2\n")
    }

    @Test(.sqliteOnly) func folderOfTheFirstReleaseIsNotTakenByOtherSeeds() throws {
        let sandbox = try Sandbox.firstRelease()
        try sandbox.write("b/seeds/staff.json", "[{}]")
        try sandbox.write("c/seeds/tools.json", "[{}]")
        try sandbox.write("d/seeds/staff.json", "[{}]")
        try sandbox.write("d/seeds/seedbed.json", #"{"collections":{"staff":{"private":true}}}"#)
        for seeds in ["b/seeds", "d/seeds"] {
            #expect(try sandbox.run("seed", seeds).errors.contains("start once with --data seedbed-data/seeds"))
        }
        #expect(try sandbox.run("seed", "c/seeds").output.contains("seedbed-data/seeds.2"))
        let server = try sandbox.serve("seeds", environment: Sandbox.people)
        #expect(try sandbox.differences(of: server, from: "answers.json") == [])
    }

    @Test(arguments: [("sqlite", "app.sqlite"), ("json", "app.json")])
    func oneFileExportLeavesOutPrivateCollections(format: String, file: String) throws {
        let sandbox = try project()
        let export = try sandbox.run("export", "seeds", "--format", format, "-o", file)
        #expect(export.output.contains("staff: left out"))
        #expect(export.output.contains("places: 1 record"))
        #expect(try !sandbox.read(file).contains("secret"))
        #expect(
            try sandbox.run("export", "seeds", "--format", format, "--only", "staff", "-o", "no-\(file)").status == 1)

        try sandbox.run("export", "seeds", "--format", format, "--with-private", "-o", "all-\(file)")
        #expect(try sandbox.read("all-\(file)").contains("secret"))
        #expect(try sandbox.shell("ls -l all-\(file)").output.hasPrefix("-rw-------"))
    }

    @Test func keysThatAClientWroteGoWithTheirRecord() throws {
        let server = try Sandbox.serving(#"[{"name":"a","seen":{"x":true}}]"#)
        let record = #"{"sharedWith":{"a@example.com":true},"seen":{"b@example.com":true},"c@example.com":1}"#
        try server.send("POST", "/v1/things", record)
        for query in ["sharedWith.a@example.com=true", "seen.b@example.com=true", "c@example.com=1"] {
            #expect(try server.ids(query) == ["2"])
        }
        #expect(try server.get("/v1/_snapshots/things").text.contains("c@example.com"))

        try server.send("DELETE", "/v1/things/2")
        let targets = [
            "/openapi.yaml", "/v1/_snapshots/things", "/v1/things?zzzzzzzzzzzz=1", "/v1/things?c@exampl.com=1",
        ]
        for target in targets { #expect(try !server.get(target).text.contains("@example.com")) }
    }

    @Test(.sqliteOnly) func erasedTextIsInNoFileOnceTheErasureIsAnswered() throws {
        let sandbox = try Sandbox(things: "[]", manifest: #"{"personal":true}"#)
        let server = try sandbox.serve("seeds", "--data", "data", environment: Sandbox.people)
        let person = try sandbox.person("one")
        let long = String(repeating: "confession ", count: 5000)
        try server.send("POST", "/v1/me/things", #"{"text":"\#(long)"}"#, ["Idempotency-Key": "k"], token: person)
        try server.send("PATCH", "/v1/me/things/1", #"{"text":"confession"}"#, token: person)
        #expect(try sandbox.shell("grep -rl confession data").status == 0)
        #expect(try server.send("DELETE", "/v1/me", token: person).status == 204)
        #expect(try sandbox.shell("grep -rl confession data").output == "")
    }
}
