import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct PullTests {
    /// Changes the first record, deletes the second, and creates one.
    private func edited(_ text: String, manifest: String? = nil) throws -> Releases {
        let things = try Releases(text, manifest: manifest)
        let ids = try things.server.ids("")
        try things.server.send("PATCH", "/v1/things/\(ids[0])", #"{"v":9}"#)
        try things.server.send("DELETE", "/v1/things/\(ids[1])")
        try things.server.send("POST", "/v1/things", #"{"n":"é","v":3}"#)
        return things
    }

    @Test(arguments: [
        (#"[{"n":"a","v":1.0},{"n":"b","v":2}]"#, #"[{"n":"a","v":9},{"n":"é","v":3}]"#),
        (
            "[\n  { \"n\": \"a\", \"v\": 1 },\n  { \"n\": \"b\" },\n  { \"n\": \"c\" }\n]\n",
            "[\n  { \"n\": \"a\", \"v\": 9 },\n  { \"n\": \"c\" },\n  { \"n\": \"é\", \"v\": 3 }\n]\n"
        ),
        (
            "\u{FEFF}[\r\n\t{\r\n\t\t\"n\": \"a\"\r\n\t},\r\n\t{\r\n\t\t\"n\": \"b\"\r\n\t}\r\n]",
            "\u{FEFF}[\r\n\t{\r\n\t\t\"n\": \"a\",\r\n\t\t\"v\": 9\r\n\t},\r\n\t{\r\n\t\t\"n\": \"é\",\r\n\t\t\"v\": 3\r\n\t}\r\n]"
        ),
        (
            "// All\n[\n  {\"n\": \"a\", \"v\": /* one */ 1}, // first\n  {\"n\": \"b\"}, // second\n  {\"n\": \"c\"}, // third\n]",
            "// All\n[\n  {\"n\": \"a\", \"v\": /* one */ 9}, // first\n  // second\n  {\"n\": \"c\"}, // third\n  {\"n\": \"é\", \"v\": 3},\n]"
        ),
        (
            "{\"n\": \"\\u00e5\"}\n{\"n\": \"b\"}\n{\"n\": \"c\"}\n",
            "{\"n\": \"\\u00e5\", \"v\": 9}\n{\"n\": \"c\"}\n{\"n\": \"\\u00e9\", \"v\": 3}\n"
        ),
        (#"{"a":{"v":1},"b":{"v":2},"c":{}}"#, #"{"a":{"v":9},"c":{},"1":{"n":"é","v":3}}"#),
        (
            #"{"other":[{"v":1}],"things":[{"id":4,"v":1},{"id":5}]}"#,
            #"{"other":[{"v":1}],"things":[{"id":4,"v":9},{"n":"é","v":3}]}"#
        ),
    ])
    func onlyTheChangedValuesChange(before: String, after: String) throws {
        let things = try edited(before)
        let served = try things.server.things
        #expect(
            try things.sandbox.run("pull", "seeds", "--data", "data").output.contains(
                "things: 1 added, 1 updated, 1 deleted"))
        #expect(try things.sandbox.bytes("seeds/things.json") == Bytes(after.utf8))
        #expect(try things.sandbox.run("pull", "seeds", "--data", "data").output.contains("No file was changed."))
        #expect(try things.release(after) == [])
        #expect(try JSON(text: things.server.things).means(JSON(text: served)))

        // They are no longer edited, so the seeds decide again.
        try things.release(after.replacing("9", with: "8").replacing(": 3", with: ": 4").replacing(":3", with: ":4"))
        #expect(try things.server.get("/v1/things?v__gt=3").column("v") == ["8", "4"])
        try things.release("[]")
        #expect(try things.server.things == "[]")
    }

    @Test func threeEditsToTheBundledSeedsAreThreeLines() throws {
        let sandbox = try Sandbox()
        try sandbox.shell("seedbed init; cp -R Seeds before")
        let server = try sandbox.api("Seeds")
        try server.send("PATCH", "/v1/countries/FR", #"{"name":"French Republic"}"#)
        try server.send("PATCH", "/v1/prayer-lists/2", #"{"name":"Night"}"#)
        try server.send("PATCH", "/v1/prayer-lists/1/subjects/1/prayers/1", #"{"name":"First"}"#)
        try sandbox.run("pull", "Seeds", "--data", "data")
        #expect(
            try sandbox.shell("diff -r before Seeds | grep -c '^>'; diff -r before Seeds | grep -c '^<'").output
                == "3\n3\n")

        let created = try server.send(
            "POST", "/v1/prayer-lists", #"{"name":"New","prayerSubjects":[{"name":"In it","order":7}]}"#
        ).json
        let plan = try JSON(text: sandbox.run("pull", "Seeds", "--data", "data", "--json").output)
        #expect(plan.description.contains(#""record":{"name":"New","prayerSubjects":[{"name":"In it","order":7}]}"#))
        try server.send("POST", "/v1/_seed")
        #expect(try server.get("/v1/prayer-lists/7").json.means(created))
        #expect(try server.get("/v1/prayer-lists").column("name").count == 7)
    }

    @Test func whatTheFileHasChangedTooIsLeftAndReported() throws {
        let things = try edited(#"[{"id":1,"v":1,"w":1},{"id":2,"v":2},{"id":3}]"#)
        try things.server.send("PATCH", "/v1/things/1", #"{"w":2}"#)
        try things.server.send("PATCH", "/v1/things/3", #"{"w":2}"#)
        try things.server.send("PUT", "/v1/things/4", #"{"v":0}"#)
        try things.sandbox.setThings(#"[{"id":1,"v":5,"w":1},{"id":2,"v":6},{"id":4}]"#)
        let output = try things.sandbox.run("pull", "seeds", "--data", "data").output
        #expect(
            try things.sandbox.read("seeds/things.json")
                == #"[{"id":1,"v":5,"w":2},{"id":2,"v":6},{"id":4},{"n":"é","v":3}]"#)
        #expect(
            output.contains("4 kept")
                && output.contains(#"things/1: "v" was edited to 9, but the file has changed it to 5"#))
    }

    @Test func clientsMayGoOnWritingBetweenAPullAndItsRelease() throws {
        let things = try edited(#"[{"n":"a","v":1},{"n":"b"}]"#)
        try things.server.send("POST", "/v1/things", #"{"n":"brief"}"#)
        try things.sandbox.run("pull", "seeds", "--data", "data")
        try things.server.send("PATCH", "/v1/things/1", #"{"v":1}"#)
        try things.server.send("PATCH", "/v1/things/3", #"{"n":"renamed"}"#)
        try things.server.send("DELETE", "/v1/things/4")
        try things.server.send("POST", "/v1/_seed")
        #expect(try things.server.things == #"[{"id":1,"n":"a","v":1},{"id":3,"n":"renamed","v":3}]"#)
        try things.sandbox.run("pull", "seeds", "--data", "data")
        #expect(try things.sandbox.read("seeds/things.json") == #"[{"n":"a","v":1},{"n":"renamed","v":3}]"#)
    }

    @Test func pullThatIsThrownAwayLosesNothing() throws {
        let things = try Releases(#"[{"id":1},{"id":2,"n":"seed"}]"#)
        try things.server.send("DELETE", "/v1/things/2")
        try things.server.send("POST", "/v1/things", #"[{"id":2,"n":"mine"},{"id":3,"n":"mine too"}]"#)
        let served = try things.server.things
        try things.sandbox.run("pull", "seeds", "--data", "data")
        try things.release(#"[{"id":1},{"id":2,"n":"seed"},{"id":3,"n":"new"}]"#)
        #expect(try things.server.things == served)
    }

    @Test func earlierPullMayBeReleasedAfterALaterOne() throws {
        let things = try Releases(#"[{"n":"a","p":1}]"#)
        try things.server.send("POST", "/v1/things", #"{"n":"new"}"#)
        var files: [String] = []
        for (price, name) in [(2, "first"), (1, "second")] {
            try things.server.send("PATCH", "/v1/things/1", #"{"p":\#(price)}"#)
            try things.server.send("PATCH", "/v1/things/2", #"{"n":"\#(name)"}"#)
            try things.sandbox.run("pull", "seeds", "--data", "data")
            files.append(try things.sandbox.read("seeds/things.json"))
        }
        for file in files {
            try things.release(file)
            #expect(try things.server.things == #"[{"id":1,"n":"a","p":1},{"id":2,"n":"second"}]"#)
        }
    }

    @Test func oneListTakesOnlyOneCollectionsEdits() throws {
        let sandbox = try Sandbox([
            "seeds/x.json": #"[{"id":1},{"id":2}]"#,
            "seeds/seedbed.json": #"{"collections":{"a":{"seed":"x.json"},"b":{"seed":"x.json"}}}"#,
        ])
        let server = try sandbox.api("seeds")
        try server.send("DELETE", "/v1/a/1")
        try server.send("PATCH", "/v1/b/2", #"{"v":1}"#)
        #expect(try sandbox.run("pull", "seeds", "--data", "data").all.contains("The edits to b are not written"))
        #expect(try sandbox.read("seeds/x.json") == #"[{"id":2}]"#)
    }

    @Test func filesOfOneRecordEachAreEditedTogether() throws {
        let sandbox = try Sandbox([
            "seeds/a.json": #"{"name":"a","v":1}"#, "seeds/b.json": #"{"name":"b","v":1}"#,
            "seeds/seedbed.json": #"{"collections":{"things":{"seed":"*.json"}}}"#,
        ])
        let server = try sandbox.api("seeds")
        try server.send("PATCH", "/v1/things?v=1", #"{"v":2}"#)
        let outcome = try sandbox.run("pull", "seeds", "--data", "data")
        #expect(try sandbox.read("seeds/b.json") == #"{"name":"b","v":2}"#, "\(outcome.all)")
    }

    @Test func modelsOfOneFixtureShareItsCommas() throws {
        func fixture(_ records: [(String, Int)]) -> String {
            "[\n" + records.map { #"  {"model":"a.\#($0)","pk":\#($1),"fields":{}}"# }.joined(separator: ",\n") + "\n]"
        }
        let things = try Releases(fixture([("b", 1), ("c", 1), ("b", 2), ("c", 2)]))
        for model in ["b", "c"] { try things.server.send("DELETE", "/v1/a.\(model)/2") }
        try things.sandbox.run("pull", "seeds", "--data", "data")
        #expect(try things.sandbox.read("seeds/things.json") == fixture([("b", 1), ("c", 1)]))
    }

    @Test(.sqliteOnly) func storeOfFormatOneIsPulledAndRemembersIt() throws {
        let sandbox = try Sandbox.firstRelease()
        #expect(try sandbox.run("pull", "seeds").output.contains("Wrote seeds/things.json"))
        #expect(
            try sandbox.shell("sqlite3 seedbed-data/seeds/store.db 'SELECT format FROM seedbed_store'").output == "2\n")
        let before = try sandbox.serve("seeds").get("/v1/things", token: Sandbox.token).json
        #expect(try sandbox.serve("seeds", "--upgrade").get("/v1/things", token: Sandbox.token).json.means(before))
    }

    @Test func pulledValueMayBeCorrectedBeforeItIsReleased() throws {
        let things = try Releases(#"[{"id":1,"t":"a","tags":["x",/* y */"y","z"]}]"#)
        try things.server.send("PATCH", "/v1/things/1", #"{"t":"Teh","tags":["y","z","w"]}"#)
        try things.sandbox.run("pull", "seeds", "--data", "data")
        #expect(try things.sandbox.read("seeds/things.json") == #"[{"id":1,"t":"Teh","tags":[/* y */"y","z","w"]}]"#)
        try things.release(things.sandbox.read("seeds/things.json").replacing("Teh", with: "The"))
        #expect(try things.server.get("/v1/things/1").json["t"] == "The")
    }

    @Test func jsonLinesStaySoAndAFixtureKeepsItsModels() throws {
        let fixture = #"[{"model":"a.b","pk":1,"fields":{}},{"model":"a.c","pk":1,"fields":{}}]"#
        let sandbox = try Sandbox(["seeds/things.jsonl": "{\"v\":1}\n", "seeds/fixture.json": fixture])
        let server = try sandbox.api("seeds")
        for path in ["things/1", "a.c/1"] { try server.send("DELETE", "/v1/\(path)") }
        try sandbox.run("pull", "seeds", "--data", "data")
        #expect(try [sandbox.read("seeds/things.jsonl"), sandbox.read("seeds/fixture.json")] == ["[]\n", fixture])
        try server.send("POST", "/v1/things", #"[{"v":2},{"v":3}]"#)
        try sandbox.run("pull", "seeds", "--data", "data")
        #expect(try sandbox.read("seeds/things.jsonl") == "{\"v\":2}\n{\"v\":3}\n")
    }

    @Test(.sqliteOnly) func pullFromABackupIsKnownByTheStoreThatItCameFrom() throws {
        let things = try edited(#"[{"n":"a","v":1},{"n":"b"},{"n":"c"},{"n":"d"}]"#)
        try things.server.send("PATCH", "/v1/things/3", #"{"n":"d"}"#)
        try things.server.send("PATCH", "/v1/things/4", #"{"n":"e"}"#)
        let served = try things.server.things
        try things.sandbox.shell(
            "seedbed backup --data data -o b.db; seedbed restore b.db --data copy; seedbed pull seeds --data copy")
        #expect(try things.release(things.sandbox.read("seeds/things.json")) == [])
        #expect(try things.server.things == served)
    }

    @Test func dryRunWritesNothingAndAFileKeepsItsModeAndItsLink() throws {
        let text = #"[{"v":1},{"v":2}]"#
        let sandbox = try edited(text).sandbox
        try sandbox.shell("mv seeds/things.json real.json; ln -s ../real.json seeds/things.json; chmod 640 real.json")
        #expect(try sandbox.run("pull", "seeds", "--data", "data", "--dry-run").output.contains("1 added"))
        #expect(try sandbox.read("real.json") == text)
        try sandbox.run("pull", "seeds", "--data", "data")
        #expect(try sandbox.read("real.json") != text)
        #expect(try sandbox.shell("test -L seeds/things.json; ls -l real.json | cut -c1-10").output == "-rw-r-----\n")
    }

    @Test func collectionWithNoFileGetsOne() throws {
        let sandbox = try Sandbox(["seeds/seedbed.json": #"{"collections":{"things":{}}}"#])
        let server = try sandbox.api("seeds")
        try server.send("POST", "/v1/things", #"{"v":1}"#)
        try sandbox.run("pull", "seeds", "--data", "data")
        #expect(try sandbox.read("seeds/things.json") == "[\n  {\n    \"v\": 1\n  }\n]\n")
        try server.send("POST", "/v1/_seed")
        #expect(try server.ids("") == ["1"])
    }

    @Test func fileThatHasChangedMeanwhileIsLeftAsItIs() throws {
        let sandbox = try Sandbox(["file": "theirs"])
        for original in [Bytes("as read".utf8), nil] {
            #expect(try !replaceFile(at: "\(sandbox.path)/file", holding: original, with: Bytes("ours".utf8)))
        }
        #expect(try sandbox.shell("ls -A | grep -v logs; cat file").output == "file\ntheirs")
    }
}
