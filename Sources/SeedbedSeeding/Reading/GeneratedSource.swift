import SeedbedBase
import SeedbedCrypto
import SeedbedJSON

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

    func place(of inner: JSONPath, inRecordAt position: Position) -> String {
        "\(manifest.place(of: path + inner)) (copy \(position.offset))"
    }
}
