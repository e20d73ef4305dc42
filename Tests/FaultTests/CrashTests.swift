import Foundation
import SeedbedBase
import TestSupport
import Testing

@Suite(.serialized) struct CrashTests {
    @Test func killsDuringWritesLoseNothingAcknowledged() throws {
        let sandbox = try Sandbox(count: 0)
        var random = SeededRandom(seed: 1)
        for kill in 0..<scaled(4, 600) {
            let server = try sandbox.serve(through: #"exec "$@""#)
            let acknowledged = Locked<[String]>([])
            let crowd = Crowd(6, port: server.port) { client, number, round in
                let name = "\(number)-\(round)"
                let record = #"{"kill":\#(kill),"name":"\#(name)"}"#
                if try client.write("POST", "/v1/things", "[\(record),\(record)]").status == 201 {
                    acknowledged.withLock { $0.append(name) }
                }
            }
            let wanted = 1 + random.number(below: 60)
            try eventually("writes") { acknowledged.current.count >= wanted }
            server.stop(signal: SIGKILL)
            crowd.stop()
            let after = try sandbox.serve(through: #"exec "$@""#)
            let stored = Dictionary(grouping: try after.get("/v1/things?kill=\(kill)").column("name")) { $0 }
            try #require(acknowledged.current.allSatisfy { stored[$0] != nil })
            try #require(stored.values.allSatisfy { $0.count == 2 })
            try #require(try sandbox.run("check", "data").status == 0)
        }
    }

    @Test(arguments: [false, true])
    func killedSeedingOrUpgradeIsWholeOrAbsent(isUpgrade: Bool) throws {
        let count = 5000
        let sandbox = try Sandbox(count: count, record: #"{"id":"{n}","v":0}"#)
        var random = SeededRandom(seed: 2)
        var (duration, interrupted) = (0.0, 0)
        for round in 0...scaled(4, 200) + 1 {
            if !isUpgrade { try sandbox.shell("rm -rf data") }
            try sandbox.generate(count, #"{"id":"{n}","v":\#(round)}"#)
            let (start, child) = (Date(), try sandbox.start([Sandbox.executable, "seed", "seeds", "--data", "data"]))
            guard round > 1 else {
                try #require(child.finish().status == 0)
                duration = -start.timeIntervalSinceNow
                continue
            }
            Thread.sleep(forTimeInterval: round == 2 ? 0 : .random(in: 0...duration, using: &random))
            if child.finish(signal: SIGKILL).status != 0 { interrupted += 1 }
            let server = try sandbox.serve(through: #"exec "$@""#)
            try #require(try server.count() == count)
            try #require(try [count, isUpgrade ? 0 : count].contains(server.count("v=\(round)")))
            try #require(try sandbox.run("check", "data").status == 0)
            try #require(try !sandbox.shell("ls -A data").output.contains("partial"))
        }
        #expect(interrupted > 0)
    }

    /// A kill cannot tell a synced write from one in the page cache; the order of the system calls can.
    @Test(.enabled(if: works("strace -o /dev/null true"), "strace cannot run here."))
    func syncComesBeforeTheAnswer() throws {
        let sandbox = try Sandbox(count: 0)
        let server = try sandbox.serve(
            through: #"exec strace -D -f -y -e trace=fsync,fdatasync,write,sendto,pwrite64 -o trace "$@""#)
        for _ in 0..<5 { try server.send("POST", "/v1/things", "{}") }
        try eventually("the trace") { try sandbox.read("trace").components(separatedBy: "201 Created").count == 6 }
        var (events, syncing): (String, Set<Substring>) = ("", [])
        for line in try sandbox.read("trace").split(separator: "\n") {
            let thread = line.prefix { $0 != " " }
            if line.contains("201 Created") { events += "A" }
            if line.contains("pwrite64") && line.contains("-wal>") { events += "w" }
            if line.contains("sync(") && line.contains("-wal>") { syncing.insert(thread) }
            if line.hasSuffix("= 0"), syncing.remove(thread) != nil { events += "s" }
        }
        let beforeEachAnswer = events.split(separator: "A", omittingEmptySubsequences: false).dropLast()
        #expect(beforeEachAnswer.count == 5, "\(events)")
        #expect(beforeEachAnswer.allSatisfy { $0.hasSuffix("ws") }, "\(events)")
    }
}
