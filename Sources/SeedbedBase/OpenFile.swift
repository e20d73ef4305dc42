import Foundation

/// A file that any thread may read at any offset. It closes when the last reference goes.
package final class OpenFile: Sendable {
    package let descriptor: Int32
    let path: String
    private let onClose: (@Sendable () -> Void)?

    private static let closing = DispatchQueue(label: "seedbed.close")

    /// With `onClose`, it is closed in the background. Closing a large file that has no name frees its blocks, which
    /// can take a second.
    package init(
        _ path: String, flags: Int32 = O_RDONLY, mode: mode_t = 0o600, onClose: (@Sendable () -> Void)? = nil
    ) throws {
        // Without O_NONBLOCK, opening a named pipe would wait for its other end.
        let descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, mode)
        guard descriptor >= 0 else { throw Failure.system("open \(path)") }
        self.descriptor = descriptor
        self.path = path
        self.onClose = onClose
    }

    /// A new file with no name, so that nothing is left behind however the process ends.
    package static func unlinked(in folder: String, onClose: (@Sendable () -> Void)? = nil) throws -> OpenFile {
        let path = partialPath(in: folder)
        defer { unlink(path) }
        return try OpenFile(path, flags: O_RDWR | O_CREAT | O_EXCL, onClose: onClose)
    }

    deinit {
        guard let onClose else {
            close(descriptor)
            return
        }
        Self.closing.async { [descriptor] in
            close(descriptor)
            onClose()
        }
    }

    package var status: FileStatus { FileStatus(descriptor: descriptor) }
    package var size: Int { status.size }

    /// Up to `count` bytes; none at the end of the file.
    package func read(at offset: Int, count: Int) throws -> Bytes {
        try Bytes(unsafeUninitializedCapacity: count) { buffer, filled in
            guard let start = buffer.baseAddress else { return }
            let result = pread(descriptor, start, count, off_t(offset))
            guard result >= 0 else { throw Failure.system("read \(path)") }
            filled = result
        }
    }

    /// Whether these bytes are all that it holds.
    func holds(_ bytes: Bytes) throws -> Bool {
        var rest: ByteSlice = bytes[...]
        var isSame = true
        try forEachChunk { chunk in
            isSame = isSame && rest.prefix(chunk.count).compare(chunk) == 0
            rest = rest.dropFirst(chunk.count)
        }
        return isSame && rest.isEmpty
    }

    package func forEachChunk(from start: Int = 0, _ body: (ByteSlice) throws -> Void) throws {
        var offset: Int = start
        while true {
            let chunk: Bytes = try read(at: offset, count: 1 << 18)
            guard !chunk.isEmpty else { return }
            try body(chunk[...])
            offset += chunk.count
        }
    }

    package func append(_ bytes: ByteSlice) throws {
        var rest = bytes
        while !rest.isEmpty {
            let written = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
            guard written >= 0 else { throw Failure.system("write \(path)") }
            rest = rest.dropFirst(written)
        }
    }

    package func overwrite(at offset: Int, with bytes: Bytes) throws {
        guard pwrite(descriptor, bytes, bytes.count, off_t(offset)) == bytes.count else {
            throw Failure.system("write \(path)")
        }
    }

    package func sync() throws {
        #if !os(Linux)
        // There, fsync leaves the data in the drive's cache. Not every file system has the better call.
        if fcntl(descriptor, F_FULLFSYNC) == 0 { return }
        #endif
        guard fsync(descriptor) == 0 else { throw Failure.system("sync \(path)") }
    }
}
