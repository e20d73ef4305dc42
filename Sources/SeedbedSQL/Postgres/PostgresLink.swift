#if Postgres
import CSeedbedPostgres
import Foundation
import SeedbedBase

/// A libpq connection in pipeline mode. Values travel in binary, and no wait is without a way out.
final class PostgresLink: @unchecked Sendable {
    struct Statement {
        enum Kind { case savepoint, commit, other }

        let sql: SQL
        let kind: Kind
        /// Whether it is worth preparing.
        let recurs: Bool
        /// Whether even its first row is dropped when there is no room.
        let isOptional: Bool

        init(_ sql: SQL, kind: Kind = .other, recurs: Bool = true, isOptional: Bool = false) {
            self.sql = sql
            self.kind = kind
            self.recurs = recurs
            self.isOptional = isOptional
        }
    }

    /// `preparedKey` is set if it had to be prepared first.
    private typealias Sent = (statement: Statement, preparedKey: ByteKey?)

    static let silence = DatabaseError(.unavailable, "PostgreSQL does not answer.")
    private static let bigint: Oid = 20

    private(set) var hasGivenUp = false
    /// Whether a pooler stands between, which may give each transaction to another session of the server. Then nothing
    /// may outlast a transaction: no setting, and no prepared statement.
    private(set) var isPooled = true
    /// Its owner's thread and `heartbeat` take turns.
    private let lock = NSRecursiveLock()
    private let heartbeat: any DispatchSourceTimer = DispatchSource.makeTimerSource(
        queue: DispatchQueue(label: "seedbed.heartbeat"))
    private var handle: OpaquePointer?
    /// Called now and then during a wait, with the milliseconds that it has lasted.
    private let shouldGiveUp: (Int) -> Bool
    private var prepared: [ByteKey: String] = [:]
    private var preparedCount = 0
    /// What `post` has sent, until its result has been read.
    private var posted: [Sent] = []

    init(to address: PostgresAddress, shouldGiveUp: @escaping (Int) -> Bool) throws {
        self.shouldGiveUp = shouldGiveUp
        heartbeat.activate()
        // Each overrides what comes before it, unless it is empty.
        let settings: KeyValuePairs<String, String> = [
            "connect_timeout": "\(PostgresServer.timeout)", "application_name": "seedbed", "keepalives_idle": "5",
            "keepalives_interval": "2", "keepalives_count": "3", "tcp_user_timeout": "30000",
            "target_session_attrs": "read-write", "dbname": address.url, "client_encoding": "UTF8",
            "sslrootcert": address.systemRoots ?? "",
        ]
        let keys = settings.map { strdup($0.key) }
        let values = settings.map { strdup($0.value) }
        defer { for text in keys + values { free(text) } }
        handle = PQconnectdbParams(keys.map { UnsafePointer($0) } + [nil], values.map { UnsafePointer($0) } + [nil], 1)
        guard PQstatus(handle) == CONNECTION_OK else { throw lost() }
        let encoding: String = PQparameterStatus(handle, "server_encoding").map { String(cString: $0) } ?? ""
        guard encoding == "UTF8" else {
            throw Failure("its encoding is \(encoding). Use a database created with ENCODING 'UTF8'.")
        }
        PQsetNoticeProcessor(handle, { _, _ in }, nil)
        guard PQsetnonblocking(handle, 1) == 0, PQenterPipelineMode(handle) == 1 else { throw lost() }
        // A pooler has no one process behind it, and makes up the id that it reports.
        _ = try exchange([Statement("SELECT pg_backend_pid()")])[0].visit { row in
            isPooled = row.integer(0) != PQbackendPID(handle)
            return false
        }
        heartbeat.setEventHandler { [weak self] in self?.showLife() }
        heartbeat.schedule(deadline: .now() + 3, repeating: 3, leeway: .seconds(1))
    }

    deinit {
        heartbeat.cancel()
        PQfinish(handle)
    }

    /// The server ends a transaction whose client has gone silent. This sends it an empty message while the client is
    /// only busy, as with reading a large seed file.
    private func showLife() {
        guard lock.try() else { return }
        defer { lock.unlock() }
        if [PQTRANS_INTRANS, PQTRANS_INERROR].contains(PQtransactionStatus(handle)) { _ = try? exchange([]) }
    }

    /// Runs statements in one round trip, and gives the rows of each. The first to fail stops the rest.
    func exchange(_ statements: [Statement]) throws -> [PostgresRows] {
        lock.lock()
        defer { lock.unlock() }
        return try results(of: start(statements))
    }

    /// Sends a statement and does not wait for it. If it fails, the next `exchange` throws.
    func post(_ statement: Statement) throws {
        lock.lock()
        defer { lock.unlock() }
        posted = try start([statement])
        if PQflush(handle) != 0 { try finishPosted() }
    }

    private func finishPosted() throws {
        let sent: [Sent] = posted
        posted = []
        if !sent.isEmpty { _ = try results(of: sent) }
    }

    private func start(_ statements: [Statement]) throws -> [Sent] {
        guard !shouldGiveUp(0) else { throw giveUp() }
        try finishPosted()
        let sent: [Sent] = try statements.map { ($0, try send($0)) }
        guard PQpipelineSync(handle) == 1 else { throw lost() }
        return sent
    }

    private func results(of sent: [Sent]) throws -> [PostgresRows] {
        var failure: DatabaseError?
        var room: Int = PostgresRows.memoryLimit
        let results: [PostgresRows] = try sent.map { statement, key in
            let rows = PostgresRows(keeping: statement.isOptional ? 0 : 1)
            if let key {
                try receive(failure: &failure) { _ in }
                if failure != nil { prepared[key] = nil }
            }
            PQsetSingleRowMode(handle)
            try receive(failure: &failure) { result in
                rows.add(result, room: &room)
                // This is how PostgreSQL answers the commit of a transaction in which something failed.
                if statement.kind == .commit, strcmp(PQcmdStatus(result), "COMMIT") != 0 {
                    throw DatabaseError(.other, "PostgreSQL rolled the transaction back.")
                }
            }
            return rows
        }
        PQclear(try nextResult())
        if let failure { throw failure }
        return results
    }

    /// Runs a `COPY ... FROM STDIN`, which pipeline mode does not allow.
    func copy(_ sql: SQL, data: Bytes) throws {
        lock.lock()
        defer { lock.unlock() }
        try finishPosted()
        guard PQexitPipelineMode(handle) == 1, PQsendQuery(handle, sql.text.text) == 1 else { throw lost() }
        var failure: DatabaseError?
        try receive(failure: &failure) { result in
            guard PQresultStatus(result) == PGRES_COPY_IN else { return }
            let status: Int32 = data.withUnsafeBytes {
                PQputCopyData(handle, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32(clamping: $0.count))
            }
            guard status == 1, PQputCopyEnd(handle, nil) == 1 else { throw lost() }
        }
        guard PQenterPipelineMode(handle) == 1 else { throw lost() }
        if let failure { throw failure }
    }

    /// Bounds what the server keeps for this connection. It is for between transactions.
    func forgetStatementsIfMany() throws {
        lock.lock()
        defer { lock.unlock() }
        guard prepared.count > 512 else { return }
        prepared.removeAll()
        _ = try exchange([Statement("DEALLOCATE ALL", recurs: false)])
    }

    /// Gives the statement's key if it had to be prepared first.
    private func send(_ statement: Statement) throws -> ByteKey? {
        let sql: SQL = statement.sql
        let count = Int32(clamping: statement.sql.values.count)
        let key = ByteKey(sql.text[...])
        let known: String? = prepared[key]
        if known == nil { preparedCount += 1 }
        let isKept: Bool = statement.recurs && !isPooled
        let name: String = known ?? (isKept ? "s\(preparedCount)" : "")
        if known == nil {
            let types: [Oid] = sql.values.map { if case .integer = $0 { Self.bigint } else { 0 } }
            guard PQsendPrepare(handle, name, sql.numbered, count, types) == 1 else { throw lost() }
            if isKept { prepared[key] = name }
        }
        // The first byte gives even an empty value an address, without which it would be NULL.
        var bytes: Bytes = [0]
        let places: [Range<Int>?] = sql.values.map { value in
            let start: Int = bytes.count
            switch value {
            case .null: return nil
            case .integer(let integer): bytes.append(bigEndian: integer)
            case .real(let real): bytes.append(bigEndian: Int(truncatingIfNeeded: real.bitPattern))
            case .text(let value), .blob(let value): bytes += value
            }
            return start..<bytes.count
        }
        let status: Int32 = bytes.withUnsafeBytes { buffer in
            let base = buffer.baseAddress?.assumingMemoryBound(to: CChar.self)
            return PQsendQueryPrepared(
                handle, name, count, places.map { $0.flatMap { base?.advanced(by: $0.lowerBound) } },
                places.map { Int32(clamping: $0?.count ?? 0) }, places.map { _ in 1 }, 1)
        }
        guard status == 1 else { throw lost() }
        return known == nil ? key : nil
    }

    /// Reads one statement's results. A failure is only noted, so that the results after it are still read.
    private func receive(failure: inout DatabaseError?, _ use: (OpaquePointer) throws -> Void) throws {
        while let result = try nextResult() {
            defer { PQclear(result) }
            do {
                guard PQresultStatus(result) != PGRES_FATAL_ERROR else { throw Self.error(in: result) }
                if failure == nil { try use(result) }
            } catch let error as DatabaseError {
                failure = failure ?? error
            }
        }
    }

    private func nextResult() throws -> OpaquePointer? {
        var waited = 0
        while PQisBusy(handle) == 1 {
            let unsent: Int32 = PQflush(handle)
            // Flushing also reads, and may have read all that was to come.
            guard PQisBusy(handle) == 1 else { break }
            var entry = pollfd(fd: PQsocket(handle), events: Int16(unsent == 1 ? POLLIN | POLLOUT : POLLIN), revents: 0)
            if unsent >= 0, poll(&entry, 1, 100) == 0 {
                waited += 100
                if shouldGiveUp(waited) { throw giveUp() }
            } else if unsent < 0 || PQconsumeInput(handle) == 0 {
                throw lost()
            }
        }
        guard PQstatus(handle) == CONNECTION_OK else { throw lost() }
        return PQgetResult(handle)
    }

    private func giveUp() -> DatabaseError {
        hasGivenUp = true
        _ = lost()
        return Self.silence
    }

    /// Closes the connection, since what is in flight on it is unknown. libpq refuses all calls on none.
    private func lost() -> DatabaseError {
        let line: Substring = String(cString: PQerrorMessage(handle)).prefix { $0 != "\n" }
        PQfinish(handle)
        handle = nil
        return DatabaseError(.disconnected, "\(line).")
    }

    /// By SQLSTATE (appendix A of the manual). The detail is left out, since it quotes values.
    private static func error(in result: OpaquePointer) -> DatabaseError {
        func field(_ code: Unicode.Scalar) -> String? {
            PQresultErrorField(result, Int32(code.value)).map { String(cString: $0) }
        }
        let state: String = field("C") ?? "08"
        // A lost connection, a transaction in the wrong state or rolled back, too few resources, a lock, an operator.
        let isPassing: Bool = ["08", "25", "40", "53", "55P03", "57"].contains(where: state.hasPrefix)
        let kind: DatabaseError.Kind =
            if state == "53100" { .full } else if state.hasPrefix("23") { .constraint } else if isPassing {
                .unavailable
            } else { .other }
        return DatabaseError(kind, "PostgreSQL: \(field("M") ?? "the connection was lost").")
    }
}

extension SQL {
    /// The text with `$1`, `$2` and so on for its values.
    fileprivate var numbered: String {
        var numbered: Bytes = []
        var count: Int = 0
        var quote: UInt8?
        for byte in text {
            if byte == quote {
                quote = nil
            } else if quote == nil, byte == "\"" || byte == "'" {
                quote = byte
            }
            guard byte == "?", quote == nil else {
                numbered.append(byte)
                continue
            }
            count += 1
            numbered.append(ascii: "$")
            numbered.append(decimal: count)
        }
        return numbered.text
    }
}
#endif
