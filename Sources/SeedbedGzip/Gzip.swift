import CSeedbedZlib
import SeedbedBase

/// Compresses a stream in the gzip format. The same input and level give the same bytes.
package final class Gzip {
    /// zlib keeps the address of its stream, so the stream must not move.
    private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)

    /// `size` is that of the whole input: what is large is compressed for speed.
    package init(size: Int) throws {
        stream.initialize(to: z_stream())
        let level: Int32 = size > 64 << 10 ? 1 : 6
        // Adding 16 to the size of the window asks for gzip's header.
        let status = deflateInit2_(stream, level, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY, ZLIB_VERSION, streamSize)
        guard status == Z_OK else { throw Failure("zlib cannot start (error \(status)).") }
    }

    deinit {
        deflateEnd(stream)
        stream.deallocate()
    }

    package func compress(_ bytes: ByteSlice, isLast: Bool) -> Bytes {
        pump(bytes, through: stream, limit: .max) { deflate($0, isLast ? Z_FINISH : Z_NO_FLUSH) }.output
    }
}

/// Expands raw DEFLATE data; nil if it is damaged or grows past `limit`.
package func inflateRaw(_ bytes: ByteSlice, limit: Int) -> Bytes? {
    var stream = z_stream()
    return withUnsafeMutablePointer(to: &stream) { stream in
        guard inflateInit2_(stream, -15, ZLIB_VERSION, streamSize) == Z_OK else { return nil }
        defer { inflateEnd(stream) }
        let (output, status) = pump(bytes, through: stream, limit: limit) { inflate($0, Z_NO_FLUSH) }
        return status == Z_STREAM_END ? output : nil
    }
}

/// Continues a CRC-32, which starts at 0.
package func checksum(_ sum: UInt32, adding bytes: ByteSlice) -> UInt32 {
    bytes.withUnsafeBufferPointer { $0.isEmpty ? sum : UInt32(crc32_z(uLong(sum), $0.baseAddress, $0.count)) }
}

private let streamSize = Int32(MemoryLayout<z_stream>.size)

/// Feeds all the input to zlib, and gathers the output until that passes `limit`.
private func pump(
    _ input: ByteSlice, through stream: z_streamp, limit: Int, step: (z_streamp) -> Int32
) -> (output: Bytes, status: Int32) {
    input.withUnsafeBufferPointer { input in
        stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
        stream.pointee.avail_in = UInt32(clamping: input.count)
        var output: Bytes = []
        var status = Z_OK
        repeat {
            output += Bytes(unsafeUninitializedCapacity: 1 << 15) { room, filled in
                stream.pointee.next_out = room.baseAddress
                stream.pointee.avail_out = 1 << 15
                status = step(stream)
                filled = 1 << 15 - Int(stream.pointee.avail_out)
            }
        } while status == Z_OK && stream.pointee.avail_out == 0 && output.count <= limit
        return (output, status)
    }
}
