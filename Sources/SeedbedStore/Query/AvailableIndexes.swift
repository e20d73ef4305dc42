import SeedbedBase
import SeedbedSchema

/// The indexes and the columns that one query can use on some records.
final class AvailableIndexes: QueryStatistics {
    private let query: Query
    private let records: RecordScope
    /// They are looked for once, and only if the planner asks.
    private var knownScan: ColumnScan??
    private var knownRankingScan: ColumnScan??

    init(for query: Query, over records: RecordScope) {
        self.query = query
        self.records = records
    }

    var indexes: [[SortTerm]] { records.usableIndexes }
    var canReadWithoutIndex: Bool { records.table.hasOneParent && !records.database.costs.hasRoundTrips }
    var recordCount: Int { get throws { try records.totals.records } }

    var columnScan: ColumnScan? {
        get throws {
            if let knownScan { return knownScan }
            let isRanked: Bool = query.limit != nil && query.ranking == nil
            let others: [ColumnSource] =
                query.grouping?.columnSources ?? (isRanked ? ColumnRanking.sources(for: query.sort) : [])
            let scan = try ColumnScan(query.conditions, otherSources: others, over: records)
            knownScan = .some(scan)
            return scan
        }
    }

    /// For a page of the query's `Ranking`, which sees to its own condition. Nil unless that has its columns too.
    var rankingScan: ColumnScan? {
        get throws {
            if let knownRankingScan { return knownRankingScan }
            let sources: [ColumnSource] = query.ranking?.columnSources ?? []
            let scan = try ColumnScan(query.conditions.leavingOut(query.ranking), otherSources: sources, over: records)
            knownRankingScan = .some(scan?.exactColumns(of: sources) == nil ? nil : scan)
            return knownRankingScan ?? nil
        }
    }

    var hasColumnsToFilter: Bool { get throws { try columnScan != nil } }
    var hasColumnsToSort: Bool {
        get throws {
            guard query.ranking == nil else { return try rankingScan != nil }
            return try columnScan?.exactColumns(of: ColumnRanking.sources(for: query.sort)) != nil
        }
    }

    func followsKeys(_ terms: [SortTerm]) throws -> Bool { try StoredIndex(terms, of: records)?.followsKeys == true }

    func count(in range: IndexRange, limit: Int) throws -> Int {
        try StoredIndex(range.terms, of: records)?.count(in: range.ranges, limit: limit) ?? 0
    }
}
