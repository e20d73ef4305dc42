import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What most of a field's strings are, which decides how they compare.
enum TextKind: Sendable {
    case words
    /// Such as "4.50" and "-0.12".
    case numerals
    /// Such as "25/12/2026" and "Jan 3, 2027", whose order as text means nothing.
    case unorderedDates

    private static let months: [Bytes] =
        "january february march april may june july august september october november december".utf8.split(at: " ").map(
            Bytes.init)

    init(of text: ByteView) {
        if text.isNumeral {
            self = .numerals
        } else if WrittenDate(text)?.startsWithYear == false || Self.hasMonthAndYear(text) {
            self = .unorderedDates
        } else {
            self = .words
        }
    }

    /// Its first words are a day and a month's name, in either order, and a year. A weekday may come before them.
    private static func hasMonthAndYear(_ text: ByteView) -> Bool {
        guard text.count <= 40, text.contains(where: \.isDigit) else { return false }
        let all: [ByteView] = text.split { !$0.isAlphanumeric }
        return [all[...], all.dropFirst()].contains { words in
            guard words.count >= 3, words[words.startIndex + 2].count == 4, words[words.startIndex + 2].decimal != nil
            else { return false }
            let names: [ByteView] = words.prefix(2).filter { $0.first?.isDigit != true }
            return names.count == 1 && names[0].count >= 3
                && months.contains { $0.starts(with: names[0].map(\.lowercased)) }
        }
    }
}

/// Finds a field's `TextKind` by counting its strings until one kind has a clear lead. Counting the records, and not
/// the seeds, makes it right for what clients write and for stores of any format.
final class TextKinds: Sendable {
    private struct Subject: Hashable {
        let table: Int
        let path: [JSON]
    }

    private struct Verdict {
        let kind: TextKind
        let revision: Int
        /// The changes for which it holds: too few to undo its lead.
        let versions: ClosedRange<Int>
    }

    private struct Count {
        var words = 0
        var numerals = 0
        var dates = 0

        var kind: TextKind {
            numerals > words + dates ? .numerals : dates > words + numerals ? .unorderedDates : .words
        }

        /// How many strings it would take to change the kind.
        var lead: Int { abs(max(numerals, dates) - words - min(numerals, dates)) }
    }

    /// A collection's verdict is remembered. Children and people's copies are counted at each query.
    private static let clearLead: (collection: Int, other: Int) = (2000, 64)

    private let verdicts = Locked<[Subject: Verdict]>([:])

    func kind(of term: SortTerm, in records: RecordScope) throws -> TextKind {
        guard records.table.hasOneParent else {
            return try Self.count(term, in: records, toLead: Self.clearLead.other).kind
        }
        let subject = Subject(table: records.table.number, path: term.path)
        let (revision, version) = (records.transaction.catalog.revision, try records.totals.version)
        if let known = verdicts.withLock({ $0[subject] }), known.revision == revision, known.versions.contains(version)
        {
            return known.kind
        }
        let count: Count = try Self.count(term, in: records, toLead: Self.clearLead.collection)
        // One change can take a string from one side and give it to the other.
        let verdict = Verdict(
            kind: count.kind, revision: revision, versions: version...(version + max(0, count.lead - 1) / 2))
        verdicts.withLock { verdicts in
            if verdicts.count >= 1000 { verdicts = [:] }
            verdicts[subject] = verdict
        }
        return count.kind
    }

    private static func count(_ term: SortTerm, in records: RecordScope, toLead lead: Int) throws -> Count {
        var count = Count()
        func add(_ row: RowView) -> Bool {
            guard let value = term.value(in: row.body), value.kind == .string, !value.unquoted.isEmpty else {
                return true
            }
            switch TextKind(of: value.unquoted) {
            case .words: count.words += 1
            case .numerals: count.numerals += 1
            case .unorderedDates: count.dates += 1
            }
            return count.lead < lead && count.words + count.numerals + count.dates < lead * 10
        }
        // Where few records have text in the field, its index spares a reading of the others.
        let text = KeyRange(low: SortTerm.textRange.lowest, high: SortTerm.textRange.beyond)
        if let index = StoredIndex([term.ascending], of: records), try index.count(in: text, limit: lead) < lead {
            _ = try index.walk(over: text, backwards: false, add)
        } else {
            try records.scan(keys: 0..<Int.max, add)
        }
        return count
    }
}
