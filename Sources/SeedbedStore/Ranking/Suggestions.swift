import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The order of `suggest`. Matches fall into tiers, within which the larger boost comes first.
///
/// Exact matches come before those with a typo. Within each kind, the tier is that of the last field that a match needs,
/// and in that field its whole text comes first, and then its start.
final class Suggestions: Ranking {
    private static let mostWords = 10

    private let records: RecordScope
    private let fields: [FieldValues]
    /// None or one, descending.
    private let boost: [SortTerm]
    private let typed: [TypedWord]
    /// All that was typed, as `Words` has a whole string, and as it has the start of one. The closest match is first.
    private let phrases: [TypedWord]
    private var words = Words()

    init(for text: ByteSlice, finder: FieldFinder, over records: RecordScope) throws {
        self.records = records
        let fields: [FieldValues] = Self.fields(finder: finder)
        if fields.isEmpty, let declared = finder.level.suggest.fields.first {
            throw finder.unknown(declared.utf8, inSetting: "suggest")
        }
        guard !fields.isEmpty else {
            throw Refusal(
                .badQuery,
                #"suggest needs a field called name or title, or a setting in the manifest such as "suggest": "#
                    + #"{"fields": ["label"]}. A field called suggest is reached as suggest__eq."#)
        }
        self.fields = fields
        let boostField: QueryField? = finder.level.suggest.boost.flatMap { finder.find($0.utf8, guessing: true) }
        boost = try boostField.map { [try finder.sortTerm(for: $0, isDescending: true, inLanguage: false)] } ?? []

        var words = Words()
        text.withView { words.add($0, findingInnerWords: false) }
        let all: [TypedWord] = words.ranges.map { TypedWord(Bytes(words.text[$0])) }
        guard all.count <= Self.mostWords + 1 else {
            throw Refusal(.badQuery, "suggest takes at most \(Self.mostWords) words. For a longer text, use q.")
        }
        typed = all.dropLast()
        // After a space, the last word is complete and more is to come.
        let isUnfinished: Bool = text.last == UInt8(ascii: " ")
        phrases = all.suffix(1).flatMap { whole in
            (isUnfinished ? [1] : [0, 2]).map { TypedWord(whole.bytes.dropLast($0)) }
        }
    }

    /// Those that the manifest names, or else the name or the title.
    static func fields(finder: FieldFinder) -> [FieldValues] {
        let declared: [JSON] = finder.level.suggest.fields
        guard declared.isEmpty else {
            return declared.compactMap { finder.find($0.utf8, guessing: true)?.flattened.values }
        }
        let usual: [ByteSlice] = ["name", "title", "Name", "Title"].map { ByteSlice($0.utf8) }
        if let listed = usual.lazy.compactMap({ finder.find($0, guessing: false) }).first {
            return [listed.flattened.values]
        }
        return usual.prefix(2).compactMap { finder.find($0, guessing: true)?.flattened.values }
    }

    var columnSources: [ColumnSource] {
        fields.map(ColumnSource.words) + boost.map { .field(FieldValues(term: $0.ascending)) }
    }

    // MARK: Rows

    func writePosition(of row: RowView, to position: inout Bytes) throws -> Bool {
        guard let tier = try tier(of: row) else { return false }
        position.removeAll(keepingCapacity: true)
        position.append(UInt8(clamping: tier))
        boost.appendKey(of: row.body, to: &position)
        position.append(bigEndian: row.key)
        return true
    }

    /// `phrase` is the place of the one that matches among `phrases`.
    private func tier(hasTypo: Bool, field: Int, phrase: Int? = nil) -> Int {
        ((hasTypo ? fields.count : 0) + field) * (phrases.count + 1) + (phrase ?? phrases.count)
    }

    private func tier(of row: RowView) throws -> Int? {
        // For each typed word, the first field that it matches in.
        var exact: [Int?] = typed.map { _ in nil }
        var withTypo: [Int?] = exact
        for (place, field) in fields.enumerated() {
            var phrase: Int = phrases.count
            _ = try field.contains(in: row, of: records) { value in
                try records.transaction.budget.spend(value.bytes.count * 8)
                words.removeAll()
                words.add(value)
                words.text.withView { text in
                    for range in words.ranges {
                        if text[range].first == Words.wholeMark {
                            phrase = phrases.prefix(phrase).firstIndex { $0.begins(text[range]) } ?? phrase
                        } else {
                            note(text[range], inField: place, exact: &exact, withTypo: &withTypo)
                        }
                    }
                }
                return false
            }
            if !exact.contains(nil) { return tier(hasTypo: false, field: place, phrase: phrase) }
        }
        let found: [Int] = zip(exact, withTypo).compactMap { $0 ?? $1 }
        guard found.count == typed.count, exact.count(where: { $0 == nil }) == 1 else { return nil }
        return tier(hasTypo: true, field: found.max() ?? 0)
    }

    @inline(__always) private func note(
        _ word: ByteView, inField field: Int, exact: inout [Int?], withTypo: inout [Int?]
    ) {
        for index in typed.indices where exact[index] == nil {
            if typed[index].begins(word) {
                exact[index] = field
            } else if withTypo[index] == nil, typed[index].forgivesTypo, typed[index].beginsWithTypo(word) {
                withTypo[index] = field
            }
        }
    }

    // MARK: Columns

    func rows(in block: ColumnBlock, columns: [Int], among candidates: RowSet) throws -> RowSet {
        var tiers = BlockTiers(block: block, columns: columns, unranked: candidates, words: typed)
        try forEachTier { hasTypo, field in
            _ = try tiers.take(hasTypo: hasTypo, field: field)
            return true
        }
        var rows: RowSet = candidates
        rows.subtract(tiers.unranked)
        return rows
    }

    func forEachPosition(
        in scan: ColumnScan, columns: [Int], above floor: Bytes, wanted: Int, _ body: (ByteView) throws -> Void
    ) throws {
        var blocks: [BlockTiers] = try scan.snapshot.parts.enumerated().map { index, part in
            BlockTiers(block: part.block, columns: columns, unranked: try scan.rows(inPart: index), words: typed)
        }
        var missing: Int = wanted
        var position: Bytes = []
        func visit(_ rows: [RowSet], tier: Int) throws {
            guard missing > 0, tier >= floor.first ?? 0, rows.contains(where: { !$0.isEmpty }) else { return }
            var ranking = ColumnRanking(boost, columns: Array(columns.dropFirst(fields.count)), in: scan, among: rows)
            let ownFloor: Bytes = tier == floor.first.map(Int.init) ? Bytes(floor.dropFirst()) : []
            missing -= try ranking.forEachPosition(above: ownFloor, wanted: missing) { rest in
                position.removeAll(keepingCapacity: true)
                position.append(UInt8(clamping: tier))
                position += rest
                try position.withView(body)
            }
        }
        try forEachTier { hasTypo, field in
            try records.transaction.budget.spend(blocks.count * 1024)
            var rows: [RowSet] = try blocks.indices.map { try blocks[$0].take(hasTypo: hasTypo, field: field) }
            for (place, phrase) in phrases.enumerated() where !hasTypo && missing > 0 {
                let closer: [RowSet] = try zip(blocks, rows).map {
                    try $0.rows(with: phrase, inField: field, among: $1)
                }
                try visit(closer, tier: tier(hasTypo: false, field: field, phrase: place))
                for index in rows.indices { rows[index].subtract(closer[index]) }
            }
            try visit(rows, tier: tier(hasTypo: hasTypo, field: field))
            return missing > 0
        }
    }

    /// In order, until `body` returns false.
    private func forEachTier(_ body: (_ hasTypo: Bool, _ field: Int) throws -> Bool) rethrows {
        for hasTypo in typed.contains(where: \.forgivesTypo) ? [false, true] : [false] {
            for field in fields.indices where try !body(hasTypo, field) { return }
        }
    }
}
