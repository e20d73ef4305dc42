import Foundation
import SeedbedBase
import SeedbedJSON

/// How a file holds its records.
enum Layout: Codable, Sendable {
    struct Member: Codable, Sendable {
        let name: String
        let position: Position
    }

    case array
    /// Objects in a row, as in JSON Lines.
    case sequence
    /// An object whose values are the records and whose keys are their ids.
    case keyed
    /// An object that holds arrays of records, and perhaps other things.
    case wrapper(arrays: [Member], skipped: [String])
    /// An object that is none of these, because of this member.
    case other(Member)

    init(of file: SeedFile) throws {
        self = try file.read { reader in
            switch try reader.peek() {
            case nil: throw JSONError(reader.position, "the file is empty. For no records, write [].")
            case 0x5B: return .array
            case 0x7B:
                return ["jsonl", "ndjson"].contains(file.path.fileExtension) ? .sequence : try Self.ofObject(&reader)
            default:
                let start = reader.position
                let value = try reader.value()
                try reader.expectEnd()
                throw JSONError(start, "the file holds \(value.brief) and no records. Write an array of objects.")
            }
        }
    }

    private static func ofObject(_ reader: inout JSONReader) throws -> Layout {
        let firstLine: Int = reader.position.line
        var (arrays, skipped): ([Member], [String]) = ([], [])
        var firstNonObject: Member?
        var objectsLead = 0
        var places: [JSON: Position] = [:]
        reader.enter()
        while let key = try reader.nextKey() {
            let position = reader.position
            let first: UInt8? = try reader.peek()
            var holdsRecords = first == 0x5B
            if holdsRecords {
                reader.enter()
                var (count, objects) = (0, 0)
                while try reader.nextElement() {
                    (count, objects) = (count + 1, objects + (try reader.peek() == 0x7B ? 1 : 0))
                    _ = try reader.value()
                }
                holdsRecords = count == 0 || objects > 0
            } else {
                try reader.skip(depth: 1)
            }
            objectsLead += first == 0x7B ? 1 : -1
            if first != 0x7B, key != "$schema" {
                firstNonObject = firstNonObject ?? Member(name: key.utf8.text, position: position)
            }
            // The keys of a keyed file may be millions, and a repeat among them is found as a repeated id.
            guard first != 0x7B || places.count < 1000 else { continue }
            if let earlier = places.updateValue(position, forKey: key) {
                throw JSONError(
                    position,
                    "the key \(key.brief) is also at line \(earlier.line), column \(earlier.column). Keep one of them.")
            }
            if holdsRecords {
                arrays.append(Member(name: key.utf8.text, position: position))
            } else {
                skipped.append(key.brief)
            }
        }
        // One line of JSON Lines, unless it looks more like keyed records with a fault among them.
        let isOneLine: Bool = reader.position.line == firstLine && objectsLead < 0
        if let next = try reader.peek(), next == "{" || next == "," { return .sequence }
        try reader.expectEnd()
        guard let firstNonObject else { return .keyed }
        return !arrays.isEmpty
            ? .wrapper(arrays: arrays, skipped: skipped) : isOneLine ? .sequence : .other(firstNonObject)
    }
}

/// What has to be known of a file to tell whether a store is current, which takes reading all of it.
struct FileSummary: Codable, Sendable {
    let stamp: String
    let digest: String
    let layout: Layout
}

/// The surveys of large files, kept between runs so that a boot does not read what has not changed.
package final class FileSummaries {
    private let path: String?
    private var known: [String: FileSummary]
    private var hasNews = false

    package init(keptAt path: String? = nil) {
        self.path = path
        known =
            path.flatMap(FileManager.default.contents).flatMap {
                try? JSONDecoder().decode([String: FileSummary].self, from: $0)
            } ?? [:]
    }

    func summary(of file: SeedFile) throws -> FileSummary {
        if let summary = known[file.path], summary.stamp == file.stamp { return summary }
        let summary = FileSummary(stamp: file.stamp, digest: try file.digest(), layout: try Layout(of: file))
        if file.size > 1 << 20 { (known[file.path], hasNews) = (summary, true) }
        return summary
    }

    /// Failing only costs the next boot some time.
    package func save() {
        guard let path, hasNews else { return }
        try? publish(ByteSlice(JSONEncoder().encode(known)), at: path)
    }
}
