import Foundation
import SeedbedBase

/// Shows long work: as a bar on a terminal, and elsewhere as a line in the log every few seconds.
package final class Progress {
    private static let barWidth = 25

    private let label: String
    private let total: Int
    private let environment: Environment
    private var nextReport: DispatchTime
    private var steps = 0
    private var hasShownBar = false

    package init(_ label: String, total: Int, environment: Environment) {
        self.label = label
        self.total = max(total, 1)
        self.environment = environment
        nextReport = .now() + (environment.showStatus == nil ? 2 : 0.2)
    }

    deinit { if hasShownBar { environment.showStatus?("") } }

    /// Counts one more record, with which the work has reached `done` of the total.
    package func step(reaching done: Int) {
        steps += 1
        guard steps % 1024 == 0, .now() > nextReport else { return }
        let percent: Int = min(100, done * 100 / total)
        guard let showStatus = environment.showStatus else {
            nextReport = .now() + 2
            return environment.log("\(label): \(percent)%, \(steps) records")
        }
        nextReport = .now() + 0.1
        hasShownBar = true
        let filled: Int = percent * Self.barWidth / 100
        let bar: String = String(repeating: "#", count: filled) + String(repeating: " ", count: Self.barWidth - filled)
        showStatus("\(label) [\(bar)] \(percent)%")
    }
}
