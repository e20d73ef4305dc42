import SeedbedBase
import SeedbedCrypto
import SeedbedJSON

/// The public keys of a JWKS (RFC 7517), which may be replaced while they are in use.
final class KeySet: Sendable {
    struct Key {
        let id: JSON?
        let algorithm: JSON
        let key: PublicKey
    }

    private let keys = Locked<[Key]>([])

    var isEmpty: Bool { keys.current.isEmpty }

    /// Those that may have signed a token with this header.
    func candidates(for header: JSON) -> [Key] {
        let id: JSON? = header["kid"]
        return keys.current.filter { $0.algorithm == header["alg"] && (id == nil || $0.id == nil || $0.id == id) }
    }

    /// If the file is bad, the keys stay as they were.
    func read(fileAt path: String) throws {
        let file = try OpenFile(path)
        do {
            var reader = try JSONReader(file: { try file.read(at: $0, count: $1) })
            try replace(with: reader.value(), from: path)
        } catch let error as JSONError { throw Failure("\(path): \(error)") }
    }

    /// `source` is for the message, if the set has no usable key.
    func replace(with set: JSON, from source: String) throws {
        let usable: [Key] = (set["keys"] ?? []).elements.compactMap(Self.key)
        guard !usable.isEmpty else {
            throw Failure(
                "\(source) has no key to check signatures with. It must be a JWKS with RS256 (2048 bits or more) or ES256 keys."
            )
        }
        keys.withLock { $0 = usable }
    }

    /// Nil for a key of another kind or purpose, which a set may well hold.
    private static func key(_ jwk: JSON) -> Key? {
        func decodedMember(_ name: JSON) -> Bytes {
            jwk[name].flatMap { Bytes(base64URL: $0.utf8.prefix { $0 != "=" }) } ?? []
        }
        let algorithm: JSON = jwk["kty"] == "RSA" ? "RS256" : "ES256"
        guard jwk["use"] ?? "sig" == "sig", jwk["alg"] ?? algorithm == algorithm,
            jwk["key_ops"]?.elements.contains("verify") != false
        else { return nil }
        var key: PublicKey?
        if jwk["kty"] == "RSA" {
            key = PublicKey(modulus: decodedMember("n"), exponent: decodedMember("e")).flatMap {
                $0.bits >= 2048 ? $0 : nil
            }
        } else if jwk["kty"] == "EC", jwk["crv"] == "P-256" {
            key = PublicKey(x: decodedMember("x"), y: decodedMember("y"))
        }
        return key.map { Key(id: jwk["kid"], algorithm: algorithm, key: $0) }
    }
}
