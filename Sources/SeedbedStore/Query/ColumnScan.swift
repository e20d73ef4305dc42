import SeedbedBase
import SeedbedJSON

/// Finds the records that meet some conditions in a `ColumnSnapshot`: those in its blocks through their columns, and
/// the loose ones row by row.
final class ColumnScan {
    typealias Part = ColumnSnapshot.Part

    /// How many keys are gathered before their rows are fetched.
    private static let batchSize = 1024

    let snapshot: ColumnSnapshot
    let records: RecordScope
    private let conditions: Conditions
    private let rowFilter: RowFilter
    /// For each filter and then each alternative, the numbers of its columns.
    private var filterColumns: [[Int]] = []
    private var rankingColumns: [[Int]] = []
    private var searchedColumns: [Int] = []
    /// By part. A page and its count need the same ones.
    private var known: [RowSet?]
    /// By part, and then by column: the range of the codes that its matches can have, where a filter has narrowed that.
    private var codeRanges: [[Int: Range<Int>]]
    private var scratch: Bytes = []

    /// Nil unless there are columns for the conditions. Those for `otherSources` are asked for too, but may be missing.
    init?(_ conditions: Conditions, otherSources: [ColumnSource] = [], over records: RecordScope) throws {
        guard let folder = records.transaction.columnFolder, records.table.hasOneParent,
            conditions.search?.suitsColumns(of: records.level) != false,
            try records.totals.records >= CollectionColumns.leastRecords
        else { return nil }
        let collection: CollectionColumns = folder[records.level.name]
        let snapshot: ColumnSnapshot? = try collection.snapshot(of: records)
        collection.noteUse(of: snapshot, for: conditions.columnSources + otherSources)
        guard let snapshot else { return nil }
        self.snapshot = snapshot
        self.records = records
        self.conditions = conditions
        rowFilter = RowFilter(conditions, over: records)
        known = snapshot.parts.map { _ in nil }
        codeRanges = snapshot.parts.map { _ in [:] }
        for filter in conditions.filters + conditions.alternatives {
            guard let numbers = columns(of: filter.columnSources) ?? columns(of: filter.plainColumnSources) else {
                return nil
            }
            filterColumns.append(numbers)
        }
        for ranking in conditions.rankings {
            guard let numbers = columns(of: ranking.columnSources) else { return nil }
            rankingColumns.append(numbers)
        }
        if let search = conditions.search {
            guard let translated = exactColumns(of: search.translatedSources) else { return nil }
            searchedColumns =
                translated
                + snapshot.file.description.searchedColumns(of: records.level)
                .filter { search.sees($0.field.term.path[0], at: records.level) }.map(\.number)
        }
        folder.counts.withLock { $0.scans += 1 }
    }

    /// The numbers of the columns that hold all these fields' values as they are. Arrays and objects are not held so.
    func exactColumns(of sources: [ColumnSource]) -> [Int]? {
        columns(of: sources).flatMap { snapshot.file.description.columnsWithContainers.isDisjoint(with: $0) ? $0 : nil }
    }

    func count() throws -> Int {
        try checkingFile {
            try snapshot.parts.indices.reduce(0) { try $0 + rows(inPart: $1).count + looseKeys(inPart: $1).count }
        }
    }

    /// Those of all the matches, in ascending order.
    func keys() throws -> [Int] {
        var toSkip = 0
        return try checkingFile {
            try snapshot.parts.indices.flatMap { try keys(inPart: $0, after: 0, skipping: &toSkip, limit: .max).keys }
        }
    }

    /// Visits up to `limit` matches in key order, and says whether it got through those.
    func visit(after key: Int, skipping offset: Int = 0, limit: Int = .max, _ body: Visitor) throws -> Bool {
        try checkingFile {
            var toSkip: Int = offset
            var toTake: Int = limit
            var batch: [Int] = []
            for (index, part) in snapshot.parts.enumerated() where part.block.keyRange.upperBound - 1 > key {
                guard toTake > 0 else { break }
                let found: (keys: [Int], isDense: Bool) = try keys(
                    inPart: index, after: key, skipping: &toSkip, limit: toTake)
                toTake -= found.keys.count
                if !found.isDense { batch += found.keys }
                guard found.isDense || batch.count >= Self.batchSize else { continue }
                guard try records.visit(keys: batch, body) else { return false }
                batch = []
                if found.isDense, try !records.scan(picking: found.keys, body) { return false }
            }
            return try records.visit(keys: batch, body)
        }
    }

    /// The keys of the first matches after `floor` in a ranking, once `offset` have been passed over.
    func keys(
        in ranking: any Ranking, above floor: Bytes, skipping offset: Int, limit: Int
    ) throws -> [Int] {
        try checkingFile {
            var sorter = Sorter(
                scratchFolder: records.transaction.environment.scratchFolder, wanted: offset + limit)
            func add(_ position: ByteView) throws {
                try records.transaction.budget.spend(position.count)
                guard floor.withView(position.compare) > 0
                else { return }
                try sorter.add(key: position, value: position.prefix(0))
            }
            let numbers: [Int] = columns(of: ranking.columnSources) ?? []
            try ranking.forEachPosition(in: self, columns: numbers, above: floor, wanted: offset + limit, add)
            var position: Bytes = []
            for index in snapshot.parts.indices {
                try forEachLooseRow(inPart: index) { row in
                    if try ranking.writePosition(of: row, to: &position) { try position.withView(add) }
                }
            }
            return try sorter.rowKeys(skipping: offset, limit: limit)
        }
    }

    /// The matches among the rows of a part's block.
    func rows(inPart index: Int) throws -> RowSet {
        if let rows = known[index] { return rows }
        let block: ColumnBlock = snapshot.parts[index].block
        var rows: RowSet = snapshot.parts[index].current
        for (filter, numbers) in zip(conditions.filters, filterColumns) where !rows.isEmpty {
            let (passed, codes) = try passing(filter, numbers, in: block, among: rows)
            rows = passed
            guard numbers.count == 1, let low = codes.map(\.lowerBound).min(), let high = codes.map(\.upperBound).max()
            else { continue }
            codeRanges[index][numbers[0]] = codeRanges[index][numbers[0]]?.clamped(to: low..<high) ?? low..<high
        }
        if !conditions.alternatives.isEmpty, !rows.isEmpty {
            var either = RowSet(noneOf: rows.capacity)
            for (filter, numbers) in zip(conditions.alternatives, filterColumns.dropFirst(conditions.filters.count)) {
                either.formUnion(try passing(filter, numbers, in: block, among: rows).rows)
            }
            rows = either
        }
        if let search = conditions.search, !rows.isEmpty { rows = try holding(search, in: block, among: rows) }
        for (ranking, numbers) in zip(conditions.rankings, rankingColumns) where !rows.isEmpty {
            try records.transaction.budget.spend(rows.capacity)
            rows = try ranking.rows(in: block, columns: numbers, among: rows)
        }
        known[index] = rows
        return rows
    }

    /// No match in a part has a code outside this range in the column.
    func possibleCodes(inColumn number: Int, part index: Int) -> Range<Int> {
        codeRanges[index][number] ?? 0..<snapshot.parts[index].block[number].valueCount
    }

    /// Visits the matches among a part's loose rows.
    func forEachLooseRow(inPart index: Int, _ body: (RowView) throws -> Void) throws {
        func visit(_ row: RowView) throws -> Bool {
            if try rowFilter.isEmpty || rowFilter.passes(row) { try body(row) }
            return true
        }
        var notHeld: [Int] = []
        for row in snapshot.parts[index].loose {
            guard let text = row.body else {
                notHeld.append(row.key)
                continue
            }
            try records.transaction.budget.spend(text.bytes.count)
            _ = try text.withView { try visit(RowView(key: row.key, body: $0)) }
        }
        _ = try records.visit(keys: notHeld, visit)
    }

    /// What comes of reading the columns counts only if their file is the same afterwards.
    func checkingFile<Result>(_ read: () throws -> Result) throws -> Result {
        let result: Result = try read()
        try snapshot.file.checkUnchanged()
        return result
    }

    private func columns(of sources: [ColumnSource]) -> [Int]? {
        let numbers: [Int] = sources.compactMap(snapshot.file.description.sources.firstIndex)
        return numbers.count == sources.count ? numbers : nil
    }

    private func looseKeys(inPart index: Int) throws -> [Int] {
        guard !conditions.isEmpty else { return snapshot.parts[index].loose.map(\.key) }
        var keys: [Int] = []
        try forEachLooseRow(inPart: index) { keys.append($0.key) }
        return keys
    }

    private func keys(
        inPart index: Int, after key: Int, skipping toSkip: inout Int, limit: Int
    ) throws -> (keys: [Int], isDense: Bool) {
        let block: ColumnBlock = snapshot.parts[index].block
        var rows: RowSet = try rows(inPart: index)
        if key >= block.keyRange.lowerBound {
            rows.formIntersection(RowSet(allOf: rows.capacity, from: try block.firstRow(from: key + 1)))
        }
        let loose: [Int] = try looseKeys(inPart: index).filter { $0 > key }
        let count: Int = rows.count + loose.count
        guard count > toSkip else {
            toSkip -= count
            return ([], false)
        }
        defer { toSkip = 0 }
        // So many of the block's rows are passed over, wherever the loose ones lie among them.
        let surelySkipped: Int = max(0, toSkip - loose.count)
        let blockKeys: PackedIntegers<Int> = try block.keys
        let ranks: Range<Int> = surelySkipped..<min(rows.count, toSkip + min(limit, count))
        let keys: [Int] = rows.rows(atRanks: ranks).map { blockKeys[$0] }
        let wanted = Array(
            (loose.isEmpty ? keys : (keys + loose).sorted()).dropFirst(toSkip - surelySkipped).prefix(limit))
        return (wanted, isDense(count, in: block))
    }

    private func passing(
        _ filter: Filter, _ numbers: [Int], in block: ColumnBlock, among rows: RowSet
    ) throws -> (rows: RowSet, codes: [Range<Int>]) {
        let searched: Int = filter.textFinder == nil ? 0 : block[numbers[0]].foldedSize
        try records.transaction.budget.spend(
            searched / 8 + min(1024, (filter.ranges ?? filter.equalRanges).count) * 1024 + rows.capacity / 8)
        return try filter.rows(in: numbers.map { block[$0] }, among: rows, scratch: &scratch)
    }

    private func holding(_ search: Search, in block: ColumnBlock, among candidates: RowSet) throws -> RowSet {
        func holders(in column: Column) throws -> RowSet? {
            guard column.foldedSize > 0 else { return nil }
            try records.transaction.budget.spend(column.foldedSize / 8)
            let codes: [Range<Int>] = try column.codes(holding: search.folded, finder: search.finder)
            return codes.isEmpty ? nil : try column.rows(with: codes, among: candidates)
        }
        var rows = RowSet(noneOf: candidates.capacity)
        for number in searchedColumns { if let found = try holders(in: block[number]) { rows.formUnion(found) } }
        // The last column has all the other text, and so also translations that a language hides.
        guard var others = try holders(in: block[snapshot.file.description.sources.count]) else { return rows }
        others.subtract(rows)
        rows.formUnion(search.translatedSources.isEmpty ? others : try confirmed(others, in: block))
        return rows
    }

    /// Those of a block's rows that prove to be matches when they are read.
    private func confirmed(_ candidates: RowSet, in block: ColumnBlock) throws -> RowSet {
        var rows = RowSet(noneOf: candidates.capacity)
        guard !candidates.isEmpty else { return rows }
        let blockKeys: PackedIntegers<Int> = try block.keys
        let keys: [Int] = candidates.map { blockKeys[$0] }
        func test(_ row: RowView) throws -> Bool {
            if try rowFilter.passes(row) { rows.insert(try block.firstRow(from: row.key)) }
            return true
        }
        _ = try isDense(keys.count, in: block) ? records.scan(picking: keys, test) : records.visit(keys: keys, test)
        return rows
    }

    /// Whether reading all of a block's rows costs less than looking up so many.
    private func isDense(_ count: Int, in block: ColumnBlock) -> Bool {
        count * records.database.costs.lookup > block.rowCount
    }
}
