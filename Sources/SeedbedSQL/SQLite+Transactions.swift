extension SQLite {
    // Built once, since they run for each batch of reads and for each write.
    private static let beginRead: SQL = "BEGIN"
    private static let savepoint: SQL = "SAVEPOINT step"
    private static let release: SQL = "RELEASE step"

    /// A read that turns into a write fails at once if another has committed, so writes take the lock first.
    package func begin(_ mode: TransactionMode) throws { try run(mode == .read ? Self.beginRead : "BEGIN IMMEDIATE") }
    package func commit() throws { try end(with: "COMMIT") }
    package func rollBack() throws { try end(with: "ROLLBACK") }

    /// To 128 MiB.
    package func enlargeCacheUntilTransactionEnds(toMiB size: Int) throws {
        usualCacheSize = try usualCacheSize ?? integer("PRAGMA cache_size")
        try run("PRAGMA cache_size = \(SQL(constant: -1024 * size))")
    }

    private func end(with statement: SQL) throws {
        try run(statement)
        if let size = usualCacheSize.take() { try run("PRAGMA cache_size = \(SQL(constant: size))") }
    }

    package func beginSavepoint() throws { try run(Self.savepoint) }
    package func releaseSavepoint() throws { try run(Self.release) }

    package func rollBackSavepoint() throws {
        try run("ROLLBACK TO step")
        try releaseSavepoint()
    }
}
