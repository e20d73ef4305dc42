import Foundation
import SeedbedBase

/// One connection, used by one thread at a time.
package protocol Database: AnyObject {
    var dialect: Dialect { get }
    var costs: DatabaseCosts { get }

    func begin(_ mode: TransactionMode) throws
    func commit() throws
    func rollBack() throws

    /// Savepoints nest. Each is ended by `releaseSavepoint`, which keeps its changes, or by `rollBackSavepoint`.
    func beginSavepoint() throws
    func releaseSavepoint() throws
    func rollBackSavepoint() throws

    /// Calls `body` with each row until it returns false. `body` may run other statements.
    func scan(_ sql: SQL, _ body: (any SQLRow) throws -> Bool) throws

    /// The same for rows of an integer and a text, at the least cost for each. Says whether it got through them all.
    func scanPairs(_ sql: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool

    /// The same for the `key` and `body` of a table's rows, in key order. The condition may name no column but `key`.
    func scanTable(_ table: SQL, where condition: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool

    /// Inserts many rows at once; `rows` holds them one after another.
    func insert(_ rows: RowBatch, into table: SQL, columns: [SQL]) throws

    /// Runs a statement for its effect. That may be put off until the next `scan` or `flush`, which then throws for
    /// it.
    func run(_ sql: SQL) throws

    /// Waits for the statements so far.
    func flush() throws

    /// From now on, reading a value of more bytes throws `tooLarge`, where the database can tell that beforehand.
    func limitValues(to bytes: Int)

    /// Where the database's cache is in this process.
    func enlargeCacheUntilTransactionEnds(toMiB size: Int) throws

    /// Where a commit would go on to fold a write-ahead log into the store, this one leaves that for later.
    func leaveLogAtCommit() throws

    /// A hint that these will be scanned soon, so that they can share a round trip. Gives the first column, an integer,
    /// of all the rows that were fetched.
    @discardableResult
    func prefetch(_ queries: [SQL]) throws -> [Int]

    /// Runs reads side by side, so that their statements share round trips. A read may be broken off and begun again
    /// several times, and so must change nothing. Its result is nil if it was not finished in the time given.
    func interleave<Value>(_ reads: [() throws -> Value], until end: DispatchTime) throws -> [Result<Value, any Error>?]

    /// A hint that scans will most likely stop within so many rows, until it is given another. Nil for no such hint.
    func expectRows(_ count: Int?)
}

package enum TransactionMode: Sendable {
    /// It sees one moment throughout.
    case read
    /// No other writer overlaps it.
    case write
}

/// What those who choose a way to the data must know of a database.
package struct DatabaseCosts: Sendable {
    static let local = DatabaseCosts(hasRoundTrips: false, lookup: 10)
    static let remote = DatabaseCosts(hasRoundTrips: true, lookup: 30)

    /// Whether it pays to `prefetch`, and to do in one statement what could be done in several.
    package let hasRoundTrips: Bool
    /// Finding a row by its key costs about as much as reading this many in a scan.
    package let lookup: Int
}

/// The few things that databases spell differently.
package struct Dialect: Sendable {
    /// The type of a 64-bit primary key.
    package let key: SQL
    package let blob: SQL
    /// What an index lists last so that ties come in the order of the column `key`.
    package let tieBreak: SQL
    /// What must come before a table is dropped or altered, where readers would otherwise notice.
    package var excludeReaders: SQL?
    /// Comes before the name of a table that has just been filled, where the planner needs to be told.
    package var analyze: SQL?
    /// The most bytes that an index can hold of a key, if there is a limit.
    package var longestKey: Int?
    /// Where one statement for many keys costs less than one for each: makes a bound text such as "3,1,2" into a table
    /// with the columns `wanted` and `place`.
    package var keyList: SQL?
}

/// The current row of a scan, valid until the scan moves on.
package protocol SQLRow: AnyObject {
    /// Zero for NULL.
    func integer(_ column: Int) -> Int

    /// Lends a text or blob, which is empty for NULL, and gives what `body` does.
    func withBytes(_ column: Int, _ body: (ByteView) throws -> Bool) rethrows -> Bool

    func string(_ column: Int) -> String
}

extension SQLRow {
    package func bytes(_ column: Int) -> Bytes {
        var bytes: Bytes = []
        _ = withBytes(column) {
            bytes = Bytes($0)
            return true
        }
        return bytes
    }

    package func string(_ column: Int) -> String { bytes(column).text }
}

extension Database {
    package func run(_ sql: SQL) throws { try scan(sql) { _ in true } }

    package func scanPairs(_ sql: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool {
        var isComplete = true
        try scan(sql) { row in
            isComplete = try row.withBytes(1) { try body(row.integer(0), $0) }
            return isComplete
        }
        return isComplete
    }

    package func scanTable(_ table: SQL, where condition: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool {
        try scanPairs("SELECT key, body FROM \(table) WHERE \(condition) \(orderBy: "key")", body)
    }

    package func flush() throws {}
    package func enlargeCacheUntilTransactionEnds(toMiB size: Int) throws {}
    package func leaveLogAtCommit() throws {}
    package func limitValues(to bytes: Int) {}
    package func expectRows(_ count: Int?) {}
    package func interleave<Value>(
        _ reads: [() throws -> Value], until end: DispatchTime
    ) -> [Result<Value, any Error>?] {
        reads.map { _ in nil }
    }
    package func prefetch(_ queries: [SQL]) throws -> [Int] { [] }

    /// Runs a statement and waits for it.
    package func complete(_ sql: SQL) throws {
        try run(sql)
        try flush()
    }

    package func all<Value>(_ sql: SQL, _ read: (any SQLRow) throws -> Value) throws -> [Value] {
        var values: [Value] = []
        try scan(sql) {
            values.append(try read($0))
            return true
        }
        return values
    }

    @inlinable package func first<Value>(_ sql: SQL, _ read: (any SQLRow) throws -> Value) throws -> Value? {
        var value: Value?
        try scan(sql) {
            value = try read($0)
            return false
        }
        return value
    }

    /// The first column of the first row, or zero.
    package func integer(_ sql: SQL) throws -> Int { try first(sql) { $0.integer(0) } ?? 0 }
}
