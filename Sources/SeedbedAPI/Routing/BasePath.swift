import SeedbedBase
import SeedbedHTTP

/// The path under which a proxy offers the API. Links carry it, and requests may come with it or without.
package struct BasePath: Sendable {
    package static let none = BasePath(segments: [])

    /// Empty, or as in `/api`.
    package let text: String
    private let segments: [Bytes]

    package init(_ path: String) throws {
        self.init(segments: path.utf8.split(separator: UInt8(ascii: "/")).map { Bytes($0) })
        guard segments.allSatisfy({ $0.allSatisfy(\.isUnreserved) && ![".", ".."].contains($0.text) }) else {
            throw Failure("takes a path such as /api, of letters, digits and - . _ ~, not \"\(path)\".")
        }
        // A request with it could not be told from one without.
        guard let first = segments.first, Route.table.contains(where: { $0.path == "/\(first.text)" }) else { return }
        throw Failure("cannot begin with /\(first.text), which is one of the API's own paths.")
    }

    private init(segments: [Bytes]) {
        self.segments = segments
        text = segments.map { "/\($0.text)" }.joined()
    }

    func remove(from path: inout [Bytes]) { if path.starts(with: segments) { path.removeFirst(segments.count) } }
}
