import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Writes collections as seed files again, a record to a line.
package enum JSONExport {
    /// Makes a folder with a file for each collection.
    package static func write(_ collections: [RecordScope], toFolder path: String) throws {
        // The usual name may be the manifest's, or hidden, or taken where file names ignore case.
        var stems = FreeNames(besides: [Manifest.fileName.fileStem], ignoresCase: true)
        try SeedFolderExport.write(collections, to: path) { records in
            let name: String = records.level.name
            let stem: String = stems.spare(name.hasPrefix(".") ? "collection" : name)
            let fileName = "\(stem).json"
            try writeText(to: "\(path)/\(fileName)", mode: records.isPrivate ? 0o600 : 0o666) { text, flush in
                try append(records, to: &text, flush: flush)
                text.append(ascii: "\n")
            }
            return ["seed": stem == name ? nil : JSON(fileName)]
        }
    }

    /// Makes one file: an object that holds an array for each collection.
    package static func write(_ collections: [RecordScope], toFile path: String) throws {
        try writeText(to: path) { text, flush in
            text.append(ascii: "{")
            for (index, records) in collections.enumerated() {
                text += "\(index == 0 ? "" : ",")\n\(JSON(records.level.name)): ".utf8
                try append(records, to: &text, flush: flush)
            }
            text += "\n}\n".utf8
        }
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
