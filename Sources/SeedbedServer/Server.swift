import Foundation
import SeedbedBase

/// An HTTP/1.1 server: one loop for each worker, with the connections dealt among them.
package final class Server: Sendable {
    private let context: LoopContext
    private let unstarted: Locked<[Loop]>
    private let threads = ThreadGroup()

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
            for loop in loops { threads.start("loop") { loop.run() } }
            loops = []
        }
    }

    /// Stops accepting, and returns when the requests in flight are answered or `grace` seconds have passed.
    package func stop(grace: Double) {
        context.mailboxes.first?.post([.stop(deadline: uptime() + grace)])
        // The loops keep the deadline themselves; the extra second is for one that a responder has blocked.
        if threads.stop(within: grace + 1) { context.listener.close() }
        context.accessLog?.finish()
    }
}
