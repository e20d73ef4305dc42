import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// A folder of seed files in any format, and its manifest.
enum SeedFolderExport {
    /// `writeFiles` gets each collection, and gives the settings that name its files. The manifest is left
    /// out if it would say nothing.
    static func write(
        _ collections: [RecordScope], to path: String, writeFiles: (RecordScope) throws -> JSON
    ) throws {
        guard mkdir(path, 0o777) == 0 else { throw Failure.system("make \(path)") }
        var entries: [JSON.Member] = []
        for records in collections {
            guard let stored = records.stored else { continue }
            let settings: JSON = try writeFiles(records).joined(with: ["coreData": stored.coreData])
            var access: Access = stored.access
            access.isPrivate = records.isPrivate
            let schema: JSON = try schemaThatHolds(for: records, among: collections, from: stored.schema.text)
            entries.append((JSON(stored.name), access.declared.joined(with: settings).joined(with: schema)))
        }
        guard entries.contains(where: { !$0.value.isEmpty }) else { return }
        let version: Int = collections.map(\.transaction.catalog.manifestVersion).max() ?? 0
        let manifest: JSON = ["version": JSON(version), "collections": JSON(members: entries)]
        try writeText(to: "\(path)/\(Manifest.fileName)") { text, _ in text += (manifest.indented() + "\n").utf8 }
    }

    /// Leaves out the references that would keep the export from being seeded: those to a collection that is not in it,
    /// and those with a dangling id, as a SQLite file may have.
    private static func schemaThatHolds(
        for records: RecordScope, among collections: [RecordScope], from schema: JSON
    ) throws -> JSON {
        func exported(_ name: String) -> RecordScope? { collections.first { $0.level.name == name } }
        var danglingKeys: [Int: Set<JSON>] = [:]
        var check = ReferenceCheck(records: exported)
        try check.forEachDanglingID(in: records, at: "") { _, reference, level, _ in
            danglingKeys[level.number, default: []].insert(reference.key)
        }
        func removals(at level: Level) -> JSON {
            let broken: [Reference] = level.references.filter {
                exported($0.collection) == nil || danglingKeys[level.number]?.contains($0.key) == true
            }
            for reference in broken {
                records.transaction.environment.log(
                    "\(level.name): \(reference.key.brief) is no reference in the export, which lacks records that it refers to."
                )
            }
            let fields = JSON(members: broken.map { ($0.key, ["references": .null, "as": .null]) })
            let children = JSON(
                members: level.children.filter(\.hasReferences).map { (JSON($0.name), removals(at: $0)) })
            return ["fields": fields.isEmpty ? nil : fields, "children": children.isEmpty ? nil : children]
        }
        return schema.patched(with: removals(at: records.level))
    }
}

/// Writes a file from the start. `fill` appends to a text, and may have it written out and emptied as it grows.
func writeText(
    to path: String, mode: mode_t = 0o666, _ fill: (inout Bytes, (inout Bytes) throws -> Void) throws -> Void
) throws {
    let file = try OpenFile(path, flags: O_WRONLY | O_CREAT | O_TRUNC, mode: mode)
    var text: Bytes = []
    try fill(&text) { text in
        try file.append(text[...])
        text.removeAll(keepingCapacity: true)
    }
    try file.append(text[...])
    try file.sync()
}
