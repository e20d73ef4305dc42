import SeedbedBase
import SeedbedSchema

/// Finds the first few candidates of a sort by merging the blocks' columns, each of which is in order already.
struct ColumnMerge {
    typealias Match = (part: Int, row: Int)

    /// Up to this many rows more than are wanted, sorting them costs less than a look at another column.
    static let spareRows = 128

    let scan: ColumnScan
    let terms: [SortTerm]
    /// One for each term.
    let columns: [Int]

    /// The first `wanted` and perhaps a few more, about in order. The candidates tie in all terms before `index`.
    func first(_ wanted: Int, of candidates: [RowSet], from index: Int = 0) throws -> [Match] {
        guard index < terms.count else {
            return Array(
                candidates.indices.lazy.flatMap { part in candidates[part].lazy.map { (part, $0) } }.prefix(wanted))
        }
        // The one with the first value is last.
        var readers: [Reader] = []
        func advance(_ reader: Reader) {
            guard reader.advance() else { return }
            let place: Int = reader.key.withView { key in
                readers.indices.firstPassing {
                    readers[$0].key.withView { terms.compare(key, withStartOf: $0, forTerm: index) } > 0
                }
            }
            readers.insert(reader, at: place)
        }
        for (part, rows) in candidates.enumerated() where !rows.isEmpty {
            let column: Column = scan.snapshot.parts[part].block[columns[index]]
            let reader = try Reader(part: part, column: column, rows: rows, by: terms, at: index)
            reader.skip(to: scan.possibleCodes(inColumn: column.number, part: part))
            advance(reader)
        }

        var found: [Match] = []
        while found.count < wanted, let key = readers.last?.key {
            var ties: [(reader: Reader, code: Int)] = []
            while let reader = readers.last, reader.key == key {
                ties.append((readers.removeLast(), reader.code))
                advance(reader)
            }
            let missing: Int = wanted - found.count
            if let few = matches(of: ties, ifFewerThan: missing + Self.spareRows) {
                found += few
                continue
            }
            var tied: [RowSet] = candidates.map { RowSet(noneOf: $0.capacity) }
            for (reader, code) in ties {
                tied[reader.part].formUnion(try reader.column.rows(with: [code..<(code + 1)], among: reader.rows))
            }
            return try found + first(missing, of: tied, from: index + 1)
        }
        return found
    }

    private func matches(of values: [(reader: Reader, code: Int)], ifFewerThan limit: Int) -> [Match]? {
        var matches: [Match] = []
        for (reader, code) in values {
            for row in reader.postings[code] where reader.rows.contains(row) {
                guard matches.count < limit else { return nil }
                matches.append((reader.part, row))
            }
        }
        return matches
    }
}

/// Goes through those values of one block's column that some rows have, in order.
private final class Reader {
    /// Values are passed over so many at a time, since their rows lie side by side.
    private static let stride = 256

    let part: Int
    let column: Column
    let postings: Column.Postings
    let rows: RowSet
    /// That of the present value.
    private(set) var key: Bytes = []
    private let order: ValueOrder
    private var place = -1

    init(part: Int, column: Column, rows: RowSet, by terms: [SortTerm], at index: Int) throws {
        self.part = part
        self.column = column
        self.rows = rows
        postings = try column.postings
        order = try ValueOrder(column.values, by: terms, at: index)
    }

    var code: Int { order.code(at: place) }

    /// Passes over the values that come before all those with these codes.
    func skip(to codes: Range<Int>) { place = order.firstPlace(of: codes) - 1 }

    /// False if there is no further value.
    func advance() -> Bool {
        place += 1
        while place < order.count {
            if place % Self.stride == 0,
                !order.codes(at: place..<min(place + Self.stride, order.count)).contains(where: hasRows)
            {
                place += Self.stride
            } else if hasRows(code..<(code + 1)) {
                order.writeKey(at: place, to: &key)
                return true
            } else {
                place += 1
            }
        }
        return false
    }

    @inline(__always) private func hasRows(_ codes: Range<Int>) -> Bool { rows.containsAny(of: postings[codes]) }
}
