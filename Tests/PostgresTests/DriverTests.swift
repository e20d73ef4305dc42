import SeedbedBase
import SeedbedSQL
import TestSupport
import Testing

@Suite(.needsPostgres) struct DriverTests {
    let sandbox: Sandbox
    let database: any Database

    init() throws {
        sandbox = try Sandbox()
        database = try postgres(at: sandbox.databases.url(), environment: .silent).connect(isWriter: true)
        try database.begin(.write)
        try database.run("CREATE TABLE t (n BIGINT PRIMARY KEY, b BYTEA)")
    }

    /// The large rows overflow the driver's memory both among the first rows and under a cursor.
    @Test(arguments: [true, false])
    func scanGivesEachRowOnceWhileRunningOthers(isOrdered: Bool) throws {
        func size(_ n: Int) -> Int { (20..<30).contains(n) || (900..<915).contains(n) ? 1 << 20 : n % 3 }
        var rows = RowBatch()
        for n in 0..<3000 {
            rows.append(.integer(n))
            rows.append(.blob(ByteSlice(repeating: 0, count: size(n))))
        }
        try database.insert(rows, into: "t", columns: ["n", "b"])
        var seen: [Int] = []
        try database.scan(isOrdered ? "SELECT n, b FROM t \(orderBy: "n")" : "SELECT n, b FROM t") { row in
            let n = row.integer(0)
            if n % 500 == 0 {
                let lower = try database.all("SELECT n FROM t WHERE n < \(n) \(orderBy: "n")") { $0.integer(0) }
                #expect(lower == Array(0..<n))
            }
            if row.bytes(1).count == size(n) { seen.append(n) }
            return n < 2900
        }
        #expect(seen == Array(0...2900))
        #expect(try database.integer("SELECT count(*) FROM pg_cursors WHERE name <> ''") == 0)
    }

    @Test func savepointsUndoWhetherOrNotTheyWereSent() throws {
        for n in 0..<4 {
            try database.beginSavepoint()
            try database.run("INSERT INTO t VALUES (\(n), \(blob: []))")
            if n >= 2 { try database.flush() }
            if n % 2 == 1 { try database.rollBackSavepoint() } else { try database.releaseSavepoint() }
        }
        #expect(try database.all("SELECT n FROM t WHERE b IS NOT NULL \(orderBy: "n")") { $0.integer(0) } == [0, 2])
    }

    @Test func failureThatWasPutOffFailsTheCommit() throws {
        for _ in 0..<2 { try database.run("INSERT INTO t VALUES (\(-1))") }
        #expect(#expect(throws: DatabaseError.self) { try database.commit() }?.kind == .constraint)
        #expect(throws: DatabaseError.self) { try database.commit() }
        #expect(try database.integer("SELECT count(to_regclass('t'))") == 0)
    }

    @Test func commitsStaySynchronous() throws {
        let other = try postgres(
            at: sandbox.databases.url() + "?options=-csynchronous_commit%3Doff", environment: .silent
        ).connect(
            isWriter: true)
        #expect(try other.first("SELECT current_setting('synchronous_commit')") { $0.string(0) } == "on")
    }
}
