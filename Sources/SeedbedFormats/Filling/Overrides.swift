import SeedbedBase
import SeedbedJSON

/// A manifest's `coreData` object, or one of those under its `children`.
struct Overrides {
    var entity: String?
    /// The property for each field; null leaves the field out.
    private(set) var fields: [JSON.Member] = []
    /// The fields to store as JSON text.
    private(set) var json: [JSON] = []
    private(set) var children: [(key: JSON, overrides: Overrides)] = []

    init(_ text: JSON? = nil, at place: String = "") throws {
        for (key, value) in (text ?? [:]).members {
            func require(_ isGood: Bool, _ wanted: String) throws {
                if !isGood {
                    throw Failure("the manifest's \(place).\(key.utf8.text) must be \(wanted), not \(value.brief).")
                }
            }
            switch key {
            case "entity":
                try require(value.kind == .string, "an entity's name")
                entity = value.string
            case "fields":
                fields = Array(value.members)
                try require(
                    value.kind == .object && fields.allSatisfy { [.string, .null].contains($0.value.kind) },
                    "an object of property names or nulls")
            case "json":
                json = Array(value.elements)
                try require(value.kind == .array && json.allSatisfy { $0.kind == .string }, "an array of field names")
            case "children":
                try require(
                    value.kind == .object && value.members.allSatisfy { $0.value.kind == .object },
                    "an object of objects")
                children = try value.members.map { ($0, try Overrides($1, at: "\(place).children.\($0.utf8.text)")) }
            default:
                let advice: String = suggestion(for: key.utf8.text, among: ["entity", "fields", "json", "children"])
                throw Failure("the manifest's \(place) has no setting \(key.brief). \(advice)")
            }
        }
    }
}

extension [String] {
    /// The index of a name, or else of the only one that differs from it just in case, `-` and `_`.
    func match(for name: String) -> Int? {
        func folded(_ text: String) -> String { text.lowercased().filter { $0 != "-" && $0 != "_" } }
        if let exact = firstIndex(of: name) { return exact }
        let near: [Int] = indices.filter { folded(self[$0]) == folded(name) }
        return near.count == 1 ? near[0] : nil
    }
}
