import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Chooses a `QueryPlan`. It reads no rows and changes nothing, and knows the records only through `QueryStatistics`.
struct QueryPlanner<Statistics: QueryStatistics> {
    /// Up to this many candidates, sorting them costs less than walking an order that may seldom meet one.
    static var few: Int { 2000 }
    /// Finding a row through an index costs about as much as reading this many in a row.
    static var lookupCost: Int { 10 }

    private let query: Query
    private let statistics: Statistics
    /// One for each index that a filter narrows.
    private var candidates: [IndexRange] = []
    /// The parts of the table that may hold the text that is sought, if that is not all of it.
    private var textMatches: (keys: [Range<Int>], cost: Int)?
    /// The indexes that the filters and the search could have used, the most promising first.
    private(set) var missingIndexes: [Learning.Subject] = []

    init(_ query: Query, statistics: Statistics) throws {
        self.query = query
        self.statistics = statistics
        for filter in query.filters {
            if let ranges = filter.ranges { try narrow([filter.term], to: ranges) }
        }
        for filter in query.filters where filter.ranges == nil {
            try narrow(at: filter.term.path, toText: filter.sought)
        }
        try narrow(at: [], toText: query.search?.folded)
    }

    /// For the matches in the query's order, of which `offset` will be passed over one by one.
    func planPage(skipping offset: Int) throws -> QueryPlan {
        let ordered: IndexRange? =
            try query.sort.isEmpty ? candidateInKeyOrder(offset: offset) : indexInSortOrder(offset: offset)
        let needsSorting: Bool = ordered == nil && !query.sort.isEmpty
        guard !needsSorting, try !isSortingCheaper(thanWalking: ordered) else { return try planAll() }
        guard let ordered else { return plan(wholeTable, .byKey) }
        guard !query.sort.isEmpty else { return plan(.index(ordered), .byKey) }
        return plan(.index(ordered), ordered.terms == query.sort ? .ascending : .descending)
    }

    /// For every match, from the source with the fewest rows.
    func planAll() throws -> QueryPlan {
        let tableCost: Int = try textMatches?.cost ?? statistics.recordCount
        var source: QueryPlan.Source = wholeTable
        var fewest: Int = max(Self.few, tableCost / Self.lookupCost)
        for candidate in candidates {
            let count: Int = try statistics.count(in: candidate, limit: fewest)
            guard count < fewest else { continue }
            source = .index(candidate)
            fewest = count
        }
        return plan(source, .sorted)
    }

    /// The part of an index that holds just the matches, so that they can be counted unread.
    var exactRange: IndexRange? {
        guard let first = candidates.first, query.search == nil else { return nil }
        return plan(.index(first), .sorted).residualFilters.isEmpty ? first : nil
    }

    /// The order that an index needs to have to serve the sort. One field's index serves both directions.
    var sortIndexTerms: [SortTerm] {
        guard query.sort.count == 1, !statistics.level.indexes.contains(query.sort) else { return query.sort }
        return [query.sort[0].ascending]
    }

    private var wholeTable: QueryPlan.Source { .table(textMatches?.keys ?? [0..<Int.max]) }

    private func plan(_ source: QueryPlan.Source, _ order: QueryPlan.Order) -> QueryPlan {
        let residual: [Int] = query.filters.indices.filter { place in
            guard case .index(let range) = source else { return true }
            return !query.filters[place].isDecidedByKeys || range.terms != [query.filters[place].term]
        }
        return QueryPlan(source: source, order: order, residualFilters: residual)
    }

    private mutating func narrow(_ terms: [SortTerm], to ranges: [KeyRange]) throws {
        if let known = candidates.firstIndex(where: { $0.terms == terms }) {
            candidates[known].ranges = candidates[known].ranges.flatMap { ranges.compactMap($0.overlap) }
        } else if try statistics.index(on: terms) != nil {
            candidates.append(IndexRange(terms: terms, ranges: ranges))
        } else {
            let isEquality: Bool = ranges.allSatisfy(\.isOneKey)
            missingIndexes.insert(.order(terms), at: isEquality ? 0 : missingIndexes.count)
        }
    }

    private mutating func narrow(at path: [JSON], toText text: Bytes?) throws {
        guard let text, text.count >= 3 else { return }
        guard let found = try statistics.rows(thatMayHold: text, at: path) else {
            return missingIndexes.append(.text(path))
        }
        if try found.cost < textMatches?.cost ?? statistics.recordCount { textMatches = found }
    }

    /// Rows with one key in an index are in key order, and so are all rows of an index that follows keys.
    private func candidateInKeyOrder(offset: Int) throws -> IndexRange? {
        try candidates.first { candidate in
            if try statistics.followsKeys(candidate.terms) { return true }
            let hasOneKey: Bool = candidate.ranges.count == 1 && candidate.ranges[0].isOneKey
            return try hasOneKey && isWorthWalking(candidate, offset: offset)
        }
    }

    private func indexInSortOrder(offset: Int) throws -> IndexRange? {
        let terms: [SortTerm] = sortIndexTerms
        guard let kind = try statistics.index(on: terms) else { return nil }
        let range: IndexRange = candidates.first { $0.terms == terms } ?? IndexRange(terms: terms)
        return try kind == .declared || isWorthWalking(range, offset: offset) ? range : nil
    }

    /// False if the answer is so much of the table that reading all of that is quicker.
    private func isWorthWalking(_ range: IndexRange, offset: Int) throws -> Bool {
        let isEarlyPage: Bool = query.limit != nil && offset <= Self.few
        guard statistics.isWholeTable, !isEarlyPage else { return true }
        let most: Int = max(Self.few, try statistics.recordCount / Self.lookupCost)
        if query.limit != nil, offset < most { return true }
        return try statistics.count(in: range, limit: most) < most
    }

    /// Whether some other source has so few rows that it pays to read and sort them all. With no `ordered` index, the
    /// walk would be through the table.
    private func isSortingCheaper(thanWalking ordered: IndexRange?) throws -> Bool {
        if ordered != nil, let textMatches, textMatches.cost < Self.few * Self.lookupCost { return true }
        let others: [IndexRange] = candidates.filter { $0.terms != ordered?.terms }
        guard !others.isEmpty else { return false }
        // Looking them up must also cost less than reading a small table.
        let few: Int = try ordered != nil ? Self.few : min(Self.few, statistics.recordCount / 32 + 16)
        return try others.contains { try statistics.count(in: $0, limit: few) < few }
    }
}
