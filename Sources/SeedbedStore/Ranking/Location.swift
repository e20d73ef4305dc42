import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A place, as a point on a sphere of radius 1. The straight line between two such grows with their distance over the
/// surface, and has no special case at a pole or at the date line.
struct Point {
    let x, y, z: Double

    /// In degrees. A longitude may be counted from -180 or from 0.
    init?(latitude: Double, longitude: Double) {
        guard abs(latitude) <= 90, (-180...360).contains(longitude) else { return nil }
        let (north, east) = (latitude * .pi / 180, longitude * .pi / 180)
        (x, y, z) = (cos(north) * cos(east), cos(north) * sin(east), sin(north))
    }

    @inline(__always) init(stored: ByteView) {
        func word(_ index: Int) -> UInt64 { stored.word(at: stored.startIndex &+ index &* 8)?.byteSwapped ?? 0 }
        let height: UInt64 = word(0)
        z = Double(bitPattern: height >> 63 == 1 ? height ^ (1 << 63) : ~height)
        (x, y) = (Double(bitPattern: word(1)), Double(bitPattern: word(2)))
    }

    /// Appends bytes that sort by `z`, and so by latitude.
    func append(to bytes: inout Bytes) {
        let height: UInt64 = z.sign == .plus ? z.bitPattern ^ (1 << 63) : ~z.bitPattern
        for word in [height, x.bitPattern, y.bitPattern] { bytes.append(bigEndian: Int(truncatingIfNeeded: word)) }
    }

    /// The square of the straight line.
    @inline(__always) func separation(from other: Point) -> Double {
        (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y) + (z - other.z) * (z - other.z)
    }
}

/// Where a level's records have their places.
struct Location: Equatable, Sendable {
    private static let latitudeNames: [String] = ["latitude", "lat"]
    private static let longitudeNames: [String] = ["longitude", "lon", "lng", "long"]

    /// The paths of a latitude and a longitude, or that of a GeoJSON point. A record's place is at the first that it has.
    let choices: [[[JSON]]]

    init(choices: [[[JSON]]]) { self.choices = choices }

    /// From the manifest, or else from the names of the fields. With `guessing`, those may be unlisted.
    init?(finder: FieldFinder, guessing: Bool) {
        func paths(_ names: [String]) -> [[JSON]]? {
            let fields: [QueryField] = names.compactMap { finder.find(ByteSlice($0.utf8), guessing: true) }
            return fields.count == names.count && !fields.contains(where: \.isAlwaysPlural) ? fields.map(\.path) : nil
        }
        let declared: [String] = finder.level.location.map(\.utf8.text)
        if let found = declared.isEmpty
            ? Self.candidates(in: finder.fields).lazy.compactMap(paths).first : paths(declared)
        {
            choices = [found]
        } else {
            let pairs: [[String]] = Self.latitudeNames.flatMap { latitude in Self.longitudeNames.map { [latitude, $0] }
            }
            choices = guessing && declared.isEmpty ? pairs.compactMap(paths) : []
        }
        guard !choices.isEmpty else { return nil }
    }

    func point(in record: JSONView) -> Point? {
        for paths in choices {
            guard let first = paths.first.flatMap({ record[path: $0] }) else { continue }
            if let point = paths.count == 1 ? Self.point(inGeoJSON: first) : Self.point(first, record[path: paths[1]]) {
                return point
            }
        }
        return nil
    }

    /// The dotted names of pairs and of GeoJSON objects, outer ones first.
    private static func candidates(in fields: KnownFields, depth: Int = 0) -> [[String]] {
        let all: [KnownField] = fields.all
        let names: [String] = all.map(\.key.utf8.text)
        let pair: [String] = [latitudeNames, longitudeNames].compactMap { usual in
            names.first { usual.contains($0.lowercased()) }
        }
        guard pair.count < 2 else { return [pair] }
        return zip(all, names).filter { depth < 3 && $0.0.types.contains(.object) }.flatMap { field, name in
            let isGeoJSON: Bool =
                field.members["type"] != nil && field.members["coordinates"]?.types.contains(.array) == true
            return isGeoJSON
                ? [[name]] : candidates(in: field.members, depth: depth + 1).map { $0.map { "\(name).\($0)" } }
        }
    }

    private static func point(inGeoJSON object: JSONView) -> Point? {
        guard object["type"].map({ $0 == "Point" }) == true, var numbers = object["coordinates"]?.elements else {
            return nil
        }
        let longitude: JSONView? = numbers.next()
        return point(numbers.next(), longitude)
    }

    private static func point(_ latitude: JSONView?, _ longitude: JSONView?) -> Point? {
        guard let latitude = latitude.flatMap(degrees), let longitude = longitude.flatMap(degrees) else { return nil }
        return Point(latitude: latitude, longitude: longitude)
    }

    private static func degrees(_ value: JSONView) -> Double? {
        value.kind == .number || value.kind == .string && value.unquoted.isNumeral ? Double(value.unquoted.text) : nil
    }
}
