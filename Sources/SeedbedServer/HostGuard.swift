import SeedbedBase
import SeedbedHTTP

/// Stops DNS rebinding: a web page that points its own name at loopback still sends that name as `Host`.
struct HostGuard: Sendable {
    private static let privateSuffixes: [Bytes] = [".localhost", ".local", ".internal", ".test"].map { Bytes($0.utf8) }
    private let allowed: [Bytes]

    init(allowing names: [String]) { allowed = names.map { Self.normal(ByteSlice($0.utf8.prefix { $0 != ":" })) } }

    func refusal(of request: Request) -> Response? {
        request.withHostName { host in
            // The usual hosts are let through with no copy made.
            if host.allSatisfy({ $0.isDigit || $0 == "." }) || host.find(".") == nil { return nil }
            return refusal(of: Bytes(host)[...])
        }
    }

    private func refusal(of host: ByteSlice) -> Response? {
        let name: Bytes = Self.normal(host)
        if name.starts(with: "[".utf8) || !name.contains(where: { $0 == "." }) || allowed.contains(name) { return nil }
        if Self.privateSuffixes.contains(where: { name.suffix($0.count) == $0[...] }) { return nil }
        let detail: String = "Use localhost or an IP address, or start the server with --allow-host \(name.text)."
        return Problem(421, "host_not_allowed", detail).response
    }

    /// In lower case, without the root's dot.
    private static func normal(_ name: ByteSlice) -> Bytes {
        name.dropLast(name.last == UInt8(ascii: ".") ? 1 : 0).map(\.lowercased)
    }
}
