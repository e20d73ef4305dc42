import SeedbedBase
import SeedbedSchema

/// Chooses a `QueryPlan`. It reads no rows and changes nothing, and knows the records only through `QueryStatistics`.
///
/// An index is best where it leads straight to the answer. Otherwise columns are, if there are any.
struct QueryPlanner<Statistics: QueryStatistics> {
    /// Up to this many rows, reading them costs less than a look at the columns.
    static var veryFew: Int { 100 }
    /// Up to this many candidates, sorting them costs less than walking an order that may seldom meet one.
    static var few: Int { 2000 }
    /// Finding a row through an index costs about as much as reading this many in a row.
    static var lookupCost: Int { 10 }

    private let query: Query
    private let conditions: Conditions
    private let statistics: Statistics
    /// One for each index that a filter narrows.
    private var candidates: [IndexRange] = []

    init(_ query: Query, statistics: Statistics) {
        self.query = query
        self.statistics = statistics
        conditions = query.conditions
        for filter in conditions.filters where Self.narrows(filter) { narrow([filter.term], to: filter.ranges ?? []) }
    }

    /// Whether an index on its field can serve it. Each range of keys takes a statement.
    private static func narrows(_ filter: Filter) -> Bool {
        filter.values.isSingle && filter.ranges?.count ?? .max <= few
    }

    /// For the matches in the query's order, from its offset on.
    func planPage() throws -> QueryPlan {
        guard query.ranking == nil else { return try planRankedPage() }
        let ordered: IndexRange? = try query.sort.isEmpty ? candidateInKeyOrder() : indexInSortOrder
        let walk: QueryPlan? = ordered.map(planWalk) ?? (query.sort.isEmpty ? plan(.table, .byKey) : nil)
        if let walk, query.offset <= Self.veryFew, leavesLittleToTest(in: walk) { return walk }
        if let narrowest = try candidate(withFewerRowsThan: Self.veryFew) { return plan(.index(narrowest), .sorted) }
        if let plan = try planPageWithColumns(hasWalk: walk != nil) { return plan }
        guard let walk, try !isSortingCheaper(thanWalking: ordered) else { return try planAllWithRows() }
        return walk
    }

    /// For every match, in any order.
    func planAll() throws -> QueryPlan {
        if let narrowest = try candidate(withFewerRowsThan: Self.veryFew) { return plan(.index(narrowest), .sorted) }
        return try statistics.hasColumnsToFilter ? QueryPlan(source: .columns, order: .sorted) : planAllWithRows()
    }

    /// The part of an index that holds just the matches, so that they can be counted unread.
    var exactRange: IndexRange? {
        guard let first = candidates.first, conditions.hasOnlyFilters else { return nil }
        return plan(.index(first), .sorted).residualFilters.isEmpty ? first : nil
    }

    private func planRankedPage() throws -> QueryPlan {
        guard query.limit != nil, try candidate(withFewerRowsThan: Self.veryFew) == nil, try statistics.hasColumnsToSort
        else { return try planAll() }
        return QueryPlan(source: .columns, order: .ranked)
    }

    /// Whether about all the rows that a plan's index or table gives are matches.
    func leavesLittleToTest(in plan: QueryPlan) -> Bool {
        guard case .index(let range) = plan.source else { return plan.source == .table && conditions.isEmpty }
        return conditions.hasOnlyFilters
            && conditions.filters.allSatisfy { Self.narrows($0) && [$0.term] == range.terms }
    }

    private func planPageWithColumns(hasWalk: Bool) throws -> QueryPlan? {
        guard !query.sort.isEmpty else {
            return try statistics.hasColumnsToFilter ? QueryPlan(source: .columns, order: .byKey) : nil
        }
        if query.limit != nil, try statistics.hasColumnsToSort { return QueryPlan(source: .columns, order: .ranked) }
        // Columns can still find the matches that are to be sorted, unless an index lets a page stop early.
        guard !conditions.isEmpty, query.limit == nil || !hasWalk else { return nil }
        return try statistics.hasColumnsToFilter ? QueryPlan(source: .columns, order: .sorted) : nil
    }

    /// With more rows than this in an index's range, reading the whole table is quicker.
    private var mostWorthLookingUp: Int { get throws { max(Self.few, try statistics.recordCount / Self.lookupCost) } }

    /// From the source with the fewest rows.
    private func planAllWithRows() throws -> QueryPlan {
        let most: Int = try mostWorthLookingUp
        return plan(try candidate(withFewerRowsThan: most).map(QueryPlan.Source.index) ?? .table, .sorted)
    }

    private func planWalk(along ordered: IndexRange) -> QueryPlan {
        plan(.index(ordered), query.sort.isEmpty ? .byKey : ordered.terms == query.sort ? .ascending : .descending)
    }

    private func plan(_ source: QueryPlan.Source, _ order: QueryPlan.Order) -> QueryPlan {
        let residual: [Int] = conditions.filters.indices.filter { place in
            guard case .index(let range) = source else { return true }
            let filter: Filter = conditions.filters[place]
            return !filter.isDecidedByKeys || !Self.narrows(filter) || range.terms != [filter.term]
        }
        return QueryPlan(source: source, order: order, residualFilters: residual)
    }

    private mutating func narrow(_ terms: [SortTerm], to ranges: [KeyRange]) {
        if let known = candidates.firstIndex(where: { $0.terms == terms }) {
            candidates[known].ranges = candidates[known].ranges.flatMap { ranges.compactMap($0.overlap) }
        } else if statistics.indexes.contains(terms) {
            candidates.append(IndexRange(terms: terms, ranges: ranges))
        }
    }

    /// The one with the fewest.
    private func candidate(withFewerRowsThan limit: Int) throws -> IndexRange? {
        var best: (range: IndexRange?, count: Int) = (nil, limit)
        for candidate in candidates {
            let count: Int = try statistics.count(in: candidate, limit: best.count)
            if count < best.count { best = (candidate, count) }
        }
        return best.range
    }

    /// Rows with one key in an index are in key order, and so are all rows of an index that follows keys.
    private func candidateInKeyOrder() throws -> IndexRange? {
        try candidates.first { candidate in
            if try statistics.followsKeys(candidate.terms) { return true }
            let hasOneKey: Bool = candidate.ranges.count == 1 && candidate.ranges[0].isOneKey
            return try hasOneKey && isWorthWalking(candidate)
        }
    }

    /// One field's index serves both directions.
    private var indexInSortOrder: IndexRange? {
        let indexes: [[SortTerm]] = statistics.indexes
        let terms: [SortTerm] =
            query.sort.count == 1 && !indexes.contains(query.sort) ? [query.sort[0].ascending] : query.sort
        return indexes.contains(terms) ? candidates.first { $0.terms == terms } ?? IndexRange(terms: terms) : nil
    }

    /// False if the answer is so much of the table that reading all of that is quicker.
    private func isWorthWalking(_ range: IndexRange) throws -> Bool {
        let isEarlyPage: Bool = query.limit != nil && query.offset <= Self.few
        guard statistics.canReadWithoutIndex, !isEarlyPage else { return true }
        let most: Int = try mostWorthLookingUp
        if query.limit != nil, query.offset < most { return true }
        return try statistics.count(in: range, limit: most) < most
    }

    /// Whether some other source has so few rows that it pays to read and sort them all. With no `ordered` index, the
    /// walk would be through the table.
    private func isSortingCheaper(thanWalking ordered: IndexRange?) throws -> Bool {
        let others: [IndexRange] = candidates.filter { $0.terms != ordered?.terms }
        guard !others.isEmpty else { return false }
        // Looking them up must also cost less than reading a small table.
        let limit: Int = try ordered != nil ? Self.few : min(Self.few, statistics.recordCount / 32 + 16)
        return try others.contains { try statistics.count(in: $0, limit: limit) < limit }
    }
}
