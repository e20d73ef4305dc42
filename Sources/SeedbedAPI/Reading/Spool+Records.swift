import SeedbedBase
import SeedbedFormats
import SeedbedJSON
import SeedbedStore

/// Gives some rows to its argument.
typealias Rows<Result> = ((RowView) throws -> Void) throws -> Result

extension Spool {
    /// The hash of a query's answer.
    static func digest(of query: Query, over records: RecordScope) throws -> Bytes {
        var spool = Spool(.discard)
        _ = try spool.appendArray(of: records, as: query.rendering, QueryExecutor(query, over: records).page)
        return try spool.finish().hash.digest
    }

    /// Appends the record with this id, with its children.
    mutating func append(id: ByteSlice, of records: RecordScope, as rendering: Rendering?) throws {
        let row: Row = try records.existingRow(id: id)
        if records.prefetchesChildren, rendering?.projection == nil { try records.prefetchChildren(of: [row.key]) }
        try row.withView { try append($0, of: records, as: rendering) }
    }

    /// Appends, as an array, the rows that `rows` gives to its argument.
    mutating func appendArray<Result>(
        of records: RecordScope, as rendering: Rendering?, _ rows: @escaping Rows<Result>
    ) throws -> Result {
        text.reserveCapacity(1 << 14)
        text.append(ascii: "[")
        defer { text.append(ascii: "]") }
        return try records.visit(rows, as: rendering) { row in
            if text.last != UInt8(ascii: "[") { text.append(ascii: ",") }
            try append(row, of: records, as: rendering)
            try spillIfLarge()
        }
    }

    /// The same as CSV. It may ask for the rows twice.
    mutating func appendCSV<Result>(
        of records: RecordScope, as rendering: Rendering?, _ rows: @escaping Rows<Result>
    ) throws -> Result {
        let columns: [OutputColumn] = try OutputColumn.all(of: records, as: rendering) { _ = try rows($0) }
        var writer = CSVWriter(columns)
        writer.appendHeadings(to: &text)
        return try records.visit(rows, as: rendering) { row in
            // A small record among many columns is more work than its size shows.
            try records.transaction.budget.spend(columns.count)
            try writer.append(row, of: records, as: rendering, to: &text)
            try spillIfLarge()
        }
    }

    /// Appends the groups that `groups` gives to its argument, as an array or as CSV.
    mutating func appendGroups<Result>(
        by grouping: Grouping, asCSV: Bool, _ groups: ((JSON) throws -> Void) throws -> Result
    ) throws -> Result {
        var writer: CSVWriter? = asCSV ? CSVWriter(OutputColumn.all(at: grouping.paths)) : nil
        if let writer { writer.appendHeadings(to: &text) } else { text.append(ascii: "[") }
        defer { if !asCSV { text.append(ascii: "]") } }
        var isFirst = true
        return try groups { group in
            if asCSV {
                group.withView { writer?.append($0, to: &text) }
            } else {
                if !isFirst { text.append(ascii: ",") }
                text += group.bytes
            }
            isFirst = false
            try spillIfLarge()
        }
    }
}

extension RecordScope {
    /// Passes rows on to `add`. Where children or references take a round trip, rows are held back in groups that share one.
    @inline(__always) fileprivate func visit<Result>(
        _ rows: @escaping Rows<Result>, as rendering: Rendering?, _ add: (RowView) throws -> Void
    ) throws -> Result {
        guard prefetchesChildren || rendering?.prefetches == true else { return try rows(add) }
        var held: [Row] = []
        var size: Int = 0
        func appendHeldRows() throws {
            if rendering?.projection == nil { try prefetchChildren(of: held.map(\.key)) }
            try rendering?.prefetch(for: held)
            for row in held { try row.withView(add) }
            held = []
            size = 0
        }
        let result: Result = try rows { row in
            held.append(Row(copying: row))
            size += row.body.bytes.count + 2048
            if size > 1 << 18 { try appendHeldRows() }
        }
        try appendHeldRows()
        return result
    }
}
