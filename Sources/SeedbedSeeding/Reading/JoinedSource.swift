import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The records of several files, one file after another. Offsets run on from file to file.
struct JoinedSource: RecordSource {
    let parts: [any FileSource]
    /// Those that a glob looked in, where a file may come or go.
    var folders: [String] = []

    /// Naming one file through a glob is no change.
    var digest: String {
        parts.count == 1 ? parts[0].digest : SHA256.of(parts: parts.map { ByteSlice($0.digest.utf8) }).hex
    }

    var extent: Int { parts.reduce(0) { $0 + $1.extent } }
    var filePaths: [String] { parts.flatMap(\.filePaths) + folders }
    var remarks: [String] { Array(parts.lazy.flatMap(\.remarks).prefix(10)) }
    /// Only one that all the files share can be remembered.
    var reading: Reading {
        let readings: [Reading] = parts.map(\.reading).filter { $0.layout != nil }
        guard let first = readings.first, readings.allSatisfy({ $0.from == first.from && $0.layout == first.layout })
        else { return Reading() }
        return first
    }

    var whereabouts: String? {
        parts.first?.whereabouts.map { parts.count == 1 ? $0 : "\($0) and \(counted(parts.count - 1, "more file"))" }
    }

    func scan(_ body: (JSON, Position) throws -> Void) throws {
        var start = 0
        for part in parts {
            try part.scan { record, inFile in
                var position: Position = inFile
                position.offset += start
                try body(record, position)
            }
            start += part.extent
        }
    }

    func place(of path: JSONPath, inRecordAt position: Position) -> String {
        var inFile: Position = position
        for part in parts {
            if inFile.offset < part.extent { return part.place(of: path, inRecordAt: inFile) }
            inFile.offset -= part.extent
        }
        return path.description
    }

    func keepingTypes(of stored: StoredCollection, at level: Level) -> any RecordSource {
        JoinedSource(
            parts: parts.map { $0.keepingTypes(of: stored, at: level) as? any FileSource ?? $0 }, folders: folders)
    }
}
