import SeedbedBase

/// Bounds what all connections together make the server hold, in memory or on disk.
///
/// Past the limit, connections of the client that holds the most are closed, those first that are large and stalled.
/// So whoever fills the budget pays for it, and a client that needs little always finds room.
final class Budget: Sendable {
    /// What one connection holds while it waits for its client.
    struct Holding {
        let client: Client
        let ownBytes: Int
        /// An answer's body. Many connections may be sending the same one, which then counts once.
        let body: (id: Int, size: Int)?
        /// Since when, on the clock of `uptime`, the client has been behind.
        let stalledSince: Double
        let mailbox: Mailbox
        let descriptor: Int32

        fileprivate var size: Int { ownBytes + (body?.size ?? 0) }
    }

    /// Room for a request that is waiting to be worked on. It comes back with the last reference.
    final class Reservation: Sendable {
        private let giveBack: @Sendable () -> Void

        fileprivate init(giveBack: @escaping @Sendable () -> Void) { self.giveBack = giveBack }

        deinit { giveBack() }
    }

    private struct State {
        /// By connection id.
        var holdings: [Int: Holding] = [:]
        /// For each body, how many holdings have it, and the most that any of them has said it takes.
        var bodies: [Int: (senders: Int, size: Int)] = [:]
        /// Connections that have been told to let go. What they hold until they hear of it must not evict others.
        var evicted: Set<Int> = []
        var reservedByClient: [Client: Int] = [:]
        var reserved = 0
        var held = 0

        mutating func remove(_ connection: Int) {
            guard let holding = holdings.removeValue(forKey: connection) else { return }
            held -= holding.ownBytes
            guard let id = holding.body?.id, let (senders, size) = bodies[id] else { return }
            bodies[id] = senders > 1 ? (senders - 1, size) : nil
            if senders == 1 { held -= size }
        }

        mutating func add(_ holding: Holding, for connection: Int) {
            holdings[connection] = holding
            held += holding.ownBytes
            guard let (id, size) = holding.body else { return }
            let known = bodies[id] ?? (senders: 0, size: 0)
            bodies[id] = (known.senders + 1, max(known.size, size))
            held += max(0, size - known.size)
        }
    }

    let limit: Int
    private let state = Locked(State())

    init(limit: Int) { self.limit = limit }

    /// Replaces what a connection holds. It may itself be told to close.
    func hold(_ holding: Holding?, for connection: Int) {
        state.withLock { state in
            state.remove(connection)
            if holding == nil { state.evicted.remove(connection) }
            guard let holding, !state.evicted.contains(connection) else { return }
            state.add(holding, for: connection)
            evictIfOver(&state)
        }
    }

    /// Closing a connection does not free a request that waits in a queue, so that is refused instead: one client can
    /// reserve about half the budget, and the larger a request, the more must be left for others.
    func reserve(_ size: Int, for client: Client) -> Reservation? {
        let isGranted: Bool = state.withLock { state in
            guard 2 * size <= limit - state.reserved - state.reservedByClient[client, default: 0] else { return false }
            state.reserved += size
            state.reservedByClient[client, default: 0] += size
            evictIfOver(&state)
            return true
        }
        guard isGranted else { return nil }
        return Reservation { [state] in
            state.withLock { state in
                state.reserved -= size
                state.reservedByClient[client] = state.reservedByClient[client].flatMap { $0 > size ? $0 - size : nil }
            }
        }
    }

    /// It frees an eighth of the budget at a time, since choosing takes a look at every holding.
    private func evictIfOver(_ state: inout State) {
        guard state.held + state.reserved > limit else { return }
        for (connection, holding) in Self.evictionOrder(of: state) {
            guard state.held + state.reserved > limit - limit / 8 else { return }
            state.remove(connection)
            state.evicted.insert(connection)
            holding.mailbox.post([.evict(descriptor: holding.descriptor, connection: connection)])
        }
    }

    /// The first to go is the most wasteful holding of the client that holds the most. That client then holds less, so
    /// each holding is ranked by the total of itself and of its client's less wasteful ones.
    private static func evictionOrder(of state: State) -> [(connection: Int, holding: Holding)] {
        let now: Double = uptime()
        func byteSecondsStalled(_ holding: Holding) -> Double {
            Double(holding.size) * (max(0, now - holding.stalledSince) + 0.1)
        }
        var totals: [Client: Int] = state.reservedByClient
        var ranked: [(rank: Int, connection: Int, holding: Holding)] = []
        for (connection, holding) in state.holdings.sorted(by: {
            byteSecondsStalled($0.value) < byteSecondsStalled($1.value)
        }) {
            totals[holding.client, default: 0] += holding.size
            ranked.append((totals[holding.client, default: 0], connection, holding))
        }
        return ranked.sorted { $0.rank > $1.rank }.map { ($0.connection, $0.holding) }
    }
}
