import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// A folder of seed files in any format, and its manifest.
enum SeedFolderExport {
    /// `writeFiles` gets each collection with its number, and gives the settings that name its files. The manifest is left
    /// out if it would say nothing.
    static func write(
        _ collections: [RecordScope], to path: String, writeFiles: (RecordScope, Int) throws -> JSON
    ) throws {
        guard mkdir(path, 0o777) == 0 else { throw Failure.system("make \(path)") }
        var entries: [JSON.Member] = []
        for records in collections {
            guard let stored = records.stored else { continue }
            let settings: JSON = try writeFiles(records, entries.count + 1).joined(with: ["coreData": stored.coreData])
            var access: Access = stored.access
            access.isPrivate = records.isPrivate
            entries.append((JSON(stored.name), access.declared.joined(with: settings).joined(with: stored.schema.text)))
        }
        guard entries.contains(where: { !$0.value.isEmpty }) else { return }
        let version: Int = collections.map(\.transaction.catalog.manifestVersion).max() ?? 0
        let manifest: JSON = ["version": JSON(version), "collections": JSON(members: entries)]
        try writeText(to: "\(path)/\(Manifest.fileName)") { text, _ in text += (manifest.indented() + "\n").utf8 }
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
