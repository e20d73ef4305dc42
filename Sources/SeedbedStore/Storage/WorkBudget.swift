import SeedbedSQL

/// Counts the work that a transaction does, and stops it at its `WorkLimit`.
package final class WorkBudget {
    /// In bytes. Looking at the clock for every row would cost more than reading the row.
    private static let workBetweenChecks = 16 << 10
    private static let overheadOfRow = 128

    package var limit = WorkLimit() {
        didSet { if limit.largestRow != oldValue.largestRow { database.limitValues(to: limit.largestRow) } }
    }

    private let database: any Database
    private var uncheckedWork = 0

    init(_ database: any Database) { self.database = database }

    /// Accounts for so many bytes that are about to be examined. Throws if the limit is reached.
    @inline(__always) package func spend(_ bytes: Int) throws {
        uncheckedWork &+= bytes &+ Self.overheadOfRow
        guard uncheckedWork > Self.workBetweenChecks else { return }
        uncheckedWork = 0
        try limit.check(step: bytes)
    }
}
