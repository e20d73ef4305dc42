import SeedbedBase
import SeedbedJSON
import SeedbedSeeding
import TestSupport
import Testing

@testable import SeedbedStore

/// Reads, writes and builds that overlap, in the orders that threads could give them.
@Suite struct ColumnSnapshotTests {
    let sandbox: Sandbox
    let store: Store
    let folder: ColumnFolder

    init() throws {
        sandbox = try Sandbox(["things.json": JSON(elements: (1...2000).map { ["v": JSON($0)] }).description])
        let seeds = try SeedReader.read(SeedFolder(path: sandbox.path))
        _ = try Store.make(at: "\(sandbox.path)/store.db", environment: .silent) { try seeds.apply(in: $0) }
        store = try Store.live(at: "\(sandbox.path)/store.db", environment: .silent)
        folder = ColumnFolder(path: "\(sandbox.path)/columns")
    }

    func things(in transaction: Transaction) throws -> RecordScope {
        try #require(try transaction.records(of: "things"))
    }

    func build(afterBlock: () -> Void = {}) throws {
        var build = try store.read { transaction in
            let records = try things(in: transaction)
            return try ColumnBuild(of: records, in: store, from: folder["things"].snapshot(of: records), demanded: [])
        }
        try build.write(to: folder["things"].path) { _ in
            afterBlock()
            return true
        }
    }

    func delete(_ id: Int) throws {
        try store.write { transaction in
            let records = try things(in: transaction)
            try RowWriter(records).delete(keys: [#require(try records.row(id: ByteSlice("\(id)".utf8))).key])
        }
    }

    /// How many records have a `v`, and whether columns said so.
    func count(in transaction: Transaction) throws -> (Int, Bool) {
        transaction.columnFolder = folder
        let (records, scans) = (try things(in: transaction), folder.counts.current.scans)
        let count = try QueryExecutor(Query([(Bytes("v__gt".utf8), Bytes("0".utf8))], over: records), over: records)
            .count()
        return (count, folder.counts.current.scans > scans)
    }

    @Test func anOlderReadSeesNeitherLaterChangesNorALaterFile() throws {
        try build()
        try store.read { older in
            try delete(7)
            #expect(try store.read(count) == (1999, true))
            #expect(try count(in: older) == (2000, true))
            try build()
            #expect(try count(in: older) == (2000, false))
            #expect(try store.read(count) == (1999, true))
        }
    }

    @Test func writesDuringABuildCountOnce() throws {
        var deleted = 0
        try build {
            deleted += 1
            try? delete(deleted)
            try? delete(2001 - deleted)
        }
        #expect(deleted > 2)
        #expect(try store.read(count) == (2000 - deleted * 2, true))
    }

    @Test func noChangedByteChangesAnAnswer() throws {
        try build()
        let name = String(folder["things"].path.dropFirst(sandbox.path.count + 1))
        let whole = try sandbox.bytes(name)
        var random = SeededRandom(seed: 1)
        var refusals = 0
        for _ in 0..<150 {
            var bytes = whole
            bytes[random.number(below: bytes.count)] ^= 1 << random.number(below: 8)
            folder["things"].forget()
            try sandbox.write(name, bytes: bytes)
            do { #expect(try store.read(count).0 == 2000) } catch is ColumnFile.Damaged { refusals += 1 }
        }
        #expect(refusals > 0)
    }

    @Test func textIsFoundAtEveryPlace() {
        var random = SeededRandom(seed: 1)
        for _ in 0..<500 {
            let text = (0..<random.number(below: 200)).map { _ in random.pick([1, 1, 1, 2, 3] as Bytes) }
            let sought = (0...random.number(below: 6)).map { _ in random.pick([1, 2, 3] as Bytes) }
            let start = random.number(below: text.count + 1)
            let expected = text.indices.dropFirst(start).first { text[$0...].starts(with: sought) }
            #expect(text.withView { TextFinder(for: sought).firstIndex(in: $0, from: start) } == expected)
        }
    }
}
