import CSeedbedSystem
import Foundation
import SeedbedBase

/// A bound socket. Clients that connect before a server starts on it wait in its queue.
package final class Listener: Sendable {
    package let port: Int
    package let isLoopback: Bool
    /// The host and port as a URL writes them.
    package let authority: String
    let descriptor: Int32
    private let isOpen: Locked<Bool> = Locked(true)

    package init(host: String, port: Int) throws {
        guard (0...65_535).contains(port) else {
            throw Failure("there is no port \(port). Give --port a number from 0 to 65535.")
        }
        let name: String = host.trimmingCharacters(in: ["[", "]"])
        let shown: String = name.contains(":") ? "[\(name)]" : name
        var hints: addrinfo = addrinfo()
        hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV
        hints.ai_protocol = Int32(IPPROTO_TCP)
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(name.lowercased() == "localhost" ? "127.0.0.1" : name, "\(port)", &hints, &found) == 0,
            let address = found?.pointee
        else { throw Failure("\"\(host)\" is not an IP address. Give --host one such as 127.0.0.1, ::1 or 0.0.0.0.") }
        defer { freeaddrinfo(found) }
        descriptor = try Self.listen(on: address, named: "\(shown):\(port)")
        let bound: (host: String, port: Int) = Self.name(of: descriptor, reusing: address)
        self.port = bound.port
        isLoopback = bound.host == "::1" || bound.host.hasPrefix("127.") || bound.host.hasPrefix("::ffff:127.")
        authority = "\(shown):\(bound.port)"
    }

    deinit { close() }

    func close() {
        isOpen.withLock { isOpen in
            if isOpen { _ = Foundation.close(descriptor) }
            isOpen = false
        }
    }

    /// The next client's non-blocking socket, if one waits. Throws when descriptors or memory have run out.
    func accept() throws -> (descriptor: Int32, address: Client)? {
        var address = sockaddr_storage()
        var length = socklen_t(MemoryLayout<sockaddr_storage>.size)
        let client: Int32 = withUnsafeMutableBytes(of: &address) { bytes in
            let pointer = bytes.baseAddress?.assumingMemoryBound(to: sockaddr.self)
            #if os(Linux)
            return accept4(descriptor, pointer, &length, Int32(SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue))
            #else
            let client: Int32 = Foundation.accept(descriptor, pointer, &length)
            if client >= 0 { makeNonBlocking(client) }
            return client
            #endif
        }
        if client >= 0 { return (client, Client(address)) }
        let code: Int32 = errno
        guard [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(code) else { return nil }
        throw Failure("cannot accept a connection.", code: code)
    }

    private static func listen(on address: addrinfo, named name: String) throws -> Int32 {
        let descriptor: Int32 = socket(address.ai_family, address.ai_socktype, address.ai_protocol)
        guard descriptor >= 0 else { throw Failure.system("listen on \(name)", remedy: "Try another --host.") }
        func set(_ level: Int32, _ option: Int32, to value: Int32) { setsockopt(descriptor, level, option, [value], 4) }
        makeNonBlocking(descriptor)
        set(SOL_SOCKET, SO_REUSEADDR, to: 1)
        // Accepted sockets inherit this.
        set(Int32(IPPROTO_TCP), TCP_NODELAY, to: 1)
        if address.ai_family == AF_INET6 { set(Int32(IPPROTO_IPV6), IPV6_V6ONLY, to: 0) }
        guard bind(descriptor, address.ai_addr, address.ai_addrlen) == 0, Foundation.listen(descriptor, 65_535) == 0
        else {
            defer { _ = Foundation.close(descriptor) }
            throw Failure.system("listen on \(name)", remedy: remedy(for: errno))
        }
        return descriptor
    }

    private static func remedy(for code: Int32) -> String {
        switch code {
        case EADDRINUSE: "Stop what is using the port, or choose another with --port (0 picks a free one)."
        case EACCES: "Choose a --port of 1024 or more."
        default: "Give --host an address of this machine."
        }
    }

    /// What the socket is bound to, in the system's own spelling.
    private static func name(of descriptor: Int32, reusing address: addrinfo) -> (host: String, port: Int) {
        var length: socklen_t = address.ai_addrlen
        var host: [CChar] = Array(repeating: 0, count: 128)
        var port: [CChar] = host
        getsockname(descriptor, address.ai_addr, &length)
        getnameinfo(address.ai_addr, length, &host, 128, &port, 128, NI_NUMERICHOST | NI_NUMERICSERV)
        return (String(utf8String: host) ?? "", Int(atoi(port)))
    }
}
