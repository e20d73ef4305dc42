import SeedbedBase
import SeedbedJSON

extension Filter {
    /// From a parameter such as `price__lt=10`.
    static func named(_ name: ByteSlice, _ text: ByteSlice, finder: FieldFinder) throws -> Filter {
        if let filter = try throughReference(named: name, text, finder: finder) { return filter }
        let (field, operation) = try Self.fieldAndOperator(in: name, finder: finder)
        guard operation != .ne || !field.holdsOnlyArrays else {
            throw ValueReader(field: field, term: field.values.term).refusal(
                "holds arrays, and __ne does not test their elements. To find an element, use __contains.")
        }
        // An array cannot be equal to text or compared with it, and so its elements are meant.
        let testsElements: Bool =
            try ![.ne, .null, .contains].contains(operation)
            && (field.holdsOnlyArrays || field.mayBeList && finder.mayHold(.array, in: field))
        let tested: QueryField = testsElements ? field.flattened : field
        let filter = try Filter(tested, operation, text, finder: finder)
        if finder.isForWrite {
            let suffix = "__\(operation.rawValue)"
            let stem: ByteSlice = name.dropLast(name.text.hasSuffix(suffix) ? suffix.utf8.count : 0)
            try filter.refuseIfSlip(on: tested, named: stem, text, finder: finder)
        }
        return filter
    }

    /// From the value of `or`, which is such a parameter whole.
    static func alternative(_ alternative: ByteSlice, finder: FieldFinder) throws -> Filter {
        let name: ByteSlice = alternative.prefix { $0 != "=" }
        guard name.count < alternative.count else {
            throw Refusal(
                .badQuery,
                "Each or takes one filter, as in or=name=Ann&or=age__gt=30. A field called or is reached as or__eq.")
        }
        guard !Query.reserved.contains(name.text) || finder.find(name, guessing: false) != nil else {
            throw Refusal(.badQuery, "or takes a filter on a field, and \(name.text) is none. Give it beside the or.")
        }
        return try named(name, alternative.dropFirst(name.count + 1), finder: finder)
    }

    /// Takes a name apart at its last `__`, unless the whole of it is a field's.
    private static func fieldAndOperator(in name: ByteSlice, finder: FieldFinder) throws -> (QueryField, Operator) {
        func field(_ name: ByteSlice) throws -> QueryField {
            guard let field = finder.find(name, guessing: true) else { throw finder.unknown(name, or: Query.reserved) }
            return field
        }
        if let field = finder.find(name, guessing: false) { return (field, .eq) }
        guard let marker = name.indices.dropLast().last(where: { name[$0] == "_" && name[$0 + 1] == "_" }) else {
            // What looks like another server's parameter is not taken for a field that nobody has seen.
            guard ForeignSpelling.advice(for: name, finder: finder) == nil else {
                throw finder.unknown(name, or: Query.reserved)
            }
            return (try field(name), .eq)
        }
        let stem: ByteSlice = name[..<marker]
        let suffix: String = name[(marker + 2)...].text
        if let operation = Operator(rawValue: suffix) { return (try field(stem), operation) }
        guard finder.find(stem, guessing: false) != nil else { return (try field(name), .eq) }
        let dotted: Bytes = Bytes(stem) + ".\(suffix)".utf8
        let advice: String =
            if finder.find(dotted[...], guessing: false) != nil {
                "Did you mean \(JSON(utf8: dotted[...]).brief)?"
            } else if suffix == "nin" {
                "Give __ne once for each value."
            } else {
                suggestion(for: "__\(suffix)", among: Operator.allCases.map { "__\($0.rawValue)" })
            }
        throw Refusal(.badQuery, "\(JSON("__\(suffix)").brief) is not an operator. \(advice)")
    }
}
