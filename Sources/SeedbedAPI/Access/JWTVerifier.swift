import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedStore

/// Checks the JWTs (RFC 7519, RFC 8725) by which an app's own sign-in vouches for people.
package final class JWTVerifier: Sendable {
    private struct Key {
        let id: JSON?
        let algorithm: JSON
        let key: PublicKey
    }

    /// A token is often used within a moment of being signed, by a machine whose clock is a little ahead.
    private static let clockSkew: Double = 5

    private let secret: Bytes?
    private let keysPath: String?
    private let issuer: JSON?
    private let audience: JSON?
    private let keys = Locked<[Key]>([])

    package init(secret: Bytes?, keysPath: String?, issuer: String?, audience: String?) throws {
        self.secret = secret
        self.keysPath = keysPath
        self.issuer = issuer.map { JSON($0) }
        self.audience = audience.map { JSON($0) }
        try reloadKeys()
    }

    /// Reads the JWKS file (RFC 7517). If it is bad, the keys stay as they were.
    package func reloadKeys() throws {
        guard let keysPath else { return }
        let file = try OpenFile(keysPath)
        let set: JSON
        do {
            var reader = try JSONReader(file: { try file.read(at: $0, count: $1) })
            set = try reader.value()
        } catch let error as JSONError { throw Failure("\(keysPath): \(error)") }
        let usable: [Key] = (set["keys"] ?? []).elements.compactMap(Self.key)
        guard !usable.isEmpty else {
            throw Failure(
                "\(keysPath) has no key to check signatures with. It must be a JWKS with RS256 "
                    + "(2048 bits or more) or ES256 keys."
            )
        }
        keys.withLock { $0 = usable }
    }

    /// An HS256 token, for development. Nil without a secret.
    package func sign(subject: String, expiring expiry: Timestamp) -> String? {
        let parts: [JSON] = [
            ["alg": "HS256", "typ": "JWT"],
            ["iss": issuer, "aud": audience, "sub": JSON(subject), "exp": JSON(expiry.seconds)],
        ]
        let signed: String = parts.map { Bytes($0.bytes).base64URL }.joined(separator: ".")
        return secret.map { "\(signed).\(hmacSHA256(ByteSlice(signed.utf8), key: $0).base64URL)" }
    }

    package func verify(_ token: ByteSlice, now: Timestamp) throws -> Person {
        let texts: [ByteSlice] = token.split(
            separator: UInt8(ascii: "."), maxSplits: 3, omittingEmptySubsequences: false)
        let parts: [Bytes] = texts.compactMap { Bytes(base64URL: $0) }
        guard texts.count == 3, parts.count == 3, let header = try? JSON(parsing: parts[0]),
            let claims = try? JSON(parsing: parts[1])
        else { throw Failure("it is not three parts of base64url, the first two JSON.") }
        guard header["crit"] == nil else { throw Failure("it has critical extensions, and none is supported.") }
        try check(parts[2], of: token[..<texts[1].endIndex], header: header)

        func time(_ name: JSON) throws -> Double? {
            guard let value = claims[name] else { return nil }
            guard value.kind == .number else { throw Failure("its \(name.utf8.text) is not a number.") }
            return Double(value.description)
        }
        guard let expiry = try time("exp") else { throw Failure("it has no exp.") }
        guard Double(now.seconds) < expiry else { throw Failure("it has expired. Get a new one.") }
        guard try time("nbf") ?? 0 <= Double(now.seconds) + Self.clockSkew else {
            throw Failure("it is not valid yet.")
        }
        guard issuer == nil || claims["iss"] == issuer, claims["iss"]?.kind ?? .string == .string else {
            throw Failure("its iss is not the server's --jwt-issuer.")
        }
        // A token that names an audience is refused by a server that has none (RFC 7519 §4.1.3).
        guard claims["aud"] == audience || claims["aud"]?.elements.contains(where: { $0 == audience }) == true else {
            throw Failure("its aud is not the server's --jwt-audience.")
        }
        guard let subject = claims["sub"], subject.kind == .string, !subject.isEmpty else {
            throw Failure("it has no sub.")
        }
        return Person(issuer: claims["iss"]?.utf8 ?? [], subject: subject.utf8)
    }

    /// Each key is used with its own algorithm only, whatever the token asks for (RFC 8725 §3.1).
    private func check(_ signature: Bytes, of signed: ByteSlice, header: JSON) throws {
        let isGood: Bool
        if header["alg"] == "HS256", let secret {
            isGood = Secret(hmacSHA256(signed, key: secret)[...]).matches(signature[...])
        } else {
            let algorithm: JSON? = header["alg"]
            let id: JSON? = header["kid"]
            let candidates: [Key] = keys.current.filter {
                $0.algorithm == algorithm && (id == nil || $0.id == nil || $0.id == id)
            }
            guard !candidates.isEmpty else { throw Failure("the server has no key for its alg and kid.") }
            isGood = candidates.contains { $0.key.verifies(signature, of: signed) }
        }
        guard isGood else { throw Failure("its signature is wrong.") }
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
