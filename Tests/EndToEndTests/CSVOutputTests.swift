import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct CSVOutputTests {
    private func rows(_ answer: RawClient.Answer) -> [String] {
        #expect(answer.body.starts(with: [0xEF, 0xBB, 0xBF]))
        return answer.body.dropFirst(3).split(separator: Bytes("\r\n".utf8)).map(\.text)
    }

    @Test func aListTakesEveryParameterAsCSV() throws {
        let server = try Sandbox.serving(
            #"[{"n":"=1+1","v":-1,"at":{"x":1,"y":"a,b"},"parts":[{"p":true}]},{"n":" @a\n\"","tags":["x"],"=k":null}]"#,
            manifest: #"{"children":{"parts":{}}}"#)
        let all = try server.get("/v1/things.csv")
        #expect(all.headers["content-type"] == "text/csv; charset=utf-8")
        #expect(
            rows(all) == [
                #"id,n,v,at.x,at.y,tags,"'=k",parts"#, #"1,"'=1+1",-1,1,"a,b",,,"[{""id"":1,""p"":true}]""#,
                "2,\"' @a\n\"\"\",,,,\"[\"\"x\"\"]\",,[]",
            ])
        #expect(try server.get("/v1/things.csv", ["If-None-Match": all.etag]).status == 304)
        let page = try server.get("/v1/things.csv?sort=-id&limit=1&count=true&fields=at.y,id")
        #expect(rows(page) == ["at.y,id", ",2"])
        #expect(page.headers["x-total-count"] == "2")
        #expect(try rows(server.get(#require(page.next))) == ["at.y,id", #""a,b",1"#])
        #expect(try rows(server.get("/v1/things.csv?fields=v")) == ["v", "-1", #""""#])
        #expect(try rows(server.get("/v1/things/1/parts.csv?p=false")) == ["id,p"])
        #expect(try server.get("/v1/things.csv?nn=1").status == 400)
        for path in ["/v1/things.csv", "/v1/things/1/parts.csv"] {
            #expect(try server.send("POST", path, "{}").headers["allow"] == "GET, HEAD, OPTIONS")
        }
    }

    @Test func aKeyThatAClientWroteShowsOnlyWithItsRecord() throws {
        let sandbox = try Sandbox(things: #"[{"at":{"x":1}}]"#, manifest: #"{"personal":true,"private":true}"#)
        let server = try sandbox.api("seeds", hasPeople: true)
        #expect(try server.get("/v1/things.csv").status == 401)
        try server.send("POST", "/v1/things", #"{"ann@example.com":1}"#)
        #expect(
            try rows(server.get("/v1/things.csv", token: Sandbox.token)) == ["id,at.x,ann@example.com", "1,1,", "2,,1"])
        try server.send("DELETE", "/v1/things/2")
        #expect(try rows(server.get("/v1/things.csv", token: Sandbox.token)) == ["id,at.x", "1,1"])
        let person = try sandbox.person("one")
        try server.send("PATCH", "/v1/me/things/1", #"{"own":1,"at":{"y":2}}"#, token: person)
        #expect(try rows(server.get("/v1/me/things.csv", token: person)) == ["id,at,own", #"1,"{""x"":1,""y"":2}",1"#])
    }

    @Test func aCollectionMayBeCalledLikeACSVFile() throws {
        let server = try Sandbox(["seeds/db.json": #"{"a":[{"v":1}],"a.csv":[{"v":2}]}"#]).api("seeds")
        #expect(try server.get("/v1/a.csv").column("v") == ["2"])
        #expect(try rows(server.get("/v1/a.csv.csv")) == ["id,v", "1,2"])
    }

    @Test func anExportSeedsAnEqualStore() throws {
        var random = SeededRandom(seed: 3)
        let kinds: [[JSON]] = try [
            #"["a","004","12","true","null","=x","'=x","'"," ","\"q\"","[1]","a;b\r\n","\u0000é"]"#,
            #"[1,-0.10,1e400]"#, "[true,false]",
            #"[[],["a",null]]"#, #"[{"a":1},{"b":{"c":"x"}}]"#, #"[{"a":""},{},{"a.b":null},{"b":{}}]"#, #"["",null]"#,
            "[null]",
        ].map { Array(try JSON(text: $0).elements) }
        func record(_ columns: [(JSON, [JSON], Bool)]) -> JSON {
            JSON(
                members: columns.compactMap { key, values, isSparse in
                    isSparse && random.chance(oneIn: 3) ? nil : (key, random.pick(values))
                })
        }
        var files: [String: String] = [:]
        var entries: [JSON.Member] = []
        for number in 0..<40 {
            let columns = (["a", "a.b", " x", "x", "", "=f", "é,\""] as [JSON]).map {
                ($0, random.pick(kinds) + (random.chance(oneIn: 3) ? random.pick(kinds) : []), random.chance(oneIn: 2))
            }
            let records = (0..<random.number(below: 6)).map { index in
                let parts = (0..<random.number(below: 3)).map { _ in
                    record(columns).setting("bits", to: [record(columns)])
                }
                return record(columns).setting("parts", to: JSON(elements: parts))
                    .setting("id", to: number % 3 == 0 ? nil : number % 3 == 1 ? JSON("\(index)") : JSON("-\(index),"))
            }
            files["seeds/t\(number).json"] = JSON(elements: records).description
            entries.append((JSON("t\(number)"), ["children": ["parts": ["children": ["bits": [:]]]]]))
        }
        files["seeds/seedbed.json"] = JSON(members: [("collections", JSON(members: entries))]).description
        let sandbox = try Sandbox(files)
        try sandbox.run("build", "\(Sandbox.repository)/Seeds", "--only", "countries,prayer-lists", "-o", "built.store")
        for (seeds, folder) in [("seeds", "out"), ("built.store", "bundled")] {
            #expect(try sandbox.run("export", seeds, "--format", "csv", "-o", folder).errors == "")
            let (before, after) = (try JSON(text: sandbox.collections(seeds)), try sandbox.collections(folder))
            let seeded = try #require(try? JSON(text: after), "\(after)")
            for (name, records) in before.members {
                #expect(records.means(seeded[name]), "\(name)")
            }
        }
        #expect(
            try sandbox.read("bundled/prayer-lists.subjects.prayers.csv").contains("prayer-lists.id,subjects.id,id,"))
    }

    @Test func childRowsMayBeInAnyOrderButNeedTheirParents() throws {
        let sandbox = try Sandbox(
            things: #"[{"parts":[{"p":1},{"p":2}]},{"parts":[{"p":3}]}]"#, manifest: #"{"children":{"parts":{}}}"#)
        try sandbox.run("export", "seeds", "--format", "csv", "-o", "out")
        try sandbox.write("out/things.parts.csv", "things.id;id;p\n1;1;1\n2;3;3\n1;2;2\n")
        #expect(try sandbox.collections("out") == sandbox.collections("seeds"))
        try sandbox.write("out/things.parts.csv", "things.id,id,p\n1,1,1\n9,3,3\n")
        #expect(
            try sandbox.run("check", "out").output.hasPrefix("out/things.parts.csv:3: no record has this row's parent"))
        #expect(try sandbox.run("export", "seeds", "--format", "csv", "-o", "one.csv").status == 0)
        #expect(try sandbox.read("one.csv").contains("id,parts\r\n1,"))
    }
}
