import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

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
