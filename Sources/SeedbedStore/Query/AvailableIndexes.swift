import SeedbedBase
import SeedbedSchema

/// The indexes and the columns that one query can use on some records.
final class AvailableIndexes: QueryStatistics {
    private let query: Query
    private let records: RecordScope
    /// They are looked for once, and only if the planner asks.
    private var knownScan: ColumnScan??

    init(for query: Query, over records: RecordScope) {
        self.query = query
        self.records = records
    }

    var level: Level { records.level }
    var isWholeTable: Bool { records.table.hasOneParent }
    var recordCount: Int { get throws { try records.totals.records } }

    var columnScan: ColumnScan? {
        get throws {
            if let knownScan { return knownScan }
            let sorted: [FieldValues] = query.limit == nil ? [] : query.sort.map { FieldValues(term: $0.ascending) }
            let scan = try ColumnScan(
                query.conditions, otherFields: query.grouping?.columnFields ?? sorted, over: records)
            knownScan = .some(scan)
            return scan
        }
    }

    var hasColumnsToFilter: Bool { get throws { try columnScan != nil } }
    var hasColumnsToSort: Bool { get throws { try columnScan.flatMap { ColumnRanking(query.sort, in: $0) } != nil } }

    func followsKeys(_ terms: [SortTerm]) throws -> Bool { try StoredIndex(terms, of: records)?.followsKeys == true }

    func count(in range: IndexRange, limit: Int) throws -> Int {
        try StoredIndex(range.terms, of: records)?.count(in: range.ranges, limit: limit) ?? 0
    }
}
