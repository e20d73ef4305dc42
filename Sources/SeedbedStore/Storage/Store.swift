import SeedbedBase
import SeedbedSQL

/// Collections in a database, for any number of readers and one writer at a time.
package final class Store: Sendable {
    package typealias Connect = @Sendable () throws -> any Database

    /// What messages call it.
    package let name: String
    package let isWritable: Bool
    /// Set if other processes write to it too.
    package let server: (any DatabaseServer)?

    let environment: Environment
    private let file: (any StoreFile)?
    /// Of a pre-built store, and else 0.
    private let checksum: Int
    private let connectReader: Connect
    private let connectWriter: Connect?
    private let idleReaders = Locked<[any Database]>([])
    private let writer = Locked<(database: (any Database)?, lastChange: Int?)>((nil, nil))
    private let catalog = Locked(Catalog())
    private let textKinds = TextKinds()

    init(
        name: String, environment: Environment, server: (any DatabaseServer)? = nil, file: (any StoreFile)? = nil,
        checksum: Int = 0, connectReader: @escaping Connect, connectWriter: Connect?
    ) {
        self.name = name
        self.environment = environment
        self.server = server
        self.file = file
        self.checksum = checksum
        self.connectReader = connectReader
        self.connectWriter = connectWriter
        isWritable = connectWriter != nil
    }

    package var isRemote: Bool { server != nil }

    func connectForWriting() throws {
        try writer.withLock { writer in
            if writer.database == nil { writer.database = try connectWriter.map(connect) }
        }
    }

    package func read<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        let transaction = try beginRead()
        let result = Swift.Result { try body(transaction) }
        try endRead(transaction)
        return try result.get()
    }

    /// For a read that a closure cannot span. `endRead` must follow, and soon. The versions of the `expected` collections
    /// are fetched in its first round trip.
    package func beginRead(expecting expected: Set<String> = []) throws -> Transaction {
        let known: Catalog = catalog.current
        let hints: [SQL] = expected.compactMap(known.index).flatMap {
            ChangeFeed.versionQueries(for: LevelTotals.Key(table: known.collections[$0].commonTable, owner: 0))
        }
        let fileRevision: Int? = try file?.fileRevision()
        let idle: (any Database)? = idleReaders.withLock { $0.popLast() }
        let result = Result { try begin(.read, on: idle, or: connectReader, known, prefetching: hints) }
        // A failure or a new catalog may both come from a file that is being overwritten.
        if (try? result.get())?.catalog.revision != known.revision {
            try checkFile(since: fileRevision)
            if case .success(let transaction) = result { catalog.withLock { $0 = transaction.catalog } }
        }
        let transaction: Transaction = try result.get()
        transaction.storeChecksum = checksum
        transaction.textKinds = textKinds
        transaction.fileRevision = fileRevision
        return transaction
    }

    /// Throws if the file changed during the read, and then nothing that was read may be used.
    package func endRead(_ transaction: Transaction) throws {
        try checkFile(since: transaction.fileRevision)
        transaction.budget.limit = WorkLimit()
        guard (try? transaction.database.rollBack()) != nil else { return }
        idleReaders.withLock { $0.append(transaction.database) }
    }

    /// Throws if a write could not be kept, because the store's file has lost its name.
    package func checkWritesWouldLast() throws { if isWritable { try file?.checkPath() } }

    private func checkFile(since fileRevision: Int?) throws {
        guard try file?.fileRevision() != fileRevision else { return }
        throw DatabaseError(.unavailable, "\(name) changed while it was being read.")
    }

    /// Returning commits, and the commit is on disk; throwing leaves the store as it was, unless the disk fails
    /// to sync, when the write may or may not last.
    package func write<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        guard let connectWriter else { throw Failure("\(name) is read-only.") }
        return try writer.withLock { writer in
            try checkWritesWouldLast()
            let transaction = try begin(.write, on: writer.database.take(), or: connectWriter, catalog.current)
            let database: any Database = transaction.database
            do {
                try transaction.migrate()
                let result = try body(transaction)
                try transaction.commit(continuing: &writer.lastChange)
                catalog.withLock { $0 = transaction.catalog }
                try file?.finishCommit()
                try checkWritesWouldLast()
                writer.database = database
                return result
            } catch {
                // A connection that cannot roll back is dropped, which also ends its transaction.
                if (try? database.rollBack()) != nil { writer.database = database }
                throw error
            }
        }
    }

    /// A server may have closed a connection while it was idle, which shows only now.
    private func begin(
        _ mode: TransactionMode, on idle: (any Database)?, or connect: Connect, _ known: Catalog,
        prefetching hints: [SQL] = []
    ) throws -> Transaction {
        let database: any Database = try idle ?? self.connect(with: connect)
        do {
            try database.begin(mode)
            if !hints.isEmpty { try database.prefetch([Catalog.stateQuery] + hints) }
            return try Transaction(database, known: known, environment: environment)
        } catch let error as DatabaseError where error.kind == .disconnected && idle != nil {
            return try begin(mode, on: nil, or: connect, known, prefetching: hints)
        }
    }

    /// A connection is made by path, and so must not be made once that leads elsewhere.
    private func connect(with connect: Connect) throws -> any Database {
        try file?.checkPath()
        return try connect()
    }

    /// In bytes; zero where there is no write-ahead log of ours.
    package var logSize: Int { isWritable && !isRemote ? FileStatus(path: name + "-wal").size : 0 }

    /// Folds the write-ahead log into the store and cuts it to nothing, which takes every read that uses it to end.
    /// Writes wait meanwhile, so it gives up after `timeout` seconds. Says whether the log is empty.
    package func emptyLog(timeout: Double) -> Bool {
        guard logSize > 0 else { return true }
        try? connectForWriting()
        return writer.withLock { ($0.database as? SQLite)?.emptyLog(timeout: timeout) == true }
    }

    /// Closes the connections that are not in use, so that SQLite folds its WAL into the main file.
    package func close() {
        idleReaders.withLock { $0.removeAll() }
        writer.withLock { $0.database = nil }
    }
}
