import SeedbedBase
import SeedbedCrypto
import SeedbedJSON

/// The records in a seed file, or in one array of it.
struct FileSource: RecordSource {
    let file: SeedFile
    let summary: FileSummary
    let member: Layout.Member?
    let idKey: JSON
    /// In a Django fixture, the model whose records these are.
    var model: String?

    var digest: String { SHA256.of(texts: summary.digest, member?.name ?? model ?? "").hex }
    var extent: Int { file.size }
    var filePaths: [String] { [file.path] }

    var remedyForRepeats: String {
        let hasSeveralModels: Bool = model == nil && summary.models?.count ?? 0 > 1
        return hasSeveralModels ? #"Give each model a collection in the manifest, with "from"."# : "Change one."
    }

    func scan(_ body: (JSON, Position) throws -> Void) throws {
        guard let model = model.map({ JSON($0) }) else { return try scanAll(body) }
        try scanAll { record, position in if record["model"] == model { try body(record, position) } }
    }

    private func scanAll(_ body: (JSON, Position) throws -> Void) throws {
        try file.read(from: member?.position ?? Position()) { reader in
            _ = try reader.peek()
            switch summary.layout {
            case .array, .wrapper:
                reader.enter()
                while try reader.nextElement() {
                    let position: Position = reader.position
                    try body(reader.value(), position)
                }
            case .sequence, .other:
                while try reader.peek() != nil {
                    let position: Position = reader.position
                    try body(reader.value(), position)
                    // Some tools put a comma between the objects.
                    if try reader.peek() == "," { reader.enter() }
                }
            case .keyed:
                reader.enter()
                while let key = try reader.nextKey() {
                    let position: Position = reader.position
                    let record: JSON = try reader.value()
                    if record.kind == .object { try body(identified(record, by: key, at: position), position) }
                }
            }
            if member == nil { try reader.expectEnd() }
        }
        try file.checkUnchanged()
    }

    func place(of path: JSONPath, inRecord number: Int, at position: Position) -> String {
        // A model's records are not numbered as the file's are.
        guard model == nil else { return file.place(of: path, from: position) }
        return file.place(of: path, from: position, prefix: JSONPath(member.map { [JSON($0.name)] } ?? []) + number)
    }

    private func identified(_ record: JSON, by key: JSON, at position: Position) throws -> JSON {
        guard let own = record[idKey] else { return record.prepending(idKey, key) }
        guard own.utf8 != key.utf8 else { return record }
        let remedy = "Make them equal, or name another field for the key with --id."
        throw JSONError(
            position, "the key \(key.brief) is this record's id, but its \(idKey) is \(own.brief). \(remedy)")
    }
}
