import SeedbedJSON
import TestSupport
import Testing

@Suite struct GroupTests {
    let server: any APIServer

    init() throws {
        server = try Sandbox.serving(
            """
            [{"id":1,"kind":"b","n":1,"price":"0.10","tags":["x","y","x"],"at":{"city":"Oslo"},"day":"25/12/2026"},
             {"id":2,"kind":"a","n":1.0,"price":"0.2","tags":["y"],"at":{"city":"Oslo"},"day":"26/12/2026"},
             {"id":3,"kind":"b","n":4,"price":"10","tags":[]},
             {"id":4,"kind":"B","n":null}]
            """)
    }

    @Test(arguments: [
        (
            "group-by=kind",
            #"[{"key":{"kind":"b"},"count":2},{"key":{"kind":"a"},"count":1},{"key":{"kind":"B"},"count":1}]"#
        ),
        ("group-by=n&limit=1", #"[{"key":{"n":1},"count":2}]"#),
        ("group-by=at.city,kind&kind=a", #"[{"key":{"at.city":"Oslo","kind":"a"},"count":1}]"#),
        (
            "group-by=tags",
            #"[{"key":{"tags":"y"},"count":2},{"key":{"tags":"x"},"count":1},{"key":{"tags":null},"count":1}]"#
        ),
        (
            "aggregate=sum:n,max:price,avg:n,sum:price,min:kind",
            #"[{"key":{},"count":4,"sum":{"n":6,"price":10.3},"max":{"price":"10"},"avg":{"n":2},"min":{"kind":"a"}}]"#
        ),
        (
            "aggregate=sum:n,avg:n,min:n&id=9",
            #"[{"key":{},"count":0,"sum":{"n":0},"avg":{"n":null},"min":{"n":null}}]"#
        ),
        ("group-by=kind&id=9", "[]"),
    ])
    func answer(query: String, expected: String) throws {
        #expect(try server.get("/v1/things?\(query)").text == expected)
    }

    @Test func groupsComeAsCSVToo() throws {
        #expect(
            try server.get("/v1/things.csv?group-by=kind&aggregate=sum:n&limit=1").text
                == "\u{FEFF}key.kind,count,sum.n\r\nb,2,5\r\n")
    }

    @Test(arguments: [
        ("group-by=knd", #"Did you mean \"kind\""#), ("group-by=kind&sort=n", "Leave out sort"),
        ("aggregate=sum:n&fields=n", "Leave out fields"), ("aggregate=sum:kind", "needs numbers"),
        ("aggregate=median:n", "sum, avg, min or max"), ("aggregate=count", "Every group has its count"),
        ("aggregate=max:at", "Name one of its fields"), ("aggregate=min:day", "year first"),
        ("group-by=", "name is missing"), ("group-by=kind&sort=-count", "Leave out sort"),
        ("group-by=tags&aggregate=max:tags", "whole records"),
        ("group-by=kind&cursor=AAAA", "not from this query"),
    ])
    func refusal(query: String, advice: String) throws {
        let answer = try server.get("/v1/things?\(query)")
        #expect(answer.status == 400 && answer.text.contains(advice), "\(answer.text)")
    }

    @Test(arguments: [
        ("9007199254740993,9007199254740993", "18014398509481986"), ("0.1,0.2", "0.3"), ("-1.5,0.25", "-1.25"),
        ("9223372036854775807,9223372036854775807", "18446744073709551614"),
        ("1e20,-1e-20,1e-20", "100000000000000000000"),
        ("-123456789012345678901234567890,1", "-123456789012345678901234567889"), ("5,-5,1e-999", "0"),
        ("0.0000000000000000005,0.0000000000000000005", "0.000000000000000001"),
    ])
    func sumsAreExact(numbers: String, sum: String) throws {
        let records = numbers.split(separator: ",").map { #"{"v":\#($0)}"# }.joined(separator: ",")
        #expect(
            try Sandbox.serving("[\(records)]").get("/v1/things?aggregate=sum:v").text.hasSuffix(#"{"v":\#(sum)}}]"#))
    }

    @Test func aMeanIsRoundedOnce() throws {
        let server = try Sandbox.serving(#"[{"v":0.7,"w":-1},{"v":0.7,"w":-1},{"v":0.7,"w":0}]"#)
        #expect(try server.get("/v1/things?aggregate=avg:v,avg:w").text.contains(#"{"v":0.7,"w":-0.6666666666666666}"#))
    }

    @Test func arraysThatNoSchemaListsCountByTheirElements() throws {
        let things = try Releases("[]", manifest: #"{"personal":true}"#)
        for (path, token) in [("/v1/me/things", try things.sandbox.person("one")), ("/v1/things", Sandbox.token)] {
            try things.server.send(
                "POST", path, #"{"n":[1,2],"o":{"l":[1,2]},"crew":[{"h":[1,2]},{"h":4}]}"#, token: token)
            #expect(
                try things.server.get("\(path)?group-by=n&aggregate=sum:o.l,sum:crew.h&limit=1", token: token).text
                    == #"[{"key":{"n":1},"count":1,"sum":{"o.l":3,"crew.h":7}}]"#)
        }
    }

    @Test func aNumberTooLargeToAddIsRefused() throws {
        #expect(try Sandbox.serving(#"[{"v":1e999999999999}]"#).get("/v1/things?aggregate=sum:v").status == 400)
    }

    @Test func moreGroupsThanMemoryHoldsAreMerged() throws {
        let long = String(repeating: "k", count: 4000)
        let records: [JSON] = (0..<1100).map { ["key": JSON("\($0 % 900)\(long)"), "v": JSON($0)] }
        let answer = try Sandbox.serving(JSON(elements: records).description)
            .get("/v1/things?group-by=key&aggregate=sum:v,avg:v,max:v&limit=1&offset=1&count=true")
        #expect(answer.headers["x-total-count"] == "900")
        #expect(
            answer.text
                == #"[{"key":{"key":"100\#(long)"},"count":2,"sum":{"v":1100},"avg":{"v":550},"max":{"v":1000}}]"#
        )
    }
}
