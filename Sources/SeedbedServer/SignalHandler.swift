import Foundation

/// Runs a handler each time a signal arrives, for as long as it exists. Each has a queue of its own, so it may block.
package final class SignalHandler {
    private let source: any DispatchSourceSignal

    /// There may be only one for each signal: ignoring the signal again would take it from the first.
    package init(_ number: Int32, _ handler: @escaping @Sendable () -> Void) {
        signal(number, SIG_IGN)
        source = DispatchSource.makeSignalSource(signal: number, queue: DispatchQueue(label: "seedbed.signal"))
        // Registration is asynchronous, and a signal that comes before it is lost.
        let registered = DispatchSemaphore(value: 0)
        source.setRegistrationHandler { registered.signal() }
        source.setEventHandler(handler: handler)
        source.activate()
        registered.wait()
    }

    deinit { source.cancel() }
}
