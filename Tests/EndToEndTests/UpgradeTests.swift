import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite struct UpgradeTests {
    @Test func restartAddsNothingAndBringsNothingBack() throws {
        let sandbox = try Sandbox(things: #"[{"id":1},{"id":2}]"#)
        var server = try sandbox.serve("seeds")
        for id in 1...2 { try server.send("DELETE", "/v1/things/\(id)") }
        server.stop()
        try sandbox.setThings(#"[{"id":1,"v":1},{"id":2},{"id":3}]"#)
        server = try sandbox.serve("seeds")
        #expect(try server.things == "[]")
        #expect(server.child.errors.contains("--upgrade"))
        server.stop()
        #expect(try sandbox.serve("seeds", "--upgrade").things == #"[{"id":3}]"#)
    }

    @Test func eachRowOfTheMergeTable() throws {
        let manifest = #"{"match":["name"]}"#
        let old =
            #"[{"name":"changed","v":1},{"name":"both","a":1,"b":1},{"name":"deleted"},{"name":"gone"},{"name":"gone, edited"},{"$key":"k","name":"old name"}]"#
        let sandbox = try Sandbox(things: old, manifest: manifest)
        let server = try sandbox.api("seeds")
        try server.send("PATCH", "/v1/things/2", #"{"a":5}"#)
        try server.send("DELETE", "/v1/things/3")
        try server.send("PATCH", "/v1/things/5", #"{"v":5}"#)
        try server.send("POST", "/v1/things", #"{"name":"mine","v":5}"#)
        let before = try server.things
        try sandbox.setThings(
            #"[{"name":"top"},{"name":"changed","v":2},{"name":"both","a":2,"b":2},{"name":"deleted","v":2},{"$key":"k","name":"new name"},{"name":"mine","v":2}]"#
        )

        let plan = try #require(try server.send("POST", "/v1/_seed?dry-run=true").json["collections"])
        #expect(["added", "updated", "deleted", "kept"].flatMap(plan.column) == ["1", "3", "1", "3"])
        #expect(
            plan.description.contains(#"kept things/2 (\"both\"): \"a\" stays as edited, though the seed now says 2"#))
        #expect(try server.things == before)
        try server.send("POST", "/v1/_seed")
        #expect(
            try server.things
                == #"[{"id":8,"name":"top"},{"id":1,"name":"changed","v":2},{"id":2,"name":"both","a":5,"b":2},"#
                + #"{"id":5,"name":"gone, edited","v":5},{"id":6,"name":"new name"},{"id":7,"name":"mine","v":5}]"#)

        try sandbox.setThings(#"[{"id":7,"name":"other"}]"#)
        let refusal = try server.send("POST", "/v1/_seed")
        #expect(refusal.status == 409)
        #expect(refusal.text.contains("other"))
        #expect(refusal.text.contains("things/7"))
    }

    @Test func defaultsAreNotMistakenForChanges() throws {
        let sandbox = try Sandbox()
        try sandbox.run("init")
        let server = try sandbox.serve("Seeds")
        try server.send("PATCH", "/v1/prayer-lists/1", #"{"creationDate":"2020-01-01T00:00:00Z"}"#)
        try server.send("POST", "/v1/prayer-lists/1/subjects/2/prayers", #"{"name":"Mine"}"#)
        let before = try server.get("/v1/prayer-lists").text
        let text = try sandbox.read("Seeds/prayer-lists.json")
        try sandbox.write(
            "Seeds/prayer-lists.json",
            text.replacing("Friday's trip", with: "Monday").replacing(#""Neighbours""#, with: #""Street""#))
        try server.send("POST", "/v1/_seed")
        #expect(
            try server.get("/v1/prayer-lists/1/subjects").column("name") == [
                "Family", "Neighbours", "Street", "The day ahead",
            ])
        try server.send("DELETE", "/v1/prayer-lists/1/subjects/17")
        #expect(try server.get("/v1/prayer-lists").text == before.replacing("Friday's trip", with: "Monday"))
    }

    @Test func manifestChangeIsAppliedOnlyIfTheRecordsFit() throws {
        let sandbox = try Sandbox(things: #"[{"n":2},{"n":1}]"#, manifest: #"{"fields":{"n":"integer"}}"#)
        let server = try sandbox.serve("seeds")
        try server.send("POST", "/v1/things", #"{"n":50}"#)
        try sandbox.setThings(#"[{"n":2},{"n":1}]"#, manifest: #"{"fields":{"n":{"type":"integer","maximum":9}}}"#)
        let refusal = try server.send("POST", "/v1/_seed")
        #expect(refusal.status == 409)
        #expect(refusal.text.contains("things/3"))

        try sandbox.setThings(
            #"[{"n":2},{"n":1}]"#, manifest: #"{"sort":"n","fields":{"n":{"unique":true},"on":{"default":true}}}"#,
            version: 2)
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try server.things == #"[{"id":2,"n":1,"on":true},{"id":1,"n":2,"on":true},{"id":3,"n":50,"on":true}]"#)
        #expect(try server.send("POST", "/v1/things", #"{"n":50}"#).status == 409)
        server.stop()
        try sandbox.setThings("[]", manifest: "{}", version: 1)
        #expect(try sandbox.serve("seeds", "--upgrade").ids("") == ["2", "1", "3"])
    }

    @Test func arraysBecomeChildrenWithTheirEdits() throws {
        let records = #"[{"id":1,"lines":[{"v":1}]},{"id":2,"lines":[{"v":2}]}]"#
        let sandbox = try Sandbox(things: records)
        let server = try sandbox.api("seeds")
        try server.send("PATCH", "/v1/things/2", #"{"lines":[{"v":9}]}"#)
        try sandbox.setThings(records, manifest: #"{"children":{"lines":{}}}"#)
        try server.send("POST", "/v1/_seed")
        #expect(try (1...2).flatMap { try server.get("/v1/things/\($0)/lines").column("v") } == ["1", "9"])
        try sandbox.setThings(records, manifest: "{}")
        #expect(try server.send("POST", "/v1/_seed").code == "upgrade_refused")
    }

    @Test func editToOneElementLeavesTheOthersToTheSeed() throws {
        let sandbox = try Sandbox(things: #"[{"id":1,"lines":[{"n":"p","v":1},{"n":"q","v":1}]}]"#)
        let server = try sandbox.api("seeds")
        try server.send("PATCH", "/v1/things/1", #"{"lines":[{"n":"p","v":9},{"n":"q","v":1}]}"#)
        try sandbox.setThings(
            #"[{"id":1,"lines":[{"n":"p","v":1},{"n":"q","v":2}]}]"#, manifest: #"{"children":{"lines":{"match":"n"}}}"#
        )
        try server.send("POST", "/v1/_seed")
        #expect(try server.get("/v1/things/1/lines").text == #"[{"id":1,"n":"p","v":9},{"id":2,"n":"q","v":2}]"#)
    }

    @Test func editedElementWithNoValueInTheMatchKeepsItsID() throws {
        let records = #"[{"id":1,"tags":[{"text":"a"}]}]"#
        let sandbox = try Sandbox(things: records)
        let server = try sandbox.api("seeds")
        try server.send("PATCH", "/v1/things/1", #"{"tags":[{"text":"b"}]}"#)
        try sandbox.setThings(records, manifest: #"{"children":{"tags":{"match":"code"}}}"#)
        try server.send("POST", "/v1/_seed")
        #expect(try server.get("/v1/things/1/tags").text == #"[{"id":1,"text":"b"}]"#)
    }

    @Test func exportCanTakeOverAsTheSeeds() throws {
        let sandbox = try Sandbox(
            things: #"[{"n":"x"},{"n":"y"}]"#, manifest: #"{"additionalProperties":true,"fields":{"v":{"default":0}}}"#)
        let server = try sandbox.api("seeds")
        try server.send("POST", "/v1/things", #"{"n":"z"}"#)
        let exported = try server.things
        for seeds in [exported, exported.replacing("z", with: "Z").replacing(#"{"id":1,"n":"x","v":0},"#, with: "")] {
            try sandbox.setThings(seeds)
            #expect(try server.send("POST", "/v1/_seed").status == 200)
            #expect(try server.things == seeds)
        }
    }

    @Test func idsSurviveRespellingAndChangesOfTheManifest() throws {
        let sandbox = try Sandbox(
            things: #"[{"id":7,"lines":[{"k":"a"}]},{"id":10}]"#, manifest: #"{"children":{"lines":{}}}"#)
        let server = try sandbox.serve("seeds")
        try sandbox.setThings(
            #"[{"id":"7","lines":[{"k":"a"}]},{"id":"10"}]"#, manifest: #"{"children":{"lines":{"id":"k"}}}"#)
        try server.send("POST", "/v1/_seed")
        #expect(try server.ids("sort=id") == ["7", "10"])
        #expect(try server.ids("id=7") == ["7"])
        #expect(try server.get("/v1/things/7/lines/a").status == 200)
        try sandbox.setThings("[]", manifest: #"{"id":"code"}"#)
        #expect(try server.send("POST", "/v1/_seed").text.contains("--reset"))
        try sandbox.shell("rm seeds/things.json")
        try sandbox.write("seeds/seedbed.json", #"{"collections":{"things":{}}}"#)
        #expect(try server.send("POST", "/v1/_seed").text.contains("no seed file"))
        #expect(try server.send("POST", "/v1/_seed", #"{"dry-run":true}"#).status == 400)
    }

    @Test(.sqliteOnly) func refusedUpgradeChangesNoStoreAndOpensNothing() throws {
        func manifest(_ version: Int, _ access: String) -> String {
            #"{"version":\#(version),"collections":{"things":{\#(access)},"fixed":{"readOnly":true}}}"#
        }
        let sandbox = try Sandbox([
            "s/things.json": "[{}]", "s/fixed.json": #"[{"id":"old"}]"#, "s/seedbed.json": manifest(2, ""),
        ])
        var server = try sandbox.serve("s", "--data", "data")
        try sandbox.write("s/fixed.json", #"[{"id":"new"}]"#)
        try sandbox.write("s/things.json", #"[{"id":1,"v":1}]"#)
        try sandbox.write("s/seedbed.json", manifest(2, #""private":true"#))
        #expect(try server.send("POST", "/v1/_seed").status == 409)
        #expect(try server.get("/v1/things").status == 401)
        #expect(
            try sandbox.shell("seedbed export data --format json -o out; cat out/fixed.json").output.contains("old"))
        try sandbox.write("s/fixed.json", #"[{"id":"old"}]"#)
        try sandbox.write("s/things.json", "[{}]")
        try server.send("POST", "/v1/_seed")
        try sandbox.write("s/fixed.json", #"[{"id":"new"}]"#)
        for text in [manifest(1, ""), "{", nil] {
            server.stop()
            if let text {
                try sandbox.write("s/seedbed.json", text)
            } else {
                try sandbox.shell("rm s/seedbed.json s/fixed.json")
            }
            server = try sandbox.serve("s", "--data", "data", "--upgrade")
            #expect(try server.get("/v1/things").status == 401)
            #expect(try (text == nil || server.get("/v1/fixed").column("id") == ["old"]))
        }
    }

    @Test(.sqliteOnly) func ephemeralResetReachesEverything() throws {
        let manifest = #"{"collections":{"things":{"personal":true},"fixed":{"readOnly":true}}}"#
        let sandbox = try Sandbox(["s/things.json": "[]", "s/fixed.json": #"[{"v":1}]"#, "s/seedbed.json": manifest])
        let server = try sandbox.serve("s", "--ephemeral", environment: Sandbox.people)
        let person = String(try sandbox.run("token", "one", environment: Sandbox.people).output.dropLast())
        try server.send("POST", "/v1/me/things", "{}", token: person)
        try sandbox.write("s/fixed.json", #"[{"v":0},{"v":1}]"#)
        try server.send("POST", "/v1/_seed")
        try server.send("POST", "/v1/_seed?reset=true")
        #expect(try server.get("/v1/me/things", token: person).text == "[]")
        #expect(try server.get("/v1/fixed").column("id") == ["1", "2"])
    }

    @Test func collectionThatLeavesIsKeptAndAccessChangesAtOnce() throws {
        let sandbox = try Sandbox(["seeds/things.json": "[]", "seeds/other.json": "[]"])
        try sandbox.serve("seeds").send("POST", "/v1/things", "{}")
        try sandbox.shell("mv seeds/things.json .")
        #expect(try sandbox.serve("seeds", "--upgrade").get("/v1/things").status == 404)
        try sandbox.setThings("[]", manifest: #"{"private":true,"readOnly":true}"#)
        let server = try sandbox.serve("seeds")
        #expect(try server.get("/v1/things").status == 401)
        #expect(try server.send("POST", "/v1/things", "{}").status == 405)
        #expect(try server.get("/v1/things", token: Sandbox.token).text == #"[{"id":1}]"#)
    }

    @Test(arguments: [[], ["--read-only"]])
    func watchAppliesGoodEditsAndSurvivesBrokenOnes(flags: [String]) throws {
        let sandbox = try Sandbox(things: #"[{"v":"a"},{"v":"b"}]"#)
        let server = try sandbox.serve(["seeds", "--watch"] + flags)
        try sandbox.setThings(#"[{"v":"a"},"#)
        try eventually("the report") { server.child.errors.contains("cut short") }
        #expect(try server.ids("") == ["1", "2"])
        try sandbox.setThings(#"[{"v":"c"},{"v":"b"},{"v":"a"}]"#)
        try eventually("the upgrade") { try server.ids("") == ["3", "2", "1"] }
    }

    @Test(.sqliteOnly) func resetGivesWhatAFirstBootWould() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.serve("--ephemeral", environment: ["TMPDIR": sandbox.path])
        let fresh = try server.get("/v1/prayer-lists?fields=id,name").text
        try server.send("POST", "/v1/prayer-lists", #"{"name":"x"}"#, ["Idempotency-Key": "k"])
        let token = try server.get("/v1/_changes/countries").json["next"]?.string
        #expect(try server.send("POST", "/v1/_seed?dataset=empty").status == 409)
        #expect(try server.send("POST", "/v1/_seed?reset=true&dataset=../..").status == 422)
        try server.send("POST", "/v1/_seed?reset=true&dataset=empty")
        #expect(try server.get("/v1/prayer-lists").text == "[]")
        try server.send("POST", "/v1/_seed?reset=true")
        #expect(try server.get("/v1/prayer-lists?fields=id,name").text == fresh)
        #expect(
            try server.send("POST", "/v1/prayer-lists", #"{"name":"y"}"#, ["Idempotency-Key": "k"]).json["id"]
                == JSON(7))
        #expect(try server.get("/v1/_changes/countries?since=\(token ?? "")").status == 410)
        #expect(server.stop().status == 0)
        #expect(try sandbox.shell("ls").output == "")
    }

    @Test(.sqliteOnly) func resetIsGuardedAndSavesABackup() throws {
        let sandbox = try Sandbox(things: "[{}]")
        let server = try sandbox.serve("seeds", "--data", "data")
        try server.send("POST", "/v1/things", "{}")
        #expect(try server.send("POST", "/v1/_seed?reset=true").status == 403)
        server.stop()
        #expect(try sandbox.run("seed", "seeds", "--data", "data", "--reset").status == 2)
        #expect(try sandbox.run("seed", "--data", "data").errors.contains("not made from the bundled seeds"))
        #expect(
            try sandbox.run("seed", "seeds", "--data", "data", "--reset", "--yes").output.contains(
                "data/backups/before-reset"))
        #expect(try sandbox.serve("seeds", "--data", "data").ids("") == ["1"])
        #expect(try sandbox.shell("seedbed restore data/backups/before-reset* --data data").status == 0)
        #expect(try sandbox.serve("seeds", "--data", "data").ids("") == ["1", "2"])
    }
}
