import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The records that a write to a whole list is about. It takes a list's filters, but refuses what may be a slip that
/// selects more than was meant.
package struct BulkFilter {
    private static let selecting: [String] = ["q", "or", "near", "within", "translate"]

    package let query: Query
    private let records: RecordScope

    package init(_ parameters: [Query.Parameter], over records: RecordScope) throws {
        self.records = records
        let names: [String] = parameters.map(\.name.text)
        if let name = names.first(where: { Query.reserved.contains($0) && !Self.selecting.contains($0) }) {
            throw Refusal(
                .badQuery,
                "This changes every match, so it takes filters but not \(name). A field of that name is reached as \(name)__eq."
            )
        }
        guard names.contains("within") || !names.contains("near") else {
            throw Refusal(.badQuery, "By itself near selects every record that has a place. Add within.")
        }
        let filters: [(name: ByteSlice, value: ByteSlice)] = parameters.map { name, value in
            guard name.text == "or" else { return (name[...], value[...]) }
            let inner: ByteSlice = value.prefix { $0 != "=" }
            return (inner, value.dropFirst(inner.count + 1))
        }
        for (name, value) in filters where Bytes(folding: value).allSatisfy({ $0 <= UInt8(ascii: " ") }) {
            throw Refusal(
                .badQuery,
                "\(JSON(utf8: name).brief) has no value, so nothing was changed. Give one. Empty text is matched by FIELD__in=[\"\"]."
            )
        }
        query = try Query(parameters, over: records)
        guard parameters.isEmpty || !query.conditions.isEmpty else {
            throw Refusal(.badQuery, "translate selects no records. Add a filter, or leave it out.")
        }
        for (name, value) in filters { try refuseIfMisspelt(name, value) }
    }

    /// Where records may have fields that nothing lists, a misspelt one is absent from all, and these filters hold for all.
    private func refuseIfMisspelt(_ name: ByteSlice, _ value: ByteSlice) throws {
        let endings: [String] = value.text == "true" ? ["__ne", "__null"] : ["__ne"]
        guard let ending = endings.first(where: name.text.hasSuffix) else { return }
        let field: ByteSlice = name.dropLast(ending.utf8.count)
        let finder = FieldFinder(records)
        guard finder.find(name, guessing: false) == nil, finder.find(field, guessing: false) == nil else { return }
        let isPresent: Filter = try Filter.named(field + "__null".utf8, ByteSlice("false".utf8), finder: finder)
        var isFound = false
        try QueryExecutor(Query(matching: isPresent), over: records).forEachMatch { _ in
            isFound = true
            return false
        }
        guard !isFound else { return }
        throw Refusal(
            .badQuery,
            "No record has \(JSON(utf8: field).brief), so this would change them all. Correct the name, or leave out the filter."
        )
    }
}
