import SeedbedBase
import SeedbedJSON

/// The contents of `seedbed.json`.
package struct Manifest: Sendable {
    package struct Item: Sendable {
        package let schema: CollectionSchema
        package let access: Access
        /// Paths or globs.
        package let seedFiles: [String]
        /// The dotted path to the records in each file, or their model in a Django fixture.
        package let from: String?
        package let layout: Layout?
        package let csv: CSVSettings
        package let generated: (count: Int, record: JSON)?
        /// Overrides for matching fields to a Core Data model.
        package let coreData: JSON?
    }

    package static let fileName = "seedbed.json"

    package private(set) var version = 0
    package private(set) var items: [Item] = []
    /// The manifest is good only if there are none.
    package private(set) var violations: [Violation] = []

    private static let settings: [JSON] = [
        "seed", "from", "layout", "csv", "generate", "readOnly", "private", "personal", "cacheSeconds", "coreData",
    ]

    package init(_ text: JSON) {
        var reader = ManifestReader()
        let top = ManifestEntry(text, at: JSONPath())
        reader.allow(["$schema", "version", "collections"], in: top)
        version = reader.count(top["version"]) ?? 0
        if top["collections"] == nil { reader.report(at: top, #"has no "collections". Add them, or remove the file."#) }
        let entries: [(key: JSON, entry: ManifestEntry)] = reader.members(of: top["collections"])
        for (key, entry) in entries {
            let root = reader.level(name: key.utf8.text, from: entry, extraKeys: Self.settings)
            for flag: JSON in ["readOnly", "private"] { _ = reader.flag(entry[flag]) }
            if reader.expect(entry["personal"], [.boolean, .object])?.kind == .object, let personal = entry["personal"]
            {
                reader.allow(["follow"], in: personal)
                _ = reader.flag(personal["follow"])
            }
            _ = reader.count(entry["cacheSeconds"])
            _ = reader.expect(entry["coreData"], .object)
            let text = JSON(members: entry.value.members.filter { !Self.settings.contains($0.key) })
            items.append(
                Item(
                    schema: CollectionSchema(root: root, text: text), access: Access(declared: entry.value),
                    seedFiles: reader.strings(entry["seed"]).map(\.utf8.text),
                    from: reader.expect(entry["from"], .string)?.string,
                    layout: Self.layout(entry["layout"], reader: &reader),
                    csv: CSVSettings(entry["csv"], for: root, reader: &reader),
                    generated: Self.generated(by: entry, reader: &reader), coreData: entry["coreData"]?.value))
        }
        let names: [String] = items.map(\.schema.name)
        for (item, (_, entry)) in zip(items, entries) {
            Self.checkNames(of: item.schema.root, at: entry, among: names, reader: &reader)
        }
        violations = reader.violations
    }

    /// These checks are not in `ManifestReader`, which must go on reading the schemas that stores have.
    private static func checkNames(
        of level: Level, at entry: ManifestEntry, among names: [String], reader: inout ManifestReader
    ) {
        for part in entry["match"]?.oneOrMany ?? [] where !level.match.contains(part.value) {
            let outer = JSON(utf8: part.value.utf8.prefix { $0 != "." })
            if level.fields[outer] != nil {
                reader.report(at: part, "must be one of the record's own fields. Use \(outer).")
            }
        }
        for reference in level.references {
            let place: ManifestEntry = entry["fields"]?[reference.key] ?? entry
            if !names.contains(reference.collection) {
                let advice: String = suggestion(for: reference.collection, among: names)
                reader.report(at: place["references"] ?? place, "is not a collection of this manifest. \(advice)")
            }
            let others: [JSON] =
                level.children.map(\.key) + level.references.filter { $0.key != reference.key }.map(\.name)
            if others.contains(reference.name) || reference.name == level.idKey && reference.key != level.idKey {
                reader.report(
                    at: place, #"would be expanded as \#(reference.name), which is in use. Set another with "as"."#)
            }
        }
        for child in level.children {
            checkNames(of: child, at: entry["children"]?[JSON(child.name)] ?? entry, among: names, reader: &reader)
        }
    }

    private static func layout(_ entry: ManifestEntry?, reader: inout ManifestReader) -> Layout? {
        guard let entry, let name = reader.expect(entry, .string)?.string else { return nil }
        if let layout = Layout(rawValue: name), layout != .collections { return layout }
        let advice: String = suggestion(for: name, among: Layout.names.filter { $0 != Layout.collections.rawValue })
        reader.report(at: entry, "\(entry.value.brief) is not a layout of one collection. \(advice)")
        return nil
    }

    private static func generated(by entry: ManifestEntry, reader: inout ManifestReader) -> (count: Int, record: JSON)?
    {
        guard let generate = entry["generate"] else { return nil }
        reader.allow(["count", "record"], in: generate)
        if entry["seed"] != nil { reader.report(at: generate, #"cannot stand beside "seed". Keep one of them."#) }
        guard let count = reader.count(generate["count"]), count <= 1_000_000_000,
            let record = reader.expect(generate["record"], .object)
        else {
            reader.report(at: generate, #"needs a "count" of up to a billion and a "record" to repeat."#)
            return nil
        }
        return (count, record)
    }
}
