/// Keeps the server's memory and disk budgets told of what one connection holds.
struct BudgetAccount {
    /// What a connection may hold without asking the budget, so that a small request always gets through.
    static let freeBytes: Int = 2 << 10

    /// A body has an id that others who send the same one have too.
    struct Usage {
        var ownBytes: Int
        let bodyInMemory: (id: Int, size: Int)?
        var bodyOnDisk: (id: Int, size: Int)?
        let isSending: Bool
    }

    private let connectionID: Int
    private let descriptor: Int32
    /// What the budgets were last told, and when; nil if they hold nothing for this connection.
    private var reported: (usage: Usage, time: Double)?

    init(connectionID: Int, descriptor: Int32) {
        self.connectionID = connectionID
        self.descriptor = descriptor
    }

    mutating func report(_ usage: Usage, of client: Client, stalledSince: Double, on loop: Loop) {
        guard usage.ownBytes > Self.freeBytes || usage.isSending else { return release(on: loop) }
        guard !isKnown(usage, at: loop.now) else { return }
        reported = (usage, loop.now)

        let context: LoopContext = loop.context
        // One answer that is larger than the budget can still be sent.
        let file: (id: Int, size: Int)? = usage.bodyOnDisk.map {
            ($0.id, min(max($0.size, context.leastFileSize), context.disk.limit / 2))
        }
        for (budget, ownBytes, body) in [(context.memory, usage.ownBytes, usage.bodyInMemory), (context.disk, 0, file)]
        {
            let holding = Budget.Holding(
                client: client, ownBytes: ownBytes, body: body, stalledSince: stalledSince, mailbox: loop.mailbox,
                descriptor: descriptor)
            budget.hold(ownBytes > 0 || body != nil ? holding : nil, for: connectionID)
        }
    }

    mutating func release(on loop: Loop) {
        guard reported.take() != nil else { return }
        for budget in [loop.context.memory, loop.context.disk] { budget.hold(nil, for: connectionID) }
    }

    /// A TLS session is the same size after each request, and telling a budget takes a lock that all loops share.
    private func isKnown(_ usage: Usage, at now: Double) -> Bool {
        guard let reported, now < reported.time + 1 else { return false }
        return reported.usage.ownBytes == usage.ownBytes && !reported.usage.isSending && !usage.isSending
    }
}
