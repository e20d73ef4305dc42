import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

/// Checks the JWTs (RFC 7519, RFC 8725) by which an app's own sign-in vouches for people.
package final class JWTVerifier: Sendable {
    /// No key fits a token, but one that does may be on its way.
    struct KeyMayCome: Error { let fetcher: KeyFetcher }

    /// Where the public keys come from.
    package enum KeySource: Sendable {
        case file(path: String)
        case url(URL)
    }

    /// A token is often used within a moment of being signed, by a machine whose clock is a little ahead.
    private static let clockSkew: Double = 5

    /// Nil unless the keys come from a URL.
    let fetcher: KeyFetcher?
    private let secret: Bytes?
    private let keySource: KeySource?
    private let issuer: JSON?
    private let audiences: [JSON]
    private let keys = KeySet()

    package init(secret: Bytes?, keys source: KeySource?, issuer: String?, audiences: [String]) throws {
        self.secret = secret
        self.issuer = issuer.map { JSON($0) }
        self.audiences = audiences.map { JSON($0) }
        keySource = source
        fetcher = if case .url(let url) = source { KeyFetcher(url, into: keys) } else { nil }
        if fetcher == nil { try reloadKeys() }
    }

    /// If the new keys are bad, or cannot be had, they stay as they were.
    package func reloadKeys() throws {
        if case .file(let path) = keySource { try keys.read(fileAt: path) }
        try fetcher?.fetch()
    }

    /// An HS256 token, for development. Nil without a secret.
    package func sign(subject: String, expiring expiry: Timestamp) -> String? {
        let parts: [JSON] = [
            ["alg": "HS256", "typ": "JWT"],
            ["iss": issuer, "aud": audiences.first, "sub": JSON(subject), "exp": JSON(expiry.seconds)],
        ]
        let signed: String = parts.map { Bytes($0.bytes).base64URL }.joined(separator: ".")
        return secret.map { "\(signed).\(hmacSHA256(ByteSlice(signed.utf8), key: $0).base64URL)" }
    }

    /// Only one that `mayWait` has the keys fetched, and throws `KeyMayCome`.
    package func verify(_ token: ByteSlice, now: Timestamp, mayWait: Bool = false) throws -> Person {
        let texts: [ByteSlice] = token.split(
            separator: UInt8(ascii: "."), maxSplits: 3, omittingEmptySubsequences: false)
        let parts: [Bytes] = texts.compactMap { Bytes(base64URL: $0) }
        guard texts.count == 3, parts.count == 3, let header = try? JSON(parsing: parts[0]),
            let claims = try? JSON(parsing: parts[1])
        else { throw Failure("it is not three parts of base64url, the first two JSON.") }
        guard header["crit"] == nil else { throw Failure("it has critical extensions, and none is supported.") }
        try check(parts[2], of: token[..<texts[1].endIndex], header: header, fetcher: mayWait ? fetcher : nil)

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
        guard (claims["iss"] ?? "").kind == .string else { throw Failure("its iss is not a string.") }
        guard issuer == nil || claims["iss"] == issuer else {
            throw Failure("its iss is not the server's --jwt-issuer.")
        }
        try checkAudience(of: claims)
        guard let subject = claims["sub"], subject.kind == .string, !subject.isEmpty else {
            throw Failure("it has no sub.")
        }
        return Person(issuer: claims["iss"]?.utf8 ?? [], subject: subject.utf8)
    }

    /// A token that names an audience is refused by a server that has none (RFC 7519 §4.1.3).
    private func checkAudience(of claims: JSON) throws {
        guard let named = claims["aud"] else {
            // Amazon Cognito's access tokens name their app in this way.
            let namesOurClient: Bool = claims["client_id"].map(audiences.contains) ?? false
            if audiences.isEmpty || namesOurClient { return }
            throw Failure("it has no aud, and no client_id that is the server's --jwt-audience.")
        }
        guard audiences.contains(named) || named.elements.contains(where: audiences.contains) else {
            throw Failure("its aud is not the server's --jwt-audience.")
        }
    }

    /// Each key is used with its own algorithm only, whatever the token asks for (RFC 8725 §3.1).
    private func check(_ signature: Bytes, of signed: ByteSlice, header: JSON, fetcher: KeyFetcher?) throws {
        let isGood: Bool
        if header["alg"] == "HS256", let secret {
            isGood = Secret(hmacSHA256(signed, key: secret)[...]).matches(signature[...])
        } else {
            let candidates: [KeySet.Key] = keys.candidates(for: header)
            isGood = candidates.contains { $0.key.verifies(signature, of: signed) }
            let isKeyKnown: Bool = isGood || candidates.contains { $0.id != nil && $0.id == header["kid"] }
            if !isKeyKnown, ["RS256", "ES256"].contains(header["alg"]), let fetcher {
                if fetcher.noteUnknownKey() { throw KeyMayCome(fetcher: fetcher) }
                // A 401 would have an app sign its user out.
                if keys.isEmpty { throw Problem.keysUnavailable }
            }
            guard !candidates.isEmpty else { throw Failure("the server has no key for its alg and kid.") }
        }
        guard isGood else { throw Failure("its signature is wrong.") }
    }
}
