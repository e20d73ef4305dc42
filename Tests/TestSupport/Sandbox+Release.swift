import SeedbedBase
import SeedbedJSON

extension Sandbox {
    package static let people = ["SEEDBED_JWT_SECRET": "a-secret-of-thirty-two-characters"]

    /// A sandbox that holds what version 1.0.0 stored.
    package static func firstRelease() throws -> Sandbox {
        let sandbox = try Sandbox()
        let outcome = try sandbox.shell("cp -R '\(repository)/Tests/Fixtures/1.0.0/.' .; tar -xzf stores.tar.gz")
        guard outcome.status == 0 else { throw Failure(outcome.errors) }
        return sandbox
    }

    /// A JWT for a server that was started with `people`.
    package func person(_ subject: String) throws -> String {
        String(try run("token", subject, environment: Self.people).output.dropLast())
    }

    /// The targets in a file of saved answers that the server answers differently, each with its answer.
    package func differences(of server: RunningServer, from file: String) throws -> [String] {
        let person = try person("one")
        return try JSON(parsing: bytes(file)).members.compactMap { target, saved in
            let target = target.utf8.text
            let answer = try server.get(target, token: target.hasPrefix("/v1/me") ? person : Self.token)
            return answer.body[...] == saved.utf8 ? nil : "\(target): \(answer.text)"
        }
    }
}
