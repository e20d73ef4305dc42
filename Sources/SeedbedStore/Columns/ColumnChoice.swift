import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Chooses the fields that get columns.
enum ColumnChoice {
    /// How many a collection gets before any query has asked.
    private static let usualLimit = 48
    /// How many can be added to those for queries.
    static let demandLimit = 16

    /// Outer fields come first. A field of arrays has a second column for their elements, and one of numerals a second
    /// in the order of numbers.
    static func usual(for records: RecordScope) throws -> [FieldValues] {
        let finder = FieldFinder(records)
        var chosen: [FieldValues] = []
        for name in finder.names(limit: usualLimit) {
            guard let field = finder.find(ByteSlice(name.utf8), guessing: false) else { continue }
            chosen.append(field.values)
            if field.types.contains(.array) { chosen.append(field.values.elements) }
            if field.types.contains(.text), try TextKinds.guess(of: field.values, in: records) == .numerals {
                chosen.append(field.values.reading(.numerals))
            }
        }
        return Array(adding(chosen, to: []).prefix(usualLimit))
    }

    /// Those of a query's fields that have no column. None, if they could not all have one at once.
    static func worthAdding(_ needed: [FieldValues], to fields: [FieldValues]) -> [FieldValues] {
        let missing: [FieldValues] = needed.filter { !fields.contains($0) }
        guard !missing.isEmpty else { return [] }
        let unusual: [FieldValues] = adding(needed, to: []).filter { !fields.prefix(usualLimit).contains($0) }
        return unusual.count <= demandLimit ? missing : []
    }

    /// With those that queries have asked for, which push out the ones that were asked for longest ago.
    static func adding(demanded: [FieldValues], to fields: [FieldValues]) -> [FieldValues] {
        let all: [FieldValues] = adding(demanded, to: fields)
        return all.prefix(usualLimit) + all.dropFirst(usualLimit).suffix(demandLimit)
    }

    private static func adding(_ new: [FieldValues], to fields: [FieldValues]) -> [FieldValues] {
        new.reduce(into: fields) { all, field in if !all.contains(field) { all.append(field) } }
    }
}
