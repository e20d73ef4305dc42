import SeedbedBase

/// The request headers that are kept. All others are checked and passed over.
/// A new one goes before `preflightMethod`, and needs room in `Request.headerRanges`.
package enum HeaderName: Int, Sendable {
    case host, accept, acceptEncoding, authorization, ifMatch, ifNoneMatch, ifRange, range, idempotencyKey, origin
    case requestID, connection, contentLength, transferEncoding, expect, preflightMethod

    @inline(__always) init?(_ text: ByteView) {
        // Counting, where `allCases` is an array, lets the compiler turn this into a test of the length.
        for number in 0...Self.preflightMethod.rawValue {
            guard let name = Self(rawValue: number), text.spells(name.spelling) else { continue }
            self = name
            return
        }
        return nil
    }

    /// Whether several lines mean the same as one with commas (RFC 9110 §5.3). Proxies each add a request id.
    var isList: Bool {
        switch self {
        case .accept, .acceptEncoding, .ifMatch, .ifNoneMatch, .connection, .transferEncoding, .expect, .requestID: true
        default: false
        }
    }

    var spelling: StaticString {
        switch self {
        case .host: "host"
        case .accept: "accept"
        case .acceptEncoding: "accept-encoding"
        case .authorization: "authorization"
        case .ifMatch: "if-match"
        case .ifNoneMatch: "if-none-match"
        case .ifRange: "if-range"
        case .range: "range"
        case .idempotencyKey: "idempotency-key"
        case .origin: "origin"
        case .requestID: "x-request-id"
        case .connection: "connection"
        case .contentLength: "content-length"
        case .transferEncoding: "transfer-encoding"
        case .expect: "expect"
        case .preflightMethod: "access-control-request-method"
        }
    }
}
