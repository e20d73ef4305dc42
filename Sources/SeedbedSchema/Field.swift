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
    package var reference: Reference?
    package var translations: Translations?
    /// Whether it is served only when a request names it.
    package var isOnRequest = false
    /// What it was called in an earlier release.
    var formerKey: JSON?

    package init(key: JSON = .null, fields: Fields = Fields()) {
        self.key = key
        self.fields = fields
    }

    /// True for the usual value, which has only its type to check. Calling `violations` would copy the whole field.
    @inline(__always) func plainlyAccepts(_ value: JSONView) -> Bool {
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

    /// What is wrong with the value itself, apart from what it holds.
    private func objection(to value: JSONView) -> String? {
        var brief: String { JSON(copying: value).brief }
        guard types.contains(Types(of: value)) else {
            let remedy = value.kind == .null && fill != nil ? " Leave it out to get the default." : ""
            return "must be \(types.phrase), not \(brief).\(remedy)"
        }
        if let choices, value.kind != .null, !Self.isAmong(choices, value) {
            let advice: String = suggestion(for: JSON(copying: value).utf8.text, among: choices.map(\.utf8.text))
            return "\(brief) is not allowed. \(advice)"
        }
        switch value.kind {
        case .number:
            if let minimum, minimum.withView(value.isLess) { return "must be at least \(minimum), not \(brief)." }
            if let maximum, maximum.withView({ $0.isLess(than: value) }) {
                return "must be at most \(maximum), not \(brief)."
            }
        case .string where length != 0...Int.max:
            let count: Int = value.withUTF8 { $0.count { !$0.isContinuation } }
            return Self.objection(toCount: count, of: "character", allowed: length)
        case .array:
            if hasUniqueItems, let twin = value.repeatedElement { return "holds \(twin.brief) twice. Keep one." }
            return Self.objection(toCount: value.elements.count { _ in true }, of: "element", allowed: itemCount)
        default: break
        }
        return nil
    }

    /// Comparing bytes is quick, and nearly always enough.
    private static func isAmong(_ choices: [JSON], _ value: JSONView) -> Bool {
        choices.indices.contains { value == choices[$0] } || choices.contains(where: JSON(copying: value).means)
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

    var cutsAnyTime: Bool { keepsWholeSeconds || (items + fields.all).contains(where: \.cutsAnyTime) }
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
