import Foundation
import SeedbedBase

/// Fresh databases on the PostgreSQL server that `TEST_DATABASE_URL` names. They are dropped with the last reference.
package final class TestDatabases: Sendable {
    package static let server: String? = ProcessInfo.processInfo.environment["TEST_DATABASE_URL"]

    private let names = Locked<[String: String]>([:])

    deinit { for name in names.current.values { try? Self.run("DROP DATABASE \(name) WITH (FORCE)") } }

    /// The URL of the database that stands in for a data folder.
    package func url(for folder: String = "") throws -> String {
        guard var url = Self.server.flatMap(URLComponents.init) else { throw Failure("TEST_DATABASE_URL is not set.") }
        url.path = try names.withLock { names in
            let name: String = names[folder] ?? "test_\(UInt64.random(in: 0 ... .max))"
            if names[folder] == nil { try Self.run("CREATE DATABASE \(name)") }
            names[folder] = name
            return "/\(name)"
        }
        return url.string ?? ""
    }

    /// The URL for a command that would otherwise keep a writable store in a data folder.
    func url(forCommand words: [String]) throws -> String? {
        guard Self.server != nil, words.first == Sandbox.executable, !words.contains("--ephemeral"),
            ["serve", "seed", "pull", "backup", "restore"].contains(words.dropFirst().first),
            !words.contains("--database-url")
        else { return nil }
        return try url(for: words.drop { $0 != "--data" }.dropFirst().first ?? "")
    }

    private static func run(_ statement: String) throws {
        let outcome = try Sandbox().start(["psql", server ?? "", "--command", statement]).finish()
        guard outcome.status == 0 else { throw Failure(outcome.errors) }
    }
}
