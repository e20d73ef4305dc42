import SeedbedBase
import SeedbedCrypto
import SeedbedJSON

/// The records in a seed file, or in one array of it.
struct FileSource: RecordSource {
    let file: SeedFile
    let summary: FileSummary
    let member: Layout.Member?
    let idKey: JSON

    var digest: String { SHA256.of(texts: summary.digest, member?.name ?? "").hex }
    var extent: Int { file.size }

    func scan(_ body: (JSON, Position) throws -> Void) throws {
        try file.read(from: member?.position ?? Position()) { reader in
            _ = try reader.peek()
            switch summary.layout {
            case .array, .wrapper:
                reader.enter()
                while try reader.nextElement() {
                    let position = reader.position
                    try body(reader.value(), position)
                }
            case .sequence, .other:
                while try reader.peek() != nil {
                    let position = reader.position
                    try body(reader.value(), position)
                    if try reader.peek() == 0x2C { reader.enter() }
                }
            case .keyed:
                reader.enter()
                while let key = try reader.nextKey() {
                    let (position, record) = (reader.position, try reader.value())
                    if record.kind == .object { try body(identified(record, by: key, at: position), position) }
                }
            }
            if member == nil { try reader.expectEnd() }
        }
        guard file.stamp.isEmpty || fileStamp(of: file.path) == file.stamp else {
            throw SeedProblems(["\(file.path): the file changed while it was being read. Try again."])
        }
    }

    func place(of path: JSONPath, inRecord number: Int, at position: Position) -> String {
        file.place(of: path, from: position, prefix: JSONPath(member.map { [JSON($0.name)] } ?? []) + number)
    }

    private func identified(_ record: JSON, by key: JSON, at position: Position) throws -> JSON {
        guard let own = record[idKey] else { return record.prepending(idKey, key) }
        guard own.utf8 != key.utf8 else { return record }
        let remedy = "Make them equal, or name another field for the key with --id."
        throw JSONError(
            position, "the key \(key.brief) is this record's id, but its \(idKey) is \(own.brief). \(remedy)")
    }
}

/// Copies of one record, with each `{n}` in its strings replaced by the copy's number.
struct GeneratedSource: RecordSource {
    let extent: Int
    let template: JSON
    let manifest: SeedFile
    let path: JSONPath

    var digest: String { SHA256.of(texts: String(extent), template.description).hex }

    func scan(_ body: (JSON, Position) throws -> Void) throws {
        // These bytes can stand only inside a string, so the result is still JSON.
        let pieces: [ByteSlice] = template.bytes.split(separator: Bytes("{n}".utf8), omittingEmptySubsequences: false)
        var position = Position()
        while position.offset < extent {
            position.offset += 1
            var text = Bytes(pieces[0])
            for piece in pieces.dropFirst() {
                text.append(decimal: position.offset)
                text += piece
            }
            try body(JSON(parsing: text), position)
        }
    }

    func place(of inner: JSONPath, inRecord number: Int, at position: Position) -> String {
        "\(manifest.place(of: path + inner)) (copy \(number + 1))"
    }
}
