import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// How the matches of a query are to be found. It decides only the cost: every plan gives the same matches.
struct QueryPlan: Equatable {
    /// Where the rows come from.
    enum Source: Equatable {
        /// All of them, in key order.
        case table
        case index(IndexRange)
        /// Just the matches, in key order, from a `ColumnScan`.
        case columns
    }

    /// How they come to be in the query's order.
    enum Order: Equatable {
        /// They are in key order as they come, and the query has no sort.
        case byKey
        /// The index is walked upwards.
        case ascending
        /// The index is walked downwards.
        case descending
        /// They are all read, and then sorted.
        case sorted
        /// A `ColumnRanking`, or the query's `Ranking`, picks those of the page.
        case ranked
    }

    let source: Source
    let order: Order
    /// The places in `Conditions.filters` of those that a row from a table or an index may still fail.
    var residualFilters: [Int] = []
}

/// An index, and the keys in it that a match can have.
struct IndexRange: Equatable {
    let terms: [SortTerm]
    var ranges: [KeyRange] = [KeyRange()]
}

/// All that a planner knows of the records.
protocol QueryStatistics {
    /// The orders that have an index.
    var indexes: [[SortTerm]] { get }
    /// Whether the records can be read in key order with no index. They must be a whole table, and a local one.
    var canReadWithoutIndex: Bool { get }
    var recordCount: Int { get throws }

    /// Whether the query's conditions have columns. Asking may have them built, so it is done only where they would help.
    var hasColumnsToFilter: Bool { get throws }
    /// Whether its sort has them as well.
    var hasColumnsToSort: Bool { get throws }

    /// Whether an index lists rows in key order, as that of ids does while they ascend.
    func followsKeys(_ terms: [SortTerm]) throws -> Bool

    /// It need count no further than `limit`.
    func count(in range: IndexRange, limit: Int) throws -> Int
}
