import Foundation
import SeedbedBase
import SeedbedClient
import TestSupport
import Testing

@Suite struct LocalCopyTests {
    struct Named: Codable, Equatable { let name: String }

    @Test func aBundledPageNeedsOnlyTheDifference() async throws {
        let fixture = try Fixture()
        try fixture.sandbox.write("bundled", fixture.server.get("/v1/_changes/items").text)
        let copy = try await fixture.copy(bundled: "bundled")
        #expect(await copy.records.map(\.id) == ["a", "b", "c"])
        #expect(try await !copy.sync())
        #expect(fixture.proxy.seen.map { $0.target.contains("since=") } == [true])

        // Two spellings of é, which are two ids.
        for id in ["\u{E9}", "e\u{301}", "\"],:\\"] { try await fixture.items.create(Item(id: id, name: "New")) }
        try await fixture.items.put("b", Item(id: "b", name: "Beech"))
        try await fixture.items.delete("c")
        #expect(try await copy.sync())
        #expect(await copy.records.map(\.name) == ["Ash", "Beech", "New", "New", "New"])
        #expect(await copy.record("b")?.name == "Beech")
        #expect(try await fixture.copy().records == copy.records)
        #expect(try fixture.sandbox.read("app/copy").contains(#""secret":9007199254740993,"price":0.10"#))
    }

    @Test(arguments: [("_id", #""_id":{"$oid":"ID"}"#), ("meta.code", #""meta":{"code":"ID"}"#)])
    func idsMayBeWrappedOrNested(field: String, member: String) async throws {
        let records = ["a", "b"].map { #"{\#(member.replacing("ID", with: $0)),"name":"\#($0)"}"# }
        let fixture = try Fixture(["trees.json": "[\(records.joined(separator: ","))]"], flags: ["--id", field])
        let trees = fixture.client.records("trees", as: Named.self)
        let copy = try await Seedbed.LocalCopy(of: trees, file: fixture.file("copy"), idField: field)
        try await copy.sync()
        try await trees.delete("a")
        try await copy.sync()
        #expect(await copy.records.map(\.name) == ["b"])
    }

    @Test func aBundledArrayIsReplacedByTheFirstSync() async throws {
        let fixture = try Fixture(
            ["trees.json": #"[{"code":7,"name":"Ash"},{"code":8,"name":"Oak"}]"#], flags: ["--id", "code"])
        try fixture.sandbox.write("bundled", #"[{"name":"No id"}, {"code":9,"name":"Gone"}]"#)
        let (trees, file) = (fixture.client.records("trees", as: Named.self), fixture.file("copy"))
        await #expect(throws: Seedbed.Failure.self) { try await Seedbed.LocalCopy(of: trees, file: file).sync() }
        let copy = try await Seedbed.LocalCopy(of: trees, file: file, bundled: fixture.file("bundled"), idField: "code")
        #expect(await copy.records.map(\.name) == ["No id", "Gone"])
        try await copy.sync()
        let token = try await trees.changes(since: nil).next
        try await trees.delete(7)
        try await copy.sync()
        #expect(await copy.records.map(\.name) == ["Oak"])
        #expect(try await trees.changes(since: token).deletes == ["7"])
    }

    @Test func aFailedSyncChangesNothing() async throws {
        let fixture = try Fixture()
        let copy = try await fixture.copy(pageSize: 1)
        try await copy.sync()
        let (records, saved) = (await copy.records, try fixture.sandbox.bytes("app/copy"))
        for id in ["a", "b"] { try await fixture.items.delete(id) }
        func expectFailure(_ sync: () async throws -> Bool) async throws {
            await #expect(throws: (any Error).self) { try await sync() }
            #expect(await copy.records == records)
            #expect(try fixture.sandbox.bytes("app/copy") == saved)
        }
        fixture.proxy.script(.pass, .cut(after: 9), .cut(after: 9), .cut(after: 9))
        try await expectFailure(copy.sync)
        fixture.proxy.script(.refuse(410), .pass, .refuse(500))
        try fixture.server.send("PUT", "/v1/items/nameless", "{}")
        try await expectFailure(copy.sync)
        fixture.proxy.script(.pass, .stall(after: 9))
        let task = Task { try await copy.sync() }
        try await until { fixture.proxy.seen.count == 2 }
        task.cancel()
        try await expectFailure { try await task.value }
        let failure = await #expect(throws: Seedbed.Failure.self) { try await copy.sync() }
        #expect(failure?.localizedDescription.contains("nameless") == true)
        try await fixture.items.delete("nameless")
        try await copy.sync()
        #expect(await copy.records.map(\.id) == ["c"])
    }

    @Test func aDamagedFileFallsBackAndHeals() async throws {
        let fixture = try Fixture()
        try fixture.sandbox.write("bundled", #"[{"id":"z","name":"Bundled"}]"#)
        try await fixture.copy().sync()
        let saved = try fixture.sandbox.read("app/copy")
        for count in 0..<saved.count {
            try fixture.sandbox.write("app/copy", String(saved.prefix(count)))
            #expect(try await fixture.copy(bundled: "bundled").records.map(\.id) == ["z"])
        }
        try fixture.sandbox.write("app/copy", saved.replacingOccurrences(of: #""next":""#, with: #""next":"garbled"#))
        try await fixture.items.delete("a")
        let copy = try await fixture.copy()
        #expect(await copy.records.count == 3)
        try await copy.sync()
        #expect(await copy.records.map(\.id) == ["b", "c"])
    }

    @Test func overlappingSyncsTakeTurns() async throws {
        let fixture = try Fixture()
        let copy = try await fixture.copy()
        let tasks = (1...5).map { _ in Task { try await copy.sync() } }
        var changes = 0
        for task in tasks where try await task.value { changes += 1 }
        #expect(changes == 1)
        #expect(fixture.proxy.seen.count == 2 + 4)
    }

    @Test func peopleAreNeverMixed() async throws {
        let fixture = try Fixture(nil)
        let signedIn = Locked(try fixture.jwt("first"))
        let (first, second) = (
            fixture.client.person("first") { _ in signedIn.current },
            fixture.client.person("sécond") { _ in signedIn.current }
        )
        func open(_ person: Seedbed) async throws -> Seedbed.LocalCopy<Named> {
            try await Seedbed.LocalCopy(of: person.records("prayer-lists", as: Named.self), file: fixture.file("copy"))
        }
        try await first.records("prayer-lists", as: Named.self).create(Named(name: "Private"))
        let copy = try await open(first)
        try await copy.sync()
        #expect(try await open(first).records.last?.name == "Private")
        #expect(try await open(fixture.client).records.isEmpty)

        let other = try fixture.jwt("sécond")
        signedIn.withLock { $0 = other }
        await #expect(throws: Seedbed.Failure.wrongPerson) { try await copy.sync() }
        let theirs = try await open(second)
        #expect(await theirs.records.isEmpty)
        try await theirs.sync()
        let starter = await Array(copy.records.dropLast())
        #expect(await theirs.records == starter)
        try await second.records("prayer-lists", as: Named.self).create(Named(name: "Erased"))
        try await theirs.sync()
        try await second.erasePerson()
        try await theirs.sync()
        #expect(await theirs.records == starter)
    }

    /// Writes, resets and broken connections fall between the pages of a sync, and the app is relaunched at times.
    @Test(arguments: 1...3) func theCopyConverges(seed: Int) async throws {
        let fixture = try Fixture()
        let random = Locked(SeededRandom(seed: seed))
        @Sendable func roll(_ limit: Int) -> Int { random.withLock { $0.number(below: limit) } }
        @Sendable func write() throws {
            let target = "/v1/items/k\(roll(12))"
            switch roll(30) {
            case 0: #expect(try fixture.server.send("POST", "/v1/_seed?reset=true").status == 200)
            case 1..<10: try fixture.server.send("DELETE", target)
            default: #expect(try fixture.server.send("PUT", target, #"{"name":"N\#(roll(999))"}"#).status < 300)
            }
        }
        var (copy, successes) = (try await fixture.copy(), 0)
        for _ in 1...40 {
            for _ in 0..<roll(6) { try write() }
            fixture.proxy.follow { _ in
                if roll(2) == 0 { try write() }
                return roll(12) == 0 ? .refuse(500) : roll(7) == 0 ? .cut(after: roll(40)) : .pass
            }
            let before = await copy.records
            if (try? await copy.sync()) == nil {
                #expect(await copy.records == before)
            } else {
                successes += 1
                let stored = try JSONDecoder().decode([Item].self, from: Data(fixture.server.get("/v1/items").body))
                #expect(await copy.records.sorted { $0.id < $1.id } == stored.sorted { $0.id < $1.id })
            }
            if roll(3) == 0 { copy = try await fixture.copy() }
        }
        fixture.proxy.script()
        #expect((10..<40).contains(successes))
    }
}
