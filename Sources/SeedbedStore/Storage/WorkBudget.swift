import SeedbedBase
import SeedbedSQL
import SeedbedSchema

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

    /// The order of keys where it is not that of their bytes. Such a comparison is slow, and so is accounted for.
    func order(of terms: [SortTerm], after prefixLength: Int = 0) -> Sorter.Order? {
        guard let comparison = terms.comparison else { return nil }
        return { left, right in
            try self.spend(1024 + min(left.count, right.count))
            let order: Int = left.prefix(prefixLength).compare(right.prefix(prefixLength))
            return order != 0 ? order : comparison(left.dropFirst(prefixLength), right.dropFirst(prefixLength))
        }
    }

    /// Accounts for so many bytes that are about to be examined. Throws if the limit is reached.
    @inline(__always) package func spend(_ bytes: Int) throws {
        uncheckedWork &+= bytes &+ Self.overheadOfRow
        guard uncheckedWork > Self.workBetweenChecks else { return }
        uncheckedWork = 0
        try limit.check(step: bytes)
    }
}
