import SeedbedBase
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore
import TestSupport
import Testing

/// Queries that overlap, in the orders that threads could give them.
@Suite struct SelectionTests {
    let sandbox: Sandbox
    let store: Store

    init() throws {
        sandbox = try Sandbox(["things.json": JSON(elements: (1...2000).map { ["v": JSON($0)] }).description])
        let seeds = try SeedReader.read(SeedFolder(path: sandbox.path))
        _ = try Store.make(at: "\(sandbox.path)/store.db", environment: .silent) { try seeds.apply(in: $0) }
        store = try Store.live(at: "\(sandbox.path)/store.db", environment: .silent)
    }

    func select(_ parameters: KeyValuePairs<String, String>, in transaction: Transaction) throws -> QueryExecutor {
        let records = try #require(try transaction.records(of: "things"))
        return try QueryExecutor(
            Query(parameters.map { (Bytes($0.utf8), Bytes($1.utf8)) }, over: records), over: records)
    }

    func ids(_ selection: QueryExecutor) throws -> [Int?] {
        var ids: [Int?] = []
        _ = try selection.page { ids.append($0.body["id"]?.integer) }
        return ids
    }

    func learn() throws {
        for _ in 0..<3 { _ = try store.read { try ids(select(["v": "0"], in: $0)) } }
        try #require(store.learnedBytes > 0)
    }

    @Test func orderLearnedDuringAQueryDoesNotPassForItsFilter() throws {
        try store.read { transaction in
            let begun = try select(["v__gt": "1998", "sort": "v", "limit": "3"], in: transaction)
            try learn()
            #expect(try ids(begun) == [1999, 2000])
        }
    }

    @Test func olderReadDoesNotUseAnOrderFromAfterIt() throws {
        try learn()
        try store.read { older in
            try store.write { transaction in
                let records = try #require(try transaction.records(of: "things"))
                try RowWriter(records).delete(key: #require(try records.row(id: ByteSlice("7".utf8))).key)
            }
            #expect(try store.read { try ids(select(["v": "7"], in: $0)) } == [])
            #expect(try ids(select(["v": "7"], in: older)) == [7])
        }
    }
}
