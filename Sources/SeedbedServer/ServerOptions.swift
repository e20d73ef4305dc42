package struct ServerOptions: Sendable {
    package var workers: Int = usableCores()
    package var tls: TLSContext?
    /// Exact origins, or `*`.
    package var corsOrigins: [String] = []
    /// Names that pass the `Host` check made on loopback.
    package var allowedHosts: [String] = []
    /// Takes the lines of the access log, if there is to be one.
    package var accessLog: (@Sendable (String) -> Void)?
    /// A path under one of these is logged as that alone.
    package var unloggedPrefixes: [String] = []
    package var limits: Limits = Limits()
    /// Uses poll(2) even where there is epoll.
    package var usesPortablePoller: Bool = false

    package init() {}
}

/// How long clients may take, in seconds, and how much they may hold.
package struct Limits: Sendable {
    /// For a request's head, and for a TLS handshake. The first head's time starts at connecting, or after the
    /// handshake.
    package var head: Double = 10
    package var idle: Double = 75
    /// How far a body or a response may fall behind `minimumRate`.
    package var stall: Double = 30
    /// In bytes a second.
    package var minimumRate: Double = 1024
    /// For discarding input after the last answer, and the most that is discarded.
    package var linger: Double = 3
    package var lingerBytes: Int = 64 << 20
    package var connections: Int = 10_000
    /// For all that connections hold in memory: requests that are arriving or waiting, and answers not yet read.
    package var memory: Int = 128 << 20
    /// Added to `memory` with TLS, whose sessions count too.
    package var memoryForTLS: Int = 64 << 20
    /// For the answers not yet read that are files.
    package var disk: Int = 1 << 30

    package init() {}

    /// How often deadlines are checked.
    var tick: Double { min(1, min(head, idle, stall, linger) / 4) }
}
