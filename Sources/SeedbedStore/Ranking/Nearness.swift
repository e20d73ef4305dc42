import Foundation
import SeedbedBase
import SeedbedJSON

/// The order of `near`, as far as `within` reaches.
final class Nearness: Ranking {
    /// The mean one, in metres.
    private static let earthRadius = 6_371_008.8
    private static let metresInUnit: KeyValuePairs<String, Double> = ["km": 1000, "mi": 1609.344, "m": 1]

    private let records: RecordScope
    private let location: Location
    private let centre: Point
    /// The largest `Point.separation` that counts. None is above 4.
    private let limit: Double

    init(to place: ByteSlice, within distance: ByteSlice?, finder: FieldFinder, over records: RecordScope) throws {
        let numbers: [Double?] = place.split(at: ",", keepingEmpty: true).map(Self.number)
        guard numbers.count == 2, let latitude = numbers[0], let longitude = numbers[1], abs(longitude) <= 180,
            let centre = Point(latitude: latitude, longitude: longitude)
        else {
            throw Refusal(
                .badQuery,
                "near takes a latitude from -90 to 90 and then a longitude from -180 to 180, as in near=51.5,-0.12. "
                    + "A field called near is reached as near__eq.")
        }
        guard let location = Location(finder: finder, guessing: true) else {
            if let unknown = finder.level.location.first(where: { finder.find($0.utf8, guessing: true) == nil }) {
                throw finder.unknown(unknown.utf8, inSetting: "location")
            }
            throw Refusal(
                .badQuery,
                "near needs fields called latitude and longitude, or a GeoJSON point. If \(finder.level.name) has its "
                    + #"places elsewhere, say so in the manifest, as in "location": ["y", "x"]."#)
        }
        let angle: Double = try distance.map { try Self.metres(in: $0) / Self.earthRadius } ?? .pi
        self.records = records
        self.location = location
        self.centre = centre
        limit = angle < .pi ? pow(2 * sin(angle / 2), 2) : 5
    }

    var columnSources: [ColumnSource] { [.points(location)] }

    func writePosition(of row: RowView, to position: inout Bytes) -> Bool {
        guard let separation = location.point(in: row.body)?.separation(from: centre), separation <= limit else {
            return false
        }
        Self.writePosition(separation, key: row.key, to: &position)
        return true
    }

    func rows(in block: ColumnBlock, columns: [Int], among candidates: RowSet) throws -> RowSet {
        var rows = RowSet(noneOf: candidates.capacity)
        try forEachRow(in: block[columns[0]], among: candidates, beyond: -1, upTo: limit) { row, _ in rows.insert(row) }
        return rows
    }

    /// Looks in ever wider rings, until they hold enough.
    func forEachPosition(
        in scan: ColumnScan, columns: [Int], above floor: Bytes, wanted: Int, _ body: (ByteView) throws -> Void
    ) throws {
        let floorSeparation = Double(bitPattern: UInt64(truncatingIfNeeded: floor.bigEndian))
        var inner: Double = floorSeparation > 0 ? floorSeparation.nextDown : -1
        // About 5 km.
        var width = 0.0008
        var found = 0
        var position: Bytes = []
        while found < wanted, inner < limit {
            let outer: Double = min(limit, pow(max(0, inner).squareRoot() + width, 2))
            for (index, part) in scan.snapshot.parts.enumerated() {
                try forEachRow(in: part.block[columns[0]], among: scan.rows(inPart: index), beyond: inner, upTo: outer)
                {
                    Self.writePosition($1, key: try part.block.keys[$0], to: &position)
                    try position.withView(body)
                    if $1 > floorSeparation || floor.isEmpty { found += 1 }
                }
            }
            inner = outer
            width *= 2.5
        }
    }

    /// Visits the rows whose separations are between two. Points are in the order of `z`, which cannot differ by more
    /// than the straight line is long.
    private func forEachRow(
        in column: Column, among candidates: RowSet, beyond inner: Double, upTo outer: Double,
        _ body: (_ row: Int, _ separation: Double) throws -> Void
    ) throws {
        let points: Column.Texts = try column.values
        let reach: Double = outer.squareRoot() + 1e-12
        let first: Int = points.indices.firstPassing { Point(stored: points[$0]).z >= centre.z - reach }
        var code: Int = first
        while code < points.ends.count, case let point = Point(stored: points[code]), point.z <= centre.z + reach {
            let separation: Double = point.separation(from: centre)
            if separation > inner, separation <= outer {
                for row in try column.postings[code] where candidates.contains(row) { try body(row, separation) }
            }
            code += 1
        }
        try records.transaction.budget.spend((code - first) * 2)
    }

    /// The bits of numbers from 0 on sort as the numbers do.
    private static func writePosition(_ separation: Double, key: Int, to position: inout Bytes) {
        position.removeAll(keepingCapacity: true)
        position.append(bigEndian: Int(truncatingIfNeeded: separation.bitPattern))
        position.append(bigEndian: key)
    }

    /// A plus sign has become a space if it was not escaped.
    private static func number(_ text: ByteSlice) -> Double? {
        let trimmed = Bytes(text.text.trimmingCharacters(in: .whitespaces).utf8)
        return trimmed.withView { $0.isNumeral || $0.isNumber() } ? Double(trimmed.text) : nil
    }

    private static func metres(in text: ByteSlice) throws -> Double {
        guard let (name, metres) = metresInUnit.first(where: { text.text.lowercased().hasSuffix($0.key) }),
            let amount = number(text.dropLast(name.utf8.count)), amount >= 0
        else { throw Refusal(.badQuery, "within takes a distance and its unit, as in 500m, 25km or 10mi.") }
        return amount * metres
    }
}
