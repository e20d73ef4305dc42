import Foundation
import SeedbedBase
import SeedbedCrypto

/// The write tokens and the read tokens.
final class Tokens: Sendable {
    private let writeSource: TokenSource?
    private let readSource: TokenSource?
    private let current = Locked<(write: [Secret], read: [Secret])>(([], []))

    init(write: TokenSource?, read: TokenSource?) throws {
        writeSource = write
        readSource = read
        try reload()
    }

    var areInFiles: Bool { [writeSource, readSource].contains { $0?.path != nil } }

    /// Reads the files again. If either is bad, all the tokens stay as they were.
    func reload() throws {
        let write: [Bytes] = try writeSource?.tokens() ?? []
        let read: [Bytes] = try readSource?.tokens() ?? []
        guard !read.contains(where: write.contains) else {
            throw Failure("SEEDBED_READ_TOKEN is the write token too. Change one.")
        }
        current.withLock { $0 = (write.map { Secret($0[...]) }, read.map { Secret($0[...]) }) }
    }

    func caller(with token: ByteSlice) -> Caller? {
        let (write, read) = current.current
        return write.contains { $0.matches(token) } ? .writer : read.contains { $0.matches(token) } ? .reader : nil
    }
}

/// Where tokens of one kind come from.
package enum TokenSource: Sendable {
    case given(Bytes)
    /// One token a line. A `#` at the start of a line, or after a space, begins a comment.
    case file(path: String)

    package static let leastLength = 16
    private static let sizeLimit = 16 << 10

    var path: String? { if case .file(let path) = self { path } else { nil } }

    func tokens() throws -> [Bytes] {
        switch self {
        case .given(let token): [token]
        case .file(let path): try Self.tokens(inFile: path)
        }
    }

    private static func tokens(inFile path: String) throws -> [Bytes] {
        let content: Bytes = try OpenFile(path).read(at: 0, count: sizeLimit + 1)
        guard content.count <= sizeLimit, let text = String(validating: content, as: UTF8.self), !content.contains(0)
        else {
            throw Failure("\(path) is not a list of tokens. Save it as UTF-8, with one token a line, in up to 16 KiB.")
        }
        let padding: CharacterSet = .whitespaces.union(["\u{FEFF}"])
        let lines: [String] = text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).map {
            ($0.components(separatedBy: " #").first ?? "").trimmingCharacters(in: padding)
        }
        let remedy = "openssl rand -hex 32 makes a good one."
        let tokens: [Bytes] = try lines.enumerated().compactMap { index, line in
            guard !line.isEmpty, !line.hasPrefix("#") else { return nil }
            guard line.utf8.count < leastLength else { return Bytes(line.utf8) }
            throw Failure(
                "\(path), line \(index + 1): the token is too short: it needs \(leastLength) characters or more. \(remedy)"
            )
        }
        guard !tokens.isEmpty else { throw Failure("\(path) has no token. \(remedy)") }
        return tokens
    }
}
