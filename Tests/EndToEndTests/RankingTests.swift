import Foundation
import SeedbedJSON
import TestSupport
import Testing

/// `suggest` and `near`.
@Suite struct RankingTests {
    static let manifest = #"{"suggest":{"fields":["name","aliases"],"boost":"size"}}"#

    @Test(arguments: [
        ("lond", "1 2 3"), ("london", "1 2 3"), ("new+", "2"), ("LONDON+new", "2"), ("new+l", "2"), ("fr+san", "4"),
        ("frisco+san", "4"),
        ("lodnon", "2 1 3"), ("londn", "2 1 3"), ("loondon", "2 1 3"), ("kondon", "2 1 3"), ("lodn", ""),
        ("lodnno", ""),
        ("paris", "6 7"), ("%E4%BA%AC%E9%83%BD", "5"), ("ondo", ""), ("&limit=2", "7 5"), ("lond&size__lt=50", "1"),
    ])
    func suggestions(typed: String, ids: String) throws {
        let server = try Sandbox.serving(
            """
            [{"name":"London","size":10},{"name":"New London","size":90},{"name":"Big Smoke","aliases":["Londonium"],"size":99},
             {"name":"San Francisco","aliases":["Frisco"]},{"name":"東京都","size":100},{"name":"Parish","size":1},{"name":"Pariz","size":500}]
            """, manifest: Self.manifest)
        #expect(try server.ids("suggest=\(typed)").joined(separator: " ") == ids)
    }

    @Test(arguments: [
        #""latitude":LAT,"longitude":LON"#, #""at":{"geo":{"Lat":"LAT","lng":"LON"}}"#,
        #""geometry":{"type":"Point","coordinates":[LON,LAT]}"#,
    ])
    func placesAreFoundAcrossTheDateLineAndAtThePoles(members: String) throws {
        let places = [("0", "179.9"), ("0", "-179.95"), ("0", "170"), ("89.9", "0"), ("89.8", "180")]
        let records = places.map { "{\(members.replacing("LAT", with: $0).replacing("LON", with: $1))}" } + ["{}"]
        let server = try Sandbox.serving("[\(records.joined(separator: ","))]")
        #expect(try server.ids("near=0,-180") == ["2", "1", "3", "5", "4"])
        // A tenth of a degree is 11.12 km.
        #expect(
            try server.ids("near=0,180&within=11.1km") == ["2"]
                && server.ids("near=0,180&within=6.92mi&sort=id") == ["1", "2"])
        #expect(try server.ids("near=90,77&within=30000m") == ["4", "5"])
        #expect(try server.get("/v1/things?near=90,77&within=30km&aggregate=min:id").column("count") == ["2"])
    }

    @Test(arguments: [
        ("near=91,0", "near=51.5,-0.12"), ("near=1", "near=51.5"), ("near=1,nan", "near=51.5"),
        ("near=1,2&within=5", "25km"),
        ("near=1,2&within=-1m", "25km"), ("within=1km", "needs a place"), ("near=1,2&sort=lat", "Add within"),
        ("suggest=a", "name or title"), ("suggest=a&sort=lat", "best first"),
    ])
    func refusal(query: String, advice: String) throws {
        let answer = try Sandbox.serving(#"[{"lat":1,"lon":2}]"#).get("/v1/things?\(query)")
        #expect(answer.status == 400 && answer.text.contains(advice), "\(answer.text)")
    }

    @Test(arguments: [("port", "1 3 2 4"), ("port+", "2 1 3 4"), ("port+l", "2 4")])
    func theWholeTextComesBeforeItsStartAndThatBeforeALaterWord(typed: String, ids: String) throws {
        let server = try Sandbox.serving(
            #"[{"name":"Port","size":1},{"name":"Port Louis","size":2},{"name":"Porto","size":9},{"name":"Le Port","size":5}]"#,
            manifest: Self.manifest)
        #expect(try server.ids("suggest=\(typed)").joined(separator: " ") == ids)
    }

    @Test func aMisspeltSettingIsNamed() throws {
        let server = try Sandbox.serving(
            #"[{"name":"a","y":1,"x":2}]"#, manifest: #"{"suggest":{"fields":["nme"]},"location":["yy","x"]}"#)
        #expect(try server.get("/v1/things?suggest=a").text.contains(#"names \"nme\""#))
        #expect(try server.get("/v1/things?near=1,2").text.contains(#"names \"yy\""#))
    }

    /// A person's copy has no columns, and so gives the answers of the rows.
    @Test func columnsGiveTheAnswersOfRows() throws {
        var random = SeededRandom(seed: 1)
        func word(_ letters: Int) -> String {
            (0..<letters).map { _ in random.pick(["a", "b", "c", "É", "я", "山"]) }.joined()
        }
        func name() -> JSON {
            JSON((0...random.number(below: 2)).map { _ in word(3 + random.number(below: 4)) }.joined(separator: " "))
        }
        func record() -> JSON {
            [
                "name": name(), "aliases": JSON(elements: (0..<random.number(below: 3)).map { _ in name() }),
                "size": random.chance(oneIn: 9) ? nil : JSON(random.number(below: 40)),
                "lat": JSON(random.number(below: 181) - 90),
                "lon": random.chance(oneIn: 20) ? nil : JSON(random.number(below: 361) - 180),
            ]
        }
        let manifest = String(Self.manifest.dropLast()) + #","personal":true}"#
        let things = try Releases(JSON(elements: (1...1000).map { _ in record() }).description, manifest: manifest)
        let (server, person) = (things.server, try things.sandbox.person("one"))
        _ = try server.get("/v1/me/things/1", token: person)
        try server.awaitColumns()
        for round in 0..<50 {
            let (body, id) = (record().description, 1 + random.number(below: 1000))
            try server.send("PUT", "/v1/things/\(id)", body)
            try server.send("PUT", "/v1/me/things/\(id)", body, token: person)
            let typed = MatchingTests.escaped(word(1 + random.number(below: 6)) + (round % 4 == 0 ? " " + word(1) : ""))
            let near = "near=\(random.number(below: 181) - 90),\(random.number(below: 361) - 180)"
            let query =
                random.pick([
                    "suggest=\(typed)", "suggest=\(typed)", near, "\(near)&within=1500km",
                    "suggest=\(typed)&\(near)&within=5000km",
                ])
                + random.pick(["", "&size__lt=20"])
                + "&count=true&limit=\(random.pick([2, 10]))&offset=\(random.pick([0, 3]))"
            let answers = try [("/v1/things", nil), ("/v1/me/things", person)].map { path, token in
                let first = try server.get("\(path)?\(query)", token: token)
                return try [
                    first.text, first.headers["x-total-count"],
                    first.next.map { try server.get($0, token: token).text },
                ]
            }
            try #require(answers[0] == answers[1] && answers[0][1] != nil, "\(query)")
        }
        #expect(try server.metric("columns_scans_total") >= 50)
    }
}
