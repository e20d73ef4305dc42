import Foundation
import SeedbedBase

/// An HTTP/1.1 server: one loop for each worker, with the connections dealt among them.
package final class Server: Sendable {
    private let context: LoopContext
    private let unstarted: Locked<[Loop]>
    private let running: DispatchGroup = DispatchGroup()

    package init(
        listener: Listener, options: ServerOptions, metrics: Metrics, responder: @escaping @Sendable () -> any Responder
    ) throws {
        // Neither OpenSSL nor sendfile can be told not to raise it.
        signal(SIGPIPE, SIG_IGN)
        let context: LoopContext = try LoopContext(listener: listener, options: options)
        self.context = context
        unstarted = Locked(
            try context.mailboxes.indices.map {
                try Loop(number: $0, context: context, counters: metrics.makeCounters(), responder: responder())
            })
    }

    package func start() {
        unstarted.withLock { loops in
            // A serial queue gets a thread at once, where the global ones ration theirs.
            for loop in loops { DispatchQueue(label: "seedbed.loop").async(group: running) { loop.run() } }
            loops = []
        }
    }

    /// Stops accepting, and returns when the requests in flight are answered or `grace` seconds have passed.
    package func stop(grace: Double) {
        context.mailboxes.first?.post([.stop(deadline: uptime() + grace)])
        // The loops keep the deadline themselves; the extra second is for one that a responder has blocked.
        if running.wait(timeout: .now() + grace + 1) == .success { context.listener.close() }
        context.accessLog?.finish()
    }
}
