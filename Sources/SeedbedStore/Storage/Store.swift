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

    private let connectReader: Connect
    private let connectWriter: Connect?
    private let idleReaders: Locked<[any Database]>
    private let writer = Locked<(database: (any Database)?, lastChange: Int?)>((nil, nil))
    private let catalog = Locked(Catalog())
    private let learning = Learning()

    init(
        name: String, server: (any DatabaseServer)? = nil, readers: [any Database] = [],
        connectReader: @escaping Connect, connectWriter: Connect?
    ) {
        self.name = name
        self.server = server
        self.connectReader = connectReader
        self.connectWriter = connectWriter
        isWritable = connectWriter != nil
        idleReaders = Locked(readers)
    }

    package var isShared: Bool { server != nil }
    package var learnedBytes: Int { learning.size }

    package func read<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        let transaction = try beginRead()
        defer { endRead(transaction) }
        return try body(transaction)
    }

    /// For a read that a closure cannot span. `endRead` must follow, and soon.
    package func beginRead() throws -> Transaction {
        let known = catalog.current
        let transaction = try begin(\.beginRead, on: idleReaders.withLock { $0.popLast() }, or: connectReader, known)
        transaction.learning = learning
        if transaction.catalog.revision != known.revision { catalog.withLock { $0 = transaction.catalog } }
        return transaction
    }

    package func endRead(_ transaction: Transaction) {
        guard (try? transaction.database.complete("ROLLBACK")) != nil else { return }
        idleReaders.withLock { $0.append(transaction.database) }
    }

    /// Returning commits, and the commit is on disk; throwing leaves the store as it was.
    package func write<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        guard let connectWriter else { throw Failure("\(name) is read-only.") }
        return try writer.withLock { writer in
            let transaction = try begin(\.beginWrite, on: writer.database.take(), or: connectWriter, catalog.current)
            let database: any Database = transaction.database
            do {
                let result = try body(transaction)
                try transaction.commit(continuing: &writer.lastChange)
                database.tidy()
                writer.database = database
                catalog.withLock { $0 = transaction.catalog }
                return result
            } catch {
                // A connection that cannot roll back is dropped, which also ends its transaction.
                if (try? database.complete("ROLLBACK")) != nil { writer.database = database }
                throw error
            }
        }
    }

    /// A server may have closed a connection while it was idle, which shows only now.
    private func begin(
        _ statements: (Dialect) -> [SQL], on idle: (any Database)?, or connect: Connect, _ known: Catalog
    ) throws -> Transaction {
        let database: any Database = try idle ?? connect()
        do {
            for statement in statements(database.dialect) { try database.run(statement) }
            return try Transaction(database, known: known)
        } catch let error as DatabaseError where error.kind == .disconnected && idle != nil {
            return try begin(statements, on: nil, or: connect, known)
        }
    }

    /// Closes the connections that are not in use, so that SQLite folds its WAL into the main file.
    package func close() {
        idleReaders.withLock { $0.removeAll() }
        writer.withLock { $0.database = nil }
    }
}
