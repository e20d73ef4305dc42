import CSeedbedOpenSSL
import SeedbedBase

/// An RSA or P-256 key that checks SHA-256 signatures. OpenSSL lets threads share a key that nobody changes.
package final class PublicKey: @unchecked Sendable {
    private let key: OpaquePointer
    private let isCurve: Bool

    package convenience init?(modulus: Bytes, exponent: Bytes) {
        let encoded = DER.sequence(DER.integer(modulus[...]) + DER.integer(exponent[...]))
        self.init(encoded, isCurve: false) { d2i_PublicKey(EVP_PKEY_RSA, nil, $0, $1) }
    }

    package convenience init?(x: Bytes, y: Bytes) {
        guard x.count == 32, y.count == 32 else { return nil }
        self.init(DER.sequence(DER.p256 + DER.value(3, [0, 4] + x + y)), isCurve: true) { d2i_PUBKEY(nil, $0, $1) }
    }

    private init?(
        _ encoded: Bytes, isCurve: Bool, decode: (UnsafeMutablePointer<UnsafePointer<UInt8>?>, Int) -> OpaquePointer?
    ) {
        let decoded: OpaquePointer? = encoded.withUnsafeBufferPointer { buffer in
            var cursor = buffer.baseAddress
            return decode(&cursor, buffer.count)
        }
        guard let decoded else { return nil }
        key = decoded
        self.isCurve = isCurve
    }

    deinit { EVP_PKEY_free(key) }

    package var bits: Int { Int(EVP_PKEY_get_bits(key)) }

    /// A P-256 signature is R and S side by side (RFC 7518 §3.4).
    package func verifies(_ signature: Bytes, of message: ByteSlice) -> Bool {
        guard !isCurve || signature.count == 64, let context = EVP_MD_CTX_new() else { return false }
        defer { EVP_MD_CTX_free(context) }
        let encoded = isCurve ? DER.sequence(DER.integer(signature[..<32]) + DER.integer(signature[32...])) : signature
        return EVP_DigestVerifyInit(context, nil, EVP_sha256(), nil, key) == 1
            && EVP_DigestVerify(context, encoded, encoded.count, Bytes(message), message.count) == 1
    }
}

/// The little of X.690 that turns a JWK's numbers into what OpenSSL reads.
private enum DER {
    /// The algorithm identifier of an elliptic curve key on P-256 (RFC 5480).
    static let p256: Bytes = sequence(
        value(6, [0x2A, 0x86, 0x48, 0xCE, 0x3D, 2, 1]) + value(6, [0x2A, 0x86, 0x48, 0xCE, 0x3D, 3, 1, 7]))

    static func sequence(_ content: Bytes) -> Bytes { value(0x30, content) }

    static func integer(_ unsigned: ByteSlice) -> Bytes {
        let digits = Bytes(unsigned.drop { $0 == 0 })
        // A first byte with its highest bit set would make it negative.
        let needsZero: Bool = digits.first.map { $0 >= 0x80 } ?? true
        return value(2, needsZero ? [0] + digits : digits)
    }

    static func value(_ tag: UInt8, _ content: Bytes) -> Bytes {
        var length: Bytes = []
        length.append(bigEndian: content.count)
        let digits = length.drop { $0 == 0 }
        guard content.count >= 0x80 else { return [tag, UInt8(content.count)] + content }
        return [tag, 0x80 + UInt8(digits.count)] + digits + content
    }
}
