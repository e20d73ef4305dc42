import SeedbedJSON
import TestSupport
import Testing

/// Which stored record each record of a new release continues.
@Suite struct PairingTests {
    private static let cities = #"{"children":{"cities":{}}}"#

    @Test func changedRecordWithNoKeyIsKnownByItsTitle() throws {
        let things = try Releases(#"[{"title":"Oak","pages":10},{"title":"Elm","pages":20}]"#)
        try things.server.send("PATCH", "/v1/things/2", #"{"note":"x"}"#)
        let plan = try things.release(#"[{"title":"Ash"},{"title":"Oak","pages":10},{"title":"Elm","pages":21}]"#)
        #expect(plan.contains(#"paired things/2: by its "title", "Elm""#))
        #expect(try things.server.get("/v1/things/2").text == #"{"id":2,"title":"Elm","pages":21,"note":"x"}"#)
    }

    @Test(arguments: [
        // Numbers alone.
        (#"[{"n":1,"v":1},{"n":2,"v":1}]"#, #"[{"n":1,"v":2},{"n":2,"v":1}]"#, ["3", "2"]),
        // A field that is not distinct among the records that have not changed, in the old release, or in the new one.
        (
            #"[{"s":"a","v":1},{"s":"b","v":2},{"s":"b","v":3}]"#,
            #"[{"s":"a","v":9},{"s":"b","v":2},{"s":"b","v":3}]"#, ["4", "2", "3"]
        ),
        (#"[{"s":"a","v":1},{"s":"b","v":2},{"s":"b","v":3}]"#, #"[{"s":"a","v":9}]"#, ["4"]),
        (#"[{"s":"a","v":1}]"#, #"[{"s":"a","v":9},{"s":"b","v":2},{"s":"b","v":3}]"#, ["2", "3", "4"]),
        // Two fields that disagree.
        (#"[{"s":"a","t":"x"}]"#, #"[{"s":"a","t":"y"},{"s":"b","t":"x"}]"#, ["2", "3"]),
        // A field that few records have.
        (
            #"[{"t":"a","s":"new"},{"t":"b"},{"t":"c"}]"#, #"[{"t":"z","s":"new"},{"t":"b"},{"t":"c"}]"#,
            ["4", "2", "3"]
        ),
        // In a list of one, any field is distinct.
        (#"[{"item":"Rake","unit":"each"}]"#, #"[{"item":"Hoe","unit":"each"}]"#, ["2"]),
        (#"[{"title":"Oak","text":"a"}]"#, #"[{"title":"Oak","text":"b"}]"#, ["1"]),
        // A usual key, in a store that numbered its records.
        (#"[{"n":1},{"pk":2,"n":2},{"pk":3,"n":3}]"#, #"[{"pk":3,"n":8},{"pk":2,"n":9}]"#, ["3", "2"]),
        // And text that does decide: inside an object, and beside respelt records.
        (
            #"[{"name":{"en":"a","fr":"x"}},{"name":{"en":"b"}}]"#,
            #"[{"name":{"en":"b"}},{"name":{"en":"a","fr":"y"}}]"#, ["2", "1"]
        ),
        (#"[{"a":1.0,"b":[2]},{"a":2}]"#, #"[{"a":2},{"b":[2.0],"a":1}]"#, ["2", "1"]),
    ])
    func onlyDistinctTextPairsChangedRecords(old: String, new: String, ids: [String]) throws {
        let things = try Releases(old)
        try things.release(new)
        #expect(try things.server.ids("") == ids)
    }

    @Test(arguments: [[0, 1, 2, 3], [0, 1, 9, 3], [3, 0, 2, 1]])
    func twinsKeepTheirEdits(values: [Int]) throws {
        func twins(_ values: [Int]) -> String {
            JSON(elements: values.map { ["name": "Psalm", "v": JSON($0)] }).description
        }
        let things = try Releases(twins([1, 2, 3]), manifest: #"{"match":"name"}"#)
        try things.server.send("PATCH", "/v1/things/2", #"{"note":"x"}"#)
        try things.release(twins(values))
        #expect(try things.server.get("/v1/things?note=x").column("v") == [values.contains(2) ? "2" : "9"])
        #expect(try things.server.get("/v1/things/4").json["v"] == JSON(0))
    }

    @Test func twinsThatDifferOnlyInTheirChildrenAreToldApart() throws {
        func release(_ values: [Int]) -> String {
            JSON(elements: [["parts": JSON(elements: values.map { ["name": "x", "bits": [["v": JSON($0)]]] })]])
                .description
        }
        let things = try Releases(
            release([1, 2]), manifest: #"{"children":{"parts":{"match":"name","children":{"bits":{}}}}}"#)
        try things.release(release([3, 2, 1]))
        #expect(try things.server.get("/v1/things/1/parts").column("id") == ["3", "2", "1"])
    }

    @Test func recordsThatLeaveAndReturnAreAsTheyWere() throws {
        let sandbox = try Sandbox()
        try sandbox.run("init")
        let server = try sandbox.api("Seeds")
        try server.send("DELETE", "/v1/prayer-lists/1/subjects/2")
        let (before, text) = (try server.get("/v1/prayer-lists").text, try sandbox.read("Seeds/prayer-lists.json"))
        for content in ["[]", text] {
            try sandbox.write("Seeds/prayer-lists.json", content)
            try server.send("POST", "/v1/_seed")
        }
        #expect(try server.get("/v1/prayer-lists").text == before)
    }

    @Test(.sqliteOnly) func releaseDoesNotCarryTheTextThatItDropped() throws {
        let sandbox = try Sandbox(things: #"[{"t":"withdrawn","by":{"someone@example.com":1}},{"t":"b"}]"#)
        try sandbox.run("build", "seeds", "-o", "1.store")
        try sandbox.setThings(#"[{"t":"b"}]"#)
        try sandbox.run("build", "seeds", "-o", "2.store", "--previous", "1.store")
        #expect(try sandbox.shell("grep -c -e withdrawn -e someone 2.store || true").output == "0\n")
        try sandbox.setThings(#"[{"t":"b"},{"t":"withdrawn"}]"#)
        try sandbox.run("build", "seeds", "-o", "3.store", "--previous", "2.store")
        #expect(try sandbox.serve("3.store").ids("") == ["2", "1"])
    }

    @Test func recordThatLeftDoesNotHideAnotherWithOneTextOfIts() throws {
        let things = try Releases(#"[{"t":"Oak","day":"Mon"},{"t":"Elm","day":"Tue"}]"#)
        try things.server.send("DELETE", "/v1/things/2")
        try things.release(#"[{"t":"Oak","day":"Mon"}]"#)
        try things.release(#"[{"t":"Oak","day":"Mon"},{"t":"Fir","day":"Tue"}]"#)
        #expect(try things.server.ids("") == ["1", "3"])
    }

    @Test func childIsFollowedToItsNewParent() throws {
        let things = try Releases(
            #"[{"id":1,"cities":[{"id":10},{"id":11},{"$key":"k"}]},{"id":2},{"id":3,"cities":[{"id":13}]}]"#,
            manifest: Self.cities)
        try things.server.send("PATCH", "/v1/things/1/cities/10", #"{"note":"x"}"#)
        try things.server.send("DELETE", "/v1/things/1/cities/11")
        try things.server.send("DELETE", "/v1/things/3")
        let token = try #require(try things.server.get("/v1/_changes/things").json["next"]?.string)
        let plan = try things.release(
            #"[{"id":1},{"id":2,"cities":[{"$key":"k"},{"id":13},{"id":11},{"id":10}]},{"id":3}]"#)
        #expect(plan.contains("moved things/2/cities/10: from things/1/cities"))
        #expect(
            try things.server.things == #"[{"id":1,"cities":[]},{"id":2,"cities":[{"id":12},{"id":10,"note":"x"}]}]"#)
        #expect(
            try things.server.get("/v1/_changes/things?since=\(token)").json["upserts"]?.column("id").sorted() == [
                "1", "2",
            ])
    }

    @Test func numberThatEachParentCountsForItselfIsNotFollowed() throws {
        let things = try Releases(
            #"[{"id":1,"cities":[{"id":1},{"id":2,"n":"a"}]},{"id":2,"cities":[{"id":1}]}]"#, manifest: Self.cities)
        try things.server.send("DELETE", "/v1/things/1/cities/2")
        try things.release(#"[{"id":1,"cities":[{"id":1}]},{"id":2,"cities":[{"id":1},{"id":2,"n":"b"}]}]"#)
        #expect(try things.server.get("/v1/things/2/cities/2").status == 200)
    }

    @Test func objectsMergeKeyByKey() throws {
        let things = try Releases(#"[{"id":1,"name":{"en":"a","fr":"b","de":"c"},"tags":[1]}]"#)
        try things.server.send("PATCH", "/v1/things/1", #"{"name":{"en":"A","de":"C"},"tags":[1,2]}"#)
        let plan = try things.release(#"[{"id":1,"name":{"en":"a","fr":"B","de":"Z","uk":"d"},"tags":[0,1]}]"#)
        #expect(try things.server.things == #"[{"id":1,"name":{"en":"A","fr":"B","de":"C","uk":"d"},"tags":[1,2]}]"#)
        #expect(plan.contains(#"kept things/1: "name"."de" stays as edited, though the seed now says "Z""#))
    }

    @Test func renamedFieldKeepsItsValuesEditsAndDeletions() throws {
        let things = try Releases(
            #"[{"a":"x","b":1},{"a":"y","b":2},{"a":"z"}]"#,
            manifest: #"{"match":"a","fields":{"a":"string","b":"integer"}}"#)
        try things.server.send("PATCH", "/v1/things/1", #"{"b":5}"#)
        try things.server.send("DELETE", "/v1/things/3")
        try things.server.send("POST", "/v1/things", #"{"a":"own","b":7}"#)
        // The two names change places.
        let manifest =
            #"{"match":"b","fields":{"b":{"type":"string","renamedFrom":"a"},"a":{"type":"integer","renamedFrom":"b"}}}"#
        for description in ["", #","description":"A later change."}"#] {
            try things.release(
                #"[{"b":"x","a":1},{"b":"y","a":3},{"b":"z"}]"#,
                manifest: description.isEmpty ? manifest : manifest.dropLast() + description)
            #expect(
                try things.server.things == #"[{"id":1,"b":"x","a":5},{"id":2,"b":"y","a":3},{"id":4,"b":"own","a":7}]"#
            )
        }
    }

    /// Each release adds a record before the last addition, after it, or between the last two.
    @Test(arguments: [{ _ in 100 }, { 100 + $0 }, { 100 + $0 / 2 }] as [@Sendable (Int) -> Int])
    func additionsAtOneSpotLeaveTheOtherRecordsAlone(place: @Sendable (Int) -> Int) throws {
        var ids = Array(1...200)
        let things = try Releases(JSON(elements: ids.map { ["id": JSON($0)] }).description)
        let token = try #require(try things.server.get("/v1/_changes/things").json["next"]?.string)
        let nextPage = try #require(try things.server.get("/v1/things?limit=150").next)
        for round in 0..<40 {
            ids.insert(1000 + round, at: place(round))
            try things.release(JSON(elements: ids.map { ["id": JSON($0)] }).description)
            try #require(try things.server.ids("") == ids.map(String.init))
        }
        #expect(try things.server.get(nextPage).column("id") == (151...200).map(String.init))
        #expect(try things.server.get("/v1/_changes/things?since=\(token)").json["upserts"]?.column("id").count == 40)
    }

    @Test func identicalTwinsAndCrowdedGapsKeepTheirIDsAndOrder() throws {
        var random = SeededRandom(seed: 1)
        var values = [1, 1, 2]
        var ids: [String: String] = [:]
        let things = try Releases("[]")
        for round in 0..<40 {
            values.insert(
                random.chance(oneIn: 3) ? 1 : 10 + round, at: round < 25 ? 1 : random.number(below: values.count))
            try things.release(JSON(elements: values.map { ["v": JSON($0)] }).description)
            let answer = try things.server.get("/v1/things")
            try #require(try answer.column("v") == values.map(String.init))
            for (index, id) in try answer.column("id").enumerated() {
                let earlier = ids.updateValue(
                    id, forKey: "\(values[index]) \(values[..<index].count { $0 == values[index] })")
                #expect(earlier == nil || earlier == id)
            }
        }
    }
}
