import Foundation

/// Threads that are stopped together. They are real threads, since Dispatch rations its own, and these block.
package final class ThreadGroup: Sendable {
    private let running = DispatchGroup()
    /// Signalled once by `stop`, and again by each sleeper that it wakes.
    private let stopSignal = DispatchSemaphore(value: 0)

    package init() {}

    package func start(_ name: String, _ body: sending @escaping () -> Void) {
        nonisolated(unsafe) var work: (() -> Void)? = body
        running.enter()
        let thread = Thread { [running] in
            // What the work holds is let go before anyone hears that it has ended.
            work.take()?()
            running.leave()
        }
        thread.name = name
        // As much as the main thread has. Apple's systems give others 512 KiB, too little for the deepest records.
        thread.stackSize = 8 << 20
        thread.start()
    }

    /// Runs `step` now, and again so many seconds after each run, until the group stops.
    package func repeating(_ name: String, every seconds: Double, _ step: sending @escaping () -> Void) {
        nonisolated(unsafe) let step: () -> Void = step
        start(name) { [self] in
            repeat { withAutoreleasePool(step) } while sleep(seconds)
        }
    }

    /// False, at once, if the group is stopping.
    package func sleep(_ seconds: Double) -> Bool {
        guard stopSignal.wait(timeout: .now() + seconds) == .success else { return true }
        stopSignal.signal()
        return false
    }

    /// Ends all sleeps, and says whether all the threads then ended within so many seconds.
    @discardableResult
    package func stop(within seconds: Double) -> Bool {
        stopSignal.signal()
        return running.wait(timeout: .now() + seconds) == .success
    }
}

/// Runs `body`, with `task` on another thread meanwhile, and waits for both. The task's error counts first.
package func running<Value>(
    _ task: @escaping @Sendable () throws -> Void, beside body: () throws -> Value
) throws -> Value {
    let outcome = Locked<Result<Void, any Error>>(.success(()))
    let threads = ThreadGroup()
    threads.start("task") { outcome.withLock { $0 = Result(catching: task) } }
    let result = Result(catching: body)
    threads.stop(within: .infinity)
    try outcome.current.get()
    return try result.get()
}
