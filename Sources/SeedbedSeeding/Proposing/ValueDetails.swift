import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What `init` has to know of a level's values beyond their shape. In a path, null stands for an array's elements.
struct ValueDetails {
    /// How many objects and arrays deep a field's contents are declared.
    static let depthLimit = 8

    private static let namesOfMaps: [String] = [
        "translations", "i18n", "l10n", "locales", "localized", "languages", "names", "labels",
    ]

    /// Where a time has a fraction of a second.
    private(set) var fractionPaths: Set<[JSON]> = []
    private(set) var longTextPaths: Set<[JSON]> = []
    /// For each column of text in a CSV file, the other types that all its cells would do for.
    private(set) var conversions: [JSON: [Types]] = [:]
    /// Whether every record has a `$key`.
    private(set) var hasSeedKeys = true
    /// For each object, the fewest keys that it has had.
    private var fewestKeys: [[JSON]: Int] = [:]
    private let findsConversions: Bool

    init(isFromCSV: Bool) { findsConversions = isFromCSV }

    /// It goes only where the `shape` does, which bounds what it holds.
    mutating func observe(_ value: JSON, at path: [JSON], shape: InferredShape) {
        guard path.count <= Self.depthLimit + 1 else { return }
        if path.isEmpty, value.kind == .object, value["$key"] == nil { hasSeedKeys = false }
        switch value.kind {
        case .string:
            if value.timestamp != nil, value.bytes.contains(ascii: ".") { fractionPaths.insert(path) }
            if findsConversions, path.count == 1 { narrowConversions(of: path[0], by: value) }
            if value.bytes.count > 80 { longTextPaths.insert(path) }
        case .array:
            guard let item = shape.items.first else { return }
            for element in value.elements { observe(element, at: path + [.null], shape: item) }
        case .object:
            var count = 0
            for (key, member) in value.members {
                count += 1
                if let inner = shape[key] { observe(member, at: path + [key], shape: inner) }
            }
            fewestKeys[path] = min(count, fewestKeys[path] ?? count)
        default: break
        }
    }

    private mutating func narrowConversions(of key: JSON, by cell: JSON) {
        conversions[key] = (conversions[key] ?? [.boolean, .timestamp]).filter {
            cell.utf8.withView(CellReader(types: $0, converts: true).value) != nil
        }
    }

    /// Whether an object's keys are data, so that the next release may well bring others.
    func isMap(_ shape: InferredShape, at path: [JSON]) -> Bool {
        guard !shape.isPartial, shape.keys.count <= 50 else { return true }
        let kinds = Set(shape.members.map { $0.types.subtracting(.null).asJSON.rawValue }).subtracting([0])
        guard kinds.count <= 1 else { return false }
        let keys: [String] = shape.keys.map(\.utf8.text)
        let isPlace: Bool = keys.allSatisfy { ["lat", "lng", "lon", "alt", "x", "y", "z", "min", "max"].contains($0) }
        let hasCodes: Bool = !isPlace && keys.count(where: KeyName.isCode) * 5 >= keys.count * 4
        let isNamedAsMap: Bool = Self.namesOfMaps.contains(path.last?.utf8.text.lowercased() ?? "")
        return hasCodes || isNamedAsMap || fewestKeys[path] ?? 0 < keys.count
    }
}
