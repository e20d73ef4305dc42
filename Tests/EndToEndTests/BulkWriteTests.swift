import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite struct BulkWriteTests {
    static let records = """
        [{"id":1,"name":"a","kind":"x","n":1,"meta":{"k":1},"parts":[{"id":1,"ok":true},{"id":2,"ok":false}]},
         {"id":2,"name":"b","kind":"x","n":2,"parts":[]},{"id":3,"name":"c","kind":"y","n":3,"parts":[]}]
        """
    static let manifest = """
        {"personal":true,"additionalProperties":true,"children":{"parts":{}},
         "fields":{"name":{"unique":true},"n":{"type":"integer"},"meta":{"type":"object"},"next_id":{"references":"things"}}}
        """

    let releases: Releases
    var server: any APIServer { releases.server }

    init() throws { releases = try Releases(Self.records, manifest: Self.manifest) }

    func person() throws -> String {
        String(try releases.sandbox.run("token", "one", environment: Sandbox.people).output.dropLast())
    }

    @Test func changesReachTheFeedAndOutlastARelease() throws {
        let since = try server.get("/v1/_changes/things?since=now").json["next"]?.string ?? ""
        #expect(try server.send("PATCH", "/v1/things?kind=x&dry-run=true", #"{"n":9}"#).text == #"{"count":2}"#)
        #expect(try server.ids("n=9") == [])
        #expect(try server.send("PATCH", "/v1/things?kind=x", #"{"n":9}"#).text == #"{"count":2}"#)
        #expect(try server.send("DELETE", "/v1/things?or=name=c&or=name=z").text == #"{"count":1}"#)
        #expect(try server.send("DELETE", "/v1/things/1/parts?ok=false").text == #"{"count":1}"#)
        let page = try server.get("/v1/_changes/things?since=\(since)").json
        #expect(page["upserts"]?.column("id") == ["2", "1"] && page["deletes"] == [JSON(3)])

        try releases.release(Self.records.replacing(#""x""#, with: #""z""#).replacing(#""n":2"#, with: #""n":5"#))
        let after = try server.get("/v1/things?fields=kind,n,parts").text
        #expect(after == #"[{"kind":"z","n":9,"parts":[{"id":1,"ok":true}]},{"kind":"z","n":9,"parts":[]}]"#)
    }

    @Test(arguments: [
        "limit=1", "sort=name", "kind=x&limit=1", "offset=1", "fields=id", "count=true", "translate=de", "suggest=a",
        "near=1,1",
        "knd=x", "knd__ne=x", "kind", "kind=", "kind__ne=", "q=", "q=+", "q=%CC%81", "kind__contains=", "kind__gte=",
        "or=kind__startswith=", "or=", "meta.typo__ne=1", "meta.typo__null=true", "or=meta.typo__ne=1", "dry-run=",
        "dry-run=yes",
        "kind=x&dry-run=true&dry-run=false", "=x", "meta.typo__in=[null]", "next.meta.typo__ne=1",
        "kind=x&gr%F6%DFe=1&cache-key=1",
    ])
    func aSlipChangesNothing(query: String) throws {
        let before = try server.things
        for (method, body) in [("DELETE", nil), ("PATCH", #"{"n":0}"#)] {
            let answer = try server.send(method, "/v1/things?\(query)", body, ["If-Match": "*"])
            #expect(answer.status == 400, "\(answer.text)")
        }
        #expect(try server.things == before)
    }

    @Test func theWholeListTakesIfMatch() throws {
        for target in ["", "?", "?&", "?dry-run=false", "?cache-key=1"] {
            #expect(try server.send("DELETE", "/v1/things\(target)").status == 428)
        }
        for target in ["/v1/things/", "/v1/things/1/parts/"] {
            #expect(try server.send("DELETE", target, nil, ["If-Match": "*"]).status == 400)
        }
        #expect(try server.send("DELETE", "/v1/me/", token: person()).status == 400)
        #expect(try server.send("DELETE", "/v1/things", "[1]", ["If-Match": "*"]).status == 400)
        #expect(try server.send("DELETE", "/v1/things", nil, ["If-Match": "*"], token: nil).status == 401)
        let seen = try server.get("/v1/things?kind=x").etag
        #expect(try server.send("PATCH", "/v1/things?kind=x", #"{"n":0}"#, ["If-Match": seen]).status == 200)
        #expect(try server.send("DELETE", "/v1/things?kind=x", nil, ["If-Match": seen]).status == 412)
        #expect(try server.send("DELETE", "/v1/things", nil, ["If-Match": "*"]).text == #"{"count":3}"#)
        #expect(try server.things == "[]")
    }

    @Test(arguments: [
        (#"{"name":"same"}"#, 409), (#"{"n":"text"}"#, 422), (#"{"id":1}"#, 422), (#"{"next_id":9}"#, 422),
        (#"{"parts":[]}"#, 428),
        ("[]", 422), ("{", 400),
    ])
    func oneRefusalUndoesAll(patch: String, status: Int) throws {
        let before = try server.things
        #expect(try server.send("PATCH", "/v1/things?n__gt=0", patch).status == status)
        #expect(try server.things == before)
    }

    @Test func recordsThatReferToEachOtherGoTogether() throws {
        try server.send("PATCH", "/v1/things?n__gt=1", #"{"next_id":1}"#)
        #expect(try server.send("DELETE", "/v1/things?kind=x").code == "still_referenced")
        #expect(try server.send("DELETE", "/v1/things?or=next.name=a&or=id=1").text == #"{"count":3}"#)
    }

    @Test func numeralsAreComparedOnlyWithANumber() throws {
        let server = try Sandbox.serving(#"[{"price":"4.50"},{"price":"100"}]"#)
        #expect(try server.send("DELETE", "/v1/things?price__lt=undefined").status == 400)
        #expect(try server.send("DELETE", "/v1/things?price__lt=20").text == #"{"count":1}"#)
    }

    @Test func aNullAmongChildrenIsPassedOver() throws {
        let answer = try server.send("POST", "/v1/things/1/parts?on-conflict=merge", #"[null,{"id":2,"ok":true}]"#)
        #expect(answer.text == #"[{"id":2,"ok":true}]"#)
    }

    @Test func aRepeatGetsTheFirstCount() throws {
        let key = ["Idempotency-Key": "k"]
        for query in ["&dry-run=true", "", ""] {
            #expect(try server.send("DELETE", "/v1/things?kind=x\(query)", nil, key).text == #"{"count":2}"#)
        }
    }

    @Test func aPersonChangesOnlyTheirCopyAndWithinTheirQuota() throws {
        let (person, shared) = try (person(), server.things)
        let many = "[" + Array(repeating: #"{"own":1}"#, count: 3000).joined(separator: ",") + "]"
        #expect(try server.send("POST", "/v1/me/things", many, token: person).status == 201)
        #expect(try server.send("DELETE", "/v1/me/things?onw__ne=1", token: person).status == 400)
        #expect(
            try server.send("PATCH", "/v1/me/things?own=1", #"{"parts":[{},{},{}]}"#, token: person).code
                == "quota_exceeded")
        let long = #"{"text":"\#(String(repeating: "x", count: 6000))"}"#
        #expect(try server.send("PATCH", "/v1/me/things?own=1", long, token: person).status == 413)
        #expect(try server.get("/v1/me/things?or=parts.id__gt=2&or=text__null=false", token: person).text == "[]")
        #expect(try server.send("DELETE", "/v1/me/things?own__ne=1", token: person).text == #"{"count":3}"#)
        #expect(try server.things == shared)
    }

    @Test(arguments: [
        ("merge", #"{"id":2,"name":"b","kind":"new","n":2,"parts":[]}"#),
        ("replace", #"{"id":2,"kind":"new","parts":[]}"#),
        ("skip", #"{"id":2,"name":"b","kind":"x","n":2,"parts":[]}"#),
    ])
    func onConflict(rule: String, expected: String) throws {
        let target = "/v1/things?on-conflict=\(rule)"
        let answer = try server.send("POST", target, #"[{"id":7},{"id":2,"kind":"new"},{"name":"d"}]"#)
        #expect(try answer.status == 201 && answer.json.elements.map(\.description)[1] == expected)
        #expect(try server.ids("") == ["1", "2", "3", "7", "1000000001"])
        let again = try server.send("POST", target, #"{"id":2,"kind":"new"}"#)
        #expect(try again.status == 200 && again.text == expected && again.etag == server.get("/v1/things/2").etag)

        let before = try server.things
        #expect(try server.send("POST", target, #"[{"id":3,"n":0},{"id":8,"n":"text"}]"#).pointers == ["/1/n"])
        #expect(try server.send("POST", target, #"[{"id":8},{"id":8}]"#).pointers == ["/1/id"])
        #expect(try server.send("POST", target, #"[{"id":8,"name":"a"}]"#).status == 409)
        #expect(try server.send("POST", target + "d", #"{"id":8}"#).status == 400)
        #expect(try server.things == before)
    }

    /// There are enough records for columns, and for a transaction of the write's own.
    @Test(arguments: [1, 2]) func aWriteChangesWhatTheSameQueryLists(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        var model = (1...2500).map { (id: $0, a: Int.random(in: 0..<40, using: &random), b: 0) }
        let server = try Sandbox.serving(
            "[\(model.map { #"{"id":\#($0.id),"a":\#($0.a),"b":0}"# }.joined(separator: ","))]")
        for round in 1...12 {
            let low = Int.random(in: 0..<40, using: &random)
            let range = low..<(low + Int.random(in: 0..<6, using: &random))
            let target = "/v1/things?a__gte=\(range.lowerBound)&a__lt=\(range.upperBound)"
            let count = model.count { range.contains($0.a) }
            if round % 3 == 0 {
                try server.awaitColumns()
                #expect(try server.send("DELETE", target).json["count"]?.integer == count)
                model.removeAll { range.contains($0.a) }
            } else {
                #expect(
                    try server.send("PATCH", target, #"{"a":\#(round),"b":\#(round)}"#).json["count"]?.integer == count)
                model = model.map { range.contains($0.a) ? ($0.id, round, round) : $0 }
            }
            #expect(try server.send("PATCH", "/v1/things?id__gt=0", #"{"id":1,"b":-1}"#).status == 422)
        }
        #expect(
            try server.things
                == "[\(model.map { #"{"id":\#($0.id),"a":\#($0.a),"b":\#($0.b)}"# }.joined(separator: ","))]")
    }
}
