import Foundation
import SeedbedBase
import TestSupport
import Testing

@Suite(.serialized, .enabled(if: works("test -d /proc/self"), "These read /proc.")) struct ExhaustionTests {
    @Test(
        .enabled(if: works("mkdir d; unshare -rm mount -t tmpfs none d"), "A small file system cannot be mounted here.")
    )
    func fullDiskRefusesWritesAndRecovers() throws {
        let sandbox = try Sandbox(count: 10)
        let mount = #"mount -t tmpfs -o size=3m none data; head -c 2000000 /dev/zero > data/filler; exec "$@""#
        let server = try sandbox.serve(through: #"mkdir data; exec unshare -rm sh -ec '\#(mount)' sh "$@""#)
        let record = #"{"name":"\#(String(repeating: "x", count: 50_000))"}"#
        let statuses = try (0..<40).map { _ in try server.send("POST", "/v1/things", record).status }
        let stored = statuses.count { $0 == 201 }
        #expect(Set(statuses) == [201, 507])
        #expect(try server.count() == 10 + stored)
        #expect(try server.get("/v1/things/1").status == 200)
        #expect(try server.get("/v1/things").column("id").count == 10 + stored)

        try sandbox.shell("rm /proc/\(server.child.id)/cwd/data/filler")
        #expect(try server.send("POST", "/v1/things", record).status == 201)
        #expect(try server.count() == 11 + stored)
    }

    @Test func connectionsLeaveDescriptorsForTheStore() throws {
        let server = try Sandbox(count: 10).serve(through: #"ulimit -n 96; exec "$@" --workers 2"#)
        let idle = try (0..<150).map { _ in try RawClient(port: server.port) }
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
        #expect(try server.get("/v1/things/11").status == 200)
        #expect(idle.count { $0.hasInput(within: 0) } > 50)
    }

    @Test(.enabled(if: ProcessInfo.processInfo.environment["TEST_SANITIZER"] == nil))
    func aGibibyteOfAddressSpaceIsEnough() throws {
        let server = try Sandbox(count: 9000).serve(through: #"ulimit -v 1048576; exec "$@" --workers 2"#)
        let unread = try (0..<scaled(20, 3600)).map { number in
            let client = try RawClient(port: server.port)
            try client.send("GET /v1/things?limit=8000&offset=\(number % 1000) HTTP/1.1\r\nHost: localhost\r\n\r\n")
            return client
        }
        try eventually("the answers") { unread.allSatisfy { $0.hasInput(within: 0) } }
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
    }

    @Test func idleConnectionsCostLittle() throws {
        let server = try Sandbox(count: 10).serve(through: #"exec "$@""#)
        let (count, before) = (scaled(400, 10_000), try server.memory)
        let clients = try (0..<count).map { _ in
            let client = try RawClient(port: server.port)
            try #require(try client.request("GET", "/v1/things/1").status == 200)
            return client
        }
        let added = try server.memory - before
        print("\(count) idle connections added \(added) KiB")
        #expect(added < 2048 + count * 18 / 10)
        #expect(try RawClient(port: server.port).request("GET", "/healthz").status == 200)
        #expect(try clients[count - 1].request("GET", "/v1/things/2").status == 200)
    }

    @Test func clientsThatDripOrNeverReadHoldNothingUp() throws {
        let sandbox = try Sandbox(count: 4000, record: #"{"name":"{n}\#(String(repeating: "x", count: 4000))"}"#)
        let server = try sandbox.serve(through: #"exec "$@" --workers 1"#)
        let stuck = try (0..<scaled(4, 100)).map { number in
            let client = try RawClient(port: server.port)
            try client.send(
                number % 2 == 0 ? "GET /v1/things?offset=\(number) HTTP/1.1\r\nHost: localhost\r\n\r\n" : "GET /v1/th")
            return client
        }
        try eventually("the downloads to start") {
            stuck.indices.allSatisfy { $0 % 2 == 1 || stuck[$0].hasInput(within: 0) }
        }
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
        #expect(try server.count() == 4001)
        #expect(try sandbox.shell("sqlite3 data/store.db 'PRAGMA wal_checkpoint(TRUNCATE)'").output == "0|0|0\n")
        #expect(try server.memory < 50 << 10)
    }

    @Test func floodOfSlowQueriesIsShedWhileQuickReadsGoOn() throws {
        let server = try Sandbox(count: scaled(30_000, 1_000_000)).serve(through: #"exec "$@""#)
        let flood = try (0..<700).map { _ in try RawClient(port: server.port, timeout: 60) }
        for (number, client) in flood.enumerated() {
            try client.send("GET /v1/things?\(slowQuery(number)) HTTP/1.1\r\nHost: localhost\r\n\r\n")
        }
        try eventually("the first refusal") { flood.suffix(100).contains { $0.hasInput(within: 0) } }
        // Checked after one read, since under a sanitizer the five seconds that a query may wait are nearly up.
        #expect(try server.get("/v1/things/51").status == 200)
        #expect(flood.contains { !$0.hasInput(within: 0) })
        let start = Date()
        for id in 1...50 { #expect(try server.get("/v1/things/\(id)").status == 200) }
        print("50 quick reads during the flood took \(Int(-start.timeIntervalSinceNow * 1000)) ms")
        let answers = try flood.filter { $0.hasInput(within: 0) }.map { try $0.read() }
        #expect(answers.contains { $0.status == 503 })
        #expect(answers.allSatisfy { $0.status == 200 || $0.headers["retry-after"] != nil })
    }

    @Test func mixedLoadKeepsMemoryFlatAndTheWALBounded() throws {
        let sandbox = try Sandbox(count: scaled(2000, 100_000))
        let server = try sandbox.serve(through: #"exec "$@""#)
        let (faults, requests) = (Locked<[String]>([]), Locked(0))
        let crowd = Crowd(8, port: server.port) { client, number, round in
            let id = 1 + (round * 7919 + number) % 2000
            let answer =
                switch (number, round % 3) {
                case (0, _): try client.request("GET", "/v1/things?q=\(round)&sort=-name&limit=20")
                case (1, 0):
                    try client.request("GET", round % 300 == 0 ? "/v1/_snapshots/things" : "/v1/_changes/things")
                case (2...4, 0): try client.write("PATCH", "/v1/things/\(id)", #"{"name":"\#(round)"}"#)
                case (2...4, 1): try client.write("PUT", "/v1/things/\(900_000 + number)", "{}")
                case (2...4, _): try client.write("DELETE", "/v1/things/\(900_000 + number)")
                default:
                    try client.request("GET", "/v1/things?id__gt=\(id)&limit=50", headers: ["Accept-Encoding": "gzip"])
                }
            requests.withLock { $0 += 1 }
            if answer.status >= 300 { faults.withLock { $0.append(answer.text) } }
        }
        let samples = try (0..<scaled(20, 6000)).map { _ in
            usleep(100_000)
            return (memory: try server.memory, wal: try OpenFile("\(sandbox.path)/data/store.db-wal").size)
        }
        crowd.stop()
        // Making a snapshot takes memory for a moment, so it is the usual level that must not rise.
        let memory = samples.map(\.memory)
        let halves = [memory.prefix(memory.count / 2), memory.suffix(memory.count / 2)].map {
            $0.sorted()[$0.count / 2]
        }
        let (peak, wal) = (memory.max() ?? 0, samples.map(\.wal).max() ?? 0)
        print(
            "\(requests.current) requests; median KiB by half \(halves), peak \(peak); the WAL peaked at \(wal >> 10) KiB"
        )
        #expect(faults.current.isEmpty)
        #expect(requests.current > 0)
        #expect(peak < 50 << 10)
        #expect(halves[1] < halves[0] + scaled(16, 4) << 10)
        #expect(wal < 128 << 20)
    }
}
