import Foundation
import SeedbedBase
import SeedbedClient
import TestSupport
import Testing

@Suite struct CopyFileTests {
    private static let separator: UInt8 = 0x1E
    private let fixture: Fixture

    /// Enough records for several syncs to be added before the file is written whole.
    init() throws {
        let records = (0..<30).map { #"{"id":"k\#($0)","name":"Tree \#($0)","note":"Planted in the first year"}"# }
        fixture = try Fixture(["items.json": "[\(records.joined(separator: ","))]"])
    }

    private func open() async throws -> Seedbed.LocalCopy<Item> { try await fixture.copy(pageSize: 100) }
    private func saved() throws -> Bytes { try fixture.sandbox.bytes("app/copy") }

    private func rename(_ id: String, to name: String, andSync copy: Seedbed.LocalCopy<Item>) async throws {
        try await fixture.items.put(id, Item(id: id, name: name))
        try await copy.sync()
    }

    private func records(in bytes: some Sequence<UInt8>) async throws -> [Item] {
        try fixture.sandbox.write("other", bytes: Bytes(bytes))
        return try await Seedbed.LocalCopy(of: fixture.items, file: fixture.file("other")).records
    }

    @Test func syncsAreAddedUntilTheyOutgrowTheRest() async throws {
        try await open().sync()
        var (before, rewrites) = (try saved(), 0)
        let first = before.count
        for round in 1...30 {
            try await rename("k1", to: "Round \(round)", andSync: open())
            let after = try saved()
            if !after.starts(with: before) { rewrites += 1 }
            #expect(after.count <= 2 * first)
            #expect(try await open().record("k1")?.name == "Round \(round)")
            before = after
        }
        #expect((1...4).contains(rewrites))
    }

    @Test func aTornSyncIsIgnoredAndHeals() async throws {
        let copy = try await fixture.copy()
        try await copy.sync()
        var states = [(size: try saved().count, records: await copy.records)]
        for round in 1...2 {
            for id in ["k\(round)", "k1\(round)"] { try await fixture.items.delete(id) }
            try await rename("new\(round)", to: "New", andSync: copy)
            states.append((try saved().count, await copy.records))
        }
        let whole = try saved()
        for size in states[0].size...whole.count {
            let expected = states.last { $0.size <= size }?.records
            #expect(try await records(in: whole[..<size]) == expected)
            let holed = whole[..<size] + whole[size...].prefix(1).map { _ in 0 } + whole[size...].dropFirst()
            let found = try await records(in: holed)
            // With no separator, the page before it has no end.
            if !whole[size...].starts(with: [Self.separator]) { #expect(found == expected) }
            #expect(found.isEmpty || states.contains { $0.records == found })
        }
        try fixture.sandbox.write("app/copy", bytes: whole.dropLast(9))
        try await open().sync()
        #expect(try await open().records == copy.records)
    }

    @Test func aFileWithAdditionsCanBeBundled() async throws {
        struct Strict: Decodable { let note: String }
        let copy = try await open()
        try await copy.sync()
        try await rename("k1", to: "No note", andSync: copy)
        try await fixture.items.delete("k1")
        try await copy.sync()
        #expect(try saved().count { $0 == Self.separator } == 2)
        // The record that a Strict cannot hold is still in the file, but it has been deleted.
        let other = try await Seedbed.LocalCopy(
            of: fixture.client.records("items", as: Strict.self), file: fixture.file("other"),
            bundled: fixture.file("app/copy"))
        #expect(await other.records.count == 29)
        #expect(try await !other.sync())
    }

    @Test func aFileWithNoVersionLoads() async throws {
        let token = try await fixture.items.changes(since: nil).next
        try fixture.sandbox.write(
            "app/copy",
            """
            {"deletes":[],"label":[null,"items"],"more":false,"next":"\(token)","upserts":[{
              "id": "old", "name": "Old"
            }]}
            """)
        let copy = try await open()
        for name in ["Written whole", "Added"] { try await rename("k1", to: name, andSync: copy) }
        #expect(try await open().records.map(\.name) == ["Old", "Added"])
    }

    @Test func aFileThatCannotBeWrittenChangesNothing() async throws {
        let copy = try await open()
        try await copy.sync()
        let before = await copy.records
        try FileManager.default.removeItem(at: fixture.file("app"))
        try fixture.sandbox.write("app", "In the folder's place")
        await #expect(throws: CocoaError.self) { try await rename("k1", to: "Elm", andSync: copy) }
        #expect(await copy.records == before)
        try FileManager.default.removeItem(at: fixture.file("app"))
        try await copy.sync()
        #expect(try await open().record("k1")?.name == "Elm")
    }

    /// Two processes can both find the file as they left it, and then both add to it.
    @Test func theLoserOfARaceIsIgnored() async throws {
        try await open().sync()
        let (base, slow, fast) = (try saved(), try await open(), try await open())
        try await rename("k1", to: "Earlier", andSync: slow)
        let late = try saved().dropFirst(base.count)
        try fixture.sandbox.write("app/copy", bytes: base)
        try await rename("k1", to: "Later", andSync: fast)
        try fixture.sandbox.write("app/copy", bytes: saved() + late)
        #expect(try await open().records == fast.records)
        try await rename("k2", to: "Afterwards", andSync: slow)
        #expect(try await open().records == slow.records)
    }

    /// Two copies share the file, which is cut short at times.
    @Test(arguments: 1...3) func theFileAlwaysHoldsAStateThatWas(seed: Int) async throws {
        var random = SeededRandom(seed: seed)
        var copies = [try await fixture.copy(pageSize: 3), try await fixture.copy(pageSize: 3)]
        var (history, additions): (Set<[Item]>, Int) = ([[]], 0)
        for round in 1...60 {
            for _ in 0...random.number(below: 5) {
                let target = "/v1/items/k\(random.number(below: 40))"
                let isDeletion = random.chance(oneIn: 3)
                try fixture.server.send(
                    isDeletion ? "DELETE" : "PUT", target, isDeletion ? nil : #"{"name":"\#(round)"}"#)
            }
            let index = random.chance(oneIn: 5) ? 1 : 0
            let hasChanged = try await copies[index].sync()
            let stored = try JSONDecoder().decode([Item].self, from: Data(fixture.server.get("/v1/items").body))
            for id in (0..<40).map({ "k\($0)" }) {
                #expect(await copies[index].record(id) == stored.first { $0.id == id })
            }
            let records = await copies[index].records
            #expect(records.sorted { $0.id < $1.id } == stored.sorted { $0.id < $1.id })
            if hasChanged { #expect(try await open().records == records) }
            history.insert(records)
            if try saved().contains(Self.separator) { additions += 1 }
            if random.chance(oneIn: 6) {
                try fixture.sandbox.write("app/copy", bytes: saved().dropLast(random.number(below: 400)))
                #expect(history.contains(try await open().records))
            }
            if random.chance(oneIn: 6) { copies[index] = try await fixture.copy(pageSize: 3) }
        }
        #expect(additions > 10)
    }

    @Test func aRecordThatComesBackBetweenPagesGoesLast() async throws {
        let copy = try await fixture.copy(pageSize: 1)
        try await copy.sync()
        try await fixture.items.delete("k0")
        for id in ["brief", "k5"] { try await fixture.items.put(id, Item(id: id, name: "Changed")) }
        fixture.proxy.follow { [server = fixture.server, proxy = fixture.proxy] _ in
            if proxy.seen.count == 3 {
                try server.send("PUT", "/v1/items/k0", #"{"name":"Back"}"#)
                try server.send("DELETE", "/v1/items/brief")
            }
            return .pass
        }
        try await copy.sync()
        fixture.proxy.script()
        #expect(await copy.records.map(\.id) == (1..<30).map { "k\($0)" } + ["k0"])
        #expect(try await open().records == copy.records)
    }
}
