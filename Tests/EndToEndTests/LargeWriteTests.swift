import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

/// Writes that are planned outside the write transaction.
@Suite struct LargeWriteTests {
    private let text = String(repeating: "x", count: 400_000)

    @Test func noEditIsLostBetweenPlanningAndStoring() throws {
        let server = try Sandbox.serving(#"[{"id":1,"text":"\#(text)"}]"#, manifest: #"{"children":{"notes":{}}}"#)
        let statuses = Locked<Set<Int>>([])
        DispatchQueue.concurrentPerform(iterations: 4) { client in
            for round in 0..<10 {
                let answers = [
                    try? server.send("PATCH", "/v1/things/1", #"{"key-\#(client)-\#(round)":1}"#),
                    try? server.send("POST", "/v1/things/1/notes", "{}"),
                    try? server.send("POST", "/v1/things", #"{"small-\#(client)-\#(round)":1}"#),
                ]
                statuses.withLock { $0.formUnion(answers.map { $0?.status ?? 0 }) }
            }
        }
        #expect(statuses.current == [200, 201])
        let record = try server.get("/v1/things/1").json
        #expect(record.members.count { $0.key.utf8.text.hasPrefix("key-") } == 40)
        #expect(record["notes"]?.elements.count { _ in true } == 40)
        for client in 0..<4 {
            for round in 0..<10 {
                #expect(try server.ids("key-\(client)-\(round)=1") == ["1"])
                #expect(try server.ids("small-\(client)-\(round)=1").count == 1)
            }
        }
    }

    @Test func repeatIsAnsweredAsBeforeThoughItsTagIsStale() throws {
        let server = try Sandbox.serving(#"[{"id":1}]"#)
        let headers = ["If-Match": try server.get("/v1/things/1").etag, "Idempotency-Key": "one"]
        let body = #"{"text":"\#(text)"}"#
        let first = try server.send("PUT", "/v1/things/1", body, headers)
        #expect(first.status == 200)
        #expect(try server.send("PUT", "/v1/things/1", body, headers).body == first.body)
        #expect(try server.send("PUT", "/v1/things/1", body, headers.filter { $0.key == "If-Match" }).status == 412)
    }

    @Test func refusalsAreThoseOfSmallWrites() throws {
        let server = try Sandbox.serving(#"[{"id":1,"size":2}]"#)
        #expect(try server.send("POST", "/v1/things", #"{"text":"\#(text)","size":"a"}"#).pointers == ["/size"])
        #expect(try server.send("POST", "/v1/things", #"{"text":"\#(text)","id":1}"#).code == "id_taken")
        #expect(try server.send("POST", "/v1/things", #"{"text":"\#(text)"#).code == "malformed_json")
        #expect(try server.things == #"[{"id":1,"size":2}]"#)
    }
}
