import SeedbedBase

/// Not called `Method`, which Foundation takes from the Objective-C runtime on Apple's platforms.
package enum HTTPMethod: Int, Sendable {
    case get, head, post, put, patch, delete, options, other

    package var name: String { spelling.description }
    package var isRead: Bool { self == .get || self == .head }

    /// The method that a request line starts with.
    init(startOf line: ByteView) {
        let word: ByteView = line.prefix(line.end(from: 0) { $0 != " " })
        for number in 0..<Self.other.rawValue {
            guard let method = Self(rawValue: number), ByteView(method.spelling) == word else { continue }
            self = method
            return
        }
        self = .other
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
