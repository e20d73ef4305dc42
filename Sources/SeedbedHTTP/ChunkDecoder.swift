import SeedbedBase

/// Reads a chunked body (RFC 9112 §7.1). Lines must end in CR LF, so that no proxy can read them differently.
struct ChunkDecoder: Sendable {
    private enum Part { case size, data, endOfData, trailer }

    private var part: Part = .size
    private var line: Bytes = []
    private var remaining: Int = 0
    /// Extensions and trailers are ignored, but together may be no larger than a head.
    private var allowance: Int = RequestParser.headLimit

    var heldBytes: Int { line.capacity }

    /// Returns whether the body is complete.
    mutating func decode(_ input: inout ByteView, into body: inout Bytes) throws -> Bool {
        while !input.isEmpty {
            if part == .data {
                let data: ByteView = input.take(remaining)
                body += data
                remaining -= data.count
                if remaining == 0 { part = .endOfData }
            } else if try takeLine(&input) {
                defer { line.removeAll(keepingCapacity: true) }
                let text: ByteSlice = line.dropLast(2)
                switch part {
                case .size: try readSize(text, room: RequestParser.bodyLimit - body.count)
                case .trailer where text.isEmpty: return true
                case .trailer: allowance -= line.count
                case .endOfData where text.isEmpty: part = .size
                default: throw Problem.malformed("Make each chunk as long as its size says.")
                }
            }
        }
        return false
    }

    private mutating func takeLine(_ input: inout ByteView) throws -> Bool {
        let feed: Int? = input.find("\n")
        line += input.take(feed.map { $0 + 1 - input.startIndex } ?? input.count)
        guard line.count <= allowance else {
            throw Problem.malformed("Keep chunk extensions and trailers within 32 KiB in all.")
        }
        guard feed != nil else { return false }
        guard line.suffix(2).spells("\r\n"), line.dropLast(2).allSatisfy(\.isFieldText) else {
            throw Problem.malformed("End each line of a chunked body with CR LF.")
        }
        return true
    }

    private mutating func readSize(_ text: ByteSlice, room: Int) throws {
        let digits: ByteSlice = text.prefix { $0.hexValue != nil }
        let extensions: ByteSlice = text[digits.endIndex...]
        guard !digits.isEmpty, extensions.isEmpty || extensions.trimmed.starts(with: ";".utf8) else {
            throw Problem.malformed("Start each chunk with its size in hex digits.")
        }
        for digit in digits {
            remaining = remaining << 4 | Int(digit.hexValue ?? 0)
            guard remaining <= room else { throw Problem.bodyTooLarge }
        }
        allowance -= extensions.count + max(0, digits.count - 16)
        part = remaining == 0 ? .trailer : .data
    }
}
