extension SQLite {
    // Built once, since they run for each batch of reads and for each write.
    private static let beginRead: SQL = "BEGIN"
    private static let savepoint: SQL = "SAVEPOINT step"
    private static let release: SQL = "RELEASE step"

    /// A read that turns into a write fails at once if another has committed, so writes take the lock first.
    package func begin(_ mode: TransactionMode) throws { try run(mode == .read ? Self.beginRead : "BEGIN IMMEDIATE") }
    package func commit() throws { try end(with: "COMMIT") }
    package func rollBack() throws { try end(with: "ROLLBACK") }

    package func enlargeCacheUntilTransactionEnds(toMiB size: Int) throws { try set("cache_size", to: -1024 * size) }

    package func leaveLogAtCommit() throws { try set("wal_autocheckpoint", to: 0) }

    /// Until the transaction ends.
    private func set(_ pragma: SQL, to value: Int) throws {
        usualSettings[pragma] = try usualSettings[pragma] ?? integer("PRAGMA \(pragma)")
        try run("PRAGMA \(pragma) = \(SQL(constant: value))")
    }

    private func end(with statement: SQL) throws {
        try run(statement)
        while let (pragma, value) = usualSettings.popFirst() { try run("PRAGMA \(pragma) = \(SQL(constant: value))") }
    }

    package func beginSavepoint() throws { try run(Self.savepoint) }
    package func releaseSavepoint() throws { try run(Self.release) }

    package func rollBackSavepoint() throws {
        try run("ROLLBACK TO step")
        try releaseSavepoint()
    }
}
