import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The indexes, declared and learned, that one query can use on some records.
final class AvailableIndexes: QueryStatistics {
    private let records: RecordScope
    /// Each is looked for once, so that the plan and its execution see the same ones.
    private var known: [(terms: [SortTerm], index: (any Index)?)] = []

    init(_ records: RecordScope) { self.records = records }

    var level: Level { records.level }
    var isWholeTable: Bool { records.table.hasOneParent }
    var recordCount: Int { get throws { try records.totals.records } }

    func open(_ terms: [SortTerm]) throws -> (any Index)? {
        if let found = known.first(where: { $0.terms == terms }) { return found.index }
        let index: (any Index)? = try StoredIndex(terms, of: records) ?? LearnedIndex(terms, of: records)
        known.append((terms, index))
        return index
    }

    func index(on terms: [SortTerm]) throws -> IndexKind? {
        try open(terms).map { $0 is StoredIndex ? .declared : .learned }
    }

    func followsKeys(_ terms: [SortTerm]) throws -> Bool { try open(terms)?.followsKeys == true }

    func count(in range: IndexRange, limit: Int) throws -> Int {
        try open(range.terms)?.count(in: range.ranges, limit: limit) ?? 0
    }

    func rows(thatMayHold text: Bytes, at path: [JSON]) throws -> (keys: [Range<Int>], cost: Int)? {
        let sketch: TextSketch? = try records.transaction.learning?.inMemoryIndex(.text(path), of: records) {
            try TextSketch(path, of: records)
        }
        guard let found = sketch?.spans(thatMayHold: text) else { return nil }
        // Each range of keys takes a statement.
        return (found.keys, found.rows + found.keys.count * records.database.costs.statement)
    }

    /// Takes note that so many rows were read for want of an index, which may lead to its being learned.
    func noteRowsWasted(_ rows: Int, forLackOf subject: Learning.Subject?) {
        guard rows > 100, let subject else { return }
        try? records.transaction.learning?.note(rows, wanting: subject, of: records)
    }
}
