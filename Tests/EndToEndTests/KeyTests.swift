import SeedbedJSON
import TestSupport
import Testing

/// Which field is a record's id, and which ids new records get.
@Suite struct KeyTests {
    @Test(arguments: [
        (#"[{"Id":2,"name":"Skiff"},{"Id":1,"name":"Yawl"}]"#, "1", #"{"Id":1,"name":"Yawl"}"#),
        (#"[{"_id":"t1","price":5}]"#, "t1", #"{"_id":"t1","price":5}"#),
        (
            #"{"_id":{"$oid":"0123456789abcdef00000002"},"made":{"$date":"2024-02-01T00:00:00Z"}}"# + "\n"
                + #"{"_id":"b"}"#,
            "0123456789abcdef00000002",
            #"{"_id":{"$oid":"0123456789abcdef00000002"},"made":{"$date":"2024-02-01T00:00:00Z"}}"#
        ),
        (
            #"[{"model":"shop.tea","pk":1,"fields":{}},{"model":"shop.tea","pk":3,"fields":{"v":1}}]"#, "3",
            #"{"model":"shop.tea","pk":3,"fields":{"v":1}}"#
        ),
        (#"[{"_id":1,"uuid":"a"},{"_id":"1","uuid":"b"}]"#, "b", #"{"_id":"1","uuid":"b"}"#),
        (#"[{"pk":5,"objectId":"a"},{"objectId":"b"}]"#, "a", #"{"pk":5,"objectId":"a"}"#),
        (#"[{"_id":"a"},{"_id":"b","id":7}]"#, "7", #"{"_id":"b","id":7}"#),
        (#"[{"_id":"a"},{"_id":null}]"#, "1", #"{"id":1,"_id":"a"}"#),
    ])
    func idFieldIsInferred(records: String, id: String, record: String) throws {
        #expect(try Sandbox.serving(records).get("/v1/things/\(id)").text == record)
    }

    @Test func changedRecordWithAnInferredIDIsUpdated() throws {
        let things = try Releases(#"[{"_id":"t1","price":5}]"#)
        #expect(try things.release(#"[{"_id":"t1","price":6}]"#) == [#"updated things/t1: "price" from 5 to 6"#])
        try things.release(#"[{"_id":"t1","price":6},{"price":7}]"#)
        #expect(try things.server.things == #"[{"_id":"t1","price":6},{"_id":1,"price":7}]"#)
    }

    @Test func seededCollectionKeepsItsIDFieldUnlessItNeverHeldARecord() throws {
        let numbered = try Releases(#"[{"name":"a"}]"#)
        try numbered.release(#"[{"pk":9,"name":"a"}]"#)
        #expect(try numbered.server.things == #"[{"id":1,"pk":9,"name":"a"}]"#)
        let empty = try Releases("[]")
        try empty.release(#"[{"pk":9}]"#)
        #expect(try empty.server.get("/v1/things/9").text == #"{"pk":9}"#)
    }

    @Test func childrenHaveTheirIDsInferredToo() throws {
        let server = try Sandbox.serving(
            #"[{"lines":[{"pk":4}]},{"lines":[{"pk":4},{"pk":2}]}]"#, manifest: #"{"children":{"lines":{}}}"#)
        #expect(try server.get("/v1/things/2/lines/2").text == #"{"pk":2}"#)
    }

    @Test func declaredFieldsOrIDStopTheInference() throws {
        #expect(try Sandbox.serving(#"[{"_id":"a"}]"#, manifest: #"{"fields":{"_id":"string"}}"#).ids("") == ["1"])
        #expect(try Sandbox(things: #"[{"_id":"a"}]"#).serve("seeds", "--id", "id").ids("") == ["1"])
    }

    @Test(arguments: [
        ("_id", #"{"_id":{"$oid":"ID"},"v":1}"#), ("meta.code", #"{"meta":{"code":"ID"},"v":1}"#),
        ("a.b", #"{"a.b":"ID","v":1}"#),
    ])
    func wrappedAndNestedIDsWorkEverywhere(field: String, template: String) throws {
        func record(_ id: String) -> String { template.replacing("ID", with: id) }
        let sandbox = try Sandbox(things: "[\(record("b")),\(record("a"))]", manifest: #"{"id":"\#(field)"}"#)
        let server = try sandbox.api("seeds")
        let token = try #require(try server.get("/v1/_changes/things").json["next"]?.string)
        #expect(try server.get("/v1/things?\(field)=a").text == "[\(record("a"))]")
        #expect(
            try server.pages("/v1/things?sort=\(field)&limit=1").map(\.description)
                == ["a", "b"].map { "[\(record($0))]" })
        #expect(try server.send("PUT", "/v1/things/c", #"{"v":1}"#).json.means(JSON(text: record("c"))))
        let created = field == "_id" ? "000000000000000000000001" : "1"
        #expect(try server.send("POST", "/v1/things", #"{"v":1}"#).headers["location"] == "/v1/things/\(created)")
        #expect(try server.send("PATCH", "/v1/things/a", #"{"v":2}"#).text == record("a").replacing(":1", with: ":2"))
        #expect(try server.send("PUT", "/v1/things/a", record("b")).status == 422)
        #expect(try server.send("POST", "/v1/things", record("b")).code == "id_taken")
        try server.send("DELETE", "/v1/things/b")
        #expect(try server.get("/v1/_changes/things?since=\(token)").json["deletes"] == ["b"])
        try sandbox.write("things.sqlite", bytes: server.get("/v1/_snapshots/things").body)
        #expect(
            try sandbox.shell(#"sqlite3 things.sqlite 'SELECT "\#(field)" FROM things ORDER BY 1'"#).output
                == "\(created)\na\nc\n")
    }

    @Test func idFieldThatNoRecordHasIsAnError() throws {
        let sandbox = try Sandbox(things: #"[{"code":"a"}]"#)
        #expect(
            try sandbox.run("check", "seeds", "--id", "cdoe").output.contains(
                #"has the id field "cdoe". Did you mean "code"?"#))
        try sandbox.setThings(#"[{"id":1},{"id":1}]"#)
        try sandbox.write(
            "seeds/seedbed.json",
            #"{"collections":{"things":{"id":"n","additionalProperties":true,"fields":{"n":"integer"}}}}"#)
        #expect(try sandbox.api("seeds").get("/v1/things/2").text == #"{"n":2,"id":1}"#)
    }

    @Test func fixtureWithSeveralModelsGivesACollectionForEach() throws {
        func fixture(_ models: [String]) -> String {
            "[" + models.map { #"{"model":"shop.\#($0)","pk":1,"fields":{}}"# }.joined(separator: ",") + "]"
        }
        let things = try Releases(fixture(["tea", "cup"]))
        #expect(try things.server.get("/v1/shop.cup/1").json["model"] == "shop.cup")
        #expect(
            try things.sandbox.shell("cp -R seeds copy; seedbed init copy; seedbed check copy").output.contains(
                "shop.tea: 1 record"))
        try things.release("[]")
        try things.release(fixture(["tea"]))
        #expect(try things.server.get("/v1/shop.tea/1").status == 200)
    }

    @Test(.sqliteOnly) func fixtureThatIsOneCollectionInAFolderWithNoSourceStaysSo() throws {
        let sandbox = try Sandbox(["f.json": #"[{"model":"a.b","pk":1,"fields":{}}]"#])
        // A data folder of 1.0.0 does not say which seeds it belongs to.
        try sandbox.shell("seedbed seed f.json --id id; rm seedbed-data/f.json/source")
        try sandbox.write("f.json", #"[{"model":"a.b","pk":1,"fields":{}},{"model":"a.c","pk":1,"fields":{}}]"#)
        #expect(try sandbox.serve("f.json", "--upgrade").get("/v1/f").column("id") == ["1", "2"])
    }

    @Test func createdRecordsAreNumberedOutOfTheSeedsWay() throws {
        let things = try Releases(#"[{"id":1}]"#)
        func created(_ body: String = "{}") throws -> JSON? {
            try things.server.send("POST", "/v1/things", body).json["id"]
        }
        #expect(try created() == JSON(1_000_000_001))
        #expect(try things.release(#"[{"id":1},{"id":2}]"#) == ["added things/2"])
        #expect(try created(#"{"id":\#(1 << 40)}"#) == JSON(1 << 40))
        #expect(try created() == JSON(1_000_000_002))
        #expect(try things.release(#"[{"id":1},{"v":1}]"#).contains("added things/1000000003"))
        try things.release("[]")
        #expect(try created() == JSON(1_000_000_004))
        try things.release(#"[{"id":\#(1 << 41)}]"#)
        #expect(try created() == JSON(1 << 41 + 1))
        #expect(try Sandbox.serving("[{}]").send("POST", "/v1/things", "{}").json["id"] == JSON(2))
    }

    @Test func idOfAnotherTypeIsRefusedUnlessTheLevelHoldsSome() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.api(hasPeople: true)
        for (root, token) in [("/v1", Sandbox.token), ("/v1/me", try sandbox.person("one"))] {
            #expect(
                try server.send("POST", "\(root)/prayer-lists", #"{"id":"a","name":"x"}"#, token: token).pointers == [
                    "/id"
                ])
            #expect(
                try server.send("PUT", "\(root)/prayer-lists/1/subjects/a", #"{"name":"x"}"#, token: token).status
                    == 422)
            #expect(try server.get("\(root)/prayer-lists?id=a", token: token).status == 400)
        }
        let things = try Releases("[]")
        try things.server.send("POST", "/v1/things", #"{"id":"a"}"#)
        try things.release(#"[{"v":1}]"#)
        #expect(try things.server.send("POST", "/v1/things", #"{"id":"b"}"#).status == 201)
        #expect(try things.server.ids("id__in=a,b") == ["a", "b"])
    }

    @Test(.sqliteOnly) func readOnlyCollectionKeepsItsIDsWhenItBecomesWritable() throws {
        let manifest = #"{"readOnly":true,"children":{"lines":{}}}"#
        let things = try Releases(#"[{"v":"a","lines":[{"w":"x"}]},{"v":"b"},{"v":"c"}]"#, manifest: manifest)
        let records = #"[{"v":"d","lines":[{"w":"y"}]},{"v":"c"},{"v":"a","lines":[{"w":"x"}]}]"#
        try things.release(records)
        let before = try things.server.things
        try things.release(records, manifest: manifest.replacing("true", with: "false"))
        #expect(try things.server.things == before)
        #expect(try things.server.send("POST", "/v1/things", "{}").json["id"] == JSON(5))
        try things.release(#"[{"v":"b"}]"#, manifest: manifest)
        #expect(try things.server.ids("") == ["2", "5"])
    }
}
