/// An error from the database. It never holds bound values.
package struct DatabaseError: Error, CustomStringConvertible {
    package enum Kind: Sendable {
        case full, constraint, unavailable, disconnected, damaged, tooLarge
        /// The statement took more steps than it was allowed.
        case interrupted
        case other
    }

    package let kind: Kind
    package let reason: String
    /// The file that it is about, if `reason` does not name one.
    private let path: String

    package init(_ kind: Kind, _ reason: String, path: String = "") {
        self.kind = kind
        self.reason = reason
        self.path = path
    }

    package var description: String { path.isEmpty ? reason : "\(path): \(reason)" }
}
