/// What clients and proxies may do with an answer.
enum Caching: Equatable {
    /// It takes a token to read, and nobody may keep it.
    case needsToken
    /// It may be kept, and must be checked by its ETag before each use.
    case revalidate
    /// It may be used again for so many seconds.
    case lifetime(Int)

    /// The value of `Cache-Control`.
    var header: String {
        switch self {
        case .needsToken: "private, no-store"
        case .revalidate: "no-cache"
        case .lifetime(let seconds): "max-age=\(seconds)"
        }
    }
}
