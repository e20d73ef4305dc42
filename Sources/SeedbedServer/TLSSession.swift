import CSeedbedOpenSSL
import SeedbedBase

/// One connection's TLS. The handshake happens inside the first reads and writes.
final class TLSSession {
    static let idleBytes: Int = 19 << 10

    private let session: OpaquePointer
    private var hasFailed: Bool = false
    /// Whether the last call stopped in the middle of a record, for which OpenSSL then keeps a buffer.
    private var isBlocked: Bool = false
    /// Whether input waits inside OpenSSL, where no poller can see it.
    private(set) var holdsInput: Bool = false

    init?(context: OpaquePointer, descriptor: Int32) {
        guard let session = SSL_new(context) else { return nil }
        self.session = session
        guard SSL_set_fd(session, descriptor) == 1 else { return nil }
        SSL_set_accept_state(session)
    }

    deinit { SSL_free(session) }

    var isEstablished: Bool { !hasFailed && SSL_is_init_finished(session) == 1 }

    /// About how much memory OpenSSL holds for it. That is most while the client's hello is arriving, since it makes
    /// room for the whole of one as soon as it has read the length.
    var heldBytes: Int {
        if isEstablished { return Self.idleBytes + (isBlocked ? 36 << 10 : 0) }
        guard BIO_number_read(SSL_get_rbio(session)) > 0 else { return Self.idleBytes }
        return BIO_number_written(SSL_get_rbio(session)) == 0 ? 224 << 10 : 64 << 10
    }

    func read(into buffer: inout Bytes) -> Transfer {
        let transfer: Transfer = buffer.withUnsafeMutableBytes { buffer in
            attempt { SSL_read(session, buffer.baseAddress, Int32(clamping: buffer.count)) }
        }
        holdsInput = if case .moved = transfer { SSL_has_pending(session) == 1 } else { false }
        return transfer
    }

    /// After `blocked`, the next call must pass the same bytes.
    func write(_ bytes: ByteView) -> Transfer {
        attempt { SSL_write(session, bytes.address, Int32(clamping: bytes.count)) }
    }

    /// Sends close_notify, once, unless the session has failed.
    func finish() {
        guard isEstablished, SSL_get_shutdown(session) & SSL_SENT_SHUTDOWN == 0 else { return }
        ERR_clear_error()
        SSL_shutdown(session)
    }

    /// Runs a read or a write of OpenSSL's, and turns its result into a `Transfer`.
    private func attempt(_ call: () -> Int32) -> Transfer {
        guard !hasFailed else { return .ended }
        // SSL_get_error reads the thread's error queue, which another session may have left entries in.
        ERR_clear_error()
        let result: Int32 = call()
        isBlocked = result <= 0
        if result > 0 { return .moved(Int(result)) }
        switch SSL_get_error(session, result) {
        case SSL_ERROR_WANT_READ: return .blocked(.read)
        case SSL_ERROR_WANT_WRITE: return .blocked(.write)
        case let error:
            hasFailed = error != SSL_ERROR_ZERO_RETURN
            return .ended
        }
    }
}
