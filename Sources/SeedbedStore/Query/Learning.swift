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

    private struct KnownIndex {
        let index: any InMemoryIndex
        /// The latest change that it reflects, and that change's mark.
        let change: Int
        let mark: Int
    }

    private struct Entry {
        let table: Int
        let subject: Subject
        /// The rows read for want of the index. It is below 0 after an attempt to learn it, which holds off the next.
        var wastedRows = 0
        var known: KnownIndex?
    }

    /// In the order of their last use.
    private let entries = Locked<[Entry]>([])

    var size: Int { entries.withLock { Self.size(of: $0) } }

    func forget() { entries.withLock { $0.removeAll() } }

    private static func size(of entries: [Entry]) -> Int { entries.reduce(0) { $0 + ($1.known?.index.size ?? 0) } }

    /// Takes note that so many rows were read for want of an index.
    func note(_ rows: Int, wanting subject: Subject, of records: RecordScope) throws {
        guard records.table.hasOneParent else { return }
        let count: Int = try records.totals.records
        guard count >= Self.leastRows else { return }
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
        let transaction: Transaction = records.transaction
        let totals: LevelTotals = try records.totals
        var index: Kind? = try entry.known.flatMap { try revised($0, for: records) }
        let isNew: Bool = index == nil || entry.known?.change != totals.version
        if index == nil, try shouldLearn(entry, of: records) {
            index = withTimeToLearn(in: transaction.budget) { try? learn() }
        }
        guard let index else { return nil }
        let mark: Int? = isNew ? try transaction.clock.mark(ofChange: totals.version) : nil
        update(subject, of: records) { entry in
            guard let mark, entry.known?.change ?? 0 <= totals.version else { return }
            entry.known = KnownIndex(index: index, change: totals.version, mark: mark)
            entry.wastedRows = 0
        }
        return index
    }

    /// The query that happens to learn an index must not run out of time for that, so learning has a limit of its own.
    private func withTimeToLearn<Result>(in budget: WorkBudget, _ learn: () -> Result) -> Result {
        var own: WorkLimit = budget.limit
        var forLearning = WorkLimit()
        forLearning.deadline = .now() + 10
        forLearning.largestRow = own.largestRow
        budget.limit = forLearning
        defer {
            own.deadline = max(own.deadline, .now() + 1)
            budget.limit = own
        }
        return learn()
    }

    /// Says whether this query is the one to learn an index, which it has `seen` missing or could not revise. That is
    /// so once enough rows have been wasted, and for one query only.
    private func shouldLearn(_ seen: Entry, of records: RecordScope) throws -> Bool {
        let totals: LevelTotals = try records.totals
        let price: Int = totals.records * 3 / 2
        // This sends the query to a queue where it may take long.
        if seen.wastedRows >= price { try records.transaction.budget.spend(max(1 << 18, totals.bytes * 2)) }
        return update(seen.subject, of: records) { entry in
            // The index is of no more use, unless another query has renewed it or this transaction is older than it.
            if entry.known?.change == seen.known?.change, entry.known?.change ?? 0 <= totals.version {
                entry.known = nil
            }
            guard min(seen.wastedRows, entry.wastedRows) >= price else { return false }
            entry.known = nil
            entry.wastedRows = -16 * price
            return true
        }
    }

    /// Nil for an index from another history, from after this transaction began, or from too long ago.
    private func revised<Kind: InMemoryIndex>(
        _ known: KnownIndex, for records: RecordScope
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
    /// Changes what is known of a subject, which becomes the most recently used.
    private func update<Result>(
        _ subject: Subject, of records: RecordScope, _ change: (inout Entry) -> Result
    ) -> Result {
        let table: Int = records.table.number
        return entries.withLock { entries in
            let index: Int? = entries.lastIndex { $0.table == table && $0.subject == subject }
            var entry: Entry = index.map { entries.remove(at: $0) } ?? Entry(table: table, subject: subject)
            let result = change(&entry)
            entries.append(entry)
            if entries.count > 64 {
                // An old entry with no index goes before one that has an index.
                entries.remove(at: entries.dropLast(16).firstIndex { $0.known == nil } ?? 0)
            }
            while Self.size(of: entries) > Self.memoryLimit, let oldest = entries.firstIndex(where: { $0.known != nil })
            {
                entries.remove(at: oldest)
            }
            return result
        }
    }
}
