import SeedbedBase

/// Hands out one block's matches for `Suggestions`, tier by tier in their order.
struct BlockTiers {
    private let block: ColumnBlock
    /// For each field, the number of the column with its words.
    private let columns: [Int]
    private let words: [TypedWord]
    /// The rows that are in no tier so far.
    private(set) var unranked: RowSet
    /// By field and then by word: the rows in which the word is matched exactly, in that field or an earlier one.
    private var exact: [[RowSet]] = []
    /// By word: the same with a typo, up to the field last asked for.
    private var withTypo: [RowSet]

    init(block: ColumnBlock, columns: [Int], unranked: RowSet, words: [TypedWord]) {
        self.block = block
        self.columns = columns
        self.unranked = unranked
        self.words = words
        withTypo = Array(repeating: RowSet(noneOf: unranked.capacity), count: words.count)
    }

    mutating func take(hasTypo: Bool, field: Int) throws -> RowSet {
        guard !unranked.isEmpty else { return unranked }
        let rows: RowSet = try hasTypo ? matchesWithTypo(upTo: field) : exactMatches(upTo: field)
        unranked.subtract(rows)
        return rows
    }

    /// Those of `candidates` in which this begins a word of a field.
    func rows(with word: TypedWord, inField field: Int, among candidates: RowSet) throws -> RowSet {
        guard !candidates.isEmpty else { return candidates }
        let column: Column = block[columns[field]]
        return try column.rows(with: [word.codes(in: column.values)], among: candidates)
    }

    private mutating func exactMatches(upTo field: Int) throws -> RowSet {
        let column: Column = block[columns[field]]
        var rows: RowSet = unranked
        exact.append(
            try words.indices.map { index in
                var found: RowSet = try column.rows(with: [words[index].codes(in: column.values)], among: unranked)
                if let earlier = exact.last { found.formUnion(earlier[index]) }
                rows.formIntersection(found)
                return found
            })
        return rows
    }

    /// One word has the typo, and all the others are exact.
    private mutating func matchesWithTypo(upTo field: Int) throws -> RowSet {
        let column: Column = block[columns[field]]
        var rows = RowSet(noneOf: unranked.capacity)
        for index in words.indices where words[index].forgivesTypo {
            // Whatever the field, the other words have to be matched somewhere.
            let possible: RowSet = unranked(matchingAllBut: index, upTo: exact.count - 1)
            guard !possible.isEmpty else { continue }
            withTypo[index].formUnion(
                try column.rows(
                    with: words[index].codesWithTypo(in: column.values, starts: column.wordStarts), among: possible))
            var found: RowSet = unranked(matchingAllBut: index, upTo: field)
            found.formIntersection(withTypo[index])
            rows.formUnion(found)
        }
        return rows
    }

    private func unranked(matchingAllBut word: Int, upTo field: Int) -> RowSet {
        var rows: RowSet = unranked
        for other in words.indices where other != word { rows.formIntersection(exact[field][other]) }
        return rows
    }
}
