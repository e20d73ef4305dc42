import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension FieldFinder {
    /// The field of the reference whose name, and a dot, a name begins with. It may be a field of children.
    func reference(atStartOf name: ByteSlice) -> (field: QueryField, reference: Reference, rest: ByteSlice)? {
        if let (index, rest) = name.firstStep(among: level.children.map(\.key)) {
            var found = finder(ofChildren: index).reference(atStartOf: rest)
            found?.field.values.children.insert(level.children[index].key, at: 0)
            return found
        }
        guard let (index, rest) = name.firstStep(among: level.references.map(\.name)),
            let field = find(level.references[index].key.utf8, guessing: false)
        else { return nil }
        return (field, level.references[index], rest)
    }

    /// The records that a reference leads to, and a finder of their fields.
    func following(_ reference: Reference) throws -> (records: RecordScope, finder: FieldFinder) {
        guard referenceDepth < 3 else { throw Refusal(.badQuery, "A name may follow at most three references.") }
        guard let target = try records?.transaction.referencedRecords(reference.collection) else {
            throw Refusal(
                .badQuery, "\(reference.name.brief) refers to \(reference.collection), which is not served here.")
        }
        let finder = FieldFinder(target)
        finder.language = language
        finder.referenceDepth = referenceDepth + 1
        finder.isForWrite = isForWrite
        return (target, finder)
    }

    /// The ids in a reference's field, read as plainly as its values allow, since only lone ones can use its index.
    func ids(in field: QueryField) throws -> FieldValues {
        var values: FieldValues = field.values
        if try mayHold(.object, in: field) || mayHold(.array, in: field) { values.reach = .ids }
        return values
    }

    /// For arrays or objects. Where the field's types allow them, its index tells whether any record has one.
    func mayHold(_ type: Types, in field: QueryField) throws -> Bool {
        guard field.types.contains(type) else { return false }
        guard field.values.isSingle, let index = records.flatMap({ StoredIndex([field.values.term], of: $0) }) else {
            return true
        }
        let (lowest, beyond) = SortTerm.typeRange(of: field.values.term.key(of: type == .array ? [] : [:] as JSON))
        return try index.count(in: KeyRange(low: lowest, high: beyond), limit: 1) > 0
    }
}
