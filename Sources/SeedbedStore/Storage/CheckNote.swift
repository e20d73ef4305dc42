import SeedbedBase
import SeedbedCrypto

/// A note that a large file was found whole, so that the next boot need not read it all. Losing it costs only that.
struct CheckNote {
    private let path: String
    private let stamp: String

    /// Nil if there is no folder that only this user can write to.
    init?(for file: String, status: FileStatus) {
        guard let folder = ownTemporaryFolder(for: "checked") else { return nil }
        path = "\(folder)/\(SHA256.of(texts: file.realPath ?? file).prefix(16).hex)"
        stamp = "\(status.identity.device) \(status.stamp) "
    }

    /// The file's checksum, if the note is about the file as it now is.
    var checksum: Int? {
        guard let text = try? OpenFile(path).read(at: 0, count: 256), text.starts(with: stamp.utf8) else { return nil }
        return text.dropFirst(stamp.utf8.count).decimal
    }

    func write(checksum: Int) { try? publish(ByteSlice("\(stamp)\(checksum)".utf8), at: path, mode: 0o600) }
}
