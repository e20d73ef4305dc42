import SeedbedJSON
import TestSupport
import Testing

/// What upgrades do to people's copies.
@Suite struct CopyUpgradeTests {
    private func manifest(_ fields: String, personal: String = "true", rest: String = "") -> String {
        #"{"personal":\#(personal),"fields":{\#(fields)}\#(rest)}"#
    }

    @Test func newSchemaReachesEveryCopyHoweverLongItsOwnerWasAway() throws {
        let things = try Releases(
            #"[{"name":"a","details":"x","old":1}]"#,
            manifest: manifest(#""name":"string","details":"string","old":"integer""#))
        let (server, one, two) = (things.server, try things.sandbox.person("one"), try things.sandbox.person("two"))
        try server.send("PATCH", "/v1/me/things/1", #"{"details":"mine","old":5}"#, token: one)
        let token = try #require(try server.get("/v1/me/_changes/things", token: two).json["next"]?.string)

        let plan = try things.release(
            #"[{"name":"a","text":"y"}]"#,
            manifest: manifest(
                #""name":"string","text":{"renamedFrom":"details"},"on":{"default":true,"indexed":true}"#))
        #expect(plan.contains("2 people's copies take the new schema"))
        #expect(
            try server.send("PATCH", "/v1/me/things/1", #"{"name":"b"}"#, token: one).text
                == #"{"id":1,"name":"b","text":"mine","on":true}"#)
        #expect(try server.get("/v1/me/things?on=true", token: one).column("id") == ["1"])

        // A value that had no place comes back when it has one.
        try things.release(
            #"[{"name":"a","body":"y"}]"#,
            manifest: manifest(#""name":"string","body":{"renamedFrom":"text"},"new":{"renamedFrom":"old"}"#))
        #expect(try server.get("/v1/me/things", token: one).text == #"[{"id":1,"name":"b","body":"mine","new":5}]"#)
        #expect(
            try server.get("/v1/me/_changes/things?since=\(token)", token: two).json["upserts"]?.description
                == #"[{"id":1,"name":"a","body":"x","new":1}]"#)
    }

    @Test(arguments: [
        #"{"maxLength":3}"#, #"{"type":"integer"}"#, #"{"unique":true}"#, #"{},"more":{"required":true}"#,
    ])
    func schemaThatACopyCannotFitIsRefusedWithoutItsText(field: String) throws {
        let things = try Releases("[]", manifest: manifest(#""name":"string""#))
        let person = try things.sandbox.person("one")
        try things.server.send("POST", "/v1/me/things", #"[{"name":"secret"},{"name":"secret"}]"#, token: person)
        try things.sandbox.setThings("[]", manifest: manifest(#""name":\#(field)"#))
        let refusal = try things.server.send("POST", "/v1/_seed")
        #expect(refusal.code == "upgrade_refused")
        #expect(refusal.text.contains("a person's things") && !refusal.text.contains("secret"))
    }

    @Test func copyOfSomeoneWhoWasAwayGoesThroughEachSchema() throws {
        let things = try Releases(#"[{"id":1,"y":"text"}]"#, manifest: manifest(#""y":"string""#))
        let person = try things.sandbox.person("one")
        try things.server.send("GET", "/v1/me/things", token: person)
        try things.release(#"[{"id":1}]"#, manifest: manifest(#""x":{"default":1}"#))
        try things.release(#"[{"id":1,"x":2}]"#, manifest: manifest(#""x":{"required":true},"y":"integer""#))
        #expect(try things.server.get("/v1/me/things", token: person).text == #"[{"id":1,"x":1}]"#)
    }

    @Test func levelMayGoWhereFollowingCopiesHaveNotTouchedIt() throws {
        let things = try Releases(
            #"[{"id":1,"lines":[{}]}]"#, manifest: #"{"personal":{"follow":true},"children":{"lines":{}}}"#)
        let person = try things.sandbox.person("one")
        try things.server.send("GET", "/v1/me/things", token: person)
        try things.release(#"[{"id":1}]"#, manifest: #"{"personal":{"follow":true}}"#)
        #expect(try things.server.get("/v1/me/things", token: person).text == #"[{"id":1}]"#)
    }

    @Test func arraysBecomeChildrenInCopiesToo() throws {
        let records = #"[{"id":1,"lines":[{"v":1}]}]"#
        let things = try Releases(records, manifest: #"{"personal":true}"#)
        let person = try things.sandbox.person("one")
        try things.server.send("PATCH", "/v1/me/things/1", #"{"lines":[{"v":1},{"v":2}]}"#, token: person)
        try things.release(records, manifest: #"{"personal":true,"children":{"lines":{}}}"#)
        #expect(
            try things.server.get("/v1/me/things/1/lines", token: person).text == #"[{"id":1,"v":1},{"id":2,"v":2}]"#)
        try things.sandbox.setThings(records, manifest: #"{"personal":true}"#)
        #expect(try things.server.send("POST", "/v1/_seed").text.contains("people have their own lines"))
    }

    @Test func copyFollowsOnlyOnceTheManifestSaysSo() throws {
        let things = try Releases(#"[{"name":"a","v":1},{"name":"b"}]"#, manifest: #"{"personal":true,"match":"name"}"#)
        let (server, person) = (things.server, try things.sandbox.person("one"))
        try server.send("DELETE", "/v1/me/things/2", token: person)
        try server.send("POST", "/v1/me/things", #"{"name":"own"}"#, token: person)
        let records = #"[{"name":"a","v":2},{"name":"b"},{"name":"c"}]"#
        try things.release(records)
        #expect(
            try server.get("/v1/me/things", token: person).text == #"[{"id":1,"name":"a","v":1},{"id":3,"name":"own"}]"#
        )

        // The shared "c" has the id that the person's own record has.
        for last in ["{", #"{"v":3,"#] {
            try things.release(
                records.replacing(#"{"name":"c""#, with: last + #""name":"c""#),
                manifest: #"{"personal":{"follow":true},"match":"name"}"#)
            #expect(
                try server.get("/v1/me/things?fields=id,name", token: person).text
                    == #"[{"id":1,"name":"a"},{"id":3,"name":"own"},{"id":2000000001,"name":"c"}]"#)
        }
        #expect(try server.get("/v1/me/things", token: person).column("v") == ["2", "", "3"])
    }

    @Test(.sqliteOnly) func copyFollowsThroughAResetThatRenumbers() throws {
        let sandbox = try Sandbox(
            things: #"[{"t":"a"},{"t":"b"},{"t":"c"}]"#, manifest: #"{"personal":{"follow":true}}"#)
        let (server, person) = (try sandbox.api("seeds", allowsReset: true, hasPeople: true), try sandbox.person("one"))
        try server.send("PATCH", "/v1/me/things/1", #"{"note":"on a"}"#, token: person)
        try server.send("DELETE", "/v1/me/things/2", token: person)
        for (version, query) in ["?reset=true", ""].enumerated() {
            try sandbox.setThings(
                #"[{"t":"z"},{"t":"a"},{"t":"b","v":V},{"t":"c","v":V}]"#.replacing("V", with: "\(version)"))
            try server.send("POST", "/v1/_seed\(query)")
            #expect(
                try server.get("/v1/me/things", token: person).text
                    == #"[{"id":1,"t":"a","note":"on a"},{"id":3,"t":"c","v":\#(version)},{"id":2000000001,"t":"z"}]"#)
        }
    }

    @Test(.sqliteOnly) func copyKeepsItsEditsThroughAResetTooLargeToFollow() throws {
        let sandbox = try Sandbox(things: #"[{"t":"a"},{"t":"b"}]"#, manifest: #"{"personal":{"follow":true}}"#)
        let (server, person) = (try sandbox.api("seeds", allowsReset: true, hasPeople: true), try sandbox.person("one"))
        try server.send("PATCH", "/v1/me/things/1", #"{"note":"on a"}"#, token: person)
        let others = (0..<10_000).map { #"{"t":"\#($0)"}"# }.joined(separator: ",")
        try sandbox.setThings(#"[{"t":"z"},{"t":"a"},{"t":"b"},\#(others)]"#)
        #expect(try server.send("POST", "/v1/_seed?reset=true").status == 200)
        #expect(try server.get("/v1/me/things", token: person).column("t") == ["a", "b"])
        try sandbox.setThings(#"[{"t":"z"},{"t":"a"},{"t":"b"}]"#)
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(
            try server.get("/v1/me/things", token: person).text
                == #"[{"id":1,"t":"a","note":"on a"},{"id":2,"t":"b"},{"id":2000000001,"t":"z"}]"#)
    }

    @Test func changeThatWouldRepeatAUniqueValueHoldsUpNoOther() throws {
        let things = try Releases(
            #"[{"id":1,"name":"a"}]"#, manifest: manifest(#""name":{"unique":true}"#, personal: #"{"follow":true}"#))
        let person = try things.sandbox.person("one")
        try things.server.send("POST", "/v1/me/things", #"[{"name":"b"},{"name":"c"}]"#, token: person)
        try things.release(#"[{"id":1,"name":"b"},{"id":2,"name":"c"},{"id":3,"name":"d"}]"#)
        #expect(try things.server.get("/v1/me/things", token: person).column("name") == ["a", "b", "c", "d"])
    }

    @Test(.sqliteOnly) func erasureReachesACopyUnderAnEarlierSchema() throws {
        let things = try Releases(#"[{"a":1},{"a":2}]"#, manifest: manifest(#""a":"any","b":"any""#))
        let person = try things.sandbox.person("one")
        try things.server.send("PATCH", "/v1/me/things/1", #"{"a":"secret","b":"secret"}"#, token: person)
        try things.release(#"[{"a":1}]"#, manifest: manifest(#""a":"any""#))
        try things.server.send("DELETE", "/v1/me/things/2", token: person)
        try things.release(#"[{"a":1}]"#, manifest: manifest(#""a":"any","c":"any""#))
        try things.server.send("DELETE", "/v1/me", token: person)
        #expect(try things.sandbox.shell("grep -rl --include='store.db*' secret . || true").output == "")
        #expect(try things.server.get("/v1/me/things", token: person).text == #"[{"id":1,"a":1}]"#)
    }

    @Test(.sqliteOnly) func copyOfFormatOneCanFollow() throws {
        let sandbox = try Sandbox.firstRelease()
        try sandbox.run("init")
        let person = try sandbox.person("one")
        var server = try sandbox.serve("Seeds", "--data", "bundled-data", environment: Sandbox.people)
        let before = try server.get("/v1/me/prayer-lists", token: person).text
        #expect(try server.send("POST", "/v1/prayer-lists", #"{"id":"a","name":"x"}"#).status == 422)
        server.stop()
        try sandbox.shell(
            #"sed -i.old 's/"personal": true/"personal": {"follow": true}/' Seeds/seedbed.json; sed -i.old "s/Name three from today/Monday/" Seeds/prayer-lists.json"#
        )
        server = try sandbox.serve("Seeds", "--data", "bundled-data", "--upgrade", environment: Sandbox.people)
        #expect(before.contains("Name three from today"))
        #expect(
            try server.get("/v1/me/prayer-lists", token: person).text
                == before.replacing("Name three from today", with: "Monday"))
    }
}
