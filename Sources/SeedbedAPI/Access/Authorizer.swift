import SeedbedBase
import SeedbedHTTP
import SeedbedStore

/// Who sent a request.
enum Caller: Sendable {
    case nobody, reader, writer
    case person(Person)

    var mayReadPrivate: Bool {
        switch self {
        case .reader, .writer: true
        case .nobody, .person: false
        }
    }

    var person: Person? { if case .person(let person) = self { person } else { nil } }
}

/// Checks tokens.
struct Authorizer: Sendable {
    enum Role {
        /// The token is not looked at.
        case anyone
        /// No token is needed, but one that is sent must be good, since it decides what is shown.
        case known
        case reader, writer, person
    }

    private let tokens: Tokens
    private let jwtVerifier: JWTVerifier?
    private let now: @Sendable () -> Timestamp

    init(tokens: Tokens, jwtVerifier: JWTVerifier?, now: @escaping @Sendable () -> Timestamp) {
        self.tokens = tokens
        self.jwtVerifier = jwtVerifier
        self.now = now
    }

    func admit(_ request: Request, as role: Role) throws -> Caller {
        guard role != .anyone else { return .nobody }
        guard role != .person || jwtVerifier != nil else {
            throw Self.unauthorized(
                "Personal copies are off. Set SEEDBED_JWT_SECRET, or --jwt-keys with --jwt-issuer and --jwt-audience.")
        }
        guard let token = request.bearerToken else {
            guard role != .known else { return .nobody }
            let kind = role == .person ? "the person's JWT" : "the token"
            throw Self.unauthorized("Send \(kind) as Authorization: Bearer TOKEN.")
        }
        let caller: Caller = try identify(token, mayBePerson: role == .person || role == .known)
        switch (role, caller) {
        case (.known, _), (.reader, .reader), (.reader, .writer), (.writer, .writer), (.person, .person): return caller
        case (.person, _): throw Problem(403, "forbidden", "Only a person's own JWT opens /v1/me.")
        case (_, .person): throw Problem(403, "forbidden", "A person's JWT opens only /v1/me.")
        default: throw Problem(403, "forbidden", "This token may only read. Send the write token.")
        }
    }

    /// For a private collection that a request reaches through a reference.
    func admit(_ request: Request, throughReferenceTo name: String) throws {
        let caller: Caller = try admit(request, as: .known)
        guard !caller.mayReadPrivate else { return }
        let reason = "This follows a reference to \(name), which is private."
        guard caller.person == nil else {
            throw Problem(403, "forbidden", "\(reason) A person's JWT does not open it.")
        }
        throw Self.unauthorized("\(reason) Send the token as Authorization: Bearer TOKEN.")
    }

    private func identify(_ token: ByteSlice, mayBePerson: Bool) throws -> Caller {
        if let caller = tokens.caller(with: token) { return caller }
        guard let jwtVerifier, token.contains(ascii: ".") else {
            throw Self.unauthorized("The token is wrong.", isInvalid: true)
        }
        do {
            return .person(try jwtVerifier.verify(token, now: now(), mayWait: mayBePerson))
        } catch let reason as Failure {
            throw Self.unauthorized("The JWT is refused: \(reason)", isInvalid: true)
        }
    }

    private static func unauthorized(_ detail: String, isInvalid: Bool = false) -> Problem {
        Problem(
            401, "unauthorized", detail,
            headers: ["WWW-Authenticate": isInvalid ? #"Bearer error="invalid_token""# : "Bearer"])
    }
}
