import Foundation
import SeedbedBase
import SeedbedSQL

extension Environment {
    /// That of this process.
    static func process() -> Environment {
        let showStatus: @Sendable (String) -> Void = { writeToStandardError("\r\u{1B}[K\($0)") }
        return Environment(
            log: seedbed.log, variables: ProcessInfo.processInfo.environment,
            showStatus: isatty(STDERR_FILENO) == 1 ? showStatus : nil, scratchFolderChanged: SQLite.spill)
    }
}
