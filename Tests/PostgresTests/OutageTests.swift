import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

@Suite(.needsPostgres, .serialized) struct OutageTests {
    @Test func readOnlyCollectionsOutlastTheDatabaseAndTheRestRecover() throws {
        let cluster = try Cluster()
        let server = try Sandbox().serve("--database-url", cluster.url, "--workers", "1")
        func statuses() throws -> [Int] {
            try ["/v1/countries/FR", "/readyz", "/healthz", "/v1/users/\(Int.random(in: 1...9999))"].map {
                try server.get($0).status
            }
                + [server.send("PATCH", "/v1/countries/FR", "{}").status]
        }
        for _ in 0..<3 { #expect(try statuses() == [200, 200, 200, 200, 200]) }
        try Sandbox().shell(
            """
            psql '\(cluster.url)' -c "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
            WHERE application_name = 'seedbed' AND state = 'idle' AND query IN ('COMMIT', 'ROLLBACK')"
            """)
        #expect(try statuses() == [200, 200, 200, 200, 200])

        try cluster.stop()
        #expect(try statuses() == [503, 503, 200, 200, 503])
        try cluster.start()
        try eventually("recovery") { try statuses() == [200, 200, 200, 200, 200] }

        try cluster.frozen {
            let waiting = try (0..<20).map { _ in try RawClient(port: server.port, timeout: 30) }
            for client in waiting { try client.send("GET /v1/countries HTTP/1.1\r\nHost: localhost\r\n\r\n") }
            #expect(try server.get("/v1/users?name=User+77").column("id") == ["77"])
            #expect(waiting.allSatisfy { !$0.hasInput(within: 0) })
            #expect(try waiting.allSatisfy { try $0.read().code == "store_unavailable" })
            #expect(try statuses() == [503, 503, 200, 200, 503])
        }
        try eventually("recovery") { try statuses() == [200, 200, 200, 200, 200] }
    }

    @Test func nothingAcknowledgedIsLostBehindABalancer() throws {
        let cluster = try Cluster()
        let sandbox = try Sandbox(["seeds/things.json": "[]"])
        let replicas = try sandbox.replicas(3, "seeds", "--database-url", cluster.url)
        let nginx = try Nginx(in: sandbox) { port in
            """
            upstream replicas { \(replicas.map { "server 127.0.0.1:\($0.port);" }.joined()) }
            server { listen 127.0.0.1:\(port); location / { proxy_pass http://replicas; } }
            """
        }
        @Sendable func persist(
            _ method: String, _ target: String, _ body: String? = nil, key: String = ""
        ) throws -> JSON {
            var answer: RawClient.Answer?
            try eventually("an answer to \(target)", within: 60) {
                let headers = Sandbox.writer.merging(["Idempotency-Key": key]) { $1 }
                answer = try? RawClient(port: nginx.port).request(method, target, headers: headers, body: body)
                return ![502, 503].contains(answer?.status ?? 502)
            }
            guard let answer, answer.status < 300 else { throw Failure(answer?.text ?? "") }
            return answer.body.isEmpty ? .null : try answer.json
        }

        let acknowledged = Locked<(records: Set<JSON>, count: Int)>(([], 0))
        let writers = Repeaters(6) { thread, round in
            let name = "\(thread)-\(round)"
            var record: JSON? = try persist("POST", "/v1/things", #"{"name":"\#(name)"}"#, key: name)
            let path = "/v1/things/\(record?["id"] ?? .null)"
            if round % 3 == 1 { record = try persist("PATCH", path, #"{"seen":true}"#, key: "patch \(name)") }
            if round % 3 == 2 { (_, record) = (try persist("DELETE", path, key: "delete \(name)"), nil) }
            acknowledged.withLock {
                if let record { $0.records.insert(record) }
                $0.count += 1
            }
        }
        let copies = (0..<2).map { _ in Locked<(records: [JSON: JSON], since: String)>(([:], "")) }
        @Sendable func sync(_ index: Int) throws -> Bool {
            try copies[index].withLock { copy in
                let page = try persist("GET", "/v1/_changes/things?limit=\(5 + 50 * index)\(copy.since)")
                for record in (page["upserts"] ?? []).elements { copy.records[record["id"] ?? .null] = record }
                for id in (page["deletes"] ?? []).elements { copy.records[id] = nil }
                copy.since = "&since=\(page["next"]?.string ?? "")"
                return page["more"] == JSON(true)
            }
        }
        let syncers = Repeaters(copies.count) { thread, _ in _ = try sync(thread) }
        func letWritesPass() throws {
            let goal = acknowledged.current.count + 100
            try eventually("more writes", within: 60) { acknowledged.current.count >= goal }
        }
        try letWritesPass()
        replicas[0].stop(signal: SIGKILL)
        try letWritesPass()
        try cluster.stop()
        try cluster.start()
        try letWritesPass()
        writers.stop()
        syncers.stop()

        for replica in replicas[1...2] {
            try eventually("recovery") { try replica.get("/readyz").status == 200 }
            #expect(try Set(replica.get("/v1/things").json.elements) == acknowledged.current.records)
        }
        for index in copies.indices {
            while try sync(index) {}
            #expect(Set(copies[index].current.records.values) == acknowledged.current.records)
        }
    }
}
