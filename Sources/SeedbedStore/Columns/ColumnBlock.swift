import SeedbedBase
import SeedbedSchema

/// The columns of the rows in one range of keys. What it gives out is good for as long as its file lives.
struct ColumnBlock: Sendable {
    /// Its first sections are `keys` and `omittedKeys`. Those of each column follow.
    private static let ownSections = 2

    let file: ColumnFile
    let index: Int

    /// A row's place in its block fits in 16 bits. Even a small collection has several blocks, so that a first page, or
    /// an update for new records, needs only one.
    static func rowLimit(records: Int) -> Int { min(max(256, records / 4 + 1), 1 << 15) }

    /// The last column is for the strings that a search finds in no other.
    static func sectionCount(sources: Int) -> Int { ownSections + (sources + 1) * Column.Section.allCases.count }

    /// The blocks of a file cover all keys, with no gap.
    var keyRange: Range<Int> { file.keyRanges[index] }
    var rowCount: Int { file.size(ofSection: section(0)) / MemoryLayout<Int>.size }

    /// Those of its rows, ascending.
    var keys: PackedIntegers<Int> { get throws { try PackedIntegers(file.bytes(ofSection: section(0))) } }
    /// Those of the rows in its range that were too large for it.
    var omittedKeys: PackedIntegers<Int> { get throws { try PackedIntegers(file.bytes(ofSection: section(1))) } }

    var sections: [ByteView] {
        get throws { try (0..<file.sectionsInBlock).map { try file.bytes(ofSection: section($0)) } }
    }

    subscript(column: Int) -> Column { Column(block: self, number: column) }

    /// The first row whose key is not below this one.
    func firstRow(from key: Int) throws -> Int {
        guard key > keyRange.lowerBound else { return 0 }
        guard key < keyRange.upperBound else { return rowCount }
        let keys: PackedIntegers<Int> = try keys
        return keys.indices.firstPassing { keys[$0] >= key }
    }

    /// Visits the `SortPosition` of each of some rows. `columns` has the number of one for each term.
    func forEachPosition(
        of rows: some Sequence<Int>, by terms: [SortTerm], columns: [Int], _ body: (ByteView) throws -> Void
    ) throws {
        let sources: [(values: Column.Texts, codes: PackedIntegers<UInt16>)] = try columns.map {
            try (self[$0].values, self[$0].codes)
        }
        let keys: PackedIntegers<Int> = try keys
        var position: Bytes = []
        for row in rows {
            position.removeAll(keepingCapacity: true)
            for (index, source) in sources.enumerated() {
                terms.appendKey(of: source.values[json: source.codes[row]], forTerm: index, to: &position)
            }
            position.append(bigEndian: keys[row])
            try position.withView(body)
        }
    }

    func bytes(of kind: Column.Section, inColumn column: Int) throws -> ByteView {
        try file.bytes(ofSection: section(kind, column))
    }

    func size(of kind: Column.Section, inColumn column: Int) -> Int { file.size(ofSection: section(kind, column)) }

    private func section(_ own: Int) -> Int { index * file.sectionsInBlock + own }

    private func section(_ kind: Column.Section, _ column: Int) -> Int {
        section(Self.ownSections + column * Column.Section.count + kind.rawValue)
    }
}

extension Column.Section {
    fileprivate static let count: Int = allCases.count
}
