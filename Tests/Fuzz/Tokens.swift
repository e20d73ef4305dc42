import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedCrypto

private let secret = Bytes(repeating: 0x73, count: 32)
private let now = Timestamp(seconds: 1000)
/// The point is the generator of P-256.
private let keys = """
    {"keys":[{"kty":"RSA","kid":"r","use":"sig","alg":"RS256","n":"\(Bytes(repeating: 0xC5, count: 256).base64URL)","e":"AQAB"},\
    {"kty":"EC","crv":"P-256","key_ops":["verify"],"x":"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY",\
    "y":"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"}]}
    """
private let claims = #"{"iss":"i","aud":["a"],"sub":"s","exp":2000.5,"nbf":1}"#
private let joseWords =
    jsonWords + #""alg": "kid": "crit": "none" "HS256" "RS256" "ES256" "aud": "exp": "kty": "EC" "RSA" ="#
private let usual = Result { try jwtVerifier(keys: Bytes(keys.utf8)) }

private func jwtVerifier(keys: Bytes) throws -> JWTVerifier {
    let path = "keys-\(getpid()).json"
    try Data(keys).write(to: URL(filePath: path))
    defer { unlink(path) }
    return try JWTVerifier(secret: secret, keys: .file(path: path), issuer: "i", audiences: ["a"])
}

private func token(_ parts: Bytes...) -> ByteSlice { ByteSlice(parts.map(\.base64URL).joined(separator: ".").utf8) }

extension Target {
    /// A header, claims and a signature, a line each. They are also signed properly, to reach the checks behind that.
    static let jwt = Target(
        starts: [("HS256", 32), ("RS256", 256), ("ES256", 64)].map {
            Bytes(#"{"alg":"\#($0)","kid":"r"}\#n\#(claims)\#n"#.utf8) + Bytes(repeating: 0x41, count: $1)
        }, words: joseWords
    ) { input in
        let (parts, jwtVerifier) = (input.lines(3), try usual.get())
        let signature = hmacSHA256(token(parts[0], parts[1]), key: secret)
        _ = try? jwtVerifier.verify(token(parts[0], parts[1], signature), now: now)
        for forged in [input[...], token(parts[0], parts[1], parts[2])] where parts[2] != signature {
            check((try? jwtVerifier.verify(forged, now: now)) == nil, "a forged token is refused")
        }
    }

    static let jwks = Target(starts: texts(keys), words: joseWords) { input in
        do {
            let jwtVerifier = try jwtVerifier(keys: input)
            for (algorithm, size) in [("RS256", 256), ("ES256", 64)] {
                let header = Bytes(#"{"alg":"\#(algorithm)"}"#.utf8)
                let forged = token(header, Bytes(claims.utf8), Bytes(repeating: 0x41, count: size))
                check((try? jwtVerifier.verify(forged, now: now)) == nil, "a forged token is refused")
            }
        } catch is Failure {}
    }
}
