import SeedbedBase

/// Knows how other servers, json-server above all, spell what Seedbed's parameters do.
enum ForeignSpelling {
    private static let sorting = "sort, with a minus to descend, as in sort=-name"
    /// With or without an underscore before them.
    private static let parameters: [String: String] = [
        "page": "limit and offset, as in limit=10&offset=10 for the second page", "per_page": "limit",
        "order": sorting, "search": "q",
    ]
    /// Without the underscore, these are common names of fields.
    private static let underscored: [String: String] = [
        "_sort": sorting, "_start": "offset and limit", "_end": "offset and limit",
        "_where": "filters such as age__gt=30, and or",
        "_embed": "the manifest's children, which come inside their parents",
        "group_by": "group-by", "groupBy": "group-by",
    ]
    /// What follows a field's name and an underscore or a colon.
    private static let operators: [String: Filter.Operator] = [
        "ne": .ne, "lt": .lt, "lte": .lte, "gt": .gt, "gte": .gte, "eq": .eq, "in": .in, "like": .contains,
        "contains": .contains, "startsWith": .startswith,
    ]

    /// What to write in place of a parameter that is no known field. Nil if it is not one of those.
    static func advice(for name: ByteSlice, finder: FieldFinder) -> String? {
        let word: String = name.drop { $0 == "_" }.text
        // The fields that people add to their copies are never listed, and "order" may well be one.
        let mayBeField: Bool = finder.find(name, guessing: true) != nil
        let isLikelyField: Bool = mayBeField && finder.isPersonal && name.first != "_"
        let otherwise: String = mayBeField ? " A field of that name is reached as \(name.text)__eq." : ""
        if let ours = underscored[name.text] ?? parameters[word] ?? Query.reserved.first(where: { $0 == word }) {
            return isLikelyField ? nil : "Use \(ours).\(otherwise)"
        }
        if !mayBeField, let sign = name.firstIndex(where: { $0 == "<" || $0 == ">" }) {
            let operation: String = (name[sign] == "<" ? "lt" : "gt") + (sign == name.endIndex - 1 ? "e" : "")
            return "Use \(name[..<sign].text)__\(operation)=VALUE."
        }
        guard let mark = name.lastIndex(where: { $0 == "_" || $0 == ":" }),
            let operation = operators[name[(mark + 1)...].text]
        else { return nil }
        // Where any name may be a field's, "checked_in" is more likely one than an operator on "checked".
        let isUnmistakable: Bool = operation.isComparison
        guard isUnmistakable || !mayBeField,
            finder.find(name[..<mark], guessing: isUnmistakable && !isLikelyField) != nil
        else { return nil }
        return "Use \(name[..<mark].text)__\(operation.rawValue), with two underscores.\(otherwise)"
    }
}
