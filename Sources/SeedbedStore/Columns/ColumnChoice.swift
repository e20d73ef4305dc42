import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Chooses the fields that get columns.
enum ColumnChoice {
    /// How many a collection gets before any query has asked.
    private static let usualLimit = 48
    /// How many can always be added for queries. They also get the room that the usual ones leave.
    static let demandLimit = 16
    private static let sampleSize = 100

    /// Declared suggestions and places come first, and then outer fields. A field of arrays has a second column for their
    /// elements, and one of numerals a second in the order of numbers.
    static func usual(for records: RecordScope) throws -> [ColumnSource] {
        let finder = FieldFinder(records)
        let suggested: [FieldValues] =
            records.level.suggest.fields.isEmpty ? [] : Suggestions.fields(finder: finder)
        var chosen: [ColumnSource] = suggested.map(ColumnSource.words)
        if let location = Location(finder: finder, guessing: false) { chosen.append(.points(location)) }
        let unlisted: [String] = try commonUnlistedNames(in: records)
        for name in finder.names(limit: usualLimit) + unlisted {
            guard let field = finder.find(ByteSlice(name.utf8), guessing: unlisted.contains(name)) else { continue }
            chosen.append(.field(field.values))
            if field.types.contains(.array), !unlisted.contains(name) { chosen.append(.field(field.values.elements)) }
            if field.types.contains(.text), try TextKinds.guess(of: field.values, in: records) == .numerals {
                chosen.append(.field(field.values.reading(.numerals)))
            }
        }
        return Array(adding(chosen, to: []).prefix(usualLimit))
    }

    /// Nothing lists the fields inside an object that declares none. These are the plain values that most of the first
    /// records have there. Translations are left out, since a query in a language has columns of its own.
    private static func commonUnlistedNames(in records: RecordScope) throws -> [String] {
        let holders: [JSON] = records.level.translatedFields.compactMap(\.translations?.holder)
        let fields: [Field] = records.level.fields.all.filter {
            $0.types.contains(.object) && $0.fields.all.isEmpty && !$0.isOnRequest && !holders.contains($0.key)
        }
        guard !fields.isEmpty else { return [] }
        var counts: [String: Int] = [:]
        var rows = 0
        try records.scan(keys: 0..<Int.max) { row in
            for field in fields {
                guard let object = row.body[field.key] else { continue }
                for (key, value) in object.members.prefix(usualLimit)
                where value.kind != .object && value.kind != .array {
                    counts["\(field.key.utf8.text).\(JSON(copying: key).utf8.text)", default: 0] += 1
                }
            }
            rows += 1
            return rows < sampleSize
        }
        return Array(counts.filter { $0.value * 2 > rows }.keys.sorted().prefix(usualLimit))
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
