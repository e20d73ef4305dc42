import Foundation
import SeedbedBase
import SeedbedSQL

/// The file of an open store, which others can change or remove at any time.
protocol StoreFile: Sendable {
    /// A number that stays the same for as long as what is read can be trusted. Throws if it cannot be now.
    func fileRevision() throws -> Int

    /// Throws if its path has come to name another file, or none.
    func checkPath() throws

    /// Does what SQLite's commit leaves undone for the write to be on the disk.
    func finishCommit() throws
}

// For a file that is not written to, and is read through its descriptor.
extension StoreFile {
    func checkPath() {}
    func finishCommit() {}
}

/// A writable store's file. Writes to one that has lost its name would vanish with the process.
final class LiveFile: StoreFile {
    private let path: String
    private let log: @Sendable (String) -> Void
    private let identity: FileStatus.Identity
    /// Nil until a WAL has been seen.
    private let walIdentity = Locked<FileStatus.Identity?>(nil)
    private let isReported = Locked(false)

    init(path: String, log: @escaping @Sendable (String) -> Void) {
        self.path = path
        self.log = log
        identity = FileStatus(path: path).identity
    }

    func fileRevision() -> Int { MappingFaults.count }

    /// Apple's SQLite only keeps writes in order, even when asked for a full sync. It holds no lock on the WAL's file, so
    /// that may be opened and closed.
    func finishCommit() throws {
        #if !os(Linux)
        try OpenFile(path + "-wal", flags: O_WRONLY).sync()
        #endif
    }

    func checkPath() throws {
        let wal = FileStatus(path: path + "-wal")
        let isSameWAL: Bool = walIdentity.withLock { known in
            if known == nil, wal.links > 0 { known = wal.identity }
            return known == nil || known == wal.identity
        }
        guard !isSameWAL || FileStatus(path: path).identity != identity else { return }
        let reason = "\(path) or its WAL was removed or replaced, so writes are refused. Put it back, or restart."
        isReported.withLock { isReported in
            if !isReported { log(reason) }
            isReported = true
        }
        throw DatabaseError(.unavailable, reason)
    }
}
