#if Postgres
import SeedbedBase

/// Spends few round trips: statements whose results nobody reads wait for the next one that somebody does.
final class Postgres: Database {
    private typealias Statement = PostgresLink.Statement

    /// A lookup, a list of children or a usual page fits in this many rows, and so needs no cursor.
    private static let firstRowCount = 128

    let dialect = Dialect(
        key: "BIGINT", blob: "BYTEA", tieBreak: ", key",
        excludeReaders: "LOCK seedbed_catalog IN ACCESS EXCLUSIVE MODE", analyze: "ANALYZE", longestKey: 2000)
    let costs: DatabaseCosts = .remote

    private let link: PostgresLink
    /// Behind a pooler these two are set in each transaction, and otherwise once.
    private let timeout: SQL
    private let settings: SQL
    private var unsent: [Statement] = []
    private var unsentSize = 0
    private var prefetched: [SQL: PostgresRows] = [:]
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

    func rollBack() throws {
        unsent.removeAll()
        try complete("ROLLBACK")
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

    func flush() throws {
        if !unsent.isEmpty { _ = try exchange([]) }
        try link.forgetStatementsIfMany()
    }

    func prefetch(_ queries: [SQL]) throws -> [Int] {
        guard !queries.isEmpty else { return [] }
        if prefetched.values.reduce(0, { $0 + $1.bytes.count + 256 }) > PostgresRows.memoryLimit { prefetched = [:] }
        var keys: [Int] = []
        for (query, rows) in zip(queries, try exchange(queries.map { firstRows(of: $0, isOptional: true) }))
        where !rows.isCut {
            prefetched[query] = rows
            _ = rows.visit { row in
                keys.append(row.integer(0))
                return true
            }
        }
        return keys
    }

    func scan(_ sql: SQL, _ body: (any SQLRow) throws -> Bool) throws {
        var rows: PostgresRows = try prefetched.removeValue(forKey: sql) ?? exchange([firstRows(of: sql)])[0]
        var wanted: Int = Self.firstRowCount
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

    private func firstRows(of sql: SQL, isOptional: Bool = false) -> Statement {
        var statement = Statement("SELECT * FROM (\(sql)) AS first_rows LIMIT \(SQL(constant: Self.firstRowCount))")
        statement.isOptional = isOptional
        return statement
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
