import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedGzip
import SeedbedSQL

/// A pre-built store's file, with the checksum that shows it to be whole and unchanged.
final class PrebuiltFile: StoreFile {
    /// Where the header holds the checksum: SQLite's `user_version`, which format 1 left at zero.
    private static let checksumPlace: Range<Int> = 60..<64

    private struct State {
        var accepted: FileStatus
        var rejected: FileStatus?
        var fileRevision = 0
    }

    private let path: String
    private let file: OpenFile
    private let checksum: Int
    private let log: @Sendable (String) -> Void
    private let state: Locked<State>

    /// `status` is from before the file was found to have `checksum`.
    init(_ file: OpenFile, path: String, status: FileStatus, checksum: Int, log: @escaping @Sendable (String) -> Void) {
        self.path = path
        self.log = log
        self.file = file
        self.checksum = checksum
        state = Locked(State(accepted: status))
    }

    /// Writes a finished store's checksum into its header.
    static func seal(_ path: String) throws {
        let file = try OpenFile(path, flags: O_RDWR)
        var bytes: Bytes = []
        bytes.append(bigEndian: try checksum(of: file))
        try file.overwrite(at: checksumPlace.lowerBound, with: bytes.suffix(checksumPlace.count))
    }

    /// Zero if the header holds none.
    static func statedChecksum(in header: Bytes) -> Int { header[checksumPlace].bigEndian }

    /// A CRC-32 of all but the checksum's own place. It is never zero.
    static func checksum(of file: OpenFile) throws -> Int {
        let start: Bytes = try file.read(at: 0, count: checksumPlace.lowerBound)
        var sum: UInt32 = SeedbedGzip.checksum(0, adding: start[...])
        try file.forEachChunk(from: checksumPlace.upperBound) { sum = SeedbedGzip.checksum(sum, adding: $0) }
        return max(1, Int(sum))
    }

    /// Whatever touches the file has it checked again, so `chmod` or a copy of the same bytes does no harm.
    func fileRevision() throws -> Int {
        try state.withLock { state in
            let status: FileStatus = file.status
            // A new release that was renamed over it only takes its name away.
            let isUnlinked: Bool = status.links < state.accepted.links && status.modified == state.accepted.modified
            if isUnlinked, status.size == state.accepted.size { state.accepted = status }
            guard status != state.accepted else { return state.fileRevision + MappingFaults.count }

            let reason = "\(path) was changed while it was being served. Send SIGHUP once it is whole."
            guard status != state.rejected, status.size == state.accepted.size, try Self.checksum(of: file) == checksum
            else {
                if state.rejected == nil { log(reason) }
                state.rejected = status
                throw DatabaseError(.unavailable, reason)
            }
            state = State(accepted: status, fileRevision: state.fileRevision + 1)
            return state.fileRevision + MappingFaults.count
        }
    }
}
