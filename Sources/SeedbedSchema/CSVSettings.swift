import SeedbedBase
import SeedbedJSON

/// A manifest's "csv": what a level's CSV files do not say themselves.
package struct CSVSettings: Sendable {
    /// What an empty cell stands for: no field at all, "" or null.
    package enum Empty: String, CaseIterable, Sendable { case absent, text, null }

    package struct Column: Sendable {
        package var types: Types?
        package var empty: Empty?
        /// The keys that lead to its field, where the heading does not give them.
        package var path: [JSON]?
    }

    /// A child level whose records have a file of their own.
    package struct Child: Sendable {
        package let key: JSON
        package let seedFile: String
        /// The headings of the columns that hold its ancestors' ids, from the top level down.
        package let parentHeadings: [String]
        package let settings: CSVSettings
    }

    /// By their headings.
    package private(set) var columns: [JSON: Column] = [:]
    package private(set) var children: [Child] = []
    package private(set) var separator: UInt8?
    /// That of the headings or, where `headings` stand in for them, of the first record.
    package private(set) var firstLine: Int?
    package private(set) var headings: [String]?
    package private(set) var text: JSON?

    package init() {}

    /// `depth` is how many levels are above this one.
    init(_ entry: ManifestEntry?, for level: Level, depth: Int = 0, reader: inout ManifestReader) {
        guard let entry else { return }
        text = entry.value
        reader.allow(
            ["separator", "firstLine", "headings", "columns", "children"] + (depth == 0 ? [] : ["seed", "parent"]),
            in: entry)
        separator = Self.separator(entry["separator"], reader: &reader)
        firstLine = reader.count(entry["firstLine"])
        let given: [String] = reader.strings(entry["headings"]).map(\.utf8.text)
        headings = given.isEmpty ? nil : given
        for (heading, column) in reader.members(of: entry["columns"]) {
            columns[heading] = Self.column(column, reader: &reader)
        }
        for (name, child) in reader.members(of: entry["children"]) {
            let headings: [String] = reader.strings(child["parent"]).map(\.utf8.text)
            guard let inner = level.children.first(where: { JSON($0.name) == name }) else {
                reader.report(at: child, #"is not among this level's "children". Declare it there."#)
                continue
            }
            guard let seedFile = reader.expect(child["seed"], .string)?.string, headings.count == depth + 1 else {
                reader.report(at: child, #"needs a "seed", and in "parent" a heading for each level above it."#)
                continue
            }
            let settings = CSVSettings(child, for: inner, depth: depth + 1, reader: &reader)
            children.append(Child(key: inner.key, seedFile: seedFile, parentHeadings: headings, settings: settings))
        }
    }

    private static func separator(_ entry: ManifestEntry?, reader: inout ManifestReader) -> UInt8? {
        guard let entry, let text = reader.expect(entry, .string)?.utf8 else { return nil }
        if text.count == 1, let byte = text.first, !byte.isAlphanumeric, !"\"\r\n ".utf8.contains(byte) { return byte }
        reader.report(at: entry, #"must be one sign, such as ";" or "\t"."#)
        return nil
    }

    private static func column(_ entry: ManifestEntry, reader: inout ManifestReader) -> Column {
        guard entry.value.kind != .string else { return Column(types: reader.types(entry)) }
        reader.allow(["type", "empty", "field"], in: entry)
        let path: [JSON] = reader.strings(entry["field"])
        if path.count > 16 { reader.report(at: entry, #"may have at most 16 keys in "field"."#) }
        let empty: Empty? = entry["empty"]?.value.string.flatMap(Empty.init)
        if let given = entry["empty"], empty == nil {
            reader.report(at: given, #"must be "absent", "text" or "null"."#)
        }
        return Column(
            types: entry["type"].map { reader.types($0) }, empty: empty,
            path: path.isEmpty ? nil : path)
    }
}
