import SeedbedBase

/// An amount that all loops draw on.
final class Quota: Sendable {
    private let left: Locked<Int>

    init(_ amount: Int) { left = Locked(amount) }

    func take(_ amount: Int) -> Bool {
        left.withLock { left in
            guard amount <= left else { return false }
            left -= amount
            return true
        }
    }

    /// Takes it whether it is there or not.
    func overdraw(_ amount: Int) { left.withLock { $0 -= amount } }

    var remaining: Int { left.current }

    func giveBack(_ amount: Int) { left.withLock { $0 += amount } }
}

/// A connection's place in a quota, which it gives back on closing.
struct Admission: Sendable {
    let quota: Quota
    /// False if it is held only to be told that the server is full.
    let isServed: Bool
    let address: Client
}

/// What the loops of one server have in common.
final class LoopContext: Sendable {
    let options: ServerOptions
    let listener: Listener
    let mailboxes: [Mailbox]
    let hostGuard: HostGuard?
    let crossOrigin: CrossOrigin?
    let accessLog: AccessLog?
    let memory: Budget
    let disk: Budget
    /// What any file counts as, which bounds the descriptors that answers hold.
    let leastFileSize: Int
    /// Keeps request ids apart from those of other processes.
    let idPrefix: String = String(UInt32.random(in: 1 << 28 ... .max), radix: 16)
    let served: Quota
    private let turnedAway: Quota
    private let capacity: Int

    init(listener: Listener, options: ServerOptions) throws {
        self.options = options
        self.listener = listener
        mailboxes = try (0..<max(1, options.workers)).map { _ in try Mailbox() }
        hostGuard =
            listener.isLoopback || !options.allowedHosts.isEmpty ? HostGuard(allowing: options.allowedHosts) : nil
        crossOrigin = CrossOrigin(origins: options.corsOrigins)
        accessLog = options.accessLog.map { AccessLog(unloggedPrefixes: options.unloggedPrefixes, output: $0) }
        memory = Budget(limit: options.limits.memory + (options.tls == nil ? 0 : options.limits.memoryForTLS))
        disk = Budget(limit: options.limits.disk)
        // Connections must leave descriptors for stores and for answers on disk.
        let descriptors: Int = raiseDescriptorLimit()
        capacity = min(options.limits.connections, descriptors - min(descriptors / 2, 2000))
        served = Quota(capacity)
        turnedAway = Quota(min(1024, (descriptors - capacity) / 4))
        leastFileSize = options.limits.disk / max(1, (descriptors - capacity) / 2)
    }

    /// With so many connections, what the kernel buffers for each adds up.
    var isCrowded: Bool { capacity - served.remaining > 128 }

    /// Whether another connection can be served, or at least be refused.
    var hasRoom: Bool { served.remaining > 0 || turnedAway.remaining > 0 }

    /// Nil when there is no room even to refuse another connection.
    func admit(_ address: Client) -> Admission? {
        let quota: Quota? = [served, turnedAway].first { $0.take(1) }
        return quota.map { Admission(quota: $0, isServed: $0 === served, address: address) }
    }
}
