import SeedbedBase
import SeedbedJSON

/// The declared fields of a record or of a nested object.
package struct Fields: Sendable {
    package var all: [Field]
    /// Whether undeclared fields are accepted.
    package var isOpen: Bool

    package init(all: [Field] = [], isOpen: Bool = true) {
        self.all = all
        self.isOpen = isOpen
    }

    package subscript(key: JSON) -> Field? { key.withView(index).map { all[$0] } }

    package func types(at path: ArraySlice<JSON>) -> Types {
        guard let index = path.first?.withView(index) else { return .any }
        return path.count == 1 ? all[index].types : all[index].fields.types(at: path.dropFirst())
    }

    @inline(__always) private func index(of key: JSONView) -> Int? { all.indices.first { key == all[$0].key } }

    /// Checks an object. `checkUndeclared` gets each member that is not declared, and adds what is wrong with it. If it
    /// returns false, the member is allowed only if the object is open.
    @inline(__always) func check(
        _ object: JSONView, violations: inout [Violation],
        checkUndeclared: (_ key: JSONView, _ value: JSONView, inout [Violation]) -> Bool
    ) {
        // Records mostly have their keys in the order declared.
        var requiredCount = 0
        var guess = 0
        var inside: [Violation] = []
        for (key, value) in object.members where violations.count < Violation.limit {
            if let index = guess < all.count && key == all[guess].key ? guess : index(of: key) {
                guess = index + 1
                if !all[index].plainlyAccepts(value) { inside = all[index].violations(in: value) }
                requiredCount += all[index].isRequired ? 1 : 0
            } else if !checkUndeclared(key, value, &inside), !isOpen {
                inside = [unknown(JSON(copying: key))]
            }
            guard !inside.isEmpty else { continue }
            violations += inside.map { $0.inside(JSON(copying: key)) }
            inside = []
        }
        guard requiredCount < all.indices.count(where: { all[$0].isRequired }) else { return }
        let missing: [Field] = all.filter { $0.isRequired && object[$0.key] == nil }
        violations += missing.map { Violation(at: JSONPath([$0.key]), "is required. Add it.") }
    }

    private func unknown(_ key: JSON) -> Violation {
        Violation(at: JSONPath(), "is not a field. \(suggestion(for: key.utf8.text, among: all.map(\.key.utf8.text)))")
    }

    package func normalized(_ object: JSON, stored: JSON?) -> JSON {
        var result: JSON = object
        for index in all.indices where all[index].cutsAnyTime {
            let key: JSON = all[index].key
            guard let value = object[key] else { continue }
            result = result.setting(key, to: all[index].normalized(value, stored: stored?[key]))
        }
        return result
    }
}
