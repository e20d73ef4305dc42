import Foundation

/// All that the engine takes from the process around it, so that a test can run several side by side.
package final class Environment: Sendable {
    /// Writes a line for the operator.
    package let log: @Sendable (String) -> Void
    package let now: @Sendable () -> Timestamp
    package let variables: [String: String]
    /// Replaces the last line on a terminal. Nil if there is no terminal.
    package let showStatus: (@Sendable (String) -> Void)?

    private let scratch = Locked(NSTemporaryDirectory())
    private let scratchFolderChanged: @Sendable (String) -> Void

    package init(
        log: @escaping @Sendable (String) -> Void, now: @escaping @Sendable () -> Timestamp = { .now },
        variables: [String: String] = [:], showStatus: (@Sendable (String) -> Void)? = nil,
        scratchFolderChanged: @escaping @Sendable (String) -> Void = { _ in }
    ) {
        self.log = log
        self.now = now
        self.variables = variables
        self.showStatus = showStatus
        self.scratchFolderChanged = scratchFolderChanged
    }

    /// Where large sorts and answers go. It is the system's temporary folder until a data folder is claimed, since a
    /// container may have no other that it can write to.
    package var scratchFolder: String { scratch.current }

    package func useScratchFolder(_ path: String) {
        scratch.withLock { $0 = path }
        scratchFolderChanged(path)
    }
}
