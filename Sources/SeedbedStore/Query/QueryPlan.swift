import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// How the matches of a query are to be found. It decides only the cost: every plan gives the same matches.
struct QueryPlan: Equatable {
    /// Where the rows come from.
    enum Source: Equatable {
        /// The rows with keys in these ranges, in key order.
        case table([Range<Int>])
        case index(IndexRange)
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
    }

    let source: Source
    let order: Order
    /// The places in `Query.filters` of the filters that a row from the source may still fail.
    let residualFilters: [Int]
}

/// An index, and the keys in it that a match can have.
struct IndexRange: Equatable {
    let terms: [SortTerm]
    var ranges: [KeyRange] = [KeyRange()]
}

/// All that a planner knows of the records.
protocol QueryStatistics {
    var level: Level { get }
    /// Whether the records are a whole table, which can be read in key order with no index.
    var isWholeTable: Bool { get }
    var recordCount: Int { get throws }

    /// Nil if there is no index in the order of these terms.
    func index(on terms: [SortTerm]) throws -> IndexKind?

    /// Whether an index lists rows in key order, as that of ids does while they ascend.
    func followsKeys(_ terms: [SortTerm]) throws -> Bool

    /// It need count no further than `limit`.
    func count(in range: IndexRange, limit: Int) throws -> Int

    /// The keys outside which no row holds this folded text, and what reading them costs, in rows. Nil if unknown.
    func rows(thatMayHold text: Bytes, at path: [JSON]) throws -> (keys: [Range<Int>], cost: Int)?
}

enum IndexKind { case declared, learned }
