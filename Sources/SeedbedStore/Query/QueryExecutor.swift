import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Runs a query by its `QueryPlan`. Indexes and columns only spare it rows. Filtering and sorting are ours, so that the
/// answer is the same with them or without, and on any database.
package final class QueryExecutor {
    private typealias Planner = QueryPlanner<AvailableIndexes>

    private let query: Query
    private let records: RecordScope
    private let indexes: AvailableIndexes
    private let planner: Planner

    package init(_ query: Query, over records: RecordScope) {
        self.query = query
        self.records = records
        indexes = AvailableIndexes(for: query, over: records)
        planner = Planner(query, statistics: indexes)
    }

    /// Visits one page, and gives the cursor to the next if more follow.
    package func page(_ body: (RowView) throws -> Void) throws -> String? {
        var toTake: Int = query.limit ?? .max
        var last: Row?
        var hasMore = false
        let (plan, start) = try (planner.planPage(), query.start(in: records))
        if plan.order != .sorted, planner.leavesLittleToTest(in: plan), !records.hasChildLevels {
            records.database.expectRows(query.limit.map { query.offset + $0 + 1 })
        }
        defer { records.database.expectRows(nil) }
        try visitFromOffset(plan, after: start) { row in
            hasMore = toTake == 0
            guard !hasMore else { return false }
            try body(row)
            toTake -= 1
            if toTake == 0 { last = Row(copying: row) }
            return true
        }
        return try hasMore ? last.map { try query.cursor(after: $0, in: records) } : nil
    }

    /// Visits the matches in any order.
    func forEachMatch(_ body: Visitor) throws { try visitMatches(of: planner.planAll(), after: nil, body) }

    /// For a query with no order: visits the matches in key order.
    func forEachMatch(after key: Int, _ body: Visitor) throws {
        try visitFromOffset(planner.planPage(), after: key == 0 ? nil : SortPosition(sortKey: [], row: key), body)
    }

    /// The keys of all the matches, in ascending order.
    package func keys() throws -> [Int] {
        let plan: QueryPlan = try planner.planAll()
        if plan.source == .columns, let scan = try indexes.columnScan { return try scan.keys() }
        var keys: [Int] = []
        try visitMatches(of: plan, after: nil) { row in
            keys.append(row.key)
            return true
        }
        return keys.sorted()
    }

    /// How many records match, whatever the page.
    package func count() throws -> Int {
        if query.conditions.isEmpty {
            guard !records.isTopLevel else { return try records.totals.records }
            return try indexes.count(in: IndexRange(terms: records.level.indexes[0]), limit: .max)
        }
        let plan: QueryPlan = try planner.planAll()
        if plan.source == .columns, let scan = try indexes.columnScan { return try scan.count() }
        if let range = planner.exactRange { return try indexes.count(in: range, limit: .max) }
        var count = 0
        try visitMatches(of: plan, after: nil) { _ in
            count += 1
            return true
        }
        return count
    }

    /// Visits one page of groups. Gives the cursor to the next if more follow, and how many there are in all.
    package func groups(by grouping: Grouping, _ body: (JSON) throws -> Void) throws -> (cursor: String?, count: Int) {
        let grouper = Grouper(grouping, over: records)
        let plan: QueryPlan = try planner.planAll()
        if plan.source == .columns,
            let columns = try indexes.columnScan.flatMap({ ColumnGrouping(for: grouper, through: $0) })
        {
            try columns.run()
        } else {
            try visitMatches(of: plan, after: nil) { row in
                try grouper.add(row)
                return true
            }
        }
        var toSkip: Int = try query.groupsBeforeCursor(in: records) + query.offset
        let end: Int = query.limit.map { toSkip + $0 } ?? .max
        let count: Int = try grouper.finish(wanted: end) { group in
            if toSkip > 0 { toSkip -= 1 } else { try body(group) }
        }
        return (count > end ? query.cursor(afterGroups: end, in: records) : nil, count)
    }

    /// Visits the matches in the query's order: those of the page, and at least one more if there is one.
    private func visitFromOffset(_ plan: QueryPlan, after start: SortPosition?, _ body: Visitor) throws {
        let limit: Int = query.limit.map { $0 + 1 } ?? .max
        if plan.order == .ranked, let ranking = query.ranking, let scan = try indexes.rankingScan {
            let keys: [Int] = try scan.keys(
                in: ranking, above: start?.bytes ?? [], skipping: query.offset, limit: limit)
            _ = try records.visit(keys: keys, body)
            return
        }
        if plan.source == .columns, let scan = try indexes.columnScan {
            if plan.order == .byKey {
                _ = try scan.visit(after: start?.row ?? 0, skipping: query.offset, limit: limit, body)
                return
            } else if plan.order == .ranked, var ranking = try ColumnRanking(query.sort, in: scan) {
                _ = try records.visit(keys: ranking.keys(after: start, skipping: query.offset, limit: limit), body)
                return
            }
        }
        let beforeOffset: SortPosition? = try start == nil ? positionBeforeOffset() : nil
        var toSkip: Int = beforeOffset == nil ? query.offset : 0
        let wanted: Int = query.limit.map { toSkip + $0 + 1 } ?? .max
        func skipping(_ row: RowView) throws -> Bool {
            guard toSkip > 0 else { return try body(row) }
            toSkip -= 1
            return true
        }
        guard plan.order != .sorted else {
            return try sortMatches(of: plan, after: beforeOffset ?? start, wanted: wanted, skipping)
        }
        try visitMatches(of: plan, after: beforeOffset ?? start, skipping)
    }

    /// Where all the records match, an index can find the one before a far offset without a look at the others.
    private func positionBeforeOffset() throws -> SortPosition? {
        guard query.offset > Planner.veryFew, query.conditions.isEmpty, query.ranking == nil else { return nil }
        return try records.key(at: query.offset - 1, in: query.sort).flatMap(records.row).map {
            SortPosition(sortKey: query.sort.key(of: $0.body), row: $0.key)
        }
    }

    /// Visits the matches as the plan's source gives them, and perhaps rows that have no place in `ranking`.
    private func visitMatches(
        of plan: QueryPlan, after start: SortPosition?, leaving ranking: (any Ranking)? = nil, _ body: Visitor
    ) throws {
        var residual: Conditions = query.conditions.leavingOut(ranking)
        residual.filters = plan.residualFilters.map { query.conditions.filters[$0] }
        let filter = RowFilter(residual, over: records)
        func visit(_ row: RowView) throws -> Bool { try filter.isEmpty || filter.passes(row) ? body(row) : true }
        let lastKey: Int = start?.row ?? 0
        switch plan.source {
        case .table: if lastKey < .max { try records.scan(keys: (lastKey + 1)..<Int.max, visit) }
        case .index(let range): _ = try walk(range, in: plan.order, after: start, visit)
        case .columns: _ = try indexes.columnScan?.visit(after: lastKey, body)
        }
    }

    private func walk(
        _ range: IndexRange, in order: QueryPlan.Order, after start: SortPosition?, _ body: Visitor
    ) throws -> Bool {
        guard let index = StoredIndex(range.terms, of: records) else { return true }
        switch (order, start) {
        case (.byKey, let start?):
            return try range.ranges.allSatisfy { try index.walk(along: $0, after: start.row, body) }
        case (.descending, _):
            let reversed: SortPosition? = start.map {
                SortPosition(sortKey: SortTerm.reversed($0.sortKey), row: $0.row)
            }
            return try index.walk(down: range.ranges, after: reversed, body)
        case (.byKey, nil), (.ascending, _), (.sorted, _), (.ranked, _):
            return try index.walk(up: range.ranges, after: start, body)
        }
    }

    /// For an order that no index gives: reads all the matches, and sorts those after `start`.
    private func sortMatches(of plan: QueryPlan, after start: SortPosition?, wanted: Int, _ body: Visitor) throws {
        let transaction: Transaction = records.transaction
        let order: Sorter.Order? = transaction.budget.order(of: query.sort)
        var sorter = Sorter(scratchFolder: transaction.environment.scratchFolder, wanted: wanted, order: order)
        var position: Bytes = []
        try (start?.bytes ?? []).withView { floor in
            try visitMatches(of: plan, after: nil, leaving: query.ranking) { row in
                try transaction.budget.spend(row.body.bytes.count * query.sort.count)
                guard try query.writePosition(of: row, to: &position) else { return true }
                try position.withView { position in
                    guard try floor.isEmpty || position.compare(floor, in: order) > 0 else { return }
                    try sorter.add(key: position, value: row.body.bytes)
                }
                return true
            }
        }
        try sorter.scan { position, value in
            try transaction.budget.spend(value.count)
            return try body(RowView(key: position.suffix(8).bigEndian, body: JSONView(trusting: value)))
        }
    }
}
