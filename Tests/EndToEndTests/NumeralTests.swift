import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct NumeralTests {
    private func records(_ values: [String]) -> String { JSON(elements: values.map { ["v": JSON($0)] }).description }

    @Test(arguments: [
        nil, #"{"fields":{"v":"string"}}"#, #"{"sort":"v","fields":{"v":{"type":"string","indexed":true}}}"#,
    ])
    func numeralsCompareAndSortAsNumbers(manifest: String?) throws {
        let server = try Sandbox.serving(
            records(["12.00", "4.50", "n/a", "-79.4", "9.00", "-0.12", "4.5"]), manifest: manifest)
        func values(_ query: String) throws -> [String] {
            try server.pages("/v1/things?\(query)&limit=2").flatMap { $0.column("v") }
        }
        #expect(try values("sort=v") == ["-79.4", "-0.12", "4.50", "4.5", "9.00", "12.00", "n/a"])
        #expect(try values("v__lt=10&v__gt=-1&sort=-v") == ["9.00", "4.50", "4.5", "-0.12"])
        #expect(try values("v__gte=1e1") == ["12.00"])
        #expect(try values("v=4.5") == ["4.5"])
        #expect(try values("v__startswith=1") == ["12.00"])
        #expect(try server.get("/v1/things?v__lte=4.5&count=true").headers["x-total-count"] == "4")
        #expect(try server.get("/v1/things").column("v")[0] == (manifest?.contains("sort") == true ? "-79.4" : "12.00"))
    }

    @Test func whatMostStringsAreDecidesAsTheyChange() throws {
        let server = try Sandbox.serving("[]")
        try server.send("POST", "/v1/things", records(["300", "1984", "Up", "Heat", "Jaws"]))
        #expect(try server.get("/v1/things?sort=v&limit=2").column("v") == ["1984", "300"])
        try server.send("POST", "/v1/things", records(["9", "21"]))
        #expect(try server.get("/v1/things?sort=v&limit=4").column("v") == ["9", "21", "300", "1984"])
    }

    @Test func idsAndChildrenCountToo() throws {
        let server = try Sandbox.serving(
            #"[{"id":"10","parts":\#(records(["10", "9"]))},{"id":"9"},{"id":"09"}]"#,
            manifest: #"{"children":{"parts":{}}}"#)
        #expect(try server.ids("sort=-id") == ["10", "9", "09"])
        #expect(try server.get("/v1/things/10/parts?v__lt=10").column("v") == ["9"])
    }

    @Test(arguments: [
        ["25/12/2026", "03/01/2027"], ["12/25/26 9:30", "1/3/27"], ["Dec 25, 2026", "Sun, 3 January 2027"],
    ])
    func datesThatCannotBeComparedAreRefused(dates: [String]) throws {
        let server = try Sandbox.serving(records(dates))
        let refusal = try server.get("/v1/things?v__gte=01/01/2027")
        #expect(refusal.status == 400 && refusal.text.contains("dates in a spelling that cannot be compared"))
        #expect(try server.ids("v__contains=25") == ["1"])
    }

    @Test(arguments: ["31/12/2026", "1.1.2027", "Dec+31,+2026"])
    func aBoundInAnotherSpellingThanTheDatesIsRefused(bound: String) throws {
        let refusal = try Sandbox.serving(records(["n/a", "2026-12-25", "2027-01-03"])).get("/v1/things?v__gt=\(bound)")
        #expect(refusal.status == 400 && refusal.text.contains("start with the year"))
        #expect(try Sandbox.serving(records(["zebra"])).ids("v__gt=\(bound)") == ["1"])
    }

    @Test func datesWithTheYearFirstAndVersionsAreText() throws {
        #expect(try Sandbox.serving(records(["2026-12-25", "2027-01-03"])).ids("v__gte=2027") == ["2"])
        #expect(try Sandbox.serving(records(["1.2.10", "2.1.30"])).ids("v__gte=2") == ["2"])
    }
}
