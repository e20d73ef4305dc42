import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

extension Trait where Self == ConditionTrait {
    static var needsPostgres: Self { .enabled(if: TestDatabases.server != nil, "Run make test-postgres.") }
}

/// A PostgreSQL server of a test's own, to stop and start.
final class Cluster {
    let url: String
    private let sandbox: Sandbox

    init() throws {
        sandbox = try Sandbox()
        url = try Self.script("create", in: sandbox)
    }

    deinit { try? stop() }

    func start() throws { try Self.script("start", in: sandbox) }
    func stop() throws { try Self.script("stop", in: sandbox) }

    /// Restarts it with a certificate for localhost, and gives the file of the CA that signed that.
    func requireTLS() throws -> String {
        let outcome = try sandbox.shell(
            """
            cd cluster/data
            openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout server.key -out server.crt
            cp server.crt ../../ca.crt
            chown --reference=. server.key server.crt
            echo 'ssl = on' >> postgresql.conf
            """)
        guard outcome.status == 0 else { throw Failure(outcome.errors) }
        try stop()
        try start()
        return "\(sandbox.path)/ca.crt"
    }

    /// Runs `body` while the server and all its connections are frozen.
    func frozen(_ body: () throws -> Void) throws {
        let parent = try sandbox.read("cluster/data/postmaster.pid").prefix { $0 != "\n" }
        let children = try sandbox.shell(
            "psql '\(url)' -Atc 'SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()'")
        let ids = ([parent] + children.output.split(separator: "\n")).compactMap { Int32($0) }
        for id in ids { kill(id, SIGSTOP) }
        defer { for id in ids { kill(id, SIGCONT) } }
        try body()
    }

    @discardableResult
    private static func script(_ action: String, in sandbox: Sandbox) throws -> String {
        let outcome = try sandbox.start([
            "\(Sandbox.repository)/Scripts/postgres.sh", action, "\(sandbox.path)/cluster",
        ]).finish()
        guard outcome.status == 0 else { throw Failure(outcome.errors) }
        return outcome.output.trimmingCharacters(in: .newlines)
    }
}

/// Threads that each repeat a step until they are stopped. A step that throws fails the test.
final class Repeaters: Sendable {
    private let group = DispatchGroup()
    private let state = Locked<(isStopped: Bool, errors: [String])>((false, []))

    init(_ count: Int, step: @escaping @Sendable (_ thread: Int, _ round: Int) throws -> Void) {
        for number in 0..<count {
            group.enter()
            Thread.detachNewThread { [state, group] in
                defer { group.leave() }
                do {
                    for round in 0... {
                        if state.current.isStopped { return }
                        try step(number, round)
                    }
                } catch {
                    state.withLock { $0.errors.append("\(error)") }
                }
            }
        }
    }

    deinit { state.withLock { $0.isStopped = true } }

    func stop() {
        state.withLock { $0.isStopped = true }
        group.wait()
        #expect(state.current.errors == [])
    }
}

extension Sandbox {
    static let writer = ["Authorization": "Bearer \(token)"]

    /// Starts servers all at once, and returns when they all listen.
    func replicas(_ count: Int, _ arguments: String..., environment: [String: String] = [:]) throws -> [RunningServer] {
        let environment = environment.merging(["SEEDBED_TOKEN": Self.token, "TMPDIR": path]) { given, _ in given }
        return try (0..<count).map { _ in
            try start([Self.executable, "serve", "--port", "0"] + arguments, environment: environment)
        }.map(RunningServer.init)
    }
}
