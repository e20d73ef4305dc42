import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedGzip
import SeedbedHTTP
import SeedbedStore

/// The disk space for answers too large to hold in memory. With an answer on disk, a slow client holds no read open.
final class SpoolSpace: Sendable {
    let folder: String
    let quota: Int
    fileprivate let used = Locked(0)
    /// Where answers go when this disk is full, so that reads go on.
    fileprivate let spare: SpoolSpace?

    convenience init(folder: String) {
        // Half the free space, so that slow downloads cannot take what writes need.
        self.init(
            folder: folder, quota: min(max(freeSpace(in: folder) / 2, 256 << 20), 16 << 30),
            spare: SpoolSpace(folder: "/dev/shm", quota: 64 << 20, spare: nil))
    }

    private init(folder: String, quota: Int, spare: SpoolSpace?) {
        self.folder = folder
        self.quota = quota
        self.spare = spare
    }

    /// Has `write` make a file at a path, and gives it open and with no name.
    func makeFile(_ write: (String) throws -> Void) throws -> OpenFile {
        let path = partialPath(in: folder)
        defer { unlink(path) }
        _ = try OpenFile(path, flags: O_WRONLY | O_CREAT | O_EXCL)
        try write(path)
        let size: Int = try OpenFile(path).size
        let file = try OpenFile(path) { [used] in used.withLock { $0 -= size } }
        try charge(size)
        return file
    }

    /// Counts more bytes as used, and throws if that passes the quota. They count either way, until their file closes.
    fileprivate func charge(_ size: Int) throws {
        let total: Int = used.withLock { used in
            used += size
            return used
        }
        guard total > quota else { return }
        throw Problem.busy(
            "overloaded", "There is no room for so large an answer now. Page it with limit, or try again.")
    }

    /// Throws `WorkLimit.Exceeded` if it must make way for other work. No deadline applies.
    func compress(_ body: Body, within limit: WorkLimit = WorkLimit()) throws -> Body {
        let gzip = try Gzip(size: body.count)
        switch body {
        case .bytes(let bytes): return .bytes(gzip.compress(bytes[...], isLast: true))
        case .file(let file, _):
            var spool = Spool(.disk(self))
            try file.forEachChunk { chunk in
                guard !limit.mustMakeWay else { throw WorkLimit.Exceeded() }
                spool.text += gzip.compress(chunk, isLast: false)
                try spool.spillIfLarge()
            }
            spool.text += gzip.compress([], isLast: true)
            return try spool.finish().body
        }
    }
}

/// An answer on disk. Its space counts as used until the file closes.
struct SpoolFile {
    let file: OpenFile
    private let spoolSpace: SpoolSpace
    private let size: Locked<Int>

    init(in spoolSpace: SpoolSpace) throws {
        let size = Locked(0)
        self.spoolSpace = spoolSpace
        self.size = size
        file = try OpenFile.unlinked(in: spoolSpace.folder) { spoolSpace.used.withLock { $0 -= size.current } }
    }

    mutating func append(_ bytes: ByteSlice) throws {
        let written: Int = size.current
        size.withLock { $0 += bytes.count }
        try spoolSpace.charge(bytes.count)
        do { try file.append(bytes) } catch let failure as Failure where failure.isOutOfSpace {
            guard var moved = try? spoolSpace.spare.map(SpoolFile.init) else { throw failure }
            try file.forEachChunk { try moved.append($0) }
            try moved.append(bytes.dropFirst(file.size - written))
            self = moved
        }
    }
}
