import CSeedbedOpenSSL
import Foundation
import SeedbedBase

/// A blocking client on loopback that sends exactly the bytes it is given. A wait longer than `timeout` throws.
package final class RawClient {
    package struct Answer: Sendable {
        package let status: Int
        /// By lower-case name; repeated headers are joined with ", ".
        package let headers: [String: String]
        package fileprivate(set) var body: Bytes

        /// `fields` are the header lines, without their line ends.
        package init(status: Int, fields: [String], body: Bytes) {
            var headers: [String: String] = [:]
            for field in fields {
                guard let colon = field.firstIndex(of: ":") else { continue }
                let value: String = field[colon...].dropFirst().trimmingCharacters(in: .whitespaces)
                headers.merge([field[..<colon].lowercased(): value]) { "\($0), \($1)" }
            }
            self.status = status
            self.headers = headers
            self.body = body
        }

        package var text: String { body.text }
    }

    private let descriptor: Int32
    private var tlsSession: OpaquePointer?
    private var unread: Bytes = []

    /// It takes any certificate.
    nonisolated(unsafe) private static let tlsContext: OpaquePointer? = SSL_CTX_new(TLS_client_method())

    /// `source` is another address of the loopback network, to count as another client.
    package init(
        port: Int, host: String = "127.0.0.1", from source: String? = nil, receiveBuffer: Int32? = nil,
        timeout: Int = 10, usesTLS: Bool = false
    ) throws {
        signal(SIGPIPE, SIG_IGN)
        var hints: addrinfo = addrinfo()
        hints.ai_flags = AI_NUMERICHOST
        hints.ai_protocol = Int32(IPPROTO_TCP)
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(host, "\(port)", &hints, &found) == 0, let address = found?.pointee else {
            throw Failure("\(host) is not an IP address.")
        }
        defer { freeaddrinfo(found) }
        descriptor = socket(address.ai_family, address.ai_socktype, address.ai_protocol)
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        for option in [SO_RCVTIMEO, SO_SNDTIMEO] {
            var limit: timeval = timeval(tv_sec: timeout, tv_usec: 0)
            setsockopt(descriptor, SOL_SOCKET, option, &limit, socklen_t(MemoryLayout<timeval>.size))
        }
        setsockopt(descriptor, Int32(IPPROTO_TCP), TCP_NODELAY, [Int32(1)], 4)
        if let receiveBuffer { setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, [receiveBuffer], 4) }
        if let source {
            var own: UnsafeMutablePointer<addrinfo>?
            getaddrinfo(source, "0", &hints, &own)
            defer { freeaddrinfo(own) }
            guard let own = own?.pointee, bind(descriptor, own.ai_addr, own.ai_addrlen) == 0 else {
                throw Failure.system("bind to \(source)")
            }
        }
        guard connect(descriptor, address.ai_addr, address.ai_addrlen) == 0 else { throw Failure.system("connect") }
        if usesTLS { try startTLS() }
    }

    package func startTLS() throws {
        tlsSession = SSL_new(Self.tlsContext)
        guard SSL_set_fd(tlsSession, descriptor) == 1, SSL_connect(tlsSession) == 1 else {
            throw Failure.system("shake hands")
        }
    }

    deinit {
        SSL_free(tlsSession)
        close(descriptor)
    }

    package func send(_ text: String) throws { try send(Bytes(text.utf8)) }

    package func send(_ bytes: Bytes) throws {
        var rest: ByteSlice = bytes[...]
        while !rest.isEmpty {
            let count: Int = rest.withUnsafeBytes { bytes in
                guard let tlsSession else { return write(descriptor, bytes.baseAddress, bytes.count) }
                let count: Int32 = SSL_write(tlsSession, bytes.baseAddress, Int32(bytes.count))
                return count > 0 ? Int(count) : -1
            }
            guard count >= 0 || errno == EINTR else { throw Failure.system("send") }
            rest = rest.dropFirst(max(0, count))
        }
    }

    /// A request's text, with `Host: localhost` unless another is given.
    package static func wellFormed(
        _ method: String, _ target: String, headers: [String: String], body: String?
    ) -> String {
        var all: [String: String] = headers.merging(["Host": "localhost"]) { given, _ in given }
        if let body { all["Content-Length"] = "\(body.utf8.count)" }
        let lines: String = all.sorted { $0.key < $1.key }.map { "\($0): \($1)\r\n" }.joined()
        return "\(method) \(target) HTTP/1.1\r\n\(lines)\r\n\(body ?? "")"
    }

    /// Sends a well-formed request, and reads its answer.
    package func request(
        _ method: String, _ target: String, headers: [String: String] = [:], body: String? = nil
    ) throws -> Answer {
        try send(Self.wellFormed(method, target, headers: headers, body: body))
        return try read(hasBody: method != "HEAD")
    }

    /// The next response, interim ones included. Pass false after a HEAD.
    package func read(hasBody: Bool = true) throws -> Answer {
        let status: String = try line()
        guard status.hasPrefix("HTTP/1.1 "), let code = status.utf8.dropFirst(9).prefix(3).decimal else {
            throw Failure("not a status line: \(status)")
        }
        var fields: [String] = []
        repeat { fields.append(try line()) } while fields.last != ""
        var answer = Answer(status: code, fields: fields, body: [])
        if hasBody { answer.body = try take(answer.headers["content-length"]?.utf8.decimal ?? 0) }
        return answer
    }

    /// Everything until the server closes the connection: nothing, if it has said all it should.
    package func readToEnd() throws -> Bytes {
        while try receive() {}
        return try take(unread.count)
    }

    /// Half-closes the connection.
    package func finishSending() { shutdown(descriptor, Int32(SHUT_WR)) }

    /// Whether something can be read, or the server has closed, within `milliseconds`.
    package func hasInput(within milliseconds: Int32) -> Bool {
        var entry: pollfd = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
        return !unread.isEmpty || poll(&entry, 1, milliseconds) > 0
    }

    private func line() throws -> String {
        while true {
            if let feed = unread.firstIndex(of: 0x0A) { return try take(feed + 1).dropLast(2).text }
            guard try receive() else { throw Failure("the server closed before the end of a head.") }
        }
    }

    private func take(_ count: Int) throws -> Bytes {
        while unread.count < count {
            guard try receive() else { throw Failure("the server closed before the end of a body.") }
        }
        defer { unread.removeFirst(count) }
        return Bytes(unread[..<count])
    }

    private func receive() throws -> Bool {
        let chunk: Bytes = try Bytes(unsafeUninitializedCapacity: 1 << 16) { buffer, filled in
            var count: Int
            repeat {
                count =
                    tlsSession.map { Int(SSL_read($0, buffer.baseAddress, 1 << 16)) }
                    ?? recv(descriptor, buffer.baseAddress, 1 << 16, 0)
            } while count < 0 && errno == EINTR
            guard count >= 0 else { throw Failure.system("receive") }
            filled = count
        }
        unread += chunk
        return !chunk.isEmpty
    }
}
