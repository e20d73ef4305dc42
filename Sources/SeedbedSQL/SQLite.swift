import CSeedbedSQLite
import Foundation
import SeedbedBase

package final class SQLite: Database {
    package enum Mode {
        case readWrite
        case create
        /// For a file that nothing changes: no locks, no sidecar files, and so no need to write to its folder.
        case immutable
    }

    /// The endings of the files beside a database that may hold a part of it.
    package static let sidecars: [String] = ["-wal", "-journal"]

    /// Counting memory takes a global lock on every allocation.
    private static let configured: Int32 = seedbed_sqlite_stop_counting_memory()

    package let dialect = Dialect(key: "INTEGER", blob: "BLOB", tieBreak: "")

    package let costs: DatabaseCosts = .local
    /// How many milliseconds to wait for a lock.
    private static let timeout: Int32 = 5000

    private var handle: OpaquePointer?
    /// By the hashes of their texts.
    private var statements: [Int: SQLiteStatement] = [:]
    private let path: String
    private var image: Image?
    /// The pragmas that have other values until the transaction ends.
    var usualSettings: [SQL: Int] = [:]
    private let rowCallback = RowCallback()

    /// An empty `path` gives a private database that spills to an unlinked file. Errors name `shownPath`, if given.
    package init(_ path: String, _ mode: Mode, shownAs shownPath: String? = nil) throws {
        _ = Self.configured
        self.path = shownPath ?? path
        let escaped: String = path.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? ""
        // Without "./", a file called ":memory:" would not be one.
        let prefix: String = path.isEmpty || path.hasPrefix("/") ? "" : "./"
        let name = "file:\(prefix)\(escaped)\(mode == .immutable ? "?immutable=1" : "")"
        let access: Int32 =
            switch mode {
            case .readWrite: SQLITE_OPEN_READWRITE
            case .create: SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
            case .immutable: SQLITE_OPEN_READONLY
            }
        try check(sqlite3_open_v2(name, &handle, access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nil))
        sqlite3_busy_timeout(handle, Self.timeout)
        try check(rowCallback.register(as: "stops_at", in: handle))
        try run("PRAGMA trusted_schema = OFF")
    }

    /// A database with no journal and no syncs, for a file that counts only once it is complete.
    package static func unjournaled(_ path: String = "", pageSize: Int = 4096) throws -> SQLite {
        let database = try SQLite(path, .create)
        try database.run("PRAGMA page_size = \(SQL(constant: pageSize))")
        try database.run("PRAGMA journal_mode = MEMORY")
        try database.run("PRAGMA synchronous = OFF")
        // For the sort that builds an index.
        try database.run("PRAGMA threads = 2")
        return database
    }

    /// Reads a whole file that is in memory. SQLite then has no file open, and Apple's fails if one loses its name.
    package convenience init(_ image: Image, shownAs path: String) throws {
        try self.init("", .create, shownAs: path)
        self.image = image
        let bytes: ByteView = image.bytes
        let start = UnsafeMutableRawPointer(mutating: bytes.address).assumingMemoryBound(to: UInt8.self)
        let size = Int64(bytes.count)
        try check(sqlite3_deserialize(handle, "main", start, size, size, UInt32(SQLITE_DESERIALIZE_READONLY)))
    }

    package enum Image: Sendable {
        /// Connections can share one.
        case copied(Buffer)
        case mapped(MappedFile)

        fileprivate var bytes: ByteView {
            switch self {
            case .copied(let copy): ByteView(UnsafeRawBufferPointer(copy.bytes))
            case .mapped(let file): file.bytes
            }
        }
    }

    package final class Buffer: @unchecked Sendable {
        fileprivate let bytes: UnsafeMutableBufferPointer<UInt8>

        package init(_ content: Bytes) {
            bytes = .allocate(capacity: content.count)
            _ = bytes.initialize(from: content)
        }

        deinit { bytes.deallocate() }
    }

    /// Sets where sorts, savepoints and private databases spill, for the whole process. Call it before other threads
    /// use SQLite.
    @Sendable package static func spill(into folder: String) {
        _ = configured
        // SQLite reads its variable only when it starts, which an open store has already made it do.
        if getenv("SQLITE_TMPDIR") == nil { seedbed_sqlite_spill_into(folder) }
    }

    deinit {
        statements.removeAll()
        sqlite3_close_v2(handle)
    }

    package func scan(_ sql: SQL, _ body: (any SQLRow) throws -> Bool) throws { try scanValues(sql, body) }

    /// A scan whose rows also say what types their values have.
    package func scanValues(_ sql: SQL, _ body: (SQLiteStatement) throws -> Bool) throws {
        let statement = try bound(sql)
        defer { statement.reset() }
        while try step(statement), try body(statement) {}
    }

    package func scanPairs(_ sql: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool {
        let statement = try bound(sql)
        defer { statement.reset() }
        while try step(statement) {
            guard try statement.withBytes(1, { try body(statement.integer(0), $0) }) else { return false }
        }
        return true
    }

    /// Returning from the virtual machine for each row would cost a third of the scan, so the rows are visited from
    /// inside it, by a function that selects a row only to stop.
    package func scanTable(_ table: SQL, where condition: SQL, _ body: (Int, ByteView) throws -> Bool) throws -> Bool {
        let statement = try bound("SELECT 1 FROM \(table) WHERE \(condition) AND stops_at(key, body) ORDER BY key")
        defer { statement.reset() }
        return try rowCallback.visiting(with: body) { try !step(statement) }
    }

    package func insert(_ rows: RowBatch, into table: SQL, columns: [SQL]) throws {
        let placeholders: SQL = "(\(SQL(list: columns.map { _ in "?" })))"
        var rest: ArraySlice<RowBatch.Cell> = rows.cells[...]
        // Many rows to a statement halve the cost. Those left over go one by one.
        for rowCount in [min(64, max(1, 4096 / columns.count)), 1] {
            let cellCount: Int = rowCount * columns.count
            guard rest.count >= cellCount else { continue }
            let values = SQL(list: Array(repeating: placeholders, count: rowCount))
            // OR FAIL spares SQLite a journal for undoing a part of the rows.
            let sql: SQL = "INSERT OR FAIL INTO \(table) (\(SQL(list: columns))) VALUES \(values)"
            let statement = try prepared(sql.text)
            defer { statement.reset() }
            let leftOver: Int = rest.count % cellCount
            try statement.withCells(rest.dropLast(leftOver), in: rows.bytes, cellCount, check: check) {
                _ = try step(statement)
            }
            rest = rest.suffix(leftOver)
        }
    }

    package func limitValues(to bytes: Int) { sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, Int32(clamping: bytes)) }

    /// Checkpoints the WAL and cuts it to nothing. False if reads were in the way for `timeout` seconds.
    package func emptyLog(timeout: Double) -> Bool {
        sqlite3_busy_timeout(handle, Int32(timeout * 1000))
        defer { sqlite3_busy_timeout(handle, Self.timeout) }
        return sqlite3_wal_checkpoint_v2(handle, nil, SQLITE_CHECKPOINT_TRUNCATE, nil, nil) == SQLITE_OK
    }

    /// Copies every page into `target`, as of one moment, while others go on writing.
    package func copy(to target: SQLite) throws {
        guard let backup = sqlite3_backup_init(target.handle, "main", handle, "main") else {
            return try target.check(sqlite3_errcode(target.handle))
        }
        let status = sqlite3_backup_step(backup, -1)
        sqlite3_backup_finish(backup)
        if status != SQLITE_DONE { try target.check(status) }
    }

    /// Takes the precautions for a file that anyone may have made.
    package func limitForUntrustedFile() throws {
        limitValues(to: 1 << 26)
        try run("PRAGMA cell_size_check = ON")
        try run("PRAGMA ignore_check_constraints = ON")
    }

    /// Interrupts the statements of `body` once they have taken about so many steps of SQLite's virtual machine.
    package func limiting<Result>(steps: Int, _ body: () throws -> Result) rethrows -> Result {
        sqlite3_progress_handler(handle, Int32(clamping: steps), { _ in 1 }, nil)
        defer { sqlite3_progress_handler(handle, 0, nil, nil) }
        return try body()
    }

    /// Reads every page, and throws if any is damaged. If only a value breaks its declaration, the kind is
    /// `constraint`.
    package func checkIntegrity(thoroughly: Bool) throws {
        let verdict = try first(thoroughly ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)") { $0.string(0) }
        guard let verdict, verdict != "ok" else { return }
        // SQLite tells the two apart only in words, as in "NULL value in users.name".
        let kind: DatabaseError.Kind = verdict.contains(" value in ") ? .constraint : .damaged
        throw DatabaseError(kind, "\(path) is damaged: \(verdict.replacingOccurrences(of: "\n", with: " "))")
    }

    /// For filling empty tables, since an index is made much faster from all its rows at once. Unique indexes stay, to
    /// refuse a repeat when it comes. If `fill` throws, the others are gone.
    package func makingIndexesLast(_ fill: () throws -> Void) throws {
        let indexes: [(name: String, definition: Bytes)] = try all(
            "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql LIKE 'CREATE INDEX %'"
        ) { ($0.string(0), $0.bytes(1)) }
        for index in indexes { try run("DROP INDEX \(SQL(name: index.name))") }
        try fill()
        for index in indexes {
            let statement: SQLiteStatement = try prepared(index.definition)
            defer { statement.reset() }
            _ = try step(statement)
        }
    }

    private func bound(_ sql: SQL) throws -> SQLiteStatement {
        let statement = try prepared(sql.text)
        for index in sql.values.indices { try check(statement.bind(sql.values[index], at: index)) }
        return statement
    }

    private func prepared(_ text: Bytes) throws -> SQLiteStatement {
        let key: Int = text.withView { $0.quickHash }
        if let statement = statements[key], !statement.isInUse,
            text.withView({ text in statement.text.withView { $0 == text } })
        {
            statement.isInUse = true
            return statement
        }
        var pointer: OpaquePointer?
        try check(sqlite3_prepare_v2(handle, text.text, -1, &pointer, nil))
        if statements.count >= 512 { statements.removeAll() }
        let statement = SQLiteStatement(pointer, text: text)
        statements[key] = statement
        return statement
    }

    private func step(_ statement: SQLiteStatement) throws -> Bool {
        let status = sqlite3_step(statement.pointer)
        if status != SQLITE_ROW && status != SQLITE_DONE { try check(status) }
        return status == SQLITE_ROW
    }

    private func check(_ status: Int32) throws {
        guard status != SQLITE_OK else { return }
        let isOutOfSpace = status == SQLITE_IOERR && Failure("", code: sqlite3_system_errno(handle)).isOutOfSpace
        let kind: DatabaseError.Kind =
            switch status {
            case SQLITE_FULL: .full
            case SQLITE_CONSTRAINT: .constraint
            case SQLITE_BUSY, SQLITE_CANTOPEN: .unavailable
            case SQLITE_TOOBIG: .tooLarge
            case SQLITE_INTERRUPT: .interrupted
            case SQLITE_CORRUPT, SQLITE_NOTADB: .damaged
            default: isOutOfSpace ? .full : .other
            }
        let message = kind == .full ? "the disk is full" : String(cString: sqlite3_errmsg(handle))
        throw DatabaseError(kind, "\(message).", path: path)
    }
}
