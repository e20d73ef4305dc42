import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Chooses the fields that get columns.
enum ColumnChoice {
    /// How many a collection gets before any query has asked.
    private static let usualLimit = 48
    /// How many can always be added for queries. They also get the room that the usual ones leave.
    static let demandLimit = 16

    /// Declared suggestions and places come first, and then outer fields. A field of arrays has a second column for their
    /// elements, and one of numerals a second in the order of numbers.
    static func usual(for records: RecordScope) throws -> [ColumnSource] {
        let finder = FieldFinder(records)
        let suggested: [FieldValues] =
            records.level.suggest.fields.isEmpty ? [] : Suggestions.fields(finder: finder)
        var chosen: [ColumnSource] = suggested.map(ColumnSource.words)
        if let location = Location(finder: finder, guessing: false) { chosen.append(.points(location)) }
        for name in finder.names(limit: usualLimit) {
            guard let field = finder.find(ByteSlice(name.utf8), guessing: false) else { continue }
            chosen.append(.field(field.values))
            if field.types.contains(.array) { chosen.append(.field(field.values.elements)) }
            if field.types.contains(.text), try TextKinds.guess(of: field.values, in: records) == .numerals {
                chosen.append(.field(field.values.reading(.numerals)))
            }
        }
        return Array(adding(chosen, to: []).prefix(usualLimit))
    }

    /// Those of a query's fields that have no column. None, if they could not all have one at once.
    static func worthAdding(_ needed: [ColumnSource], to file: ColumnFile.Description?) -> [ColumnSource] {
        let sources: [ColumnSource] = file?.sources ?? []
        let missing: [ColumnSource] = needed.filter { !sources.contains($0) }
        guard !missing.isEmpty else { return [] }
        let usual: ArraySlice<ColumnSource> = sources.prefix(file?.usualCount ?? 0)
        return adding(needed, to: []).count { !usual.contains($0) } <= usualLimit + demandLimit - usual.count
            ? missing : []
    }

    /// With those that queries have asked for, which push out the ones that were asked for longest ago.
    static func adding(demanded: [ColumnSource], to sources: [ColumnSource], usualCount: Int) -> [ColumnSource] {
        let all: [ColumnSource] = adding(demanded, to: sources)
        return all.prefix(usualCount) + all.dropFirst(usualCount).suffix(max(0, usualLimit + demandLimit - usualCount))
    }

    private static func adding(_ new: [ColumnSource], to sources: [ColumnSource]) -> [ColumnSource] {
        new.reduce(into: sources) { all, source in if !all.contains(source) { all.append(source) } }
    }
}
