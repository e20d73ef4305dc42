import SeedbedJSON
import TestSupport
import Testing

/// What is written comes back, and can be found and sent again.
@Suite struct FidelityTests {
    static let time = "2027-01-02T10:00:00.999+05:30"
    static let inQuery = "2027-01-02T10:00:00.999%2B05:30"

    @Test(arguments: [("", time), (#","precision":"any""#, time), (#","precision":"second""#, "2027-01-02T04:30:00Z")])
    func timeIsKeptAsItsFieldSaysAndFoundByTheValueSent(precision: String, stored: String) throws {
        let field = #"{"type":"timestamp"\#(precision)}"#
        let server = try Sandbox.serving("[]", manifest: #"{"fields":{"at":\#(field),"all":{"items":\#(field)}}}"#)
        let answer = try server.send("POST", "/v1/things", #"{"at":"\#(Self.time)","all":["\#(Self.time)"]}"#)
        #expect(answer.text == #"{"id":1,"at":"\#(stored)","all":["\#(stored)"]}"#)
        for name in ["at", "at__in", "all__contains"] { #expect(try server.ids("\(name)=\(Self.inQuery)") == ["1"]) }
        #expect(try server.ids("at__ne=\(Self.inQuery)") == [])
    }

    @Test(.sqliteOnly) func schemaOfTheFirstReleaseKeepsWholeSecondsUntilItChanges() throws {
        let sandbox = try Sandbox.firstRelease()
        let server = try sandbox.serve("seeds")
        func written(_ name: String) throws -> Int {
            let record = #"{"name":"\#(name)","at":"T","reminders":["T"],"parts":[{"due":"T"}]}"#
            let answer = try server.send("POST", "/v1/things", record.replacing("T", with: Self.time))
            return answer.text.components(separatedBy: "2027-01-02T04:30:00Z").count - 1
        }
        try sandbox.write("seeds/things.json", #"[{"name":"new"}]"#)
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try written("a") == 3)
        try sandbox.run("export", "seedbed-data/seeds", "--format", "json", "-o", "out")
        #expect(try sandbox.read("out/seedbed.json").components(separatedBy: #""precision": "second""#).count == 4)

        let manifest = try sandbox.read("seeds/seedbed.json")
        try sandbox.write(
            "seeds/seedbed.json", manifest.replacing(#""indexed": true"#, with: #""precision": "second""#))
        #expect(try server.send("POST", "/v1/_seed").text.contains("kept as written"))
        #expect(try written("b") == 1)
    }

    @Test func initStatesWholeSecondsWhereTheSeedsHaveNoFractions() throws {
        let whole = #""2027-01-02T09:30:00Z""#
        let sandbox = try Sandbox(things: #"[{"a":\#(whole),"b":\#(whole),"c":[\#(whole)]},{"b":"\#(Self.time)"}]"#)
        try sandbox.run("init", "seeds")
        let fields = try JSON(text: sandbox.read("seeds/seedbed.json"))[path: ["collections", "things", "fields"]]
        #expect(fields?[path: ["a", "precision"]] == "second")
        #expect(fields?["b"] == ["type": "timestamp"])
        #expect(fields?[path: ["c", "items", "precision"]] == "second")
    }

    @Test func initPointsOutColumnsOfAnswersAndOfDates() throws {
        let sandbox = try Sandbox()
        try sandbox.shell(
            #"mkdir seeds; printf 'id,open,answer,day\n1,Y,no,2027-01-02\n2,,maybe,\n3,no,yes,25/12/2026\n' > seeds/things.csv"#
        )
        let log = try sandbox.run("init", "seeds").errors
        #expect(log.contains(/"open" is declared as text.*"boolean"/), "\(log)")
        #expect(log.contains(/"day" is declared as text.*"timestamp"/) && !log.contains("answer"), "\(log)")
    }

    @Test func tagsGuardHoweverTheyAreSpelt() throws {
        let server = try Sandbox.serving(#"[{"id":1,"n":0}]"#)
        func put(_ header: String, _ value: String) throws -> Int {
            try server.send("PUT", "/v1/things/1", #"{"n":0}"#, [header: value]).status
        }
        let tag = try server.get("/v1/things/1").etag
        let encoded = tag.replacing("\"", with: "%22")
        #expect(
            try [put("If-None-Match", "%2A"), put("If-None-Match", encoded), put("If-Match", #"W/"x""#)] == [
                412, 412, 412,
            ])
        #expect(
            try [put("If-Match", encoded), put("If-Match", "W/" + tag), put("If-Match", "%2A")] == [200, 200, 200])
        #expect(
            try [put("If-None-Match", "x"), put("If-Match", String(tag.dropLast())), put("If-None-Match", "")] == [
                400, 400, 400,
            ])
        #expect(try server.get("/v1/things/1", ["If-None-Match": encoded]).status == 304)
        #expect(try server.get("/v1/things/1", ["If-None-Match": ""]).status == 200)
    }

    @Test func preconditionOnALargeListIsJudgedRightly() throws {
        let record = #"{"name":"\#(String(repeating: "x", count: 300))"}"#
        let server = try Sandbox.serving("[\(Array(repeating: record, count: 5000).joined(separator: ","))]")
        let headers = ["If-Match": try server.get("/v1/things").etag, "Idempotency-Key": "k"]
        for _ in 0..<2 { #expect(try server.send("POST", "/v1/things", "{}", headers).text == #"{"id":5001}"#) }
        #expect(try server.send("POST", "/v1/things", "{}", headers.filter { $0.key == "If-Match" }).status == 412)
    }

    @Test func ofWritesWithOneTagOfALargeListOneWins() throws {
        let sandbox = try Sandbox([
            "seeds/seedbed.json": #"{"collections":{"things":{"generate":{"count":8000,"record":{}}}}}"#
        ])
        let server = try sandbox.serve("seeds")
        for _ in 0..<5 {
            let head = "If-Match: \(try server.get("/v1/things").etag)\r\nAuthorization: Bearer \(Sandbox.token)"
            let clients = try (0..<12).map { _ in try RawClient(port: server.port, timeout: 60) }
            for client in clients {
                try client.send("POST /v1/things HTTP/1.1\r\nHost: a\r\n\(head)\r\nContent-Length: 2\r\n\r\n{}")
            }
            #expect(try clients.map { try $0.read().status }.count { $0 == 201 } == 1)
        }
    }

    @Test func personsWriteIsBoundedInValuesAndDepth() throws {
        let sandbox = try Sandbox(things: "[]", manifest: #"{"personal":true}"#)
        let (server, person) = (try sandbox.api("seeds", hasPeople: true), try sandbox.person("one"))
        let many = #"{"v":[\#(String(repeating: "1,", count: 250_000))1]}"#
        let (open, close) = (String(repeating: "[", count: 120), String(repeating: "]", count: 120))
        let deep = #"{"v":\#(open)"\#(String(repeating: "x", count: 3 << 20))"\#(close)}"#
        for body in [many, deep] {
            #expect(try server.send("POST", "/v1/me/things", body, token: person).status == 413)
        }
        #expect(try server.send("POST", "/v1/things", "[\(String(repeating: "{},", count: 100_000)){}]").status == 413)
    }

    @Test func fieldsCanBeAskedForBeforeAnyRecordHasThem() throws {
        let server = try Sandbox.serving("[]")
        #expect(try server.get("/v1/things?done=false&sort=title&fields=id,a.b").text == "[]")
        try server.send("POST", "/v1/things", #"{"title":"a"}"#)
        #expect(try server.get("/v1/things?done=false").text == "[]")
        #expect(try server.get("/v1/things?_page=2").status == 400)

        let nested = try Sandbox.serving(#"[{"tags":[],"meta":{},"later":null,"name":"a"}]"#)
        for query in ["tags__contains=a", "meta.colour=red", "later.x=1"] { #expect(try nested.ids(query) == []) }
        for query in ["nmae=a", "name.x=a"] { #expect(try nested.get("/v1/things?\(query)").status == 400) }
    }

    @Test(.sqliteOnly) func snapshotHoldsUniqueValuesThatSQLiteTakesForEqual() throws {
        let records = #"[{"v":true},{"v":1},{"v":[1]},{"v":"[1]"},{"v":0.1},{"v":0.10000000000000000001}]"#
        let sandbox = try Sandbox(things: records, manifest: #"{"fields":{"v":{"unique":true}}}"#)
        try sandbox.write("things.sqlite", bytes: sandbox.serve("seeds").get("/v1/_snapshots/things").body)
        #expect(try sandbox.shell("sqlite3 things.sqlite 'SELECT count(*) FROM things'").output == "6\n")
    }

    @Test func whateverChildIsAcceptedItsParentCanBePutBack() throws {
        let server = try Sandbox.serving(
            #"[{"id":1,"a":[{"id":1}]}]"#, manifest: #"{"children":{"a":{"children":{"b":{}}}}}"#)
        func child(depth: Int) -> String {
            #"{"v":\#(String(repeating: "[", count: depth - 1))\#(String(repeating: "]", count: depth - 1))}"#
        }
        #expect(try server.send("POST", "/v1/things/1/a/1/b", child(depth: 124)).status == 201)
        for (method, target) in [("POST", "a/1/b"), ("PUT", "a/1/b/1"), ("PATCH", "a/1/b/1")] {
            #expect(try server.send(method, "/v1/things/1/\(target)", child(depth: 125)).status == 400)
        }
        #expect(try server.send("PUT", "/v1/things/1", server.get("/v1/things/1").text).status == 200)
    }

    @Test(arguments: [":", "+", "é", "{"])
    func nextLinkOfTheLongestQueryCanBeFollowed(filler: String) throws {
        let name = String(repeating: "n", count: 1000)
        let server = try Sandbox.serving(#"[{"name":"\#(name)1"},{"name":"\#(name)2"},{"name":"z"}]"#)
        let start = "/v1/things?limit=1&sort=name&name__ne="
        let target = start + String(repeating: filler, count: (8192 - start.count) / filler.utf8.count)
        #expect(try server.pages(target).flatMap { $0.column("id") } == ["1", "2", "3"])
        #expect(try server.get(target + "abc").status == 414)
    }

    @Test func mapsOfDataLeaveRoomForRealFields() throws {
        func days(_ user: Int) -> String { (0..<50).map { #""d\#(user)-\#($0)":\#($0)"# }.joined(separator: ",") }
        let users = (0..<200).map { #""u\#($0)":{\#(days($0))}"# }.joined(separator: ",")
        let server = try Sandbox.serving(#"[{"game":{"name":"a","scores":{\#(users)}}},{"late":1}]"#)
        #expect(try server.get("/openapi.yaml").body.count < 30_000)
        #expect(try server.ids("game.scores.u199.d199-7=7") == ["1"])
        for query in ["game.nmae=a", "ltae=1"] {
            #expect(try server.get("/v1/things?\(query)").text.contains("Did you mean"))
        }
        #expect(try server.send("POST", "/v1/things", #"{"late":"x"}"#).status == 422)
    }

    @Test func unlistedKeysMayHoldDots() throws {
        let server = try Sandbox.serving("[]")
        try server.send(
            "POST", "/v1/things", #"[{"m":{"a.b":{"c":2,"d":0}}},{"m":{"a":{"b.c":1}}},{"m":{"a":{"b":3}}}]"#)
        #expect(try server.ids("m.a.b.c__gt=0&sort=m.a.b.c") == ["2", "1"])
        #expect(
            try server.get("/v1/things?fields=m.a.b.c&limit=2").text
                == #"[{"m":{"a.b":{"c":2}}},{"m":{"a":{"b.c":1}}}]"#)
    }

    @Test func valuesThatDifferOnlyInCaseAreEachUnique() throws {
        let server = try Sandbox.serving("[]", manifest: #"{"fields":{"v":{"unique":true}}}"#)
        func records(_ values: String) -> String {
            "[\(values.split(separator: " ").map { #"{"v":"\#($0)"}"# }.joined(separator: ","))]"
        }
        #expect(try server.send("POST", "/v1/things", records("abc Abc aBc abC ABc AbC")).status == 201)
        #expect(try server.send("POST", "/v1/things", records("aBC ABC aBC")).pointers == ["/2/v"])
        #expect(try server.send("POST", "/v1/things", records("aBC Abc")).pointers == ["/1/v"])
        #expect(try server.send("PATCH", "/v1/things/1", #"{"v":"AbC"}"#).code == "value_taken")
    }
}
