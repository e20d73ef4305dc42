import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds a field's `TextKind` by counting its strings until one kind has a clear lead. Counting the records, and not
/// the seeds, makes it right for what clients write and for stores of any format.
final class TextKinds: Sendable {
    private struct Subject: Hashable {
        let table: Int
        let path: [JSON]
        let reach: FieldValues.Reach
    }

    private struct Verdict {
        let kind: TextKind
        let revision: Int
        /// The changes for which it holds: too few to undo its lead.
        let versions: ClosedRange<Int>
    }

    private struct Count {
        private var total = 0
        private var counts: [TextKind: Int] = [:]

        /// The commonest kind other than words.
        private var rival: (key: TextKind, value: Int) { counts.max { $0.value < $1.value } ?? (.words, 0) }

        var kind: TextKind { rival.value * 2 > total ? rival.key : .words }

        /// How many strings it would take to change the kind.
        var lead: Int { abs(rival.value * 2 - total) }

        /// Counts a record's strings, and says whether more are needed.
        mutating func add(
            _ values: FieldValues, in row: RowView, of records: RecordScope, toLead wanted: Int
        ) throws -> Bool {
            try !values.contains(in: row, of: records) { value in
                guard value.kind == .string, !value.unquoted.isEmpty else { return false }
                let kind = TextKind(of: value.unquoted)
                total += 1
                if kind != .words { counts[kind, default: 0] += 1 }
                // The lead is never above the total, which is quicker to test.
                return total >= wanted && lead >= wanted || total >= wanted * 10
            }
        }
    }

    /// A collection's verdict is remembered. Children and people's copies are counted at each query.
    private static let clearLead: (collection: Int, other: Int) = (2000, 64)

    private let verdicts = Locked<[Subject: Verdict]>([:])

    /// From the first few records, for where a wrong answer does no harm.
    static func guess(of values: FieldValues, in records: RecordScope) throws -> TextKind {
        var count = Count()
        var rows = 0
        try records.scan(keys: 0..<Int.max) { row in
            rows += 1
            return try count.add(values, in: row, of: records, toLead: clearLead.other) && rows < 200
        }
        return count.kind
    }

    func kind(of values: FieldValues, in records: RecordScope) throws -> TextKind {
        guard values.term.translation == nil else { return .words }
        guard records.table.hasOneParent else {
            return try Self.count(values, in: records, toLead: Self.clearLead.other).kind
        }
        let subject = Subject(
            table: records.table.number, path: values.children + values.term.path, reach: values.reach)
        let (revision, version) = (records.transaction.catalog.revision, try records.totals.version)
        if let known = verdicts.withLock({ $0[subject] }), known.revision == revision, known.versions.contains(version)
        {
            return known.kind
        }
        let count: Count = try Self.count(values, in: records, toLead: Self.clearLead.collection)
        // One change can take a string from one side and give it to the other, or any number where there are several.
        let safeChanges: Int = values.isSingle ? max(0, count.lead - 1) / 2 : 0
        let verdict = Verdict(
            kind: count.kind, revision: revision, versions: version...(version + safeChanges))
        verdicts.withLock { verdicts in
            if verdicts.count >= 1000 { verdicts = [:] }
            verdicts[subject] = verdict
        }
        return count.kind
    }

    private static func count(_ values: FieldValues, in records: RecordScope, toLead lead: Int) throws -> Count {
        var count = Count()
        func add(_ row: RowView) throws -> Bool { try count.add(values, in: row, of: records, toLead: lead) }
        // Where few records have text in the field, its index or its column spares a reading of the others.
        let text = KeyRange.text
        if values.isSingle, let index = StoredIndex([values.term], of: records),
            try index.count(in: text, limit: lead) < lead
        {
            _ = try index.walk(over: text, backwards: false, add)
            return count
        }
        var (rows, lastKey) = (0, 0)
        var isDecided = false
        let isAtEnd: Bool = try records.scan(keys: 0..<Int.max) { row in
            (rows, lastKey) = (rows + 1, row.key)
            isDecided = try !add(row)
            return !isDecided && rows < lead * 2
        }
        guard !isAtEnd, !isDecided else { return count }
        if let scan = try ColumnScan(Conditions(filters: [Filter(stringsAmong: values)]), over: records) {
            _ = try scan.visit(after: lastKey, add)
        } else {
            try records.scan(keys: (lastKey + 1)..<Int.max, add)
        }
        return count
    }
}
