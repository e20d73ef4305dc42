import SeedbedBase

/// An order that no fields' sort keys give. A record's *position* in it is some bytes that end with the key of its row.
/// It leaves out the records that have none, and so is one of a query's `Conditions` too.
protocol Ranking: AnyObject {
    var columnSources: [ColumnSource] { get }

    /// Replaces `position` with that of a record. False if the record has no place in the order.
    func writePosition(of row: RowView, to position: inout Bytes) throws -> Bool

    /// Visits positions of the scan's matches in its blocks, in any order. Among them are the first `wanted` above
    /// `floor`. `columns` are the numbers of those for `columnSources`.
    func forEachPosition(
        in scan: ColumnScan, columns: [Int], above floor: Bytes, wanted: Int, _ body: (ByteView) throws -> Void) throws

    /// Those of `candidates` that have a place in it.
    func rows(in block: ColumnBlock, columns: [Int], among candidates: RowSet) throws -> RowSet
}
