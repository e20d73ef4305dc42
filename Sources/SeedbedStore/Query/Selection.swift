import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// Runs a query. Indexes only choose which rows to look at and in what order. Filtering and sorting are ours, so that
/// the answer is the same with any index or none, and on any database.
package final class Selection {
    /// An index, and the keys in it that a match can have.
    private struct Narrowing {
        let index: any Index
        var ranges: [KeyRange] = [KeyRange()]

        func size(upTo limit: Int) throws -> Int { try index.count(in: ranges, limit: limit) }
    }

    /// Up to this many candidates, sorting them costs less than walking an order that may seldom meet one.
    private static let few = 2000
    /// Finding a row through an index costs about as much as reading this many in a row.
    private static let lookupCost = 10

    private let query: Query
    private let records: RecordScope
    /// How many matches have to be passed over one by one.
    private var offset: Int
    /// Each is looked for once: one that was learned meanwhile would seem to have been narrowed by its filters.
    private var indexes: [(terms: [SortTerm], index: (any Index)?)] = []
    private var narrowings: [Narrowing] = []
    /// The parts of the table that may hold the text that is sought.
    private var spans: (keys: [Range<Int>], rows: Int)?
    /// What the filters and the search would have used, the most promising first.
    private var lacking: [Learning.Subject] = []

    package init(_ query: Query, over records: RecordScope) throws {
        self.query = query
        self.records = records
        offset = query.offset
        for filter in query.filters {
            guard let ranges = filter.ranges else { continue }
            if let known = narrowings.firstIndex(where: { $0.index.terms == [filter.term] }) {
                narrowings[known].ranges = narrowings[known].ranges.flatMap { ranges.compactMap($0.overlap) }
            } else if let index = try index([filter.term]) {
                narrowings.append(Narrowing(index: index, ranges: ranges))
            } else {
                lacking.insert(.order([filter.term]), at: ranges.allSatisfy(\.isOneKey) ? 0 : lacking.count)
            }
        }
        for filter in query.filters where filter.ranges == nil { try narrow(to: filter.sought, at: filter.term.path) }
        try narrow(to: query.search?.folded, at: [])
    }

    /// Visits one page, and gives the cursor to the next if more follow.
    package func page(_ body: (RowView) throws -> Void) throws -> String? {
        let leap: Place? = try placeBeforeOffset()
        if leap != nil { offset = 0 }
        var (toSkip, toTake) = (offset, query.limit ?? .max)
        var last: Row?
        let isComplete = try visit(after: leap ?? query.start(in: records)) { row in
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
        if query.search == nil, query.filters.isEmpty {
            guard records.ancestor != nil else { return try records.totals.records }
            return try index(records.level.indexes[0])?.count(in: KeyRange(), limit: .max) ?? 0
        }
        if let only = narrowings.first, ResidualFilter(query, over: records, beyond: only.index).isEmpty {
            // The database counts entry by entry.
            if only.index is StoredIndex, let learned = try LearnedIndex(only.index.terms, of: records) {
                return try learned.count(in: only.ranges, limit: .max)
            }
            let count: Int = try only.size(upTo: .max)
            if only.index is StoredIndex, count > Self.few { noteWaste(count / 2, wanting: .order(only.index.terms)) }
            return count
        }
        var count = 0
        try visitInAnyOrder { _ in
            count += 1
            return true
        }
        if lacking.count == 1, query.search == nil { noteWaste(count) }
        return count
    }

    private func index(_ terms: [SortTerm]) throws -> (any Index)? {
        if let known = indexes.first(where: { $0.terms == terms }) { return known.index }
        let index: (any Index)? = try StoredIndex(terms, of: records) ?? LearnedIndex(terms, of: records)
        indexes.append((terms, index))
        return index
    }

    private func narrow(to text: Bytes?, at path: [JSON]) throws {
        guard let text, text.count >= 3 else { return }
        let sketch: TextSketch? = try records.transaction.learning?.lesson(.text(path), of: records) {
            try TextSketch(path, of: records)
        }
        guard let found = sketch?.spans(thatMayHold: text) else { return lacking.append(.text(path)) }
        // Each span takes a statement.
        let cost: Int = found.rows + found.keys.count * (records.database.isLocal ? Self.lookupCost : 300)
        if try cost < spans?.rows ?? records.totals.records { spans = (found.keys, cost) }
    }

    /// The order that an index needs to have to serve the sort. One field's index serves both directions.
    private var sortIndexTerms: [SortTerm] {
        query.sort.count == 1 && !records.level.indexes.contains(query.sort) ? [query.sort[0].ascending] : query.sort
    }

    /// Where all the records match, an index can find the one before a far offset without a look at the others.
    private func placeBeforeOffset() throws -> Place? {
        guard query.offset > 100, query.cursor == nil, query.filters.isEmpty, query.search == nil else { return nil }
        var key: Int? = try LearnedIndex(query.sort, of: records)?.key(at: query.offset - 1)
        if key == nil {
            noteWaste(
                try min(query.offset, records.totals.records) / (records.database.isLocal ? 2 : 1),
                wanting: .order(query.sort))
            key = try records.key(at: query.offset - 1, in: query.sort)
        }
        return try key.flatMap(records.row).map { Place(sortKey: query.sort.key(of: $0.body), row: $0.key) }
    }

    private func visit(after start: Place?, _ body: Visitor) throws -> Bool {
        let order: Narrowing? = try query.sort.isEmpty ? narrowingInKeyOrder() : sortOrder()
        let others: [Narrowing] = narrowings.filter { $0.index.terms != order?.index.terms }
        // Nor may they cost more than a reading of the whole table.
        let few: Int = order != nil || others.isEmpty ? Self.few : min(Self.few, try records.totals.records / 32 + 16)
        guard order != nil || query.sort.isEmpty, order == nil || spans?.rows ?? .max >= Self.few * Self.lookupCost,
            try !others.contains(where: { try $0.size(upTo: few) < few })
        else { return try sorted(after: start, body) }
        let residual = ResidualFilter(query, over: records, beyond: order?.index)
        defer { noteWaste(residual.rejected * (order == nil ? 1 : Self.lookupCost)) }
        func filtered(_ row: RowView) throws -> Bool { try residual.isEmpty || residual.passes(row) ? body(row) : true }
        guard let (index, ranges) = order.map({ ($0.index, $0.ranges) }) else {
            return try scanTable(after: start?.row ?? 0, filtered)
        }
        if query.sort.isEmpty, let start {
            return try ranges.allSatisfy { try index.walk(along: $0, after: start.row, filtered) }
        }
        if query.sort.isEmpty || index.terms == query.sort { return try index.walk(up: ranges, after: start, filtered) }
        let reversed: Place? = start.map { Place(sortKey: SortTerm.reversed($0.sortKey), row: $0.row) }
        return try index.walk(down: ranges, after: reversed, filtered)
    }

    /// A narrowing whose rows come in the default order: ties do, and so do ids that rise with the keys.
    private func narrowingInKeyOrder() throws -> Narrowing? {
        try narrowings.first { narrowing in
            try narrowing.index.followsKeys
                || narrowing.ranges.count == 1 && narrowing.ranges[0].isOneKey && isWorthWalking(narrowing)
        }
    }

    private func sortOrder() throws -> Narrowing? {
        let terms: [SortTerm] = sortIndexTerms
        let found: Narrowing? = narrowings.first { $0.index.terms == terms }
        guard let order = try found ?? index(terms).map({ Narrowing(index: $0) }) else { return nil }
        return try order.index is StoredIndex || isWorthWalking(order) ? order : nil
    }

    /// False if the answer is so much of the table that reading all of that is quicker.
    private func isWorthWalking(_ narrowing: Narrowing) throws -> Bool {
        guard records.table.hasOneParent, query.limit == nil || offset > Self.few else { return true }
        let most: Int = max(Self.few, try records.totals.records / Self.lookupCost)
        return try query.limit != nil && offset < most || narrowing.size(upTo: most) < most
    }

    private func sorted(after start: Place?, _ body: Visitor) throws -> Bool {
        var sorter = Sorter(wanted: query.limit.map { offset + $0 + 1 } ?? .max)
        var (place, seen): (Bytes, Int) = ([], 0)
        let (terms, transaction) = (query.sort, records.transaction)
        try (start?.bytes ?? []).withView { floor in
            try visitInAnyOrder { row in
                try transaction.spend(row.body.bytes.count * terms.count)
                seen += 1
                terms.writePlace(of: row, to: &place)
                try place.withView { if $0.compare(floor) > 0 { try sorter.add(key: $0, value: row.body.bytes) } }
                return true
            }
        }
        if let limit = query.limit, !terms.isEmpty, seen > max(limit, Self.few / 2) {
            noteWaste(seen, wanting: .order(sortIndexTerms))
        }
        var isComplete = true
        try sorter.scan { place, value in
            try transaction.spend(value.count)
            isComplete = try body(RowView(key: place.suffix(8).bigEndian, body: JSONView(trusting: value)))
            return isComplete
        }
        return isComplete
    }

    private func visitInAnyOrder(_ body: Visitor) throws {
        let rows: Int = try spans?.rows ?? records.totals.records
        var best: (size: Int, narrowing: Narrowing?) = (max(Self.few, rows / Self.lookupCost), nil)
        for narrowing in narrowings {
            let size: Int = try narrowing.size(upTo: best.size)
            if size < best.size { best = (size, narrowing) }
        }
        let residual = ResidualFilter(query, over: records, beyond: best.narrowing?.index)
        defer { noteWaste(residual.rejected * (best.narrowing == nil ? 1 : Self.lookupCost)) }
        func filtered(_ row: RowView) throws -> Bool { try residual.isEmpty || residual.passes(row) ? body(row) : true }
        _ =
            try best.narrowing.map { try $0.index.walk(up: $0.ranges, after: nil, filtered) }
            ?? scanTable(after: 0, filtered)
    }

    private func scanTable(after key: Int, _ body: Visitor) throws -> Bool {
        try (spans?.keys ?? [0..<Int.max]).allSatisfy {
            try $0.upperBound - 1 <= key || records.scan(keys: max(key + 1, $0.lowerBound)..<$0.upperBound, body)
        }
    }

    private func noteWaste(_ rows: Int, wanting subject: Learning.Subject? = nil) {
        guard rows > 100, let subject = subject ?? lacking.first else { return }
        try? records.transaction.learning?.note(rows, wanting: subject, of: records)
    }
}
