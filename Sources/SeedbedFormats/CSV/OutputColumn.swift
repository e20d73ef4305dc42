import Foundation
import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// One column of CSV that Seedbed writes.
package struct OutputColumn {
    /// Visits some records of a level.
    package typealias Rows = ((RowView) throws -> Void) throws -> Void

    /// As many as spreadsheets have, and as Seedbed reads.
    private static let limit = 16_000
    /// An object with more keys than this is one cell.
    private static let nestedLimit = 50

    let path: [JSON]
    var types: Types
    private(set) var heading = ""
    /// Whether a cell is JSON wherever plain text would be read back as something else.
    var isExact = false
    /// If set, an empty cell may stand only for this, and the rest are spelt out as JSON.
    var empty: CSVSettings.Empty?

    init(path: [JSON], types: Types) {
        self.path = path
        self.types = types
    }

    /// Those that the request names, or else of all of a level's fields and children. Keys that only clients wrote may
    /// be someone's data, so they get a column only if one of the `rows` has them.
    package static func all(
        of records: RecordScope, as rendering: Rendering? = nil, rows: Rows
    ) throws -> [OutputColumn] {
        let fields: KnownFields = records.fields
        let replaced: [JSON] = rendering?.replacedKeys ?? []
        var chosen: [[JSON]] = try rendering?.projection?.paths ?? keys(of: records, rows: rows).map { [$0] }
        if rendering?.projection == nil { chosen += replaced.map { [$0] }.filter { !chosen.contains($0) } }
        chosen.removeAll { rendering?.hides($0[0]) == true }
        var columns: [OutputColumn] = []
        for path in chosen {
            let field: KnownField? = replaced.contains(path[0]) ? nil : fields[path: path]
            // Nothing is inferred from people's copies.
            let isKnown: Bool = !records.isPersonal || field?.declaration != nil
            // The ids that Seedbed gave are not among the types that were seen.
            let isInferredID: Bool = path == [records.level.idKey] && field?.declaration == nil
            columns +=
                field.flatMap { isKnown && !isInferredID ? flattened($0, at: path) : nil } ?? [
                    OutputColumn(path: path, types: .any)
                ]
        }
        guard columns.count <= limit else { throw tooMany }
        return named(columns)
    }

    /// For values of any type.
    package static func all(at paths: [[JSON]]) -> [OutputColumn] {
        named(paths.map { OutputColumn(path: $0, types: .any) })
    }

    /// Gives each a heading that no other has, and that reading leaves as it is.
    static func named(_ columns: [OutputColumn], besides taken: [String] = []) -> [OutputColumn] {
        var names = FreeNames(besides: taken)
        return columns.map { unnamed in
            let name: String = Heading.joining(unnamed.path.map { $0.dottedName ?? $0 })
            let trimmed: String = name.utf8.filter { $0 != 0 }.text.trimmingCharacters(in: .whitespaces)
            var column: OutputColumn = unnamed
            column.heading = names.spare(trimmed.isEmpty ? "unnamed" : trimmed)
            return column
        }
    }

    private static var tooMany: Refusal {
        Refusal(
            .badQuery, "These records have more than 16,000 fields, which is too many for CSV. Name some, or use JSON.")
    }

    private static func keys(of records: RecordScope, rows: Rows) throws -> [JSON] {
        let (level, fields) = (records.level, records.fields)
        var keys: [JSON] = fields.shown.map(\.key)
        if level.idKey == "id" || fields[path: fields.keys(inName: level.idKey)] == nil {
            keys = [level.idKey] + keys.filter { $0 != level.idKey }
        }
        keys += level.children.map(\.key)
        let mayHaveOthers: Bool =
            records.isPersonal && level.fields.isOpen || fields.isPartial
            || fields.all.contains { $0.isOnlyFromClients && $0.key != level.idKey }
        guard mayHaveOthers else { return keys }
        var known = Set(keys)
        try rows { row in
            var guess = 0
            for (key, _) in row.body.members {
                guess += 1
                if guess <= keys.count, key == keys[guess - 1] { continue }
                if known.insert(JSON(copying: key)).inserted { keys.append(JSON(copying: key)) }
                guard keys.count <= limit else { throw tooMany }
            }
        }
        return keys
    }

    /// A column for each field of an object, if all its keys are known.
    private static func flattened(_ field: KnownField, at path: [JSON]) -> [OutputColumn] {
        let members: [KnownField] = field.members.all
        let isListed: Bool = field.declaration.map { !$0.fields.isOpen } ?? !field.members.isPartial
        guard field.types.subtracting(.null) == .object, isListed, (1...nestedLimit).contains(members.count),
            members.allSatisfy({
                !$0.isOnlyFromClients && Heading.keys(in: Heading.joining(path + [$0.key])) == path + [$0.key]
            })
        else { return [OutputColumn(path: path, types: field.types)] }
        return members.flatMap { flattened($0, at: path + [$0.key]) }
    }
}
