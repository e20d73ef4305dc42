import SeedbedBase
import SeedbedJSON

// A column has each value once and in order, so most filters are a search for two bounds. Where that does not decide,
// the value gets the same test as one in a row.
extension Filter {
    /// The columns that serve it best. For a comparison in a language, that is the one which a sort in it has.
    var columnSources: [ColumnSource] {
        bound.map { [.field(values.reading(.words, in: $0.language))] } ?? plainColumnSources
    }

    /// The columns that will do until those of `columnSources` are built.
    var plainColumnSources: [ColumnSource] {
        looksAtElements ? [.field(values), .field(values.elements)] : [.field(values)]
    }

    /// Those of `candidates` that pass, and the codes of the values that do. `columns` are those of
    /// `columnSources` or of `plainColumnSources`.
    func rows(
        in columns: [Column], among candidates: RowSet, scratch: inout Bytes
    ) throws -> (rows: RowSet, codes: [Range<Int>]) {
        let passing: [Range<Int>] = try codes(in: columns[0], scratch: &scratch)
        var rows: RowSet = try columns[0].rows(with: passing, among: candidates)
        guard looksAtElements else { return (rows, passing) }
        let elements: [Range<Int>] = try codes(in: columns[1], within: equalRanges, scratch: &scratch, where: isEqual)
        rows.formUnion(try columns[1].rows(with: elements, among: candidates))
        return (rows, passing)
    }

    /// Those of the values that pass.
    private func codes(in column: Column, scratch: inout Bytes) throws -> [Range<Int>] {
        // Finding a range costs about as much as testing sixteen values.
        if let ranges, ranges.count <= max(2, column.valueCount / 16) {
            guard !isDecidedByKeys else {
                return try ranges.map { try column.codes(in: $0, by: term, scratch: &scratch) }
            }
            return try codes(in: column, within: ranges, scratch: &scratch, where: matches)
        }
        if bound != nil, column.source.field?.term.language != nil {
            return try [codes(inLanguageOrder: column, scratch: &scratch)]
        }
        if operation == .ne {
            return try codes(in: column, within: equalRanges, scratch: &scratch, where: isEqual)
                .complement(upTo: column.valueCount)
        }
        guard let finder = textFinder else {
            return try codes(in: column, within: [KeyRange()], scratch: &scratch, where: matches)
        }
        let holders: [Range<Int>] = try column.codes(holding: folded, finder: finder)
        return try operation == .contains ? holders : column.codes(among: holders) { matches($0, scratch: &scratch) }
    }

    /// The texts that pass a comparison are at one end of all the texts.
    private func codes(inLanguageOrder column: Column, scratch: inout Bytes) throws -> Range<Int> {
        let texts: Range<Int> = try column.codes(in: .text, by: term, scratch: &scratch)
        let values: Column.Texts = try column.values
        let edge: Int = texts.firstPassing { matches(values[json: $0], scratch: &scratch) != operation.wantsLower }
        return operation.wantsLower ? texts.lowerBound..<edge : edge..<texts.upperBound
    }

    private func codes(
        in column: Column, within ranges: [KeyRange], scratch: inout Bytes, where test: (JSONView, inout Bytes) -> Bool
    ) throws -> [Range<Int>] {
        let candidates: [Range<Int>] = try ranges.map { try column.codes(in: $0, by: term, scratch: &scratch) }
        return try column.codes(among: candidates) { test($0, &scratch) }
    }
}

extension Column {
    fileprivate func codes(among candidates: [Range<Int>], where test: (JSONView) -> Bool) throws -> [Range<Int>] {
        let values: Texts = try values
        var passing: [Range<Int>] = []
        for code in candidates.joined() where test(values[json: code]) { passing.append(code: code) }
        return passing
    }
}
