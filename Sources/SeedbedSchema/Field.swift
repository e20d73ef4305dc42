import SeedbedBase
import SeedbedJSON

/// What a manifest declares about one field, or about the elements of an array.
package struct Field: Sendable {
    package var key: JSON
    package var types: Types = .any
    package var isRequired = false
    package var choices: [JSON]?
    package var minimum: JSON?
    package var maximum: JSON?
    /// In code points, as JSON Schema counts.
    package var length: ClosedRange<Int> = 0...Int.max
    package var itemCount: ClosedRange<Int> = 0...Int.max
    package var hasUniqueItems = false
    /// Whether a time that a client writes is stored in UTC and in whole seconds.
    package var keepsWholeSeconds = false
    /// None or one: a struct cannot hold itself in any other way.
    package var items: [Field] = []
    package var fields: Fields
    package var fill: Fill?
    package var seedFill: Fill?
    package var isUnique = false
    package var isIndexed = false
    package var summary: String?

    package init(key: JSON = .null, fields: Fields = Fields()) {
        self.key = key
        self.fields = fields
    }

    /// True for the usual value, which has only its type to check. Calling `violations` would copy the whole field.
    @inline(__always) fileprivate func plainlyAccepts(_ value: JSONView) -> Bool {
        guard case (.none, .none, .none) = (choices, minimum, maximum), length == 0...Int.max else { return false }
        return types.subtracting(.array).subtracting(.object).contains(Types(of: value))
    }

    func violations(in value: JSONView) -> [Violation] {
        if let reason = objection(to: value) { return [Violation(at: JSONPath(), reason)] }
        switch value.kind {
        case .object:
            var found: [Violation] = []
            fields.check(value, violations: &found) { _, _, _ in false }
            return found
        case .array:
            guard let item = items.first else { return [] }
            var found: [Violation] = []
            for (index, element) in value.elements.enumerated() where found.count < Violation.limit {
                found += item.violations(in: element).map { $0.inside(JSON(index)) }
            }
            return found
        default: return []
        }
    }

    private func objection(to value: JSONView) -> String? {
        var brief: String { JSON(copying: value).brief }
        guard types.contains(Types(of: value)) else {
            let remedy = value.kind == .null && fill != nil ? " Leave it out to get the default." : ""
            return "must be \(types.phrase), not \(brief).\(remedy)"
        }
        if let choices, value.kind != .null, !choices.indices.contains(where: { value == choices[$0] }),
            case let given = JSON(copying: value), !choices.contains(where: given.means)
        {
            return "\(brief) is not allowed. \(suggestion(for: given.utf8.text, among: choices.map(\.utf8.text)))"
        }
        switch value.kind {
        case .number:
            if let minimum, minimum.withView(value.isLess) { return "must be at least \(minimum), not \(brief)." }
            if let maximum, maximum.withView({ $0.isLess(than: value) }) {
                return "must be at most \(maximum), not \(brief)."
            }
        case .string where length != 0...Int.max:
            let count: Int = value.withUTF8 { $0.count { $0 & 0xC0 != 0x80 } }
            return Self.objection(toCount: count, of: "character", allowed: length)
        case .array:
            if hasUniqueItems, let twin = value.repeatedElement { return "holds \(twin.brief) twice. Keep one." }
            return Self.objection(toCount: value.elements.count { _ in true }, of: "element", allowed: itemCount)
        default: break
        }
        return nil
    }

    private static func objection(toCount count: Int, of unit: String, allowed: ClosedRange<Int>) -> String? {
        guard !allowed.contains(count) else { return nil }
        let (side, bound) = count < allowed.lowerBound ? ("least", allowed.lowerBound) : ("most", allowed.upperBound)
        return "must have at \(side) \(counted(bound, unit)), not \(count)."
    }

    /// `value` with its times cut to the precision of their fields, except where they are as already stored.
    func normalized(_ value: JSON, stored: JSON?) -> JSON {
        guard value != stored else { return value }
        if keepsWholeSeconds, let instant = value.timestamp { return JSON(instant.text) }
        guard cutsAnyTime else { return value }
        if value.kind == .array, let item = items.first {
            let known = Set((stored ?? []).elements)
            return JSON(elements: value.elements.map { known.contains($0) ? $0 : item.normalized($0, stored: nil) })
        }
        return value.kind == .object ? fields.normalized(value, stored: stored) : value
    }

    fileprivate var cutsAnyTime: Bool { keepsWholeSeconds || (items + fields.all).contains(where: \.cutsAnyTime) }
}

extension JSONView {
    /// The first element that means the same as one before it. Only hashes are kept, since there may be millions.
    fileprivate var repeatedElement: JSON? {
        var hashes: Set<Int> = []
        for (index, element) in elements.enumerated() {
            let value = JSON(copying: element)
            guard !hashes.insert(value.identity.withView(\.seededHash)).inserted else { continue }
            if elements.prefix(index).contains(where: { value.means(JSON(copying: $0)) }) { return value }
        }
        return nil
    }
}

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

    func types(at path: ArraySlice<JSON>) -> Types {
        guard let index = path.first?.withView(index) else { return .any }
        return path.count == 1 ? all[index].types : all[index].fields.types(at: path.dropFirst())
    }

    @inline(__always) private func index(of key: JSONView) -> Int? { all.indices.first { key == all[$0].key } }

    /// Checks an object. `takes` may take on a member that is not declared, saying what is wrong with it.
    @inline(__always) func check(
        _ object: JSONView, violations: inout [Violation],
        takes: (_ key: JSONView, _ value: JSONView, inout [Violation]) -> Bool
    ) {
        // Records mostly have their keys in the order declared.
        var (requiredCount, guess) = (0, 0)
        var inside: [Violation] = []
        for (key, value) in object.members where violations.count < Violation.limit {
            if let index = guess < all.count && key == all[guess].key ? guess : index(of: key) {
                guess = index + 1
                if !all[index].plainlyAccepts(value) { inside = all[index].violations(in: value) }
                requiredCount += all[index].isRequired ? 1 : 0
            } else if !takes(key, value, &inside), !isOpen {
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

/// What a field gets when a new record leaves it out.
package enum Fill: Sendable {
    case value(JSON)
    case now(offset: Int)
    /// One more than the highest among the record's siblings.
    case last

    /// The value, if it is always the same.
    package var constant: JSON? { if case .value(let value) = self { value } else { nil } }
}

extension Violation {
    /// How many are worth reporting at once.
    package static let limit = 100

    package func inside(_ step: JSON) -> Violation { Violation(at: JSONPath([step] + path.steps), reason) }
}
