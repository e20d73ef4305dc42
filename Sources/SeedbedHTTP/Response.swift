import SeedbedBase

package enum Body: Sendable {
    case bytes(Bytes)
    case file(OpenFile, Range<Int>)

    package var count: Int {
        switch self {
        case .bytes(let bytes): bytes.count
        case .file(_, let range): range.count
        }
    }

    package var bytes: Bytes {
        get throws {
            switch self {
            case .bytes(let bytes): bytes
            case .file(let file, let range): try file.read(at: range.lowerBound, count: range.count)
            }
        }
    }
}

/// An answer. The server adds `Date`, `Content-Length` and `Connection`, and drops the body where HTTP has none.
package struct Response: Sendable {
    package var status: Int
    package var headers: Headers
    package var body: Body

    package init(_ status: Int, headers: Headers = [:], body: Body = .bytes([])) {
        self.status = status
        self.headers = headers
        self.body = body
    }

    /// The status's name in RFC 9110; empty for one that is never sent.
    package static func reason(for status: Int) -> String { reasons[status] ?? "" }

    private static let reasons: [Int: String] = [
        200: "OK", 201: "Created", 204: "No Content", 206: "Partial Content", 304: "Not Modified",
        400: "Bad Request", 401: "Unauthorized", 403: "Forbidden", 404: "Not Found", 405: "Method Not Allowed",
        408: "Request Timeout", 409: "Conflict", 410: "Gone", 412: "Precondition Failed",
        413: "Content Too Large", 414: "URI Too Long", 416: "Range Not Satisfiable",
        417: "Expectation Failed", 421: "Misdirected Request", 422: "Unprocessable Content",
        428: "Precondition Required", 431: "Request Header Fields Too Large",
        500: "Internal Server Error", 501: "Not Implemented", 503: "Service Unavailable",
        505: "HTTP Version Not Supported", 507: "Insufficient Storage",
    ]
}
