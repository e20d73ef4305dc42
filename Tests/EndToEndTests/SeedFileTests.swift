import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct SeedFileTests {
    @Test func whatIsSeededComesBack() throws {
        let records = [
            #"{"id":7,"n":9007199254740993,"code":"004","price":0.10,"p":null,"c":{"x":1},"z":1,"a":2}"#,
            #"{"id":"9007199254740992","p":0,"c":[],"Tag":1,"tag":2,"area [km2]":1E400,"":"\u0000\n\"é"}"#,
            #"{"id":"9007199254740993"}"#, #"{"id":"NA"}"#, #"{"id":"na"}"#, #"{"id":"007"}"#,
        ]
        let text = "[\(records.joined(separator: ","))]"
        let sandbox = try Sandbox(things: text)
        let server = try sandbox.serve("seeds")
        #expect(try server.things == text)
        for record in records {
            #expect(try server.get("/v1/things/\(JSON(text: record)["id"]?.utf8.text ?? "")").text == record)
        }
        try sandbox.run("export", "seeds", "--format", "json", "-o", "out")
        #expect(try JSON(text: sandbox.read("out/things.json")).description == text)
    }

    @Test(arguments: [
        ("things.json", "\u{FEFF}[\r\n\t{\"v\": \"\\u00e9\"},\r\n\t{\"v\": \"a/b\"}\r\n]\r\n"),
        ("things.JSON", "// Things\n[{\"v\": \"é\", /* note */}, {\"v\": \"a\\/b\"},]// end"),
        ("things.json", "{\"v\":\"é\"}\n\n{\"v\":\"a/b\"}"), ("things.ndjson", "{\"v\":\"é\"}\r\n{\"v\":\"a/b\"}\r\n"),
        ("db.json", #"{"version": 2, "tags": ["x"], "things": [{"v":"é"},{"v":"a/b"}]}"#),
    ])
    func filesAsPeopleSaveThemGiveTheSameRecords(name: String, text: String) throws {
        let folder = "my data (é) #1?%20"
        let server = try Sandbox(["\(folder)/\(name)": text, "\(folder)/._things.json": "junk"]).serve(folder)
        #expect(try server.things == #"[{"id":1,"v":"é"},{"id":2,"v":"a/b"}]"#)
    }

    @Test func layoutsAndIDs() throws {
        let late = (1...200).map { $0 == 151 ? #"{"late":true}"# : "{}" }.joined(separator: ",")
        let sandbox = try Sandbox([
            "s/keyed.json": #"{"NA":{"name":"Namibia"},"7":{"id":7}}"#, "s/db.json": #"{"none":[],"profile":{"a":1}}"#,
            "s/mixed.json": #"[{},{"id":1},{},{"id":5}]"#, "s/late.json": "[\(late)]", "s/table.yml": "a: b",
            "codes.txt": #"[{"code":"FR","id":null}]"#,
        ])
        let server = try sandbox.serve("s")
        #expect(try server.get("/v1").column("name") == ["none", "profile", "keyed", "late", "mixed"])
        #expect(try server.get("/v1/keyed").text == #"[{"id":"NA","name":"Namibia"},{"id":7}]"#)
        #expect(try server.get("/v1/mixed").column("id") == ["6", "1", "7", "5"])
        #expect(try server.get("/v1/late?late=true").column("id") == ["151"])
        #expect(server.child.errors.contains("table.yml: ignored, since it is YAML"))
        #expect(try sandbox.serve("codes.txt", "--id", "code").get("/v1/codes/FR").text == #"{"code":"FR","id":null}"#)
    }

    @Test(arguments: [
        ("", "1:1: the file is empty"), ("[{\"a\":1},\n{\"a\":", "2:6: the text is cut short"),
        ("[{\"é\":NaN}]", "1:7: JSON has no NaN"),
        ("```json\n[]\n```", "1:1: this is a Markdown code fence"),
        ("[{'a':1}]", "1:3: JSON strings and keys take straight double"),
        ("[{\"a\":" + String(repeating: "[", count: 200), "1:134: this is nested more than 128 deep"),
        ("[\n  {\"id\": null}\n]", "2:10: [0].id: an id must be a string or an integer"),
        ("[null,{},1]", "1:10: [2]: a record must be an object"),
        ("[{\"id\":7},\n{\"id\":\"7\"}]", "2:7: [1].id: \"7\" is also at seeds/things.json:1:8"),
        ("[{\"id\":7},\n{\"id\":7}]", "2:7: [1].id: 7 is also at seeds/things.json:1:8"),
        ("[{\"a\":1,\n\"\\u0061\":2}]", "2:1: the key \"a\" is also at line 1, column 3"),
        ("[] x", "1:4: expected the end"),
        ("[{\"a\":004}]", "1:8: a number cannot start with 0"), ("[{\"a\":\"C:\\x\"}]", "1:10: this escape is unknown"),
    ])
    func badFileNamesItsPlaceAndStoresNothing(text: String, message: String) throws {
        let sandbox = try Sandbox(["seeds/things.json": text, "seeds/good.json": "[{}]"])
        for command in ["check", "seed"] {
            let outcome = try sandbox.run(command, "seeds")
            #expect(outcome.status == 1, "\(outcome.errors)")
            #expect(outcome.all.contains("seeds/things.json:\(message)"), "\(outcome.errors)")
        }
        try sandbox.write("seeds/things.json", "[]")
        #expect(try sandbox.run("seed", "seeds").output.contains("good: seeded with 1 record"))
    }

    @Test(arguments: [String.Encoding.utf16, .utf16LittleEndian, .utf16BigEndian, .utf32, .windowsCP1252])
    func otherEncodingsAreRefusedByName(encoding: String.Encoding) throws {
        let sandbox = try Sandbox()
        for text in [#"[{"v":"é"}]"#, #"{"v":"é"}"#] {
            try sandbox.write("things.json", bytes: Bytes(#require(text.data(using: encoding))))
            let outcome = try sandbox.run("serve", "things.json", "--port", "0")
            #expect(outcome.status == 1, "\(outcome.errors)")
            #expect(outcome.errors.contains("Save it as UTF-8"), "\(outcome.errors)")
        }
    }

    @Test func problemsAreListedTogether() throws {
        let manifest =
            #"{"collections":{"a":{"fields":{"n":{"type":"integer","required":true,"unique":true}}},"b":{}}}"#
        let sandbox = try Sandbox([
            "s/seedbed.json": manifest, "s/a.json": "[{\"n\":1},\n{\"m\":2},\n{\"n\":1}]", "s/b.json": "{\"x\":",
        ])
        #expect(
            try sandbox.run("check", "s").output == """
                s/b.json:1:6: the text is cut short: expected a value. Check that all of it was saved or sent.
                s/a.json:2:6: [1].m: is not a field. Did you mean "n"?
                s/a.json:2:1: [1].n: is required. Add it.
                s/a.json:3:6: [2].n: 1 is also at s/a.json:1:7: [0].n. Change one.

                """)
        try sandbox.write(
            "s/seedbed.json", "{\"collections\":{\"a\":{\"readonly\":true,\n\"fields\":{\"n\":{\"type\":\"strng\"}}}}}")
        #expect(
            try sandbox.run("check", "s").output == """
                s/seedbed.json:1:33: collections.a.readonly: is not a setting here. Did you mean "readOnly"?
                s/seedbed.json:2:23: collections.a.fields.n.type: "strng" is not a type. Did you mean "string"?

                """)
        #expect(
            try Sandbox(["s/a.json": "[]", "s/db.json": #"{"a":[]}"#]).run("check", "s").all.contains(
                #""a" is also at s/a.json"#))
    }

    @Test func initWritesAManifestThatServesTheSameData() throws {
        let record =
            #"{"code":"A","at":"2026-01-01T00:00:00Z","geo":{"lat":1.5},"tags":["x",null],"lines":[{"id":1,"sku":"s"}],"n":null}"#
        let sandbox = try Sandbox(things: "[\(record),\(record.replacing(#""A""#, with: #""B""#))]")
        #expect(try sandbox.run("init", "seeds").status == 0)
        #expect(try sandbox.run("init", "seeds").status == 1)
        let server = try sandbox.serve("seeds")
        #expect(try server.get("/v1/things/A").text == record)
        #expect(try server.get("/v1/things/B/lines/1").text == #"{"id":1,"sku":"s"}"#)

        #expect(try sandbox.run("init").status == 0)
        #expect(try sandbox.run("init").status == 1)
        #expect(try sandbox.shell("diff -r Seeds '\(Sandbox.repository)/Seeds'").status == 0)
    }

    @Test func likelyMistakesAreNamed() throws {
        let sandbox = try Sandbox([
            "keyed.json": #"{"FR":{},"DE":{},"XX":null}"#, "table.json": "a,b\n1,2",
            "codes.json": #"[{"alpha_2":"FR"}]"#,
        ])
        #expect(try sandbox.run("check", "keyed.json").output == "keyed: 2 records, no problems\n")
        #expect(try sandbox.run("check", "table.json").all.contains("looks like CSV"))
        #expect(try sandbox.run("check", "codes.json", "--id", "alpha2").all.contains(#"Did you mean "alpha_2"?"#))
        try sandbox.setThings(
            #"[{},{"u":0}]"#, manifest: #"{"fields":{"u":{"type":"integer","unique":true,"fill":"last"}}}"#)
        #expect(try sandbox.run("check", "seeds").all.contains("must be unique"))
    }

    @Test func manifestBesideASingleFileStillApplies() throws {
        let sandbox = try Sandbox(things: "[{}]", manifest: #"{"private":true}"#)
        #expect(try sandbox.serve("seeds/things.json").get("/v1/things").status == 401)
    }

    static let samples = "\(Sandbox.repository)/../shared/samples"

    @Test(
        .enabled(
            if: FileManager.default.fileExists(atPath: samples),
            "The public sample files are not beside the repository."))
    func publicSamplesLoad() throws {
        let keyed = try Sandbox().serve("\(Self.samples)/countries-keyed.json")
        #expect(try keyed.get("/v1").column("count") == ["250"])
        #expect(try keyed.get("/v1/countries-keyed/NA").json["name"] == "Namibia")
        let database = try Sandbox().serve("\(Self.samples)/db.json")
        #expect(try database.get("/v1").column("count") == ["100", "500", "100", "5000", "10", "200"])
        #expect(try database.get("/v1/photos").column("id").count == 5000)
        #expect(try database.get("/v1/users?address.city=Gwenborough").column("id") == ["1"])
    }
}
