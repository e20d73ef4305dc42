import CSeedbedOpenSSL
import SeedbedBase

package struct SHA256 {
    private var context = SHA256_CTX()

    package init() { SHA256_Init(&context) }

    package mutating func add(_ bytes: ByteView) { SHA256_Update(&context, bytes.address, bytes.count) }
    package mutating func add(_ bytes: ByteSlice) { bytes.withView { add($0) } }

    package var digest: Bytes {
        var finished = context
        var digest = Bytes(repeating: 0, count: 32)
        SHA256_Final(&digest, &finished)
        return digest
    }

    package static func of(_ bytes: ByteSlice) -> Bytes {
        var hash = SHA256()
        hash.add(bytes)
        return hash.digest
    }

    /// Each part is preceded by its length, so that no two lists of parts hash alike.
    package static func of(parts: [ByteSlice]) -> Bytes {
        var hash = SHA256()
        for part in parts {
            withUnsafeBytes(of: part.count.bigEndian) { hash.add(ByteView($0)) }
            hash.add(part)
        }
        return hash.digest
    }

    package static func of(texts: String...) -> Bytes { of(parts: texts.map { ByteSlice($0.utf8) }) }

    package static func of(_ file: OpenFile) throws -> Bytes {
        var hash = SHA256()
        try file.forEachChunk { hash.add($0) }
        return hash.digest
    }
}

/// A value that can be compared with a guess without the time taken telling anything about it.
package struct Secret: Sendable {
    private let digest: Bytes

    package init(_ bytes: ByteSlice) { digest = SHA256.of(bytes) }

    package func matches(_ guess: ByteSlice) -> Bool { CRYPTO_memcmp(digest, SHA256.of(guess), digest.count) == 0 }
}

package func hmacSHA256(_ message: ByteSlice, key: Bytes) -> Bytes {
    var code = Bytes(repeating: 0, count: 32)
    HMAC(EVP_sha256(), key, Int32(clamping: key.count), Bytes(message), message.count, &code, nil)
    return code
}
