import SeedbedJSON
import TestSupport
import Testing

@Suite struct ReferenceTests {
    let sandbox: Sandbox

    static func manifest(countries: String = "") -> String {
        """
        {"collections":{"countries":{\(countries)},
         "states":{"additionalProperties":true,"fields":{"countryId":{"references":"countries"}}},
         "cities":{"personal":true,"additionalProperties":true,
          "fields":{"state_id":{"references":"states"},"twins":{"type":"array","references":"cities"}},
          "children":{"ports":{"additionalProperties":true,"fields":{"to":{"references":"countries","as":"goal"}}}}}}}
        """
    }

    init() throws {
        sandbox = try Sandbox([
            "seeds/countries.json": #"[{"id":"NO","zone":"north"},{"id":"ES","zone":"south"},{"id":"IS"},{"id":"MT"}]"#,
            "seeds/states.json": #"[{"id":1,"countryId":"NO"},{"id":2,"countryId":"ES"}]"#,
            "seeds/cities.json": """
            [{"id":1,"state_id":1,"twins":[2],"ports":[{"id":1,"to":"IS"}]},
             {"id":2,"state_id":2,"ports":[]},
             {"id":3,"ports":[]}]
            """,
            "seeds/seedbed.json": Self.manifest(),
        ])
    }

    @Test func aSpreadsheetsHeadingNamesAReference() throws {
        let sandbox = try Sandbox([
            "seeds/towns.csv": "ID,Name\n1,Lyon\n2,Oslo\n",
            "seeds/cafes.csv": "ID,Town ID\n1,2\n2,1\n",
        ])
        try sandbox.run("init", "seeds")
        let server = try sandbox.serve("seeds")
        #expect(try server.get("/v1/cafes?Town.Name=Lyon&fields=ID").text == #"[{"ID":2}]"#)
    }

    @Test(arguments: [
        ("cities/2?expand=state", #"{"id":2,"state_id":2,"ports":[],"state":{"id":2,"countryId":"ES"}}"#),
        ("cities/3?expand=state&fields=id", #"{"id":3,"state":null}"#),
        (
            "cities/1?expand=twins.state.country&fields=twins.state.country.zone",
            #"{"twins":[{"state":{"country":{"zone":"south"}}}]}"#
        ),
        ("cities/1?expand=ports.goal&fields=ports", #"{"ports":[{"id":1,"to":"IS","goal":{"id":"IS"}}]}"#),
        ("cities?state.country.zone=south&fields=id", #"[{"id":2}]"#),
        ("cities?state.countryId__ne=NO&fields=id", #"[{"id":2},{"id":3}]"#),
        ("cities?or=twins.state_id=2&or=id=3&fields=id", #"[{"id":1},{"id":3}]"#),
        ("cities?ports.goal.zone__null=true&fields=id", #"[{"id":1}]"#),
        ("states.csv?expand=country&fields=id,country.zone", "\u{FEFF}id,country.zone\r\n1,north\r\n2,south\r\n"),
    ])
    func answer(target: String, expected: String) throws {
        #expect(try sandbox.api("seeds").get("/v1/\(target)").text == expected)
    }

    @Test(arguments: [
        ("cities?expand=stat", #"\"state\""#), ("countries?expand=x", "Declare one"),
        ("cities?expand=twins.twins.twins.state", "three"),
        ("cities?sort=state.id", "Filters can go through state"), ("cities?state.nme=1", "not a field of states"),
        ("cities?expand=state&group-by=id", "Leave out"),
        ("cities?group-by=twins.state_id", "Filters can go through twins"),
        ("cities?state=1", "state_id"), ("cities?_expand=state", "Use expand"),
    ])
    func refusal(target: String, advice: String) throws {
        let answer = try sandbox.api("seeds").get("/v1/\(target)")
        #expect(answer.status == 400 && answer.text.contains(advice), "\(answer.text)")
    }

    @Test(arguments: ["", #""readOnly":true"#])
    func aWriteCannotLeaveADanglingID(countries: String) throws {
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: countries))
        let server = try sandbox.api("seeds")
        let refused = try server.send(
            "POST", "/v1/cities", #"{"state_id":9,"twins":[1,9],"ports":[{"to":"XX"},{"to":"NO"}]}"#)
        #expect(try refused.status == 422 && refused.pointers == ["/state_id", "/twins/1", "/ports/0/to"])
        #expect(try server.send("PATCH", "/v1/states/1", #"{"countryId":"XX"}"#).status == 422)
        #expect(try server.send("POST", "/v1/cities", #"[{"id":8,"twins":[9]},{"id":9,"twins":[9]}]"#).status == 201)
        for (path, status) in [
            ("states/1", 409), ("cities/2", 409), ("cities/9", 409), ("cities/8", 204), ("cities/9", 204),
        ] {
            #expect(try server.send("DELETE", "/v1/\(path)").status == status, "\(path)")
        }
        guard countries.isEmpty else { return }
        #expect(
            try server.send("DELETE", "/v1/countries/IS").text.contains("cities/1 refers to this record in ports.to"))
    }

    @Test func anExpandedAnswerFollowsTheOtherCollection() throws {
        let server = try sandbox.api("seeds")
        for zone in ["a", "b"] {
            try server.send("PATCH", "/v1/countries/NO", #"{"zone":"\#(zone)"}"#)
            for _ in 0..<3 {
                #expect(try server.get("/v1/states/1?expand=country").json[path: ["country", "zone"]] == JSON(zone))
                #expect(try server.get("/v1/states?country.zone=a").column("id") == (zone == "a" ? ["1"] : []))
            }
        }
    }

    @Test func aPrivateCollectionShowsNothing() throws {
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: #""private":true"#))
        let (server, person) = (try sandbox.api("seeds", hasPeople: true), try sandbox.person("one"))
        for query in ["expand=state.country", "state.country.zone=north", "state.country.nme=1", "expand=ports.goal"] {
            for _ in 0..<3 where !query.contains("nme") {
                let allowed = try server.get("/v1/cities?\(query)", token: Sandbox.token)
                #expect(allowed.status == 200 && allowed.headers["cache-control"] == "private, no-store")
            }
            #expect(try server.get("/v1/cities?\(query)").status == 401)
            #expect(try [401, 403].contains(server.get("/v1/me/cities?\(query)", token: person).status))
        }
        #expect(try server.send("POST", "/v1/me/cities/1/ports", #"{"to":"XX"}"#, token: person).status == 201)
    }

    @Test func peoplesRecordsBlockNothingAndExpandToNull() throws {
        let (server, person) = (try sandbox.api("seeds", hasPeople: true), try sandbox.person("one"))
        #expect(try server.send("PATCH", "/v1/me/cities/3", #"{"state_id":9}"#, token: person).status == 422)
        try server.send("PATCH", "/v1/cities/2", #"{"state_id":null}"#)
        #expect(try server.send("DELETE", "/v1/states/2").status == 204)
        #expect(try server.send("PATCH", "/v1/me/cities/2", #"{"mine":true}"#, token: person).status == 200)
        #expect(
            try server.get("/v1/me/cities/1?expand=twins.state&fields=twins.state,twins.mine", token: person).text
                == #"{"twins":[{"mine":true,"state":null}]}"#)
    }

    @Test func aPersonsOtherCopyIsBroughtUpToDateFirst() throws {
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: #""personal":{"follow":true}"#))
        let (server, person) = (try sandbox.api("seeds", hasPeople: true), try sandbox.person("one"))
        func goal() throws -> JSON? {
            try server.get("/v1/me/cities/1/ports/1?expand=goal", token: person).json["goal"]
        }
        #expect(try goal() == ["id": "IS"])
        try server.send("PATCH", "/v1/me/countries/IS", #"{"zone":"mine"}"#, token: person)
        try server.send("PATCH", "/v1/countries/IS", #"{"size":1}"#)
        #expect(try goal()?["size"] == JSON(1) && goal()?["zone"] == "mine")
        try server.send("POST", "/v1/countries", #"{"id":"PE"}"#)
        #expect(try server.send("POST", "/v1/me/cities/1/ports", #"{"to":"PE"}"#, token: person).status == 201)

        let schema = #""personal":{"follow":true},"additionalProperties":true,"fields":{"open":{"default":true}}"#
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: schema))
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try goal()?["zone"] == "mine")
    }

    @Test(arguments: [#""a""#, #"["a"]"#, #"{"$oid":"a"}"#, #"[{"$oid":"a"}]"#])
    func anIDCountsInEveryForm(form: String) throws {
        let server = try Sandbox.serving(
            #"[{"id":"a","n":1},{"id":"b","boss_id":\#(form)}]"#,
            manifest: #"{"additionalProperties":true,"fields":{"boss_id":{"references":"things"}}}"#)
        #expect(try server.ids("boss.n=1") == ["b"] && server.send("DELETE", "/v1/things/a").status == 409)
        if !form.contains("$") { #expect(try server.ids("boss_id=a") == ["b"]) }
    }

    @Test func anExportOfOneCollectionCanBeSeeded() throws {
        let export = try sandbox.run("export", "seeds", "--format", "json", "--only", "cities", "-o", "part")
        #expect(export.errors.contains(#""state_id" is no reference in the export"#), "\(export.all)")
        #expect(
            try sandbox.serve("part", "--ephemeral").get("/v1/cities/1?expand=twins&fields=twins.id").text
                == #"{"twins":[{"id":2}]}"#)
    }

    @Test func seedChecksWhatRefersToReadOnlyCollections() throws {
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: #""readOnly":true"#))
        #expect(try sandbox.run("seed", "seeds", "--data", "data").status == 0)
        try sandbox.write("seeds/countries.json", #"[{"id":"NO"},{"id":"ES"}]"#)
        let second = try sandbox.run("seed", "seeds", "--data", "data")
        #expect(second.status == 1 && second.errors.contains(#""IS" is not the id"#), "\(second.all)")
    }

    @Test(arguments: ["", #""readOnly":true"#])
    func seedsAndUpgradesListDanglingIDs(countries: String) throws {
        try sandbox.write("seeds/seedbed.json", Self.manifest(countries: countries))
        let server = try sandbox.api("seeds")
        try server.send("POST", "/v1/states", #"{"id":7,"countryId":"MT"}"#)
        try sandbox.write("seeds/countries.json", #"[{"id":"NO"},{"id":"ES"}]"#)
        let check = try sandbox.run("check", "seeds")
        #expect(
            check.status == 1 && check.all.contains(#"cities.json:1:"#)
                && check.all.contains(#""IS" is not the id of any of the countries"#))
        for query in ["?dry-run=true", ""] {
            let refused = try server.send("POST", "/v1/_seed\(query)")
            #expect(refused.status == 422 && refused.text.contains("the stored record states/7"), "\(refused.text)")
        }
        #expect(try server.get("/v1/countries/MT").status == 200)
    }

    @Test func initProposesThem() throws {
        try sandbox.shell(#"rm seeds/seedbed.json; echo '[{"country_code":"XX","cities":2}]' > seeds/flags.json"#)
        try sandbox.run("init", "seeds")
        let collections = try JSON(text: sandbox.read("seeds/seedbed.json"))["collections"]
        #expect(collections?[path: ["states", "fields", "countryId", "references"]] == "countries")
        #expect(collections?[path: ["cities", "fields", "state_id", "references"]] == "states")
        #expect(collections?[path: ["flags", "fields", "country_code", "references"]] == nil)
        #expect(collections?[path: ["flags", "fields", "cities", "references"]] == nil)
    }

    @Test(.sqliteOnly) func foreignKeysBecomeReferences() throws {
        try sandbox.shell(
            """
            sqlite3 shop.db "CREATE TABLE makers (code TEXT PRIMARY KEY); INSERT INTO makers VALUES ('a');
            CREATE TABLE hats (id INTEGER PRIMARY KEY, maker_id REFERENCES Makers); INSERT INTO hats VALUES (1, 'a'), (2, 'gone')"
            """)
        #expect(
            try sandbox.serve("shop.db").get("/v1/hats?expand=maker&fields=id").text
                == #"[{"id":1,"maker":{"code":"a"}},{"id":2,"maker":null}]"#)
        #expect(try sandbox.shell("seedbed export shop.db --format json -o out && seedbed check out").status == 0)
    }
}
