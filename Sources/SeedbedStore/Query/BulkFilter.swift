import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The records that a write to a whole list is about. It takes a list's filters, but refuses what may be a slip that
/// selects more than was meant.
package struct BulkFilter {
    private static let selecting: [String] = ["q", "or", "near", "within", "translate"]

    package let query: Query

    package init(_ parameters: [Query.Parameter], over records: RecordScope) throws {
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
        let finder = FieldFinder(records)
        finder.isForWrite = true
        query = try Query(parameters, finder: finder)
        guard parameters.isEmpty || !query.conditions.isEmpty else {
            throw Refusal(.badQuery, "translate selects no records. Add a filter, or leave it out.")
        }
    }
}

extension Filter {
    /// For a filter of a write: refuses one that a slip has made hold for all the records.
    func refuseIfSlip(on field: QueryField, named name: ByteSlice, _ text: ByteSlice, finder: FieldFinder) throws {
        if operation.isComparison, !term.readsNumerals,
            try finder.textKind(of: field.values, types: field.types) == .numerals
        {
            throw Refusal(
                .badQuery,
                "\(JSON(utf8: name).brief) holds numerals, and \(JSON(utf8: text).brief) is none. Give a number.")
        }
        // Where records may have fields that nothing lists, a misspelt one is taken for one that they all lack.
        var scratch: Bytes = []
        guard matches(.null, scratch: &scratch), finder.find(name, guessing: false) == nil, let records = finder.records
        else { return }
        let isPresent = try Filter(field, .null, ByteSlice("false".utf8), finder: finder)
        guard try QueryExecutor(Query(matching: isPresent), over: records).count() == 0 else { return }
        throw Refusal(
            .badQuery,
            "No record has \(JSON(utf8: name).brief), so this would change them all. Correct the name, or leave out the filter."
        )
    }
}
