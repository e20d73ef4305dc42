#if Postgres
import Dispatch
import SeedbedBase

/// Spends few round trips: statements whose results nobody reads wait for the next one that somebody does.
final class Postgres: Database {
    private typealias Statement = PostgresLink.Statement

    /// A lookup, a list of children or a usual page fits in this many rows, and so needs no cursor.
    private static let usualRowCount = 128
    private static let smallRowCount = 32

    /// The start of a query's rows.
    private struct FirstRows: Hashable {
        let query: SQL
        let count: Int

        func statement(isOptional: Bool) -> Statement {
            Statement("SELECT * FROM (\(query)) AS first_rows LIMIT \(SQL(constant: count))", isOptional: isOptional)
        }
    }

    /// Breaks off an interleaved read whose statement has to wait for the next round trip.
    private struct NotFetched: Error {}

    let dialect = Dialect(
        key: "BIGINT", blob: "BYTEA", tieBreak: ", key",
        excludeReaders: "LOCK seedbed_catalog IN ACCESS EXCLUSIVE MODE", analyze: "ANALYZE", longestKey: 2000,
        keyList: "unnest(string_to_array(\(text: ""), ',')::bigint[]) WITH ORDINALITY AS list (wanted, place)")
    let costs: DatabaseCosts = .remote

    private let link: PostgresLink
    /// Behind a pooler these two are set in each transaction, and otherwise once.
    private let timeout: SQL
    private let settings: SQL
    private var unsent: [Statement] = []
    private var unsentSize = 0
    private var prefetched: [FirstRows: PostgresRows] = [:]
    /// While reads are interleaved, what they are waiting for.
    private var awaited: [FirstRows]?
    private var firstRowCount: Int = usualRowCount
    private var cursorCount = 0

    init(_ link: PostgresLink, isWriter: Bool) throws {
        self.link = link
        // SET takes no snapshot, as a SELECT would.
        timeout = "SET \(link.isPooled ? "LOCAL" as SQL : "") statement_timeout = \(SQL(constant: isWriter ? 0 : 5000))"
        settings = Self.settings(isLocal: link.isPooled)
        guard !link.isPooled else { return }
        try run(settings)
        try complete(timeout)
    }

    /// The store has chosen its indexes, and stops most scans early, so the planner is left little to decide.
    /// With pages free, it takes the index that visits the fewest rows.
    private static func settings(isLocal: Bool) -> SQL {
        """
        SELECT set_config(name, value, \(isLocal ? "true" as SQL : "false")) FROM (VALUES ('enable_seqscan', 'off'),
        ('enable_bitmapscan', 'off'), ('enable_sort', 'off'), ('jit', 'off'), ('plan_cache_mode', 'force_generic_plan'),
        ('seq_page_cost', '0'), ('random_page_cost', '0'),
        ('cursor_tuple_fraction', '0'), ('synchronize_seqscans', 'off'), ('max_parallel_workers_per_gather', '0'),
        ('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply'
        ELSE 'on' END), ('idle_in_transaction_session_timeout', '\(SQL(constant: PostgresServer.longestSilence))s'),
        ('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '2'), ('tcp_keepalives_count', '3'))
        AS settings (name, value)
        """
    }

    /// A snapshot does not hide that a table was dropped or altered. So readers hold a lock from before they take
    /// theirs, which such a change waits for. Writers read only once they have their lock, and so see all before.
    func begin(_ mode: TransactionMode) throws {
        try link.forgetStatementsIfMany()
        let lock: SQL
        switch mode {
        case .read:
            try run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            lock = "LOCK seedbed_catalog IN ACCESS SHARE MODE"
        case .write:
            try run("BEGIN ISOLATION LEVEL READ COMMITTED")
            lock = "SELECT pg_advisory_xact_lock(hashtext('seedbed'), hashtext(current_schema()))"
        }
        for statement in link.isPooled ? [timeout, lock, settings] : [lock] { try run(statement) }
    }

    func commit() throws {
        try enqueue(Statement("COMMIT", kind: .commit))
        try flush()
    }

    /// Every read ends so, and its answer need not wait.
    func rollBack() throws {
        unsent = []
        unsentSize = 0
        prefetched = [:]
        try link.post(Statement("ROLLBACK"))
    }

    func beginSavepoint() throws { try enqueue(Statement("SAVEPOINT step", kind: .savepoint)) }

    /// A savepoint that ends before it was sent is never sent, which spares the server a subtransaction.
    func releaseSavepoint() throws {
        guard let start = unsent.lastIndex(where: Self.isSavepoint) else { return try run("RELEASE step") }
        unsent.remove(at: start)
    }

    func rollBackSavepoint() throws {
        // Rows fetched ahead may show what is now undone.
        prefetched = [:]
        if let start = unsent.lastIndex(where: Self.isSavepoint) { return unsent.removeSubrange(start...) }
        try run("ROLLBACK TO step")
        try run("RELEASE step")
    }

    func run(_ sql: SQL) throws { try enqueue(Statement(sql)) }

    private func enqueue(_ statement: Statement) throws {
        prefetched = [:]
        unsent.append(statement)
        for value in statement.sql.values { if case .text(let bytes) = value { unsentSize += bytes.count } }
        if unsent.count >= 1024 || unsentSize >= 1 << 20 { _ = try exchange([]) }
    }

    func flush() throws { if !unsent.isEmpty { _ = try exchange([]) } }

    func expectRows(_ count: Int?) {
        // Each count makes another prepared statement.
        firstRowCount = count.map { $0 <= Self.smallRowCount } == true ? Self.smallRowCount : Self.usualRowCount
    }

    func prefetch(_ queries: [SQL]) throws -> [Int] {
        let wanted: [FirstRows] = queries.map { FirstRows(query: $0, count: firstRowCount) }
        try fetchOrAwait(wanted.filter { prefetched[$0] == nil })
        var keys: [Int] = []
        for first in wanted {
            _ = prefetched[first]?.visit { row in
                keys.append(row.integer(0))
                return true
            }
        }
        return keys
    }

    /// Each round runs every unfinished read up to its first statement that has no rows yet, and then fetches all those.
    func interleave<Value>(_ reads: [() throws -> Value], until end: DispatchTime) throws -> [Result<Value, any Error>?]
    {
        var results: [Result<Value, any Error>?] = reads.map { _ in nil }
        defer {
            awaited = nil
            prefetched = [:]
        }
        for _ in 0..<8 where .now() < end {
            var wanted: Set<FirstRows> = []
            for index in reads.indices where results[index] == nil && .now() < end {
                awaited = []
                let result = Result(catching: reads[index])
                // A read that has ignored being broken off is not finished either.
                if awaited?.isEmpty == true { results[index] = result }
                wanted.formUnion(awaited ?? [])
            }
            awaited = nil
            guard try fetchOrAwait(Array(wanted)) else { break }
        }
        return results
    }

    /// Says whether any rows were kept.
    @discardableResult
    private func fetchOrAwait(_ wanted: [FirstRows]) throws -> Bool {
        guard !wanted.isEmpty else { return false }
        guard awaited == nil else {
            awaited?.append(contentsOf: wanted)
            throw NotFetched()
        }
        if prefetched.values.reduce(0, { $0 + $1.bytes.count + 256 }) > PostgresRows.memoryLimit { prefetched = [:] }
        let countBefore: Int = prefetched.count
        let results: [PostgresRows] = try exchange(wanted.map { $0.statement(isOptional: true) })
        for (first, rows) in zip(wanted, results) where !rows.isCut { prefetched[first] = rows }
        return prefetched.count > countBefore
    }

    func scan(_ sql: SQL, _ body: (any SQLRow) throws -> Bool) throws {
        let first = FirstRows(query: sql, count: firstRowCount)
        // An interleaved read needs its rows again in the next round.
        let known: PostgresRows? = awaited == nil ? prefetched.removeValue(forKey: first) : prefetched[first]
        if known == nil, awaited != nil { try fetchOrAwait([first]) }
        var rows: PostgresRows = try known ?? exchange([first.statement(isOptional: false)])[0]
        var wanted: Int = firstRowCount
        var areLastRows: Bool { rows.count < wanted && !rows.isCut }
        var visitedCount = 0
        // A cursor can go on after the first rows only where the order is fixed. Otherwise it starts again.
        if areLastRows || sql.hasFixedOrder {
            guard try rows.visit(body), !areLastRows else { return }
            visitedCount = rows.count
        }
        cursorCount += 1
        let cursor: SQL = "c\(SQL(constant: cursorCount))"
        var isOpen = false
        repeat {
            var steps: [SQL] = []
            // Rows that were dropped for lack of room can be had again only from a new cursor.
            if !isOpen || rows.isCut {
                if isOpen { steps.append("CLOSE \(cursor)") }
                steps.append("DECLARE \(cursor) NO SCROLL CURSOR FOR \(sql)")
                if visitedCount > 0 { steps.append("MOVE \(SQL(constant: visitedCount)) IN \(cursor)") }
                isOpen = true
            }
            let likelyToFit: Int = rows.count * PostgresRows.memoryLimit / 4 / max(1, rows.bytes.count)
            wanted = max(1, min(wanted * 4, likelyToFit, 8192))
            steps.append("FETCH \(SQL(constant: wanted)) FROM \(cursor)")
            rows = try exchange(steps.map { Statement($0, recurs: false) })[steps.count - 1]
            visitedCount += rows.count
        } while try rows.visit(body) && !areLastRows
        unsent.append(Statement("CLOSE \(cursor)", recurs: false))
    }

    /// In the binary format of COPY.
    func insert(_ rows: RowBatch, into table: SQL, columns: [SQL]) throws {
        guard !rows.cells.isEmpty else { return }
        var data: Bytes = Bytes("PGCOPY\n".utf8) + [0xFF, 0x0D, 0x0A] + Bytes(repeating: 0, count: 9)
        func append(_ number: some FixedWidthInteger) { withUnsafeBytes(of: number.bigEndian) { data += $0 } }
        for (index, cell) in rows.cells.enumerated() {
            if index % columns.count == 0 { append(Int16(clamping: columns.count)) }
            switch cell {
            case .null: append(Int32(-1))
            case .integer(let integer):
                append(Int32(8))
                append(integer)
            case .real(let real):
                append(Int32(8))
                append(real.bitPattern)
            case .text(let range), .blob(let range):
                append(Int32(clamping: range.count))
                data += rows.bytes[range]
            }
        }
        append(Int16(-1))
        try flush()
        try link.copy("COPY \(table) (\(SQL(list: columns))) FROM STDIN (FORMAT binary)", data: data)
    }

    /// Sends all that waits, and then `reads`. Savepoints that have nothing to undo yet are not sent for a read.
    private func exchange(_ reads: [Statement]) throws -> [PostgresRows] {
        let held: Int = reads.isEmpty ? 0 : unsent.reversed().prefix(while: Self.isSavepoint).count
        let statements: [Statement] = unsent.dropLast(held) + reads
        unsent = unsent.suffix(held)
        unsentSize = 0
        return try link.exchange(statements).suffix(reads.count)
    }

    private static func isSavepoint(_ statement: Statement) -> Bool { statement.kind == .savepoint }
}
#endif
