import SeedbedBase

/// Not called `Method`, which Foundation takes from the Objective-C runtime on Apple's platforms.
package enum HTTPMethod: Int, Sendable {
    case get, head, post, put, patch, delete, options, other

    package var name: String { spelling.description }
    package var isRead: Bool { self == .get || self == .head }

    /// The method that a request line starts with.
    init(startOf line: ByteView) {
        let word: ByteView = line.prefix(line.end(from: 0) { $0 != " " })
        let found: Int? = (0..<Self.other.rawValue).first { Self(rawValue: $0).map { ByteView($0.spelling) } == word }
        self = found.flatMap(Self.init) ?? .other
    }

    private var spelling: StaticString {
        switch self {
        case .get: "GET"
        case .head: "HEAD"
        case .post: "POST"
        case .put: "PUT"
        case .patch: "PATCH"
        case .delete: "DELETE"
        case .options: "OPTIONS"
        case .other: "OTHER"
        }
    }
}
