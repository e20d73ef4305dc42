import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds one page of a sort through columns, without sorting the matches before it or after it.
///
/// A sample of the matches gives two `SortPosition`s that the page is likely to lie between, and the columns tell which
/// rows do. That is repeated until few are left, and only those are sorted.
struct ColumnRanking {
    private static let sampleSize = 128
    /// A round keeps a quarter of the candidates or less, unless its sample is unlucky.
    private static let mostRounds = 16

    private let scan: ColumnScan
    private let terms: [SortTerm]
    /// One for each term.
    private let columns: [Int]
    /// By part: the rows that may be on the page.
    private var candidates: [RowSet] = []
    private var scratch: Bytes = []

    /// Nil unless the scan has columns for the terms.
    init?(_ terms: [SortTerm], in scan: ColumnScan) {
        guard let columns = scan.exactColumns(of: terms.map { FieldValues(term: $0.ascending) }) else { return nil }
        self.scan = scan
        self.terms = terms
        self.columns = columns
    }

    /// The keys of up to `limit` matches in order, of those after `start`, once `offset` have been passed over.
    mutating func keys(after start: SortPosition?, skipping offset: Int, limit: Int) throws -> [Int] {
        let scan: ColumnScan = scan
        return try scan.checkingFile {
            candidates = try scan.snapshot.parts.indices.map(scan.rows)
            let startBytes: Bytes = start?.bytes ?? []
            if start != nil { candidates = try laterCandidates(than: startBytes) }
            // Any loose row may come before the page.
            let looseCount: Int = scan.snapshot.parts.reduce(0) { $0 + $1.loose.count }
            let cut = try narrow(toRanks: max(0, offset - looseCount)..<(offset + limit))

            var toSkip: Int = offset - cut.count
            var sorter = Sorter(
                scratchFolder: scan.records.transaction.environment.scratchFolder, wanted: toSkip + limit)
            try forEachPosition { position in
                if startBytes.withView(position.compare) <= 0 { return }
                if cut.position.withView(position.compare) <= 0 {
                    toSkip -= 1
                    return
                }
                try sorter.add(key: position, value: position.prefix(0))
            }
            var keys: [Int] = []
            try sorter.scan { position, _ in
                if toSkip > 0 { toSkip -= 1 } else { keys.append(position.suffix(8).bigEndian) }
                return keys.count < limit
            }
            return keys
        }
    }

    /// Drops candidates that have other ranks among them. Says how many it dropped from the front, and the last one's
    /// position.
    private mutating func narrow(toRanks ranks: Range<Int>) throws -> (count: Int, position: Bytes) {
        var cut: (count: Int, position: Bytes) = (0, [])
        for round in 0..<Self.mostRounds {
            let count: Int = Self.count(candidates)
            let (first, end) = (ranks.lowerBound - cut.count, ranks.upperBound - cut.count)
            guard count > ranks.count * 2 + Self.sampleSize * 2 else { break }
            let sample: [Bytes] = try sample(of: count, round: round)
            // A rank's place in the sample is off by about its square root.
            func place(ofRank rank: Int, margin direction: Int) -> Int {
                let likely = Double(min(rank, count)) / Double(count) * Double(sample.count)
                return Int(likely) + direction * Int(min(likely, Double(sample.count) - likely).squareRoot() * 2 + 2)
            }
            if let bound = sample.dropFirst(place(ofRank: end, margin: 1)).first {
                let later: [RowSet] = try laterCandidates(than: bound)
                if count - Self.count(later) >= end {
                    for index in later.indices { candidates[index].subtract(later[index]) }
                }
            }
            if let bound = sample.prefix(max(0, place(ofRank: first, margin: -1))).last {
                let later: [RowSet] = try laterCandidates(than: bound)
                let earlierCount: Int = Self.count(candidates) - Self.count(later)
                guard earlierCount <= first else { continue }
                candidates = later
                cut = (cut.count + earlierCount, bound)
            }
        }
        return cut
    }

    private static func count(_ sets: [RowSet]) -> Int { sets.reduce(0) { $0 + $1.count } }

    /// The sorted positions of candidates from all over the collection.
    private func sample(of count: Int, round: Int) throws -> [Bytes] {
        let stride: Int = count / Self.sampleSize
        // Even steps could fall in with a pattern in the data, so a large prime scatters each rank within its step.
        let prime = 2_654_435_761
        var ranks = ArraySlice((0..<Self.sampleSize).map { $0 * stride + ($0 + round) * prime % stride })
        var passed = 0
        var positions: [Bytes] = []
        for (index, rows) in candidates.enumerated() {
            let end: Int = passed + rows.count
            let own: [Int] = ranks.prefix { $0 < end }.map { $0 - passed }
            if !own.isEmpty {
                try forEachPosition(of: rows.rows(atRanks: own), inPart: index) { positions.append(Bytes($0)) }
            }
            ranks = ranks.dropFirst(own.count)
            passed = end
        }
        return positions.sorted { $0[...].compare($1[...]) < 0 }
    }

    /// Those of the candidates, and of the loose matches.
    private func forEachPosition(_ body: (ByteView) throws -> Void) throws {
        var position: Bytes = []
        for (index, rows) in candidates.enumerated() {
            if !rows.isEmpty { try forEachPosition(of: rows, inPart: index, body) }
            try scan.forEachLooseRow(inPart: index) { row in
                terms.writePosition(of: row, to: &position)
                try position.withView(body)
            }
        }
    }

    private func forEachPosition(
        of rows: some Sequence<Int>, inPart index: Int, _ body: (ByteView) throws -> Void
    ) throws {
        let block: ColumnBlock = scan.snapshot.parts[index].block
        let sources: [(values: Column.Texts, codes: PackedIntegers<UInt16>)] = try columns.map {
            try (block[$0].values, block[$0].codes)
        }
        let keys: PackedIntegers<Int> = try block.keys
        var position: Bytes = []
        for row in rows {
            position.removeAll(keepingCapacity: true)
            for (term, source) in zip(terms, sources) {
                term.appendKey(of: source.values[json: source.codes[row]], to: &position)
            }
            position.append(bigEndian: keys[row])
            try scan.records.transaction.budget.spend(position.count)
            try position.withView(body)
        }
    }

    private mutating func laterCandidates(than position: Bytes) throws -> [RowSet] {
        try position.withView { position in
            try candidates.enumerated().map { index, candidates in
                try scan.records.transaction.budget.spend(candidates.capacity / 8)
                return try rows(of: candidates, in: scan.snapshot.parts[index].block, after: position, from: 0)
            }
        }
    }

    /// Those of some rows that come after a position, where they tie with it in all terms before the one at `index`.
    /// `position` is what is left of it.
    private mutating func rows(
        of tied: RowSet, in block: ColumnBlock, after position: ByteView, from index: Int
    ) throws -> RowSet {
        guard !tied.isEmpty else { return tied }
        guard index < terms.count else {
            var later = RowSet(allOf: tied.capacity, from: try block.firstRow(from: position.bigEndian &+ 1))
            later.formIntersection(tied)
            return later
        }
        let column: Column = block[columns[index]]
        let order = try ValueOrder(column.values, by: terms[index])
        let (ties, keyLength) = order.ties(with: position, scratch: &scratch)
        var later: RowSet = try column.rows(with: order.codes(at: ties.upperBound..<order.count), among: tied)
        guard !ties.isEmpty else { return later }
        let stillTied: RowSet = try column.rows(with: order.codes(at: ties), among: tied)
        later.formUnion(try rows(of: stillTied, in: block, after: position.dropFirst(keyLength), from: index + 1))
        return later
    }
}

/// A column's values in the order of a term. Where that descends it is the column's own backwards, with null still last.
private struct ValueOrder {
    private let values: Column.Texts
    private let term: SortTerm
    /// How many of the first values are in reverse.
    private let reversedCount: Int

    init(_ values: Column.Texts, by term: SortTerm) {
        self.values = values
        self.term = term
        reversedCount = term.isDescending ? values.countBeforeNull : 0
    }

    var count: Int { values.ends.count }

    /// The places of the values whose key a position begins with, or where they would be, and that key's length.
    func ties(with position: ByteView, scratch: inout Bytes) -> (places: Range<Int>, keyLength: Int) {
        func compare(_ place: Int) -> Int {
            scratch.removeAll(keepingCapacity: true)
            term.appendKey(of: values[json: place < reversedCount ? reversedCount - 1 - place : place], to: &scratch)
            return scratch.withView { $0.compare(position.prefix($0.count)) }
        }
        let start: Int = (0..<count).firstPassing { compare($0) >= 0 }
        guard start < count, compare(start) == 0 else { return (start..<start, 0) }
        let keyLength: Int = scratch.count
        return (start..<(start..<count).firstPassing { compare($0) > 0 }, keyLength)
    }

    func codes(at places: Range<Int>) -> [Range<Int>] {
        let reversed: Range<Int> = places.clamped(to: 0..<reversedCount)
        return [
            (reversedCount - reversed.upperBound)..<(reversedCount - reversed.lowerBound),
            places.clamped(to: reversedCount..<count),
        ]
    }
}
