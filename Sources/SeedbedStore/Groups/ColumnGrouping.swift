import SeedbedBase
import SeedbedJSON

/// Fills a `GroupTable` through columns. In each block, the first key's column lists the rows of each of its values, and
/// the other keys' codes split those further. So a group is looked up once for each block, and not for each row.
final class ColumnGrouping {
    /// A column with one value for each row.
    private struct Source {
        let values: Column.Texts
        let codes: PackedIntegers<UInt16>
        /// By code, where it pays to read each number just once.
        var addends: [ExactSum.Addend?] = []

        init(_ column: Column) throws { (values, codes) = try (column.values, column.codes) }
    }

    private let table: GroupTable
    private let scan: ColumnScan
    /// The places of the keys, in the order in which rows are split by them.
    private let keyOrder: [Int]
    private let keyColumns: [Int]
    private let aggregateColumns: [Int]

    // Of the block in hand.
    private var keySources: [Source] = []
    private var aggregateSources: [Source] = []
    private var keyValues: [JSONView]
    private var scratch: Bytes = []

    /// Nil unless the scan has the columns. Only one key may have several values in a record, and no aggregate.
    init?(filling table: GroupTable, through scan: ColumnScan) {
        let grouping: Grouping = table.grouping
        let plural: [Int] = grouping.keys.indices.filter { !grouping.keys[$0].values.isSingle }
        keyOrder = plural + grouping.keys.indices.filter { !plural.contains($0) }
        guard plural.count <= 1, grouping.aggregates.allSatisfy(\.values.isSingle),
            let keyColumns = scan.exactColumns(of: keyOrder.map { grouping.keys[$0].values }),
            let aggregateColumns = scan.exactColumns(of: grouping.aggregates.map(\.values))
        else { return nil }
        self.table = table
        self.scan = scan
        self.keyColumns = keyColumns
        self.aggregateColumns = aggregateColumns
        keyValues = grouping.keys.map { _ in .null }
    }

    func run() throws {
        try scan.checkingFile {
            for (index, part) in scan.snapshot.parts.enumerated() {
                let rows: RowSet = try scan.rows(inPart: index)
                if !rows.isEmpty { try add(rows, of: part.block) }
                try scan.forEachLooseRow(inPart: index, table.add)
            }
        }
    }

    private func add(_ matches: RowSet, of block: ColumnBlock) throws {
        let count: Int = matches.count
        try scan.records.transaction.budget.spend(count * 8 * (keyColumns.count + aggregateColumns.count))
        keySources = try keyColumns.map { try Source(block[$0]) }
        aggregateSources = try zip(table.grouping.aggregates, aggregateColumns).map { aggregate, column in
            var source = try Source(block[column])
            guard aggregate.adds, source.values.ends.count <= count else { return source }
            source.addends = source.values.indices.map {
                aggregate.number(in: source.values[json: $0]).flatMap(ExactSum.Addend.init)
            }
            return source
        }
        // Going through all of a key's values costs more than sorting few rows by it.
        guard let first = keyOrder.first, !table.grouping.keys[first].values.isSingle || count * 8 > matches.capacity
        else { return try add(Array(matches), splitFrom: 0) }
        try add(matches, along: block[keyColumns[0]], ofKey: first)
    }

    private func add(_ matches: RowSet, along column: Column, ofKey key: Int) throws {
        let (values, postings) = try (column.values, column.postings)
        let field: FieldValues = table.grouping.keys[key].values
        var rows: [Int] = []
        // A row that has both 1 and 1.0 counts once. Equal values are neighbours.
        var run: (identity: Bytes, rows: Set<Int>) = ([], [])
        for code in values.indices {
            let listed: PackedIntegers<UInt16> = postings[code]
            rows.removeAll(keepingCapacity: true)
            for index in listed.indices where matches.contains(listed[index]) { rows.append(listed[index]) }
            guard !rows.isEmpty else { continue }
            if !field.isSingle, !field.term.isText(values[json: code]) {
                let identity: Bytes = field.term.identity(of: JSON(copying: values[json: code]))
                if identity != run.identity { run = (identity, []) }
                rows = rows.filter { run.rows.insert($0).inserted }
            }
            keyValues[key] = values[json: code]
            try add(rows, splitFrom: 1)
        }
    }

    /// For rows that have the same values for the keys before `keyOrder[depth]`.
    private func add(_ rows: [Int], splitFrom depth: Int) throws {
        guard depth < keyOrder.count else { return try add(rows, to: table.index(of: keyValues)) }
        let source: Source = keySources[depth]
        let byCode: [Int: [Int]] = Dictionary(grouping: rows) { source.codes[$0] }
        for (code, rows) in byCode {
            keyValues[keyOrder[depth]] = source.values[json: code]
            try add(rows, splitFrom: depth + 1)
        }
    }

    private func add(_ rows: [Int], to group: Int) throws {
        try scan.records.transaction.budget.spend(256)
        table.groups[group].count += rows.count
        for (place, aggregate) in table.grouping.aggregates.enumerated() {
            try add(rows, to: &table.groups[group].figures[place], as: aggregate, from: aggregateSources[place])
        }
        try table.makeRoom()
    }

    private func add(
        _ rows: [Int], to figure: inout Group.Figure, as aggregate: Grouping.Aggregate, from source: Source
    ) throws {
        guard aggregate.adds else {
            // Codes are in the order of their values, with null last.
            let codes = rows.lazy.map { source.codes[$0] }.filter { source.values[json: $0].kind != .null }
            guard let code = aggregate.function == .min ? codes.min() : codes.max() else { return }
            return try figure.add(source.values[json: code], as: aggregate, scratch: &scratch)
        }
        for row in rows {
            let code: Int = source.codes[row]
            if code < source.addends.count, let addend = source.addends[code] {
                figure.sum.add(addend)
            } else {
                try figure.add(source.values[json: code], as: aggregate, scratch: &scratch)
            }
        }
    }
}
