import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// One field's values in one block of rows. Each distinct value is there once, and its place in their order is its
/// *code*. An array or an object is there as an empty one.
struct Column {
    /// In the order in which they are stored. A query reads, and checks, only those that it needs.
    enum Section: Int, CaseIterable {
        /// The distinct values as JSON, in the order of their sort keys and then of their bytes, and where each ends.
        case values, valueEnds
        /// The same values as folded text, which is empty for all but strings, and where each ends.
        case folded, foldedEnds
        /// The rows that have each value, and where each list ends. The ends are left out if each list has one row.
        case rows, rowEnds
        /// Each row's code. It is empty unless the field `isSingle`.
        case codes
        /// See `ScaledNumbers`, or for a column of words, `WordStarts`.
        case numbers
    }

    /// Pieces of text, one after another.
    struct Texts {
        let text: ByteView
        let ends: PackedIntegers<UInt32>

        var indices: Range<Int> { ends.indices }
        /// For values, of which null is the last if it is there.
        var countBeforeNull: Int { ends.count - (self[json: ends.count - 1].kind == .null ? 1 : 0) }

        @inline(__always) subscript(code: Int) -> ByteView { text.prefix(ends[code]).dropFirst(ends[code &- 1]) }
        @inline(__always) subscript(json code: Int) -> JSONView { JSONView(trusting: self[code]) }
    }

    /// For each value, the rows that have it.
    struct Postings {
        let rows: PackedIntegers<UInt16>
        let ends: PackedIntegers<UInt32>

        @inline(__always) subscript(codes: Range<Int>) -> PackedIntegers<UInt16> {
            rows.part(from: start(of: codes.lowerBound), to: start(of: codes.upperBound))
        }

        @inline(__always) subscript(code: Int) -> PackedIntegers<UInt16> {
            rows.part(from: start(of: code), to: start(of: code &+ 1))
        }

        @inline(__always) private func start(of code: Int) -> Int { ends.isEmpty ? code : ends[code &- 1] }
    }

    let block: ColumnBlock
    /// Its place among the file's columns.
    let number: Int

    var source: ColumnSource { block.file.description.sources[number] }
    var values: Texts { get throws { try texts(.values, .valueEnds) } }
    var postings: Postings {
        get throws { try Postings(rows: PackedIntegers(bytes(.rows)), ends: PackedIntegers(bytes(.rowEnds))) }
    }
    var codes: PackedIntegers<UInt16> { get throws { try PackedIntegers(bytes(.codes)) } }

    var numbers: ScaledNumbers? { get throws { try ScaledNumbers(stored: PackedIntegers(bytes(.numbers))) } }

    var wordStarts: WordStarts { get throws { try WordStarts(stored: PackedIntegers(bytes(.numbers))) } }

    /// In bytes.
    var foldedSize: Int { block.size(of: .folded, inColumn: number) }

    /// The codes of the values whose keys are in a range. `term` is that of the column.
    func codes(in range: KeyRange, by term: SortTerm, scratch: inout Bytes) throws -> Range<Int> {
        let values: Texts = try values
        func isAtOrAbove(_ bound: Bytes, _ code: Int) -> Bool {
            scratch.removeAll(keepingCapacity: true)
            term.appendKey(of: values[json: code], to: &scratch)
            return scratch.withView { bound.withView($0.compare) } >= 0
        }
        let low: Int = values.indices.firstPassing { isAtOrAbove(range.low, $0) }
        let rest: Range<Int> = low..<values.indices.upperBound
        guard let high = range.high, !rest.isEmpty else { return rest }
        // Most ranges are short, or else go on to the last value before null.
        let end: Int = values.countBeforeNull
        let undecided: Range<Int> = low < end && !isAtOrAbove(high, end - 1) ? end..<rest.upperBound : rest
        return low..<undecided.firstPassingNearStart { isAtOrAbove(high, $0) }
    }

    /// The codes of the strings that hold this folded text, which is not empty.
    func codes(holding text: Bytes, finder: TextFinder) throws -> [Range<Int>] {
        let folded: ByteView = try bytes(.folded)
        guard var index = finder.firstIndex(in: folded, from: 0) else { return [] }
        let texts: Texts = try texts(.folded, .foldedEnds)
        var found: [Range<Int>] = []
        var code = 0
        while code < texts.ends.count {
            if texts.ends[code] <= index { code = (code..<texts.ends.count).firstPassing { texts.ends[$0] > index } }
            let end: Int = texts.ends[code]
            // The finder looks only for the start of a long text.
            let isInValue: Bool =
                text.count <= TextFinder.longest ? index + text.count <= end : text.withView(texts[code].holds)
            if isInValue { found.append(code: code) }
            guard let next = finder.firstIndex(in: folded, from: end) else { break }
            index = next
            code += 1
        }
        return found
    }

    /// Those of `candidates` that have a value with one of these codes.
    func rows(with wanted: [Range<Int>], among candidates: RowSet) throws -> RowSet {
        var rows = RowSet(noneOf: candidates.capacity)
        guard wanted.contains(where: { !$0.isEmpty }) else { return rows }
        let postings: Postings = try postings
        let hasCodes: Bool = block.size(of: .codes, inColumn: number) > 0
        for range in wanted {
            // Testing the codes of sixteen rows costs about as much as marking one.
            if hasCodes, postings[range].count > rows.capacity / 16 {
                rows.formUnion(candidates.rows(withCodes: try codes, in: range))
            } else {
                rows.insert(postings[range])
            }
        }
        rows.formIntersection(candidates)
        return rows
    }

    var valueCount: Int { block.size(of: .valueEnds, inColumn: number) / MemoryLayout<UInt32>.size }

    private func texts(_ text: Section, _ ends: Section) throws -> Texts {
        try Texts(text: bytes(text), ends: PackedIntegers(bytes(ends)))
    }

    private func bytes(_ section: Section) throws -> ByteView { try block.bytes(of: section, inColumn: number) }
}

// Sets of codes, as ranges that ascend.
extension [Range<Int>] {
    /// Adds a code that is above all so far.
    @inline(__always) mutating func append(code: Int) {
        if let last, last.upperBound == code {
            self[count - 1] = last.lowerBound..<(code + 1)
        } else {
            append(code..<(code + 1))
        }
    }

    func complement(upTo end: Int) -> [Range<Int>] {
        var gaps: [Range<Int>] = []
        var start = 0
        for range in self where !range.isEmpty {
            if start < range.lowerBound { gaps.append(start..<range.lowerBound) }
            start = Swift.max(start, range.upperBound)
        }
        return start < end ? gaps + [start..<end] : gaps
    }
}
