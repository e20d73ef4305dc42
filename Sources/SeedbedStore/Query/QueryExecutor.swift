import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Runs a query by its `QueryPlan`. Indexes only choose which rows to look at and in what order. Filtering and sorting
/// are ours, so that the answer is the same with any index or none, and on any database.
package final class QueryExecutor {
    private typealias Planner = QueryPlanner<AvailableIndexes>

    private let query: Query
    private let records: RecordScope
    private let indexes: AvailableIndexes
    private let planner: Planner

    package init(_ query: Query, over records: RecordScope) throws {
        self.query = query
        self.records = records
        indexes = AvailableIndexes(records)
        planner = try Planner(query, statistics: indexes)
    }

    /// Visits one page, and gives the cursor to the next if more follow.
    package func page(_ body: (RowView) throws -> Void) throws -> String? {
        let beforeOffset: SortPosition? = try positionBeforeOffset()
        let offset: Int = beforeOffset == nil ? query.offset : 0
        let start: SortPosition? = try beforeOffset ?? query.start(in: records)
        let plan: QueryPlan = try planner.planPage(skipping: offset)

        var toSkip: Int = offset
        var toTake: Int = query.limit ?? .max
        var last: Row?
        let isComplete: Bool = try visitInOrder(of: plan, after: start, skipping: offset) { row in
            if toSkip > 0 {
                toSkip -= 1
                return true
            }
            guard toTake > 0 else { return false }
            try body(row)
            toTake -= 1
            if toTake == 0 { last = Row(copying: row) }
            return true
        }
        return isComplete ? nil : last.map { query.cursor(after: $0, in: records) }
    }

    /// How many records match, whatever the page.
    package func count() throws -> Int {
        if query.matchesAll {
            guard !records.isTopLevel else { return try records.totals.records }
            return try indexes.count(in: IndexRange(terms: records.level.indexes[0]), limit: .max)
        }
        if let range = planner.exactRange { return try count(in: range) }
        var count = 0
        try visitMatches(of: planner.planAll(), after: nil) { _ in
            count += 1
            return true
        }
        if planner.missingIndexes.count == 1, query.search == nil {
            indexes.noteRowsWasted(count, forLackOf: planner.missingIndexes.first)
        }
        return count
    }

    /// The database counts entry by entry, so a learned index is worth having even beside a declared one.
    private func count(in range: IndexRange) throws -> Int {
        guard try indexes.index(on: range.terms) == .declared else { return try indexes.count(in: range, limit: .max) }
        if let learned = try LearnedIndex(range.terms, of: records) {
            return try learned.count(in: range.ranges, limit: .max)
        }
        let count: Int = try indexes.count(in: range, limit: .max)
        if count > Planner.few { indexes.noteRowsWasted(count / 2, forLackOf: .order(range.terms)) }
        return count
    }

    /// Where all the records match, an index can find the one before a far offset without a look at the others.
    private func positionBeforeOffset() throws -> SortPosition? {
        guard query.offset > 100, query.cursor == nil, query.matchesAll else { return nil }
        var key: Int? = try LearnedIndex(query.sort, of: records)?.key(at: query.offset - 1)
        if key == nil {
            let passed: Int = try min(query.offset, records.totals.records)
            indexes.noteRowsWasted(
                records.database.costs.hasRoundTrips ? passed : passed / 2, forLackOf: .order(query.sort))
            key = try records.key(at: query.offset - 1, in: query.sort)
        }
        return try key.flatMap(records.row).map { SortPosition(sortKey: query.sort.key(of: $0.body), row: $0.key) }
    }

    /// Visits the matches in the query's order, and says whether it got through them all.
    private func visitInOrder(
        of plan: QueryPlan, after start: SortPosition?, skipping offset: Int, _ body: Visitor
    ) throws -> Bool {
        guard plan.order == .sorted else { return try visitMatches(of: plan, after: start, body) }
        return try sortMatches(of: plan, after: start, skipping: offset, body)
    }

    /// Visits the matches as the plan's source gives them, and says whether it got through them all.
    @discardableResult
    private func visitMatches(of plan: QueryPlan, after start: SortPosition?, _ body: Visitor) throws -> Bool {
        let residual = ResidualFilter(
            plan.residualFilters.map { query.filters[$0] }, search: query.search, over: records)
        func visit(_ row: RowView) throws -> Bool { try residual.isEmpty || residual.passes(row) ? body(row) : true }
        switch plan.source {
        case .table(let keys):
            defer { indexes.noteRowsWasted(residual.rejected, forLackOf: planner.missingIndexes.first) }
            return try scanTable(keys, after: start?.row ?? 0, visit)
        case .index(let range):
            defer {
                indexes.noteRowsWasted(residual.rejected * Planner.lookupCost, forLackOf: planner.missingIndexes.first)
            }
            return try walk(range, in: plan.order, after: start, visit)
        }
    }

    private func scanTable(_ ranges: [Range<Int>], after key: Int, _ body: Visitor) throws -> Bool {
        for range in ranges where range.upperBound - 1 > key {
            guard try records.scan(keys: max(key + 1, range.lowerBound)..<range.upperBound, body) else { return false }
        }
        return true
    }

    private func walk(
        _ range: IndexRange, in order: QueryPlan.Order, after start: SortPosition?, _ body: Visitor
    ) throws -> Bool {
        guard let index = try indexes.open(range.terms) else { return true }
        switch (order, start) {
        case (.byKey, let start?):
            return try range.ranges.allSatisfy { try index.walk(along: $0, after: start.row, body) }
        case (.descending, _):
            let reversed: SortPosition? = start.map {
                SortPosition(sortKey: SortTerm.reversed($0.sortKey), row: $0.row)
            }
            return try index.walk(down: range.ranges, after: reversed, body)
        case (.byKey, nil), (.ascending, _), (.sorted, _): return try index.walk(up: range.ranges, after: start, body)
        }
    }

    /// For an order that no index gives: reads all the matches, and sorts those after `start`.
    private func sortMatches(
        of plan: QueryPlan, after start: SortPosition?, skipping offset: Int, _ body: Visitor
    ) throws -> Bool {
        var sorter = Sorter(
            scratchFolder: records.transaction.environment.scratchFolder,
            wanted: query.limit.map { offset + $0 + 1 } ?? .max)
        var position: Bytes = []
        var matchCount = 0
        let terms: [SortTerm] = query.sort
        let transaction: Transaction = records.transaction
        try (start?.bytes ?? []).withView { floor in
            _ = try visitMatches(of: plan, after: nil) { row in
                try transaction.budget.spend(row.body.bytes.count * terms.count)
                matchCount += 1
                terms.writePosition(of: row, to: &position)
                try position.withView { if $0.compare(floor) > 0 { try sorter.add(key: $0, value: row.body.bytes) } }
                return true
            }
        }
        if let limit = query.limit, !terms.isEmpty, matchCount > max(limit, Planner.few / 2) {
            indexes.noteRowsWasted(matchCount, forLackOf: .order(planner.sortIndexTerms))
        }
        var isComplete = true
        try sorter.scan { position, value in
            try transaction.budget.spend(value.count)
            isComplete = try body(RowView(key: position.suffix(8).bigEndian, body: JSONView(trusting: value)))
            return isComplete
        }
        return isComplete
    }
}
