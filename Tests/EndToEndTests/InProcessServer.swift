import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedSeeding
import TestSupport

/// An `Application` in the test's own process, asked with no socket. It stops when the last reference goes.
final class InProcessServer: APIServer {
    let application: Application
    private let sandbox: Sandbox

    /// Serves a folder of the sandbox, or the bundled seeds.
    init(
        in sandbox: Sandbox, seeds: String?, environment: Environment = .silent,
        configure: (inout Application.Configuration) throws -> Void = { _ in }
    ) throws {
        var configuration = Application.Configuration()
        configuration.stores.seeds = try SeedFolder(
            path: seeds.map { "\(sandbox.path)/\($0)" } ?? "\(Sandbox.repository)/Seeds")
        configuration.writeTokens = .given(Bytes(Sandbox.token.utf8))
        configuration.workers = 2
        try configure(&configuration)
        self.sandbox = sandbox
        application = try Application(
            starting: configuration, in: DataFolder(path: "\(sandbox.path)/data", environment: environment))
    }

    deinit { application.stop() }

    func request(
        _ method: String, _ target: String, headers: [String: String], body: String?
    ) throws -> RawClient.Answer {
        let response = try respond(to: Bytes(RawClient.wellFormed(method, target, headers: headers, body: body).utf8))
        return RawClient.Answer(
            status: response.status, fields: response.headers.wire.text.components(separatedBy: "\r\n"),
            body: try response.body.bytes)
    }

    private func respond(to text: Bytes) throws -> Response {
        var parser = RequestParser()
        do {
            try text.withView { view in
                var rest = view
                while try parser.next(&rest) == .head {}
            }
        } catch let problem as Problem {
            return problem.response
        }
        return try application.respond(to: parser.request)
    }
}

extension Sandbox {
    /// Serves a folder, or the bundled seeds, for a test that needs nothing but answers. That is done in-process, unless
    /// the tests have been pointed at an executable or a database.
    func api(_ seeds: String? = nil, allowsReset: Bool = false, hasPeople: Bool = false) throws -> any APIServer {
        guard ProcessInfo.processInfo.environment["TEST_EXECUTABLE"] == nil, TestDatabases.server == nil else {
            let arguments = (seeds.map { [$0] } ?? []) + ["--data", "data"] + (allowsReset ? ["--allow-reset"] : [])
            return try serve(arguments, environment: hasPeople ? Self.people : [:])
        }
        return try InProcessServer(in: self, seeds: seeds) { configuration in
            configuration.allowsReset = allowsReset
            if hasPeople { configuration.jwtVerifier = try JWTVerifier.forTests() }
        }
    }
}

extension JWTVerifier {
    /// With the secret of `Sandbox.people`.
    static func forTests() throws -> JWTVerifier {
        let secret = Sandbox.people["SEEDBED_JWT_SECRET"].map { Bytes($0.utf8) }
        return try JWTVerifier(secret: secret, keys: nil, issuer: nil, audiences: [])
    }
}
