import SeedbedBase
import SeedbedHTTP

/// Lets web pages from the given origins use the API (CORS, in the Fetch standard).
struct CrossOrigin: Sendable {
    /// An answer may have a `Vary` of its own before this one, and nginx 1.22 reads only the last.
    private static let vary: Headers = ["Vary": "Accept-Encoding, Origin"]
    private static let exposed: String =
        "ETag, Link, Location, X-Total-Count, Repr-Digest, Unencoded-Digest, Retry-After, Content-Range, X-Request-Id"
    private static let usualRequestHeaders: String =
        "Authorization, Content-Type, If-Match, If-None-Match, Idempotency-Key, Range, If-Range, X-Request-Id"
    private static let preflightHeaders: Headers = [
        "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, PATCH, DELETE, OPTIONS",
        "Access-Control-Max-Age": "7200",
    ]

    private let grants: [(origin: ByteSlice, headers: Headers)]

    init?(origins: [String]) {
        guard !origins.isEmpty else { return nil }
        grants = origins.map { origin in
            var headers: Headers = Self.vary
            headers.add("Access-Control-Allow-Origin", origin)
            headers.add("Access-Control-Expose-Headers", Self.exposed)
            return (ByteSlice(origin.utf8), headers)
        }
    }

    /// What every response to `request` carries.
    func headers(for request: Request) -> Headers { grant(for: request) ?? Self.vary }

    /// The answer, if `request` is a preflight.
    func preflight(_ request: Request) -> Response? {
        guard request.method == .options, request[.preflightMethod] != nil, let origin = request[.origin]
        else { return nil }
        guard grant(for: request) != nil else {
            return Problem(403, "origin_not_allowed", "Start the server with --cors \(origin.text).").response
        }
        // Libraries add headers of their own, as for tracing, and the server passes over those that it does not know.
        let asked: [String] = request.values(ofHeader: "access-control-request-headers").filter { !$0.isEmpty }.map(
            \.text)
        var headers: Headers = Self.preflightHeaders
        headers.add("Access-Control-Allow-Headers", ([Self.usualRequestHeaders] + asked).joined(separator: ", "))
        return Response(204, headers: headers)
    }

    private func grant(for request: Request) -> Headers? {
        guard let origin = request[.origin] else { return nil }
        return grants.first { $0.origin == origin || $0.origin.elementsEqual("*".utf8) }?.headers
    }
}
