import TestSupport
import Testing

/// `or`, `__in`, paths, and other servers' parameters.
@Suite struct FilterSpellingTests {
    let server: any APIServer

    init() throws {
        server = try Sandbox.serving(
            """
            [{"id":1,"kind":"a, b","v":1,"or":1,"crew":[{"name":"Ann","skills":[{"of":"harp"}]},{"name":"Bo"}],
              "parts":[{"id":1,"bits":[{"id":1,"w":5}]}]},
             {"id":2,"kind":"c","v":"1","crew":{"name":"Ann"},"parts":[{"id":2,"bits":[]}]},
             {"id":3,"kind":"a","crew":[],"parts":[]},
             {"id":4,"kind":"x=y","tags":["p","q"]}]
            """, manifest: #"{"children":{"parts":{"children":{"bits":{}}}}}"#)
    }

    @Test(arguments: [
        ("or=kind=c&or=id__gt=3", "24"), ("or=kind=c&or=kind=a&id__gt=2", "3"), ("or=kind=x=y", "4"), ("or__eq=1", "1"),
        ("kind__in=%5B%22a,+b%22,%22c%22%5D", "12"), ("kind__in=a,+b", "13"), ("kind__in=%5B%5D", ""),
        ("v__in=%5B1%5D", "1"), ("v__in=%5B%221%22,null%5D", "234"), ("id__in=%5B%222%22%5D", "2"),
        ("crew.name=Ann", "12"), ("crew.name__ne=Ann", "14"), ("crew.name__null=true", "4"),
        ("crew.skills.of=harp", "1"),
        ("tags=q", "4"), ("tags__in=a,p", "4"), ("tags__gt=q", ""), ("parts.id=2", "2"), ("parts.bits.w__gt=4", "1"),
        ("parts.bits.w__null=true", ""),
    ])
    func matches(query: String, ids: String) throws { #expect(try server.ids(query).joined() == ids) }

    @Test(arguments: [
        ("or=kind", "or=name=Ann"), ("or=q=a", "beside the or"), ("or=knd=a", #"\"kind\""#),
        ("kind__in=%5B%22a", "valid JSON array"), ("kind__in=%5Ba,c%5D", "valid JSON array"),
        ("crew__name=a", "crew.name"), ("kind__in=%5B%5B%5D%5D", "strings, numbers"),
        ("sort=parts.id", "several values"), ("fields=crew.skills.of", "whole of crew"), ("parts=1", "parts.id"),
        ("parts.bits.ww=1", #"\"parts.bits.w\""#), ("v_gte=1", "v__gte"), ("kind_like=a", "kind__contains"),
        ("v:gt=1", "v__gt"), ("v%3E=3", "v__gte=VALUE"), ("v%3C3", "v__lt=VALUE"), ("_sort=kind", "sort=-name"),
        ("_order=desc", "sort=-name"),
        ("_page=2", "limit=10&offset=10"),
        ("_limit=2", "Use limit"), ("_start=2", "offset and limit"), ("_embed=parts", "children"),
    ])
    func refusal(query: String, advice: String) throws {
        let answer = try server.get("/v1/things?\(query)")
        #expect(answer.status == 400 && answer.text.contains(advice), "\(answer.text)")
    }

    @Test func whereAnyNameMayBeAFieldOnlyClearSpellingsAreRefused() throws {
        let open = try Sandbox.serving("[]")
        #expect(try open.get("/v1/things?date_gte=1").text.contains("date__gte"))
        #expect(try open.ids("checked_in=true&a.b=1") == [])
    }

    @Test func aPersonsOwnFieldMayHaveAnotherServersName() throws {
        let things = try Releases(#"[{"v":1}]"#, manifest: #"{"personal":true}"#)
        let person = try things.sandbox.person("one")
        try things.server.send("PATCH", "/v1/me/things/1", #"{"order":2,"size_gt":3}"#, token: person)
        #expect(try things.server.get("/v1/me/things?order=2&size_gt=3", token: person).column("id") == ["1"])
        for query in ["_order=desc", "v_gt=0"] {
            #expect(try things.server.get("/v1/me/things?\(query)", token: person).status == 400)
        }
    }
}
