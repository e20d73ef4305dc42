import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

extension Sandbox {
    /// Every collection that some seeds make, as one object.
    func collections(_ arguments: String...) throws -> String {
        let file = "\(UUID().uuidString).json"
        let outcome = try start(
            [Self.executable, "export"] + arguments + ["--format", "json", "-o", file], environment: [:]
        ).finish()
        return outcome.status == 0 ? try JSON(text: read(file)).description : outcome.errors
    }
}

@Suite struct LayoutTests {
    static let two = #"[{"a":1},{"a":2}]"#
    static let numbered = #"[{"id":1,"a":1},{"id":2,"a":2}]"#
    static let lamps = #"{"lamps":\#(numbered)}"#

    @Test(arguments: [
        (#"{"data":{"items":\#(two)}}"#, lamps),
        (#"{"ok":true,"result":{"rows":\#(two),"paging":{"next":null}}}"#, lamps),
        (#"{"errors":[],"data":{"shop":{"lamps":\#(two)}},"meta":{"page":1}}"#, lamps),
        (#"{"catalog":{"lamp":\#(two)}}"#, lamps),
        (#"{"_embedded":{"orders":\#(two)},"_links":{"self":{"href":"/"}}}"#, lamps),
        (#"{"data":{"items":[]}}"#, #"{"lamps":[]}"#),
        (#"{"data":\#(two),"meta":{"page":1}}"#, #"{"data":\#(numbered)}"#),
        (#"{"data":{"users":\#(two),"posts":\#(two)}}"#, #"{"users":\#(numbered),"posts":\#(numbered)}"#),
        (
            #"{"version":"1","data":{"Ash":{"a":1},"Elm":{"a":2}}}"#,
            #"{"lamps":[{"id":"Ash","a":1},{"id":"Elm","a":2}]}"#
        ),
        (
            #"{"beds":{"-Nb1":{"a":1},"-Nb2":{"a":2}},"plants":{"-Np1":{"b":1}}}"#,
            #"{"beds":[{"id":"-Nb1","a":1},{"id":"-Nb2","a":2}],"plants":[{"id":"-Np1","b":1}]}"#
        ),
        (
            #"{"users":{"u1":{"a":1}},"config":{"on":true}}"#,
            #"{"users":[{"id":"u1","a":1}],"config":[{"id":1,"on":true}]}"#
        ),
        (
            #"{"FR":{"name":"France","cities":[{"a":1}]}}"#,
            #"{"lamps":[{"id":"FR","name":"France","cities":[{"a":1}]}]}"#
        ),
        (
            #"{"oak":{"size":{"m":9},"leaf":{"m":1}},"elm":{"size":{"m":8},"leaf":{"m":2}}}"#,
            #"{"lamps":[{"id":"oak","size":{"m":9},"leaf":{"m":1}},{"id":"elm","size":{"m":8},"leaf":{"m":2}}]}"#
        ),
        (
            #"{"name":{"0":"Wren","1":"Rook"},"grams":{"0":9,"1":310}}"#,
            #"{"lamps":[{"id":1,"name":"Wren","grams":9},{"id":2,"name":"Rook","grams":310}]}"#
        ),
        (#"{"a":{"0":1,"1":2}}"#, lamps),
        (#"{"name":["Wren"],"grams":[9]}"#, #"{"lamps":[{"id":1,"name":"Wren","grams":9}]}"#),
        (#"{"data":[[1],[2]],"columns":["a"],"index":[0,1]}"#, lamps),
        (#"{"fields":[{"name":"a"}],"rows":[[1],[2]]}"#, lamps),
        (#"["teal",null,"rust"]"#, #"{"lamps":[{"id":1,"value":"teal"},{"id":2,"value":"rust"}]}"#),
        (#"{"colours":["teal"]}"#, #"{"lamps":[{"id":1,"value":"teal"}]}"#),
        (
            #"{"kg":"kilogram","m":"metre","s":"second","id":"idem","mol":"mole"}"#,
            #"{"lamps":[{"id":"kg","value":"kilogram"},{"id":"m","value":"metre"},{"id":"s","value":"second"},"#
                + #"{"id":"id","value":"idem"},{"id":"mol","value":"mole"}]}"#
        ),
        (
            #"{"name":"Ash","tags":["x"],"size":{"m":9}}"#,
            #"{"lamps":[{"id":1,"name":"Ash","tags":["x"],"size":{"m":9}}]}"#
        ),
        (
            #"{"notes":\#(two),"settings":{"theme":"dark"},"auth":{"apiKey":"k"},"_links":{"a":1}}"#,
            #"{"notes":\#(numbered),"settings":[{"id":1,"theme":"dark"}]}"#
        ),
        (#"[null,{"a":1},null,{"a":2}]"#, lamps), (#"[{"page":1},\#(two)]"#, lamps),
        (#"{"took":1,"_shards":{"total":1},"hits":{"total":2,"hits":\#(two)}}"#, lamps),
        (#"{"data":{"user":{"id":7}}}"#, #"{"lamps":[{"id":7}]}"#),
        (#"{"columns":["g"],"index":["WR"],"data":[[9]]}"#, #"{"lamps":[{"id":1,"index":"WR","g":9}]}"#),
    ])
    func eachLayoutGivesItsRecordsHoweverItIsSpaced(text: String, expected: String) throws {
        let sandbox = try Sandbox(["a/lamps.json": text, "b/lamps.json": JSON(text: text).indented()])
        #expect(try sandbox.collections("a") == expected)
        #expect(try sandbox.collections("b/lamps.json") == expected)
        #expect(try sandbox.run("init", "a").status == 0)
        #expect(try sandbox.run("check", "a").output == sandbox.run("check", "b").output)
    }

    @Test(arguments: [
        (#"[["site","depth"],["Weir",2]]"#, "the rows are arrays"),
        (#"{"range":"A1","values":[["a"],[1]]}"#, "the rows are arrays"),
        (#"{"name":{"x":"Wren","y":"Rook"},"grams":{"x":9,"y":310}}"#, #"orient="records""#),
        (#"{"anna":{"2026-01":{"a":1}},"boris":{"2026-02":{"a":2}}}"#, "more than one way"),
        (#"{"kg":"kilogram","m":"metre","s":"second"}"#, "more than one way"),
        (#"{"notes":\#(two),"data":{"items":\#(two)}}"#, "more than one way"),
        (#"{"FR":{"a":1},"DE":{"a":2},"version":3}"#, "more than one way"),
        (#"{"columns":["a"],"data":[[1]],"users":\#(two)}"#, "more than one way"),
        (#"{"anna":{"name":"Ann","my pets":\#(two)}}"#, "more than one way"),
    ])
    func doubtIsRefusedWithFlagsThatWork(text: String, cause: String) throws {
        let sandbox = try Sandbox(["s/lamps.json": text, "s/db.json": #"{"others":\#(Self.two)}"#])
        let refusal = try sandbox.run("check", "s")
        #expect(refusal.status == 1)
        #expect(refusal.output.contains(cause), "\(refusal.all)")
        let choices = refusal.output.split(separator: "\n").filter { $0.hasPrefix("  --") }.map {
            $0.prefix { $0 != "(" }
        }
        #expect(choices.count > 1)
        for flags in choices {
            let outcome = try sandbox.shell("seedbed check s \(flags)")
            #expect(outcome.output.contains("others: 2 records"), "\(flags): \(outcome.all)")
        }
        try sandbox.write("s/seedbed.json", #"{"collections":{"lamps":{}}}"#)
        for line in try sandbox.run("check", "s").output.split(separator: "\n").filter({ $0.hasPrefix("  \"") }) {
            try sandbox.write("s/seedbed.json", #"{"collections":{"lamps":{\#(line.prefix { $0 != "(" })}}}"#)
            #expect(try sandbox.run("check", "s").status == 0, "\(line)")
        }
    }

    @Test func filesThatWrapUnderOneKeyAreNamedAfterThemselves() throws {
        let feature = #"{"type":"FeatureCollection","crs":{"type":"name"},"features":\#(Self.two)}"#
        let sandbox = try Sandbox([
            "s/a.json": #"{"data":\#(Self.two)}"#, "s/b.json": #"{"data":[],"meta":{"n":0}}"#, "s/c.geojson": feature,
            "s/package.json": #"{"name":"app"}"#, "s/key.json": #"{"private_key":"k"}"#,
            "s/env.json": #"{"API_KEY":"k","A":"a","B":"b","C":"c","D":"d"}"#, "s/secrets.json": #"{"stripe":"k"}"#,
        ])
        #expect(try sandbox.collections("s") == #"{"a":\#(Self.numbered),"b":[],"c":\#(Self.numbered)}"#)
    }

    @Test func fromAndLayoutOverrideAGuess() throws {
        let sandbox = try Sandbox([
            "lamps.json": #"[{"page":1},{"a.b":{"c":\#(Self.two)}}]"#, "keyed.json": #"{"data":{"items":[]}}"#,
        ])
        #expect(try sandbox.collections("lamps.json", "--from", "1.a.b.c") == Self.lamps)
        #expect(try sandbox.collections("keyed.json", "--layout", "keyed") == #"{"keyed":[{"id":"data","items":[]}]}"#)
        #expect(try sandbox.collections("keyed.json", "--from", "data.itms").contains(#"Did you mean "data.items"?"#))
        #expect(try sandbox.collections("lamps.json", "--layout", "keyed").contains("nothing with the layout keyed"))
        #expect(try sandbox.collections("lamps.json", "--layout", "keyd").contains(#"Did you mean "keyed"?"#))
        #expect(
            try sandbox.run("check", "lamps.json", "--from", "1.a.b.c", "--id", "a").errors
                == #"lamps: the records are in lamps.json, under "1.a.b.c", and the ids are in "a"."# + "\n")
    }

    @Test(arguments: [
        ("a.yaml", "- a: 1", "YAML"), ("a.xlsx", "PK\u{3}\u{4}", "CSV"), ("a.txt", "teal\nrust", "plain text"),
    ])
    func otherFormatsAreNamed(name: String, text: String, advice: String) throws {
        let sandbox = try Sandbox(["s/\(name)": text])
        for path in ["s", "s/\(name)"] {
            let outcome = try sandbox.run("check", path)
            #expect(outcome.status == 1 && outcome.all.contains(advice), "\(outcome.all)")
        }
    }

    @Test func aStoreKeepsItsReading() throws {
        let things = try Releases(#"{"kg":"a","m":"b","s":"c","A":"d","K":"e"}"#)
        #expect(try things.release(#"{"kg":"a","m":"x"}"#).count == 4)
        #expect(try things.server.things == #"[{"id":"kg","value":"a"},{"id":"m","value":"x"}]"#)
        try things.release(#"{"kg":{"value":"a","base":true}}"#)
        #expect(try things.server.things == #"[{"id":"kg","value":"a","base":true}]"#)

        let sandbox = try Sandbox(["seeds/a.json": #"{"data":\#(Self.two)}"#])
        let server = try sandbox.api("seeds")
        try sandbox.write("seeds/b.json", #"{"data":[]}"#)
        try server.send("POST", "/v1/_seed")
        #expect(try server.get("/v1").column("name") == ["data", "b"])
    }

    @Test(arguments: ["{}", "[]", #"{"data":null}"#, #"{"error":"busy"}"#, #"{"error":{"code":429}}"#], [nil, "{}"])
    func aBadReleaseDoesNotChangeTheReading(bad: String, manifest: String?) throws {
        let good = #"{"data":{"items":\#(Self.two)}}"#
        let things = try Releases(good, manifest: manifest)
        _ = try? things.release(bad)
        try things.release(good)
        #expect(try things.server.things == Self.numbered)
    }

    @Test func aSingleRecordStaysTheSameOne() throws {
        let things = try Releases(#"{"theme":"dark","size":1}"#)
        try things.server.send("PATCH", "/v1/things/1", #"{"size":2}"#)
        try things.release(#"{"theme":"light","size":1}"#)
        #expect(try things.server.things == #"[{"id":1,"theme":"light","size":2}]"#)
        try things.sandbox.run("pull", "seeds", "--data", "data")
        #expect(try things.sandbox.read("seeds/things.json") == #"{"theme":"light","size":2}"#)
    }

    @Test(.sqliteOnly) func initKeepsTheIDsOfAStore() throws {
        let sandbox = try Sandbox(csv: "code,price\n01,4\n02,5\n")
        try sandbox.shell("seedbed seed seeds; seedbed init seeds")
        try sandbox.write("seeds/things.csv", "code,price\n01,4.5\n02,5\n")
        #expect(try sandbox.run("seed", "seeds").output.hasPrefix("things: new schema, 1 updated"))
    }

    @Test(.sqliteOnly) func aStoreOfTheFirstReleaseKeepsItsReading() throws {
        let sandbox = try Sandbox()
        try sandbox.shell(
            "cp -R '\(Sandbox.repository)/Tests/Fixtures/1.0.0-layouts/.' .; mkdir data; sqlite3 data/store.db < store.sql"
        )
        for release in ["Ash", "Elm"] {
            try sandbox.write("seeds/lamps.json", #"{"data":{"items":[{"name":"\#(release)"}]}}"#)
            let server = try sandbox.serve("seeds", "--data", "data", "--upgrade")
            #expect(try server.get("/v1").column("name") == ["notes", "lamps", "units"])
            #expect(try server.get("/v1/lamps").text == #"[{"id":"data","items":[{"name":"\#(release)"}]}]"#)
            #expect(try server.get("/v1/units").column("kg") == ["kilogram"])
            server.stop()
        }
        try sandbox.write("seeds/stray.csv", "a\n1")
        try sandbox.write("seeds/grid.json", #"{"x":[1,2],"y":[3]}"#)
        #expect(try sandbox.serve("seeds", "--data", "data").get("/v1").column("name") == ["notes", "lamps", "units"])
        try sandbox.shell("rm seeds/grid.json; seedbed seed seeds --data data")
        #expect(try sandbox.serve("seeds", "--data", "data").get("/v1/stray").status == 200)

        try sandbox.run("seed", "seeds", "--data", "data", "--reset", "--yes")
        #expect(try sandbox.serve("seeds", "--data", "data").get("/v1/lamps").column("name") == ["Elm"])
    }

    @Test func filesOfAGlobMayDifferInLayout() throws {
        let sandbox = try Sandbox([
            "s/c/a.json": #"{"name":"Ash"}"#, "s/c/b.json": #"{"data":\#(Self.two)}"#,
            "s/seedbed.json": #"{"collections":{"c":{"seed":"c/*"}}}"#,
        ])
        #expect(try sandbox.run("diff", "s", "s").output == "c: no changes\n")
    }

    @Test func aGlobMakesOneCollection() throws {
        var files = ["s/seedbed.json": #"{"collections":{"cities":{"seed":["more.csv","./more.csv","./**/*.json"]}}}"#]
        for number in 100..<400 { files["s/cities/\(number / 100)/\(number).json"] = #"{"data":[{"id":\#(number)}]}"# }
        files["s/more.csv"] = "id\n7\n"
        files["s/datasets/few/cities/1/100.json"] = "[]"
        let sandbox = try Sandbox(files)
        #expect(
            try sandbox.shell("ulimit -n 100; seedbed check s --dataset few").output
                == "cities: 300 records, no problems\n")
        let server = try sandbox.serve("s", "--data", "data", "--watch")
        #expect(try server.get("/v1/cities").column("id") == (100..<400).map(String.init) + ["7"])
        #expect(!server.child.errors.contains("ignored"))
        try sandbox.write("s/cities/2/new.json", #"[{"id":8}]"#)
        try eventually("the new file") { try server.get("/v1/cities/8").status == 200 }

        try server.send("PATCH", "/v1/cities/250", #"{"v":1}"#)
        try server.send("POST", "/v1/cities", #"{"id":9}"#)
        #expect(
            try sandbox.run("pull", "s", "--data", "data").output.hasSuffix(
                "Wrote s/cities/2/250.json\nWrote s/more.csv\n"))
        #expect(try sandbox.read("s/cities/2/250.json") == #"{"data":[{"id":250,"v":1}]}"#)

        try sandbox.write("s/cities/3/twin.json", #"[{},{"id":101}]"#)
        #expect(
            try sandbox.run("check", "s").output.hasPrefix(
                "s/cities/3/twin.json:1:11: [1].id: 101 is also at s/cities/1/101.json:1:16: data[0].id."))
        try sandbox.write("s/seedbed.json", #"{"collections":{"cities":{"seed":"city/*.json"}}}"#)
        #expect(try sandbox.run("check", "s").output.contains(#"there is no file "city/*.json""#))
    }

    @Test(arguments: ["FMT_XML", "FMT_BINARY"])
    func propertyListsFollowTheLayoutsOfJSON(form: String) throws {
        let sandbox = try Sandbox([
            "make.py": """
            import datetime, plistlib
            hat = dict(name='Béret "1"', on=True, n=1, big=-2**63, size=7.5, made=datetime.datetime(2026, 1, 2, 3, 4, 5),
                       icon=b'\\x00\\xff', tags=['a', 0, False])
            deep = []
            for _ in range(200): deep = [deep]
            files = dict(hats=[hat], wrapped=dict(data=dict(items=[dict(id='x')])), nan=[dict(a=float('nan'))], deep=deep)
            files['edges'] = [dict(id=1, empty='', face='😀', none=b'', small=127, wide=2**64-1)]
            files['archive'] = {'$archiver': 'NSKeyedArchiver'}
            for name, value in files.items(): plistlib.dump(value, open(name + '.plist', 'wb'), fmt=plistlib.\(form))
            binary = plistlib.dumps([dict(id=1, k='€')], fmt=plistlib.FMT_BINARY)
            open('half.plist', 'wb').write(binary.replace(b'\\x20\\xac', b'\\xd8\\x00'))
            open('key.plist', 'wb').write(binary.replace(b'\\x51k', b'\\x10k'))
            shared = []
            for _ in range(40): shared = [shared, shared]
            plistlib.dump(shared, open('shared.plist', 'wb'), fmt=plistlib.FMT_BINARY)
            open('cut.plist', 'wb').write(open('hats.plist', 'rb').read()[:-40])
            """
        ])
        #expect(try sandbox.shell("python3 make.py").status == 0)
        #expect(
            try sandbox.collections("hats.plist")
                == #"{"hats":[{"id":1,"big":-9223372036854775808,"icon":"AP8=","made":"2026-01-02T03:04:05Z","n":1,"#
                + #""name":"Béret \"1\"","on":true,"size":7.5,"tags":["a",0,false]}]}"#)
        #expect(try sandbox.collections("wrapped.plist") == #"{"wrapped":[{"id":"x"}]}"#)
        #expect(
            try sandbox.collections("edges.plist")
                == #"{"edges":[{"empty":"","face":"😀","id":1,"none":"","small":127,"wide":18446744073709551615}]}"#)
        #expect(try sandbox.collections("archive.plist").contains("NSKeyedArchiver"))
        #expect(try sandbox.collections("half.plist").contains("[0].k: this has text with half of a character"))
        #expect(try sandbox.collections("key.plist").contains("[0]: this has a key that is not a string"))
        #expect(try sandbox.collections("nan.plist").contains("nan.plist: [0].a: JSON has no NaN"))
        #expect(try sandbox.collections("shared.plist").contains("repeats its parts too often"))
        #expect(try sandbox.collections("deep.plist").contains("nested more than 128 deep"))
        #expect(try sandbox.collections("cut.plist").contains("property list"))
    }

    @Test func initProposesAManifestThatTheNextReleaseFits() throws {
        func release(_ languages: String) -> String {
            #"[{"sura":1,"verse":1,"text":{\#(languages)},"place":{"town":"A","land":"B"},"words":[{"n":1,"root":"a"},{"n":2,"root":"b"}]},"#
                + #"{"sura":1,"verse":2},{"sura":2,"verse":1}]"#
        }
        let sandbox = try Sandbox(things: release(#""en":"a","pt-BR":"b""#))
        try sandbox.run("init", "seeds")
        let entry = try #require(JSON(text: sandbox.read("seeds/seedbed.json"))[path: ["collections", "things"]])
        #expect(entry["match"] == ["sura", "verse"])
        #expect(entry[path: ["children", "words", "match"]] == ["root"])
        #expect(entry[path: ["fields", "place", "fields", "town"]] != nil)
        try sandbox.setThings(release(#""en":"a","uk":"c""#))
        #expect(try sandbox.run("check", "seeds").status == 0)
    }
}
