import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Writes collections as seed files again, a record to a line.
package enum JSONExport {
    /// Makes a folder with a file for each collection, and a manifest if any of them needs one.
    package static func write(_ collections: [RecordScope], toFolder path: String) throws {
        guard mkdir(path, 0o777) == 0 else { throw Failure.system("make \(path)") }
        var entries: [JSON.Member] = []
        for records in collections {
            let name: String = records.level.name
            guard let stored = records.stored else { continue }
            // The usual name may be the manifest's, or hidden, or taken where file names ignore case.
            let isUsual =
                !name.hasPrefix(".") && "\(name).json" != Manifest.fileName
                && Foundation.access("\(path)/\(name).json", F_OK) != 0
            let fileName = isUsual ? "\(name).json" : "collection-\(entries.count + 1).json"
            try write(to: "\(path)/\(fileName)", mode: records.isPrivate ? 0o600 : 0o666) { text, flush in
                try append(records, to: &text, flush: flush)
            }
            var access: Access = stored.access
            access.isPrivate = records.isPrivate
            let settings: JSON = ["seed": isUsual ? nil : JSON(fileName), "coreData": stored.coreData]
            entries.append(
                (JSON(name), access.declared.joined(with: settings).joined(with: stored.schema.text)))
        }
        guard entries.contains(where: { !$0.value.isEmpty }) else { return }
        let version: Int = collections.map(\.transaction.catalog.manifestVersion).max() ?? 0
        let manifest: JSON = ["version": JSON(version), "collections": JSON(members: entries)]
        try write(to: "\(path)/\(Manifest.fileName)") { text, _ in text += manifest.indented().utf8 }
    }

    /// Makes one file: an object that holds an array for each collection.
    package static func write(_ collections: [RecordScope], toFile path: String) throws {
        try write(to: path) { text, flush in
            text.append(ascii: "{")
            for (index, records) in collections.enumerated() {
                text += "\(index == 0 ? "" : ",")\n\(JSON(records.level.name)): ".utf8
                try append(records, to: &text, flush: flush)
            }
            text += "\n}".utf8
        }
    }

    private static func write(
        to path: String, mode: mode_t = 0o666, _ fill: (inout Bytes, (inout Bytes) throws -> Void) throws -> Void
    ) throws {
        let file = try OpenFile(path, flags: O_WRONLY | O_CREAT, mode: mode)
        var text: Bytes = []
        try fill(&text) { text in
            try file.append(text[...])
            text.removeAll(keepingCapacity: true)
        }
        text.append(ascii: "\n")
        try file.append(text[...])
        try file.sync()
    }

    private static func append(_ records: RecordScope, to text: inout Bytes, flush: (inout Bytes) throws -> Void) throws
    {
        var isFirst = true
        text.append(ascii: "[")
        try records.forEachRow { row in
            text += (isFirst ? "\n" : ",\n").utf8
            isFirst = false
            try RecordRenderer(records).append(row, to: &text, flush: flush)
        }
        text += (isFirst ? "]" : "\n]").utf8
    }
}
