import Dispatch
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Something worked out from all the top-level records of a collection, which spares queries a reading of them.
protocol InMemoryIndex: Sendable {
    /// In bytes.
    var size: Int { get }

    /// Takes in the rows with these keys as they now are, or their absence. False if it has to be learned afresh.
    mutating func revise(_ keys: [Int], in records: RecordScope) throws -> Bool
}

/// The indexes that a store keeps in memory though nobody declared them. Making one costs about as much as two
/// readings of the collection, so it is made once as many rows have been read for want of it.
final class Learning: Sendable {
    enum Subject: Equatable {
        case order([SortTerm])
        /// The text in a field, or in the whole record if the path is empty.
        case text([JSON])
    }

    /// For all the indexes together.
    private static let memoryLimit = 20 << 20
    /// Fewer rows are as quick to read as to look up.
    private static let leastRows = 1000

    private struct Entry {
        let table: Int
        let subject: Subject
        var wastedRows = 0
        /// With the latest change that it reflects, and that change's mark.
        var known: (index: any InMemoryIndex, change: Int, mark: Int)?
    }

    /// The one used last comes last.
    private let entries = Locked<[Entry]>([])

    var size: Int { entries.withLock { Self.size(of: $0) } }

    func forget() { entries.withLock { $0.removeAll() } }

    private static func size(of entries: [Entry]) -> Int { entries.reduce(0) { $0 + ($1.known?.index.size ?? 0) } }

    /// Takes note that so many rows were read for want of an index.
    func note(_ rows: Int, wanting subject: Subject, of records: RecordScope) throws {
        guard records.table.hasOneParent, case let count = try records.totals.records, count >= Self.leastRows else {
            return
        }
        if case .order(let terms) = subject, terms.count > 3 || count > Self.memoryLimit / 5 { return }
        update(subject, of: records) { $0.wastedRows += rows }
    }

    /// The index as of this transaction, if it is known or has come to be worth learning.
    func inMemoryIndex<Kind: InMemoryIndex>(
        _ subject: Subject, of records: RecordScope, learn: () throws -> Kind
    ) throws -> Kind? {
        let table: Int = records.table.number
        guard let entry = entries.withLock({ $0.last { $0.table == table && $0.subject == subject } }) else {
            return nil
        }
        let (transaction, totals) = (records.transaction, try records.totals)
        var index: Kind? = try entry.known.flatMap { try revised($0, for: records) }
        let isNew: Bool = index == nil || entry.known?.change != totals.version
        if index == nil, try claim(entry, of: records) {
            // The query that happens to pay for this is not to run out of time for it.
            var limit: WorkLimit = transaction.budget.limit
            transaction.budget.limit = WorkLimit()
            transaction.budget.limit.deadline = .now() + 10
            transaction.budget.limit.largestRow = limit.largestRow
            defer {
                limit.deadline = max(limit.deadline, .now() + 1)
                transaction.budget.limit = limit
            }
            index = try? learn()
        }
        guard let index else { return nil }
        let mark: Int? = isNew ? try transaction.clock.mark(ofChange: totals.version) : nil
        update(subject, of: records) { entry in
            guard let mark, entry.known?.change ?? 0 <= totals.version else { return }
            (entry.known, entry.wastedRows) = ((index, totals.version, mark), 0)
        }
        return index
    }

    /// Forgets an index that could not be revised, and says whether this query is the one to learn it.
    private func claim(_ seen: Entry, of records: RecordScope) throws -> Bool {
        let totals: LevelTotals = try records.totals
        let price: Int = totals.records * 3 / 2
        if seen.wastedRows >= price { try records.transaction.budget.spend(max(1 << 18, totals.bytes * 2)) }
        return update(seen.subject, of: records) { entry in
            if entry.known?.change == seen.known?.change, entry.known?.change ?? 0 <= totals.version {
                entry.known = nil
            }
            guard min(seen.wastedRows, entry.wastedRows) >= price else { return false }
            // No other query tries meanwhile, nor soon if this one fails.
            (entry.known, entry.wastedRows) = (nil, -16 * price)
            return true
        }
    }

    /// Nil for an index from another history, from after this transaction began, or from too long ago.
    private func revised<Kind: InMemoryIndex>(
        _ known: (index: any InMemoryIndex, change: Int, mark: Int), for records: RecordScope
    ) throws -> Kind? {
        let totals: LevelTotals = try records.totals
        guard var index = known.index as? Kind, known.change >= totals.historyStart, known.change <= totals.version,
            try records.transaction.clock.mark(ofChange: known.change) == known.mark
        else { return nil }
        guard known.change < totals.version else { return index }
        try records.transaction.budget.spend(index.size / 8)
        // Each changed row takes a binary search of many statements. Past this many, learning afresh is quicker.
        let limit: Int = totals.records / (7 * records.database.costs.statement) + 16
        let keys: [Int] = try ChangeFeed(records).events(after: known.change, limit: limit).map(\.key)
        return try keys.count < limit && index.revise(Set(keys).sorted(), in: records) ? index : nil
    }

    @discardableResult
    private func update<Result>(
        _ subject: Subject, of records: RecordScope, _ change: (inout Entry) -> Result
    ) -> Result {
        let table: Int = records.table.number
        return entries.withLock { entries in
            let index: Int? = entries.lastIndex { $0.table == table && $0.subject == subject }
            var entry: Entry = index.map { entries.remove(at: $0) } ?? Entry(table: table, subject: subject)
            let result = change(&entry)
            entries.append(entry)
            if entries.count > 64 { entries.remove(at: entries.dropLast(16).firstIndex { $0.known == nil } ?? 0) }
            while Self.size(of: entries) > Self.memoryLimit, let oldest = entries.firstIndex(where: { $0.known != nil })
            {
                entries.remove(at: oldest)
            }
            return result
        }
    }
}
