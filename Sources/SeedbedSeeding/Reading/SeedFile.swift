import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedJSON

/// One file of seeds, on disk or inside the executable.
struct SeedFile: Sendable {
    /// What messages call it.
    let path: String
    let size: Int
    /// Changes whenever a file on disk is written to or replaced.
    let stamp: String
    let format: SeedFormat
    /// Nil for a file on disk, which is open only while it is read, since a glob may name thousands.
    private let held: Bytes?

    var isNamedAsLines: Bool { ["jsonl", "ndjson"].contains(path.fileExtension) }

    init(path: String) throws {
        self.path = path
        // In this order, a save between the two shows as a change.
        stamp = fileStamp(of: path)
        size = try OpenFile(path).size
        format = SeedFormat(fileName: path) ?? .json
        held = nil
    }

    init(path: String, content: Bytes) {
        self.path = path
        size = content.count
        stamp = ""
        format = SeedFormat(fileName: path) ?? .json
        held = content
    }

    func open() throws -> ByteSource {
        if let held { return { Bytes(held.dropFirst($0).prefix($1)) } }
        try checkUnchanged()
        let file = try OpenFile(path)
        return { try file.read(at: $0, count: $1) }
    }

    /// All of it. Throws if it is no longer what was opened.
    func content() throws -> Bytes {
        let source: ByteSource = try open()
        var content: Bytes = []
        content.reserveCapacity(size)
        for offset in stride(from: 0, to: size, by: 1 << 20) { content += try source(offset, 1 << 20) }
        try checkUnchanged()
        return content
    }

    func checkUnchanged() throws {
        guard !stamp.isEmpty, fileStamp(of: path) != stamp else { return }
        throw SeedProblems(["\(path): the file changed while it was being read. Try again."])
    }

    func digest() throws -> String {
        let source: ByteSource = try open()
        var hash = SHA256()
        for offset in stride(from: 0, to: size, by: 1 << 16) { hash.add(try source(offset, 1 << 16)[...]) }
        return hash.digest.hex
    }

    /// Runs `body` on a reader, and puts this file's name to a syntax error.
    func read<Result>(
        from position: Position = Position(), _ body: (inout JSONReader) throws -> Result
    ) throws -> Result {
        do {
            var reader = try JSONReader(file: open(), at: position)
            return try body(&reader)
        } catch let error as JSONError {
            throw SeedProblems(["\(place(error.position)): \(error.reason)"])
        }
    }

    /// Names the place that `path` leads to in the value at `position`, to which `prefix` leads in the file.
    func place(of path: JSONPath, from position: Position = Position(), prefix: JSONPath = JSONPath()) -> String {
        let found: Position = (try? read(from: position) { try $0.locate(path) }) ?? position
        return (prefix + path).steps.isEmpty ? place(found) : "\(place(found)): \(prefix + path)"
    }

    /// A property list is read through JSON, whose lines are not the file's.
    func place(_ position: Position) -> String {
        format == .propertyList ? path : "\(path):\(position.line):\(position.column)"
    }
}
