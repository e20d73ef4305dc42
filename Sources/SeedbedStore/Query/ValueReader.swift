import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Reads a filter's text as values of a field. A URL has no types, so `7` may be a number, a string or both.
struct ValueReader {
    let field: QueryField
    let term: SortTerm

    func refusal(_ reason: String) -> Refusal {
        Refusal(.badQuery, "\(JSONPath(field.values.children + field.path)): \(reason)")
    }

    /// The values of these types that the text can stand for, in the order of their keys.
    func values(of text: ByteSlice, as types: Types) -> [JSON] {
        var values: [JSON] = []
        if let literal = Self.numberOrBoolean(text, among: types) { values.append(literal) }
        let holdsInstants: Bool = types.contains(.timestamp) && term.collation == .instants
        if holdsInstants, let instant = Self.instant(text) {
            values.append(instant)
            guard Self.isDateAlone(text) else { return values }
        }
        if types.contains(.text) || types.contains(.timestamp) && !holdsInstants { values.append(JSON(utf8: text)) }
        return values
    }

    /// The same, but it throws if there are none.
    func requiredValues(of text: ByteSlice, as types: Types) throws -> [JSON] {
        let values: [JSON] = values(of: text, as: types)
        guard values.isEmpty else { return values }
        var reason = "\(JSON(utf8: text).brief) is not \(types.phrase)."
        if types.contains(.array), types == field.types, field.values.reach != .elements {
            reason += " To find an element, use __contains."
        } else if types.contains(.object) {
            reason += " Name one of its fields, after a dot."
        } else if text.text == "null" || text.isEmpty {
            reason += " To find nulls, use __null=true."
        } else if types.contains(.boolean) {
            reason += " Write true or false."
        }
        throw refusal(reason)
    }

    /// The values for `__in`, from a JSON array or from a list with commas. Such a list also stands for its whole text.
    func list(_ text: ByteSlice) throws -> [JSON] {
        if text.first == "[", let array = try? JSON(parsing: Bytes(text)) { return try array.elements.flatMap(values) }
        // A shell may have taken the quotes away.
        let isInBrackets: Bool = text.first == "[" && text.firstIndex { $0 == "]" } == text.endIndex - 1
        guard !text.starts(with: #"[""#.utf8), !(isInBrackets && text.contains(ascii: ",")) else {
            throw refusal(#"this is not a valid JSON array. Write it as in __in=["a, b","c"]."#)
        }
        let items: [ByteSlice] = text.split(at: ",", keepingEmpty: !text.isEmpty)
        let whole: [JSON] = items.count > 1 ? values(of: text, as: field.types) : []
        return try items.flatMap { try requiredValues(of: $0, as: field.types) } + whole
    }

    /// An element has a type of its own, which counts where the field can have that type.
    private func values(ofElement element: JSON) throws -> [JSON] {
        guard element.kind != .null else { return [element] }
        guard element.kind != .array, element.kind != .object else {
            throw refusal("__in takes strings, numbers, booleans and null, and not \(element.brief).")
        }
        let sameTypes: Types = field.types.intersection(Types(of: element).asJSON)
        return try requiredValues(of: element.utf8, as: sameTypes.isEmpty ? field.types : sameTypes)
    }

    private static func numberOrBoolean(_ text: ByteSlice, among types: Types) -> JSON? {
        let wanted: Types = types.intersection([.number, .boolean])
        // Failing to parse is slow, so a field of text is spared it.
        guard !wanted.isEmpty, let value = try? JSON(parsing: Bytes(text)) else { return nil }
        return wanted.isDisjoint(with: Types(of: value).asJSON) ? nil : value
    }

    private static func isDateAlone(_ text: ByteSlice) -> Bool { text.count == "2027-01-02".utf8.count }

    /// A date alone means its midnight in UTC.
    private static func instant(_ text: ByteSlice) -> JSON? {
        var whole = Bytes(text)
        if isDateAlone(text) { whole.append(literal: "T00:00:00Z") }
        // The plus sign of an offset has become a space if it was not escaped.
        let sign: Int = whole.count - "+01:00".utf8.count
        if sign >= 19, whole[sign] == " " { whole[sign] = UInt8(ascii: "+") }
        return whole.withView(Timestamp.init) == nil ? nil : JSON(utf8: whole[...])
    }
}
