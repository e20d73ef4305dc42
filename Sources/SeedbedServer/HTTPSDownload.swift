import CSeedbedOpenSSL
import Foundation
import SeedbedBase

/// One GET of a small document, through OpenSSL's HTTP client. The certificate is checked, and time and size are bounded.
package final class HTTPSDownload {
    private enum Answer {
        case body(Bytes)
        case redirect(String)
    }

    private static let seconds = 5
    /// In bytes, for all that the server sends.
    private static let sizeLimit = 1 << 20
    private static let mostRedirects = 3

    private let url: URL
    private let host: String
    private let deadline: DispatchTime
    private let stream: OpaquePointer?

    /// It blocks, for the time that the system takes to look up a name and five seconds more.
    package static func body(of first: URL) throws -> Bytes {
        signal(SIGPIPE, SIG_IGN)
        // OpenSSL's clean-up at exit would free what this thread may still be using.
        OPENSSL_init_ssl(UInt64(OPENSSL_INIT_NO_ATEXIT), nil)
        let deadline: DispatchTime = .now() + .seconds(seconds)
        var url: URL = first
        for _ in 0...mostRedirects {
            let download = HTTPSDownload(url, until: deadline)
            switch try download.run() {
            case .body(let bytes): return bytes
            case .redirect(let location):
                guard let next = URL(string: location, relativeTo: url)?.absoluteURL, next.isHTTPS else {
                    throw Failure("\(download.host) redirects to an address that is not HTTPS.")
                }
                url = next
            }
        }
        throw Failure("\(first.host() ?? "") redirects more than \(mostRedirects) times.")
    }

    private init(_ url: URL, until deadline: DispatchTime) {
        self.url = url
        self.deadline = deadline
        let name: String = url.host() ?? ""
        host = name.contains(":") ? "[\(name)]" : name
        ERR_clear_error()
        stream = seedbed_new_tls_client("\(host):\(url.port ?? 443)", name)
        guard stream != nil else { return }
        // Below the HTTP client, since that would read headers without end.
        BIO_set_callback_ex(BIO_next(stream)) { socket, operation, _, _, _, _, result, _ in
            guard operation == BIO_CB_READ, BIO_number_read(socket) > HTTPSDownload.sizeLimit else {
                return Int(result)
            }
            BIO_clear_flags(socket, BIO_FLAGS_SHOULD_RETRY | BIO_FLAGS_READ)
            return -1
        }
    }

    deinit { BIO_free_all(stream) }

    private func run() throws -> Answer {
        guard stream != nil else { throw Failure("cannot connect to \(host.prefix(80)), which is no name of a host.") }
        while BIO_ctrl(stream, BIO_C_DO_STATE_MACHINE, 0, nil) <= 0 {
            guard try waitIfUnfinished() else { throw failure() }
        }
        let request: OpaquePointer? = OSSL_HTTP_REQ_CTX_new(stream, stream, 16 << 10)
        defer { OSSL_HTTP_REQ_CTX_free(request) }
        let path: String = (url.path().isEmpty ? "/" : url.path()) + (url.query().map { "?\($0)" } ?? "")
        let secondsLeft = Int32(
            clamping: (deadline.uptimeNanoseconds - min(deadline, .now()).uptimeNanoseconds) / 1_000_000_000 + 1)
        OSSL_HTTP_REQ_CTX_set_max_response_length(request, UInt(Self.sizeLimit))
        guard OSSL_HTTP_REQ_CTX_set_request_line(request, 0, nil, nil, path) == 1,
            OSSL_HTTP_REQ_CTX_add1_header(request, "Host", host + (url.port.map { ":\($0)" } ?? "")) == 1,
            OSSL_HTTP_REQ_CTX_add1_header(request, "User-Agent", "Seedbed") == 1,
            OSSL_HTTP_REQ_CTX_set_expected(request, nil, 0, secondsLeft, 0) == 1
        else { throw failure() }
        var location: UnsafeMutablePointer<CChar>?
        let body: OpaquePointer? = OSSL_HTTP_exchange(request, &location)
        defer {
            BIO_free(body)
            CRYPTO_free(location, nil, 0)
        }
        if let location { return .redirect(String(cString: location)) }
        guard body != nil else { throw failure() }
        return .body(try readBody(length: OSSL_HTTP_REQ_CTX_get_resp_len(request)))
    }

    /// `length` is 0 if the body lasts until the connection ends.
    private func readBody(length: Int) throws -> Bytes {
        var body: Bytes = []
        var buffer = Bytes(repeating: 0, count: 16 << 10)
        while length == 0 || body.count < length {
            let count = Int(BIO_read(stream, &buffer, Int32(buffer.count)))
            body += buffer.prefix(max(0, count))
            guard !isTooLarge else { throw failure() }
            if count <= 0, try !waitIfUnfinished() { break }
        }
        return body
    }

    /// False if the last call has failed for good.
    private func waitIfUnfinished() throws -> Bool {
        guard BIO_test_flags(stream, BIO_FLAGS_SHOULD_RETRY) != 0 else { return false }
        guard .now() < deadline else { throw failure() }
        usleep(2000)
        return true
    }

    private var isTooLarge: Bool { BIO_number_read(BIO_next(stream)) > Self.sizeLimit }

    private func failure() -> Failure {
        let verdict: Int = seedbed_verify_result(stream)
        guard verdict == X509_V_OK else {
            return Failure(
                "the certificate of \(host) is refused: \(String(cString: X509_verify_cert_error_string(verdict))). "
                    + "SSL_CERT_FILE can name a file of the authorities to trust.")
        }
        guard !isTooLarge else { return Failure("\(host) sends more than 1 MiB.") }
        guard .now() < deadline else { return Failure("\(host) did not answer within \(Self.seconds) seconds.") }
        var detail: UnsafePointer<CChar>?
        let code: UInt = ERR_get_error_all(nil, nil, nil, &detail, nil)
        let parts: [String] = [ERR_reason_error_string(code), detail].compactMap { $0.map(String.init(cString:)) }
        // The detail may hold the server's words.
        let reason: String = parts.filter { !$0.isEmpty }.joined(separator: ", ").filter { $0.isASCII && $0 >= " " }
        return Failure(
            "cannot get an answer from \(host): \(reason.isEmpty ? "the connection ended" : reason.prefix(200)).")
    }
}

extension URL {
    package var isHTTPS: Bool { scheme?.lowercased() == "https" && host()?.isEmpty == false }
}
