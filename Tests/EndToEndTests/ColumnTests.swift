import Foundation
import SeedbedJSON
import TestSupport
import Testing

/// The life of the files. `QueryModelTests` has the answers.
@Suite struct ColumnTests {
    static func things(adding extra: Int = 0) -> String {
        JSON(elements: (1...1100).map { ["id": JSON($0), "v": JSON($0 % 100 + extra), "t": JSON("thing \($0)!")] })
            .description
    }

    func expectAnswers(of server: any APIServer, adding extra: Int = 0) throws {
        // A new limit each time keeps the cache out of it.
        let limit = "limit=\(Int.random(in: 11...10_000))"
        #expect(try server.ids("v=\(7 + extra)&\(limit)") == stride(from: 7, to: 1100, by: 100).map { "\($0)" })
        #expect(try server.ids("q=g+70!&sort=-v&\(limit)") == ["70"])
        #expect(try server.get("/v1/things?aggregate=sum:v&\(limit)").text.contains("\(54_450 + extra * 1100)"))
    }

    /// Whether columns then serve a query.
    func usesColumns(_ server: any APIServer) throws -> Bool {
        let before = try server.metric("columns_scans_total")
        _ = try server.ids("v__gt=\(Int.random(in: 1000...1 << 40))")
        return try server.metric("columns_scans_total") > before
    }

    @Test(arguments: ["{}", #"{"readOnly":true}"#])
    func theyOutliveARestart(manifest: String) throws {
        let sandbox = try Sandbox(things: Self.things(), manifest: manifest)
        let first = try sandbox.serve("seeds", "--data", "data")
        try first.awaitColumns()
        #expect(try first.metric("columns_bytes") > 0)
        #expect(first.stop().errors.contains("things: columns built for 1100 records"))
        #expect(try sandbox.shell("find data/columns -type f -perm 600 | wc -l").output.contains("1"))

        let second = try sandbox.serve("seeds", "--data", "data")
        #expect(try usesColumns(second))
        try second.awaitColumns()
        #expect(try second.metric("columns_builds_total") == 0)
    }

    @Test func theUsualFieldsOfAnObjectThatDeclaresNoneHaveThemFromTheStart() throws {
        let records = (1...1100).map { #"{"id":\#($0),"address":{"zip":"z\#($0)","only\#($0)":1}}"# }
        let sandbox = try Sandbox(
            things: "[\(records.joined(separator: ","))]", manifest: #"{"fields":{"address":"object"}}"#)
        let server = try sandbox.serve("seeds", "--data", "data")
        try server.awaitColumns()
        #expect(try server.ids("address.zip=z70") == ["70"])
        #expect(try server.metric("columns_scans_total") == 1)
        #expect(try server.ids("address.only7=1") == ["7"])
        #expect(try server.metric("columns_scans_total") == 1)
    }

    @Test(arguments: [
        "rm -r data/columns", ": > $FILE", "head -c 9000 $FILE > cut && cat cut > $FILE", "cat other/columns/* > $FILE",
        "cat seeds/things.json > $FILE",
        "LC_ALL=C sed 's/thing 70!/thing 71!/g' $FILE > changed && cat changed > $FILE",
    ])
    func aHarmedFileIsRebuilt(harm: String) throws {
        let sandbox = try Sandbox(things: Self.things(adding: 1))
        try sandbox.serve("seeds", "--data", "other").awaitColumns()
        try sandbox.setThings(Self.things())
        var server = try sandbox.serve("seeds", "--data", "data")
        for isRunning in [true, false] {
            try server.awaitColumns()
            try expectAnswers(of: server)
            if !isRunning { server.stop() }
            try #require(sandbox.shell("FILE=$(ls data/columns/*); \(harm)").status == 0)
            if !isRunning { server = try sandbox.serve("seeds", "--data", "data") }
            try expectAnswers(of: server)
            try eventually("a new build") { try server.metric("columns_builds_total") == (isRunning ? 2 : 1) }
            #expect(try usesColumns(server))
        }
    }

    @Test(.sqliteOnly) func aStoreThatIsPutBackDoesNotUseLaterColumns() throws {
        let sandbox = try Sandbox(things: Self.things())
        try sandbox.run("seed", "seeds", "--data", "data")
        try sandbox.shell("cp data/store.db before.db")
        for extra in [1, 2] {
            try sandbox.shell("rm -f data/store.db*; cp before.db data/store.db")
            try sandbox.setThings(Self.things(adding: extra))
            let server = try sandbox.serve("seeds", "--data", "data", "--upgrade")
            try expectAnswers(of: server, adding: extra)
            try server.awaitColumns()
            server.stop()
        }
    }

    @Test func aPrebuiltStoreHasThemWithNoDataFolder() throws {
        let sandbox = try Sandbox()
        let environment = ["TMPDIR": sandbox.path, "SEEDBED_DATABASE_URL": ""]
        for extra in [0, 1] {
            try sandbox.setThings(Self.things(adding: extra))
            try sandbox.run("build", "seeds", "-o", "store.db")
            for builds in [1, 0] {
                let server = try sandbox.serve("store.db", environment: environment)
                try expectAnswers(of: server, adding: extra)
                try server.awaitColumns()
                #expect(try usesColumns(server) && server.metric("columns_builds_total") == builds)
                server.stop()
            }
        }
        #expect(!sandbox.exists("seedbed-data"))
    }

    @Test func withNoPlaceForThemQueriesAreOnlySlower() throws {
        let sandbox = try Sandbox(things: Self.things())
        try sandbox.write("data/columns", "")
        let server = try sandbox.serve("seeds", "--data", "data")
        try eventually("the warning") { server.child.errors.contains("things: its columns cannot be built") }
        try expectAnswers(of: server)
        try sandbox.shell("rm data/columns")
        try server.awaitColumns()
        #expect(try usesColumns(server))
    }

    @Test func theyHoldNothingOfPeoplesAndGoWithTheirRecords() throws {
        let sandbox = try Sandbox(things: Self.things(), manifest: #"{"personal":true}"#)
        let server = try sandbox.serve("seeds", "--data", "data", environment: Sandbox.people)
        let person = try sandbox.person("one")
        try server.send("PATCH", "/v1/me/things/1", #"{"t":"secret","secret":1}"#, token: person)
        #expect(try server.get("/v1/me/things?secret=1&sort=t&limit=1", token: person).column("id") == ["1"])
        try server.awaitColumns()
        #expect(try sandbox.shell("grep -l secret data/columns/*").status == 1)

        try sandbox.setThings(#"[{"id":1,"v":1}]"#)
        try server.send("POST", "/v1/_seed")
        try eventually("the file to go") { try sandbox.shell("ls data/columns").output.isEmpty }
    }

    @Test func aFieldAmongHundredsGetsItsColumnWhenAskedFor() throws {
        let records = (1...1000).map { id in JSON(members: [("id", JSON(id)), (JSON("f\(id % 400)"), JSON(id))]) }
        let server = try Sandbox(things: JSON(elements: records).description).serve("seeds", "--data", "data")
        try server.awaitColumns()
        let size = try server.metric("columns_bytes")
        #expect(size < 400_000)
        #expect(try server.ids("f399__gt=0") == ["399", "799"])
        try eventually("the column") { try server.metric("columns_bytes") > size }
        #expect(try server.ids("f399__gt=400") == ["799"])
        #expect(try server.metric("columns_scans_total") == 1)

        // So many could never all have one.
        _ = try server.ids((300..<320).map { "or=f\($0)=1" }.joined(separator: "&"))
        try server.awaitColumns()
        #expect(try server.metric("columns_builds_total") == 2)
    }

    @Test func aRecordWithThousandsOfValuesIsGroupedAsARowToo() throws {
        let server = try Sandbox.serving(#"[{"v":[\#((1...20_000).map { "\($0)" }.joined(separator: ","))]}]"#)
        #expect(try server.get("/v1/things?group-by=v&limit=1&count=true").headers["x-total-count"] == "20000")
    }

    @Test func aRecordTooLargeForABlockIsFound() throws {
        let large: JSON = ["id": JSON(0), "v": JSON(7), "t": JSON(String(repeating: "long ", count: 60_000) + "end")]
        let server = try Sandbox.serving("[\(large),\(Self.things().dropFirst())")
        try server.awaitColumns()
        #expect(try server.ids("v=7&limit=2&fields=id") == ["0", "7"])
        #expect(try server.ids("q=long+end&fields=id") == ["0"])
        #expect(try usesColumns(server))
    }
}
