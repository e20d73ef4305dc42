import CSeedbedSystem
import Foundation
import SeedbedBase

/// What came of one read or write.
enum Transfer {
    case moved(Int)
    case blocked(Interest)
    /// The end of the input, or a failure.
    case ended

    /// Reads the result of a system call.
    fileprivate init(_ result: Int, waitingTo interest: Interest) {
        if result > 0 {
            self = .moved(result)
        } else if result < 0, errno == EAGAIN || errno == EINTR {
            self = .blocked(interest)
        } else {
            self = .ended
        }
    }
}

/// A client's non-blocking socket, plain or with TLS.
struct Socket {
    let descriptor: Int32
    var tls: TLSSession?

    /// Has a head wait for its body, so that they share a packet.
    #if os(Linux)
    private static let more: Int32 = Int32(MSG_MORE)
    #else
    private static let more: Int32 = 0
    #endif

    func read(into buffer: inout Bytes) -> Transfer {
        if let tls { return tls.read(into: &buffer) }
        return buffer.withUnsafeMutableBytes {
            Transfer(recv(descriptor, $0.baseAddress, $0.count, 0), waitingTo: .read)
        }
    }

    func write(_ bytes: ByteView, isFileNext: Bool) -> Transfer {
        if let tls { return tls.write(bytes) }
        return Transfer(send(descriptor, bytes.address, bytes.count, isFileNext ? Self.more : 0), waitingTo: .write)
    }

    /// Writes from `first` and then from `second`, which must not be empty.
    func write(_ first: ByteView, then second: ByteView) -> Transfer {
        if let tls { return tls.write(first.isEmpty ? second : first) }
        let parts: [iovec] = [first, second].map {
            iovec(iov_base: UnsafeMutableRawPointer(mutating: $0.address), iov_len: $0.count)
        }
        return Transfer(writev(descriptor, parts, 2), waitingTo: .write)
    }

    /// Writes straight from a file. Nil where the kernel cannot.
    func write(_ file: OpenFile, _ range: Range<Int>) -> Transfer? {
        #if os(Linux)
        guard tls == nil else { return nil }
        var offset: off_t = off_t(range.lowerBound)
        let sent: Int = sendfile(descriptor, file.descriptor, &offset, range.count)
        return sent < 0 && (errno == EINVAL || errno == ENOSYS) ? nil : Transfer(sent, waitingTo: .write)
        #else
        return nil
        #endif
    }

    /// Keeps the kernel from taking megabytes for a client that does not read. They stay where the budget sees them.
    func limitUnsentBytes() { setsockopt(descriptor, Int32(IPPROTO_TCP), TCP_NOTSENT_LOWAT, [Int32(16 << 10)], 4) }

    /// Makes closing throw away what the kernel has not sent yet.
    func discardOnClose() {
        var option = linger(l_onoff: 1, l_linger: 0)
        setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
    }

    /// Ends the output. What is read afterwards is not decrypted.
    mutating func finishWriting() {
        tls?.finish()
        tls = nil
        shutdown(descriptor, Int32(SHUT_WR))
    }

    func close() {
        tls?.finish()
        _ = Foundation.close(descriptor)
    }
}
