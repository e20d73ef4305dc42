import Foundation
import SeedbedBase

/// Whom a request counts against where memory and turns are shared out. It starts as the connection's address.
package struct Client: Hashable, Sendable {
    package let id: Int

    package init(id: Int) { self.id = id }

    /// One machine may have all the addresses of an IPv6 network, so only the first 64 bits count.
    init(_ address: sockaddr_storage) {
        id = withUnsafeBytes(of: address) { raw in
            let bytes = ByteView(raw)
            // The address starts at byte 4 of a `sockaddr_in`, and at byte 8 of a `sockaddr_in6`.
            guard address.ss_family == AF_INET6 else { return bytes[4..<8].seededHash }
            let isMappedIPv4: Bool = bytes[8..<20].elementsEqual([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF])
            return bytes[isMappedIPv4 ? 20..<24 : 8..<16].seededHash
        }
    }
}
