import SeedbedJSON
import TestSupport
import Testing

@Suite struct QueryTests {
    static let places = """
        [{"id":1,"name":"Zambia","region":"Africa","population":20,"tags":["a","b"],"at":"2026-01-01T00:00:00Z"},
         {"id":2,"name":"eSwatini","region":"Africa","population":1,"tags":[],"at":"2025-12-31T22:00:00Z"},
         {"id":3,"name":"Åland","region":"Europe","population":0.03,"address":{"city":"Mariehamn"},"p":null},
         {"id":4,"name":"Réunion","region":"Africa","population":0.90,"code":"004","rating":6,"p":0},
         {"id":5,"name":"Niger","region":"Africa","population":27,"rating":4,"Tag":"x","tag":"y","limit":3},
         {"id":6,"name":"Nigeria","region":"Africa","population":2.3e2,"rating":"unrated","area [km2]":9,"_rank":1},
         {"id":7,"name":"Tromsø \\"N\\"","region":"Europe","rating":true,"a.b":1,"x__in":2,"n":9007199254740993}]
        """

    @Test func parametersSelectTheRightRecords() throws {
        let server = try Sandbox.serving(Self.places)
        let cases: KeyValuePairs = [
            "name=Niger": "5", "name=niger": "", "region__ne=Africa": "3 7", "id__in=7,1,99": "1 7", "code=004": "4",
            "code=4": "", "p=0": "4", "p__null=true": "1 2 3 5 6 7", "p__null=false": "4", "population=0.9": "4",
            "population=230": "6", "population__lt=1": "3 4", "population__lte=1": "2 3 4", "rating__gte=5": "4",
            "rating=true": "7", "rating=1": "", "rating=unrated": "6", "n=9007199254740993": "7",
            "n=9007199254740992": "",
            "n__gt=9007199254740992": "7", "name__contains=GER": "5 6", "name__startswith=ala": "3",
            "tags__contains=b": "1",
            "name__gt=s": "1 7", "q=reunion": "4", "q=tromso+%22n": "7", "q=marie": "3", "q=population": "",
            "q=": "1 2 3 4 5 6 7",
            "address.city=Mariehamn": "3", "Tag=x": "5", "tag=x": "", "area%20%5Bkm2%5D=9": "6", "_rank=1": "6",
            "a.b=1": "7",
            "x__in=2": "7", "limit__eq=3": "5", "at__gt=2026-01-01T00:00:00+02:00": "1",
            "at=2026-01-01T00:00:00+02:00": "2",
            "at__gte=2026-01-01": "1", "at__startswith=2025": "2", "sort=name": "3 2 5 6 4 7 1",
            "sort=-population": "6 5 1 2 4 3 7",
            "sort=-region,name&limit=3": "3 7 2", "offset=5": "6 7", "id__gt=2&limit=2": "3 4",
            "id__gt=2&id__lt=5&sort=-id": "4 3",
        ]
        for (query, expected) in cases { #expect(try server.ids(query).joined(separator: " ") == expected, "\(query)") }
        #expect(
            try server.get("/v1/things?fields=address.city,id&offset=1&limit=2").text
                == #"[{"id":2},{"id":3,"address":{"city":"Mariehamn"}}]"#)
        #expect(try server.get("/v1/things/4?fields=population").text == #"{"population":0.90}"#)
        #expect(try server.get("/v1/things?region=Africa&count=true&limit=1").headers["x-total-count"] == "5")
    }

    @Test func badParametersSayWhatToChange() throws {
        let server = try Sandbox.serving(Self.places)
        let cases: KeyValuePairs = [
            "regoin=Asia": #"Did you mean "region"?"#, "limt=2": #"Did you mean "limit"?"#,
            "sort=nam": #"Did you mean "name"?"#,
            "fields=id,nme": #"Did you mean "name"?"#, "name__contain=a": #""__contains""#,
            "address.cty=x": #""address.city""#,
            "limit=0": "1 to 10000", "limit=10001": "1 to 10000", "offset=-1": "whole number",
            "population=many": "a number",
            "at__gt=soon": "a timestamp", "tags__ne=a": "__contains", "name=a&name=b": "name__in",
            "count=1": "true or false",
            "population__contains=1": "needs text", "cursor=abc": "Link header", "q=%ff": "UTF-8",
        ]
        for (query, advice) in cases {
            let answer = try server.get("/v1/things?\(query)")
            #expect(answer.status == 400, "\(query)")
            #expect(answer.headers["content-type"] == "application/problem+json", "\(query)")
            #expect(try answer.json["detail"]?.string?.contains(advice) == true, "\(query): \(answer.text)")
        }
        #expect(try server.get("/things").text.contains("/v1/things"))
    }

    @Test(arguments: [nil, #"{"fields":{"v":{"type":"string","indexed":true}}}"#])
    func cursorsGiveEachRecordOnce(manifest: String?) throws {
        let server = try Sandbox.serving(#"[{"v":null},{"v":"a"},{},{"v":"a"},{"v":"B"}]"#, manifest: manifest)
        #expect(try server.pages("/v1/things?sort=v&limit=1").flatMap { $0.column("id") } == ["2", "4", "5", "1", "3"])
        #expect(
            try server.pages("/v1/things?sort=-v&limit=1").flatMap { $0.column("id") } == ["5", "2", "4", "1", "3"])
        #expect(
            try server.pages("/v1/things?sort=v&fields=id&limit=2&offset=1").map(\.description) == [
                #"[{"id":4},{"id":5}]"#, #"[{"id":1},{"id":3}]"#,
            ])
        #expect(try server.get("/v1/things?v=a&limit=2").next == nil)

        let next = try #require(try server.get("/v1/things?sort=v&limit=1").next)
        #expect(try server.get(next.replacing("sort=v", with: "sort=-v")).code == "bad_cursor")
        try server.send("DELETE", "/v1/things/2")
        #expect(try server.get(next).column("id") == ["4"])
    }

    @Test(arguments: [nil, #"{"sort":"a,-b"}"#])
    func sortsBySeveralFieldsKeepRecordsWhoseFirstIsNull(manifest: String?) throws {
        func record(_ n: Int) -> JSON {
            let (a, b): (JSON?, JSON?) = (n % 10 == 0 ? JSON(n) : nil, n % 7 == 0 ? nil : JSON(n))
            return ["a": a, "b": b]
        }
        let records = (1...1500).map(record)
        let server = try Sandbox.serving(JSON(elements: records).description, manifest: manifest)
        let rest = (1...1500).filter { $0 % 10 != 0 }
        var order = Array(stride(from: 10, through: 1500, by: 10))
        order += rest.filter { $0 % 7 != 0 }.reversed()
        order += rest.filter { $0 % 7 == 0 }
        let expected = order.map(String.init)
        #expect(try server.pages("/v1/things?sort=a,-b&limit=100").flatMap { $0.column("id") } == expected)
        #expect(try server.ids("sort=a,-b") == expected)
        #expect(try server.ids("sort=a,-b&offset=1400&limit=3") == Array(expected[1400..<1403]))
    }

    @Test func longSortValuesStillPage() throws {
        let stem = String((0..<3000).flatMap { String($0 * 7919 % 10007, radix: 36) })
        let manifest = #"{"fields":{"v":{"type":"string","indexed":true}}}"#
        let server = try Sandbox.serving(
            #"[{"v":"\#(stem)c"},{"v":"\#(stem)a"},{"v":"\#(stem)b"}]"#, manifest: manifest)
        #expect(try server.pages("/v1/things?sort=v&limit=1").flatMap { $0.column("id") } == ["2", "3", "1"])
    }

    /// Indexes, ties and page sizes choose among several plans, and all must agree with plain sorting.
    @Test(arguments: [true, false])
    func everyPlanAgreesWithAModel(isIndexed: Bool) throws {
        var random = SeededRandom(seed: 1)
        let records: [[Int?]] = (1...5000).map { id in
            [id] + [3, 40, 3000].map { random.chance(oneIn: 8) ? nil : random.number(below: $0) }
        }
        let names = ["id", "a", "b", "c"]
        let file = JSON(
            elements: records.map { JSON(members: zip(names, $0).map { (JSON($0), $1.map { JSON($0) } ?? .null) }) })
        let field = #"{"type":"integer","indexed":\#(isIndexed)}"#
        let server = try Sandbox.serving(
            file.description, manifest: #"{"fields":{"a":\#(field),"b":\#(field),"c":\#(field)}}"#)
        for _ in 0..<60 {
            var (parameters, matches): ([String], [[Int?]]) = ([], records)
            for column in (0..<4).filter({ _ in random.chance(oneIn: 3) }) {
                let bound = random.number(below: [5000, 3, 40, 3000][column])
                let tests: [(String, (Int?) -> Bool)] = [
                    ("=\(bound)", { $0 == bound }), ("__ne=\(bound)", { $0 != bound }),
                    ("__gt=\(bound)", { $0 ?? -1 > bound }),
                    ("__lte=\(bound)", { $0 ?? .max <= bound }), ("__in=\(bound),2", { $0 == bound || $0 == 2 }),
                    ("__null=true", { $0 == nil }),
                ]
                let (text, test) = random.pick(tests)
                parameters.append(names[column] + text)
                matches = matches.filter { test($0[column]) }
            }
            let terms = (0..<random.number(below: 3)).map { _ in
                (column: random.number(below: 4), sign: random.pick([1, -1]))
            }
            if !terms.isEmpty {
                parameters.append(
                    "sort=" + terms.map { ($0.sign < 0 ? "-" : "") + names[$0.column] }.joined(separator: ","))
            }
            let keys: [[Int]] = matches.map { record in
                terms.map { term in record[term.column].map { $0 * term.sign } ?? .max } + [record[0] ?? 0]
            }
            let expected = keys.sorted { $0.lexicographicallyPrecedes($1) }.map { "\($0.last ?? 0)" }
            let query = (parameters + ["fields=id", "limit=\(matches.count / 4 + 1)"]).joined(separator: "&")
            let isRight = try server.pages("/v1/things?\(query)").flatMap { $0.column("id") } == expected
            #expect(isRight, "\(query)")
            #expect(
                try server.get("/v1/things?\(query)&count=true").headers["x-total-count"] == "\(matches.count)",
                "\(query)")
        }
    }

    @Test func largeAnswersComeWholeSortedAndCompressed() throws {
        let padding = String(repeating: "x", count: 400)
        let sandbox = try Sandbox(
            things: "", manifest: #"{"generate":{"count":30000,"record":{"name":"n{n}","padding":"\#(padding)"}}}"#)
        let server = try sandbox.serve("seeds")
        let isSorted =
            try server.get("/v1/things?sort=-name").column("name") == (1...30000).map { "n\($0)" }.sorted(by: >)
        #expect(isSorted)
        let both = try sandbox.shell(
            "curl -s \(server.url)/v1/things | cksum; curl -s -H 'Accept-Encoding: gzip' \(server.url)/v1/things | gunzip | cksum"
        )
        #expect(both.status == 0)
        #expect(Set(both.output.split(separator: "\n")).count == 1)
    }

    @Test func searchReachesChildren() throws {
        let server = try Sandbox().api()
        #expect(try server.get("/v1/prayer-lists?q=SAFE+trav").column("name") == ["Morning"])
        #expect(try server.get("/v1/prayer-lists/1/subjects/1/prayers?details__null=true").column("id") == ["2"])
        #expect(try server.get("/v1/prayer-lists/2/subjects/1").status == 404)
        #expect(try server.get("/v1/prayer-lists/1/subjcts").text.contains(#"\"subjects\"?"#))
    }
}
