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
            case UInt8(ascii: "["): return .array
            case UInt8(ascii: "{"):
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
        var arrays: [Member] = []
        var skipped: [String] = []
        var firstNonObject: Member?
        var objectCount = 0
        var otherCount = 0
        var positions: [JSON: Position] = [:]
        reader.enter()
        while let key = try reader.nextKey() {
            let position: Position = reader.position
            let isObject: Bool = try reader.peek() == "{"
            let holdsRecords: Bool = try skipMember(&reader)
            if isObject { objectCount += 1 } else { otherCount += 1 }
            if !isObject, key != "$schema", firstNonObject == nil {
                firstNonObject = Member(name: key.utf8.text, position: position)
            }
            // The keys of a keyed file may be millions, and a repeat among them is found as a repeated id.
            guard !isObject || positions.count < 1000 else { continue }
            if let earlier = positions.updateValue(position, forKey: key) {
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
        let isOneLine: Bool = reader.position.line == firstLine
        if let next = try reader.peek(), next == "{" || next == "," { return .sequence }
        try reader.expectEnd()
        guard let firstNonObject else { return .keyed }
        guard arrays.isEmpty else { return .wrapper(arrays: arrays, skipped: skipped) }
        // It is one line of JSON Lines, unless it looks more like keyed records with a fault among them.
        return isOneLine && otherCount > objectCount ? .sequence : .other(firstNonObject)
    }

    /// Passes over a member's value, and says whether it is an array of records: one that is empty or holds an object.
    private static func skipMember(_ reader: inout JSONReader) throws -> Bool {
        guard try reader.peek() == "[" else {
            try reader.skip(depth: 1)
            return false
        }
        var isEmpty = true
        var hasObject = false
        reader.enter()
        while try reader.nextElement() {
            isEmpty = false
            if try reader.value().kind == .object { hasObject = true }
        }
        return isEmpty || hasObject
    }
}
