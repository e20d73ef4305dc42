import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension Filter {
    private static let mostReferencedRecords = 100_000

    /// For a name such as `country.continent`, which goes through a reference: the filter is run on the other collection,
    /// and this one then holds for the ids of its matches. Nil if the name is not such.
    static func throughReference(named name: ByteSlice, _ text: ByteSlice, finder: FieldFinder) throws -> Filter? {
        guard let (field, reference, rest) = finder.reference(atStartOf: name) else { return nil }
        let (target, targetFinder) = try finder.following(reference)
        let inner: Filter = try named(rest, text, finder: targetFinder)
        var ids: [JSON] = []
        var count = 0
        try QueryExecutor(Query(matching: inner), over: target).forEachMatch { row in
            ids += target.id(of: Row(copying: row)).spellingsOfID
            count += 1
            guard count > mostReferencedRecords else { return true }
            throw Refusal(
                .badQuery, "\(JSON(utf8: name).brief) holds for more than 100,000 \(reference.collection). Narrow it.")
        }
        // With no reference, all the other record's fields are absent.
        var scratch: Bytes = []
        if inner.values.isSingle, inner.matches(.null, scratch: &scratch) { ids.append(.null) }
        return Filter(anyOf: ids, among: try finder.ids(in: field))
    }
}
