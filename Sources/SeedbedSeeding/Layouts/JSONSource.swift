import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSchema

/// One list of records in a JSON file.
struct JSONSource: FileSource {
    typealias Visitor = (JSON, Position) throws -> Void

    static let valueKey: JSON = "value"

    let file: SeedFile
    let fileDigest: String
    let list: RecordList
    let idKey: JSON
    var isReadAsFormatOne = false
    /// Whether the collection has other files too.
    var isOneOfMany = false

    var digest: String {
        let from: String = list.model ?? list.path.joined(separator: ".")
        return SHA256.of(texts: fileDigest, list.isPlain ? from : "\(from) as \(list.layout)").hex
    }

    var extent: Int { file.size }
    var filePaths: [String] { [file.path] }

    var reading: Reading {
        Reading(
            file: file.path.fileName, path: list.path, layout: list.isEmpty ? nil : list.layout, model: list.model,
            isOfFormatOne: isReadAsFormatOne)
    }

    var whereabouts: String? {
        let place: String =
            list.path.isEmpty ? file.path : "\(file.path), under \(JSON(list.path.joined(separator: ".")).brief)"
        if let model = list.model { return "\(place), as the model \(JSON(model).brief)" }
        return list.layout == .array ? place : "\(place) (layout \(list.layout))"
    }

    var remarks: [String] { list.skipped.map { "\(file.path): skipped \(JSON($0).brief), which is not a record." } }

    var remedyForRepeats: String {
        let modelCount: Int = (try? Findings(in: file, from: nil, layout: nil))?.models.count ?? 0
        let hasSeveralModels: Bool = list.model == nil && modelCount > 1
        return hasSeveralModels ? #"Give each model a collection in the manifest, with "from"."# : "Change one."
    }

    func scan(_ body: Visitor) throws {
        guard let model = list.model.map({ JSON($0) }) else { return try scanAll(body) }
        try scanAll { record, position in if record["model"] == model { try body(record, position) } }
    }

    func place(of path: JSONPath, inRecordAt position: Position) -> String {
        let outer = JSONPath(list.path.map { JSON($0) })
        switch list.layout {
        case .array, .lines: return file.place(of: path, from: position, prefix: outer + position.element)
        case .record: return file.place(of: path, from: position, prefix: outer)
        default: return file.place(of: path, from: position)
        }
    }

    private func scanAll(_ body: Visitor) throws {
        try file.read(from: list.position) { reader in
            let isObject: Bool = try reader.peek() == "{"
            switch list.layout {
            case .array: try reader.forEachElement(body)
            case .lines, .collections: try scanLines(from: &reader, body)
            case .record:
                let position: Position = reader.position
                try body(keyed(reader.value()), position)
            case .keyed:
                try reader.forEachMember { key, value, position in
                    if value.kind == .object { try body(identified(value, by: key, at: position), position) }
                }
            case .values where isObject:
                try reader.forEachMember { key, value, position in
                    guard key != "$schema" else { return }
                    try body([idKey == Self.valueKey ? "id" : idKey: key, Self.valueKey: value], position)
                }
            case .values: try reader.forEachElement { try body([Self.valueKey: $0], $1) }
            case .columns: try Self.scanColumns(from: &reader, body)
            case .table: try Self.scanTable(from: &reader, body)
            }
            if list.path.isEmpty { try reader.expectEnd() }
        }
        try file.checkUnchanged()
    }

    /// A collection's only record stays the same one, whatever changes in it.
    private func keyed(_ record: JSON) -> JSON {
        isOneOfMany || record[idKey] != nil || record["$key"] != nil ? record : record.prepending("$key", "only")
    }

    private func scanLines(from reader: inout JSONReader, _ body: Visitor) throws {
        var count = 0
        while try reader.peek() != nil {
            var position: Position = reader.position
            position.element = count
            try body(reader.value(), position)
            count += 1
            // Some tools put a comma between the objects.
            if try reader.peek() == "," { reader.enter() }
        }
    }

    private func identified(_ record: JSON, by key: JSON, at position: Position) throws -> JSON {
        guard let own = record[idKey] else { return record.prepending(idKey, key) }
        guard own.utf8 != key.utf8 else { return record }
        let remedy = #"Make them equal, or name another field for the key, with --id or as "id" in a manifest."#
        throw JSONError(
            position, "the key \(key.brief) is this record's id, but its \(idKey) is \(own.brief). \(remedy)")
    }
}

extension JSONReader {
    /// Reads the coming array. Nulls are passed over.
    @inline(__always) mutating func forEachElement(_ body: JSONSource.Visitor) throws {
        var index = 0
        enter()
        while try nextElement() {
            var start: Position = position
            start.element = index
            index += 1
            let element: JSON = try value()
            if element.kind != .null { try body(element, start) }
        }
    }

    fileprivate mutating func forEachMember(_ body: (_ key: JSON, _ value: JSON, Position) throws -> Void) throws {
        enter()
        while let key = try nextKey() {
            let start: Position = position
            try body(key, value(), start)
        }
    }
}
