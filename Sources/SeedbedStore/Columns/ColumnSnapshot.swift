import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// A collection at one moment: its `ColumnFile`, and the rows that have changed since that was written.
struct ColumnSnapshot: Sendable {
    /// The rows in one block's range of keys.
    struct Part: Sendable {
        let block: ColumnBlock
        /// The block's rows that are still as it has them.
        fileprivate(set) var current: RowSet
        fileprivate(set) var currentCount: Int
        /// The other rows in the range, in key order.
        fileprivate(set) var loose: [LooseRow]
        fileprivate(set) var hasChanged = false
    }

    /// A row that its block lacks, because it is newer or too large.
    struct LooseRow: Sendable {
        let key: Int
        /// Nil if it has to be read from the store each time.
        let body: JSON?
    }

    /// For the bodies of all loose rows.
    private static let memoryLimit = 4 << 20

    let file: ColumnFile
    private(set) var parts: [Part]
    private(set) var moment: ColumnFile.Moment
    /// How many writes and deletions of rows it has taken in.
    private(set) var changeCount = 0
    private var heldBytes = 0

    /// Whether it pays to write the file anew.
    var isFarBehind: Bool { changeCount >= max(200, recordCount / 500) }

    private var recordCount: Int { parts.reduce(0) { $0 + $1.currentCount + $1.loose.count } }

    /// As of the file's first moment. It is not fit for use until it has been through `advance`.
    init(_ file: ColumnFile) throws {
        self.file = file
        moment = file.description.first
        parts = try file.blocks.map { block in
            let omitted: [LooseRow] = try block.omittedKeys.map { LooseRow(key: $0, body: nil) }
            return Part(
                block: block, current: RowSet(allOf: block.rowCount), currentCount: block.rowCount, loose: omitted)
        }
    }

    /// Brings it up to date with the records. False if it is from another history, or so far behind that reading all
    /// the rows is about as quick.
    mutating func advance(to records: RecordScope) throws -> Bool {
        let totals: LevelTotals = try records.totals
        let last: ColumnFile.Moment = file.description.last
        let limit: Int = max(1, min(max(1000, totals.records / 8), 200_000) - changeCount)
        let feed = ChangeFeed(records)
        let change: Int = moment.change
        var rowQuery: SQL { feed.writtenQuery("key, body", after: change, limit: limit) }
        if moment.change < totals.version, records.database.costs.hasRoundTrips {
            try records.database.prefetch(
                [moment.change, totals.version].map(ChangeClock.markQuery)
                    + feed.eventQueries(after: moment.change, limit: limit) + [rowQuery])
        }
        guard try moment.isInHistory(of: records), try moment.change >= last.change || last.isInHistory(of: records)
        else { return false }
        if moment.change < totals.version {
            let events: [ChangeFeed.Event] = try feed.events(after: moment.change, limit: limit)
            guard events.count < limit else { return false }
            try take(events, rowQuery: rowQuery, from: records)
            moment = try ColumnFile.Moment(of: records)
        }
        // An upgrade that moves a row leaves no trace of the key that it had. Its block still has it, so there is one
        // too many.
        return recordCount == totals.records
    }

    private mutating func take(_ events: [ChangeFeed.Event], rowQuery: SQL, from records: RecordScope) throws {
        changeCount += events.count
        var written: [LooseRow] = []
        try records.scan(rowQuery) { row in
            let size: Int = row.body.bytes.count + 64
            let isHeld: Bool = heldBytes + size <= Self.memoryLimit
            if isHeld { heldBytes += size }
            written.append(LooseRow(key: row.key, body: isHeld ? JSON(copying: row.body) : nil))
            return true
        }
        var changed: ArraySlice<Int> = Set(events.map(\.key)).sorted()[...]
        var unplaced: ArraySlice<LooseRow> = written.sorted { $0.key < $1.key }[...]
        for index in parts.indices {
            let end: Int = parts[index].block.keyRange.upperBound
            let keys: ArraySlice<Int> = changed.prefix { $0 < end }
            let rows: ArraySlice<LooseRow> = unplaced.prefix { $0.key < end }
            if !keys.isEmpty { try parts[index].replace(Array(keys), with: rows) }
            changed = changed.dropFirst(keys.count)
            unplaced = unplaced.dropFirst(rows.count)
        }
    }
}

extension ColumnSnapshot.Part {
    /// Takes out the rows with these keys, which ascend, and puts in those that have them now.
    fileprivate mutating func replace(_ keys: [Int], with rows: ArraySlice<ColumnSnapshot.LooseRow>) throws {
        var outdated = RowSet(noneOf: block.rowCount)
        for key in keys {
            let row: Int = try block.firstRow(from: key)
            if try block.keys[row] == key { outdated.insert(row) }
        }
        current.subtract(outdated)
        currentCount = current.count
        let isChanged: Set<Int> = Set(keys)
        loose = (loose.filter { !isChanged.contains($0.key) } + rows).sorted { $0.key < $1.key }
        hasChanged = true
    }
}
