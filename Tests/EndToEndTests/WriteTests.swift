import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite struct WriteTests {
    @Test func recordGoesThroughItsLife() throws {
        let server = try Sandbox().api()
        let created = try server.send(
            "POST", "/v1/prayer-lists/1/subjects/1/prayers", #"{"name":"New"}"#, ["Content-Type": "text/plain"])
        let path = try #require(created.headers["location"])
        #expect(created.status == 201)
        #expect(path == "/v1/prayer-lists/1/subjects/1/prayers/32")
        #expect(try server.get(path).text == created.text)
        #expect(try server.get(path).etag == created.etag)
        #expect(try created.json["order"] == JSON(3))
        #expect(
            try abs(
                (created.json["creationDate"].flatMap { $0.utf8.withView(Timestamp.init) }?.seconds ?? 0)
                    - Timestamp.now.seconds)
                < 600)

        #expect(try server.send("PATCH", path, #"{"details":"d"}"#).json == created.json.setting("details", to: "d"))
        #expect(try server.send("PUT", path, #"{"name":"Put"}"#).json == created.json.setting("name", to: "Put"))
        #expect(
            try server.send("PATCH", path, #"{"creationDate":"2027-01-02T11:30:00.5+02:00"}"#).json["creationDate"]
                == "2027-01-02T09:30:00Z")
        #expect(try server.send("PATCH", path, #"{"order":null}"#).pointers == ["/order"])
        #expect(try server.send("PUT", path, #"{"id":5,"name":"x"}"#).pointers == ["/id"])
        #expect(try server.send("DELETE", path).status == 204)
        #expect(
            try [server.get(path), server.send("DELETE", path), server.send("PATCH", path, "{}")].map(\.status) == [
                404, 404, 404,
            ])
        #expect(
            try server.send("POST", "/v1/prayer-lists/1/subjects/1/prayers", #"{"name":"Next"}"#).json["id"] == JSON(33)
        )
        #expect(try server.send("PUT", "/v1/countries/XK", #"{"name":"Kosovo","continent":"Europe"}"#).status == 201)
    }

    @Test func invalidWriteListsEveryFaultAndStoresNothing() throws {
        let server = try Sandbox().api()
        let before = try server.get("/v1/prayer-lists").text
        let body =
            #"[{"name":"Good"},{"name":"L","order":40000,"weekdays":[1,1],"colour":1,"prayerSubjects":[{"name":"S","prayer":[null,{"name":7}]}]},{}]"#
        let answer = try server.send("POST", "/v1/prayer-lists", body)
        #expect(answer.status == 422)
        #expect(
            try answer.pointers == [
                "/1/order", "/1/weekdays", "/1/colour", "/1/prayerSubjects/0/prayer/1/name", "/2/name",
            ])
        #expect(
            try server.send("POST", "/v1/prayer-lists", #"[{"name":"Good"},{"id":1,"name":"Taken"}]"#).code
                == "id_taken")
        for bad in [
            "", "{", #"{"name":"a",}"#, #"{"name":"a","name":"b"}"#, "// c\n{}", String(repeating: "[", count: 100_000),
        ] {
            #expect(try server.send("POST", "/v1/prayer-lists", bad).code == "malformed_json")
        }
        #expect(try server.get("/v1/prayer-lists").text == before)
    }

    @Test func childrenInsideAParentAreMatchedCreatedAndRemoved() throws {
        let server = try Sandbox().api()
        let original = try server.get("/v1/prayer-lists/1")
        #expect(try server.send("PUT", "/v1/prayer-lists/1", original.text).etag == original.etag)
        #expect(
            try server.send("PUT", "/v1/prayer-lists/1", #"{"name":"Dawn"}"#).json.means(
                original.json.setting("name", to: "Dawn")))

        let body = #"{"prayerSubjects":[{"id":1,"name":"Kin"},{"name":"New"}]}"#
        #expect(try server.send("PATCH", "/v1/prayer-lists/1", body).status == 428)
        #expect(try server.send("PATCH", "/v1/prayer-lists/1", body, ["If-Match": original.etag]).status == 412)
        let subjects = try #require(
            try server.send("PATCH", "/v1/prayer-lists/1", body, ["If-Match": "*"]).json["prayerSubjects"])
        #expect(subjects.column("name") == ["Kin", "New"])
        #expect(subjects.column("order") == ["0", "1"])
        #expect(try server.get("/v1/prayer-lists/1/subjects/1/prayers").column("id") == ["1", "2", "3"])

        let others = try server.get("/v1/prayer-lists?id__ne=1").text
        try server.send("DELETE", "/v1/prayer-lists/1")
        #expect(try server.get("/v1/prayer-lists").text == others)
        #expect(try server.send("PUT", "/v1/prayer-lists/1", #"{"name":"Again"}"#).json["prayerSubjects"] == [])
    }

    @Test func childrenWithNoDeclaredOrderKeepTheOrderSent() throws {
        let server = try Sandbox.serving(
            #"[{"items":[{"v":1,"parts":[{}]},{"v":2}]}]"#,
            manifest: #"{"children":{"items":{"children":{"parts":{}}}}}"#)
        try server.send("PATCH", "/v1/things/1", #"{"items":[{"v":0},{"id":2,"v":2},{"id":1,"v":1}]}"#)
        #expect(
            try server.things
                == #"[{"id":1,"items":[{"id":3,"v":0,"parts":[]},{"id":2,"v":2,"parts":[]},{"id":1,"v":1,"parts":[{"id":1}]}]}]"#
        )
    }

    @Test func tagsGuardWritesAndFollowTheBody() throws {
        let sandbox = try Sandbox()
        var server = try sandbox.serve()
        let (plain, gzip) = (
            try server.get("/v1/prayer-lists"), try server.get("/v1/prayer-lists", ["Accept-Encoding": "gzip"])
        )
        #expect(gzip.headers["content-encoding"] == "gzip")
        #expect(gzip.etag != plain.etag)
        #expect(plain.headers["vary"] == "Accept-Encoding")
        server.stop()
        server = try sandbox.serve()
        for _ in 0..<3 {
            let unchanged = try server.get("/v1/prayer-lists", ["If-None-Match": #""x", W/\#(plain.etag)"#])
            #expect(unchanged.status == 304)
            #expect(unchanged.etag == plain.etag)
            #expect(unchanged.headers["cache-control"] == "no-cache")
        }
        #expect(try server.send("POST", "/v1/prayer-lists", "[]", ["If-Match": gzip.etag]).status == 201)
        try server.send("PATCH", "/v1/prayer-lists/1/subjects/1/prayers/1", #"{"name":"Changed"}"#)
        #expect(try server.get("/v1/prayer-lists", ["If-None-Match": plain.etag]).text.contains("Changed"))

        let tag = try server.get("/v1/countries/FR").etag
        let puts = try ["A", "B"].map {
            try server.send("PUT", "/v1/countries/FR", #"{"name":"\#($0)","continent":"Europe"}"#, ["If-Match": tag])
        }
        #expect(puts.map(\.status) == [200, 412])
        #expect(try server.send("PUT", "/v1/countries/FR", "{}", ["If-None-Match": "*"]).status == 412)
        #expect(try server.send("PUT", "/v1/countries/ZZ", "{}", ["If-Match": "*"]).status == 412)
    }

    @Test func idempotencyKeyReplaysAcrossRestarts() throws {
        let sandbox = try Sandbox(things: "[]")
        var server = try sandbox.serve("seeds")
        let first = try server.send("POST", "/v1/things", #"{"v":1}"#, ["Idempotency-Key": "k"])
        server.stop(signal: SIGKILL)
        server = try sandbox.serve("seeds")
        let again = try server.send("POST", "/v1/things", #"{"v":1}"#, ["Idempotency-Key": "k"])
        #expect(again.status == 201)
        #expect(again.text == first.text)
        #expect(again.headers["location"] == "/v1/things/1")
        #expect(
            try server.send("POST", "/v1/things", #"{"v":2}"#, ["Idempotency-Key": "k"]).code
                == "idempotency_key_reused")
        #expect(try server.things == #"[{"id":1,"v":1}]"#)
    }

    @Test func uniqueValuesAndIDsAreComparedExactly() throws {
        let manifest = #"{"fields":{"mail":{"type":"string","unique":true}}}"#
        let server = try Sandbox.serving(#"[{"id":7,"mail":"a"},{"id":"a/b é","mail":"b"}]"#, manifest: manifest)
        #expect(try server.send("POST", "/v1/things", #"{"mail":"a"}"#).code == "value_taken")
        #expect(try server.send("PATCH", "/v1/things/a%2Fb%20%C3%A9", #"{"mail":"a"}"#).code == "value_taken")
        #expect(try server.send("POST", "/v1/things", #"{"id":"7"}"#).code == "id_taken")
        #expect(
            try server.send("POST", "/v1/things", #"[{"id":"A/B é","mail":"A"},{"id":9223372036854775807},{},{}]"#)
                .column("id") == ["A/B é", "9223372036854775807", "1000000001", "1000000002"])
    }

    @Test func openCollectionGainsFieldsAndKeepsTypes() throws {
        let server = try Sandbox.serving(#"[{"id":"a","n":1,"at":{"city":"x"},"mixed":1},{"id":"b","mixed":"y"}]"#)
        #expect(
            try server.send("POST", "/v1/things", #"{"id":3,"n":"1","at":{"city":2},"$key":1}"#).pointers == [
                "/id", "/n", "/at/city", "/$key",
            ])
        #expect(try server.get("/v1/things?extra=1").status == 400)
        #expect(
            try server.send("POST", "/v1/things", #"{"n":1.50,"mixed":[],"extra":1}"#).text
                == #"{"id":"1","n":1.50,"mixed":[],"extra":1}"#)
        #expect(try server.ids("extra=1") == ["1"])
    }

    @Test func tokensDecideWhoMayDoWhat() throws {
        let reader = "the-read-token-for-tests"
        let manifest =
            #"{"collections":{"open":{"cacheSeconds":60},"fixed":{"readOnly":true},"hidden":{"private":true}}}"#
        let sandbox = try Sandbox(["seeds/seedbed.json": manifest, "seeds/hidden.json": #"[{"id":1}]"#])
        let server = try sandbox.serve("seeds", environment: ["SEEDBED_READ_TOKEN": reader])
        func statuses(_ method: String, _ target: String) throws -> [Int] {
            try [Sandbox.token, Sandbox.token, reader, "wrong", nil].map {
                try server.send(method, target, method == "POST" ? "{}" : nil, token: $0).status
            }
        }
        #expect(try statuses("POST", "/v1/open") == [201, 201, 403, 401, 401])
        #expect(try statuses("POST", "/v1/fixed") == [405, 405, 405, 405, 405])
        for target in ["/v1/hidden", "/v1/hidden/1", "/v1/_changes/hidden", "/v1/_snapshots/hidden", "/metrics"] {
            #expect(try statuses("GET", target) == [200, 200, 200, 401, 401], "\(target)")
            #expect(try server.get(target, token: reader).headers["cache-control"] == "private, no-store")
        }
        for target in ["/v1", "/openapi.yaml", "/v1/hiden"] {
            #expect(try server.get(target, token: reader).text.contains("hidden"))
            #expect(try !server.get(target).text.contains("hidden"))
        }
        #expect(try server.get("/v1/open").headers["cache-control"] == "max-age=60")
        #expect(try server.send("OPTIONS", "/v1/fixed").headers["allow"] == "GET, HEAD, OPTIONS")
        #expect(try server.send("PUT", "/v1/open").headers["allow"] == "GET, HEAD, POST, PATCH, DELETE, OPTIONS")

        let client = try RawClient(port: server.port)
        try client.send("POST /v1/open HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n")
        #expect(try client.read().status == 401)
    }

    @Test func readAfterAnAnsweredWriteSeesIt() throws {
        let server = try Sandbox(things: #"[{"id":1,"n":0}]"#).serve("seeds")
        let (isDone, readers) = (Locked(false), DispatchGroup())
        for _ in 0..<3 {
            DispatchQueue(label: "reader").async(group: readers) {
                let client = try? RawClient(port: server.port)
                while !isDone.current { _ = try? client?.request("GET", "/v1/things/1") }
            }
        }
        defer {
            isDone.withLock { $0 = true }
            readers.wait()
        }
        for number in 1...100 {
            try server.send("PATCH", "/v1/things/1", #"{"n":\#(number)}"#)
            try #require(try server.get("/v1/things/1").json["n"] == JSON(number))
        }
    }
}
