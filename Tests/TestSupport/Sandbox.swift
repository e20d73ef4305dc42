import Foundation
import SeedbedBase

/// A temporary folder in which to run the real executable. It is removed when the last reference goes.
package final class Sandbox: Sendable {
    package struct Outcome: Sendable {
        package let status: Int32
        package let output: String
        package let errors: String

        package var all: String { output + errors }
    }

    package static let token = "the-write-token-for-tests"
    package static let repository = URL(filePath: #filePath + "/../../..").standardized.path

    /// The one built beside the tests, unless `TEST_EXECUTABLE` names another.
    package static let executable: String =
        ProcessInfo.processInfo.environment["TEST_EXECUTABLE"]
        ?? (Bundle.allBundles.first { $0.bundlePath.hasSuffix(".xctest") }?.bundleURL
        ?? URL(filePath: CommandLine.arguments[0]))
        .deletingLastPathComponent().appending(path: "seedbed").path

    package let path = NSTemporaryDirectory() + "seedbed-test-\(UUID().uuidString)"
    /// With `TEST_DATABASE_URL` set, these hold the writable stores, unless `SEEDBED_DATABASE_URL` is given as "".
    package let databases = TestDatabases()

    package init(_ files: [String: String] = [:]) throws {
        try FileManager.default.createDirectory(atPath: path, withIntermediateDirectories: true)
        for (name, text) in files { try write(name, text) }
    }

    deinit { try? FileManager.default.removeItem(atPath: path) }

    package func write(_ name: String, _ text: String) throws { try write(name, bytes: Bytes(text.utf8)) }

    package func write(_ name: String, bytes: Bytes) throws {
        let file = URL(filePath: "\(path)/\(name)")
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data(bytes).write(to: file)
    }

    package func bytes(_ name: String) throws -> Bytes { Bytes(try Data(contentsOf: URL(filePath: "\(path)/\(name)"))) }
    package func read(_ name: String) throws -> String { try bytes(name).text }
    package func exists(_ name: String) -> Bool { access("\(path)/\(name)", F_OK) == 0 }

    /// Runs `seedbed` to its end.
    @discardableResult
    package func run(_ arguments: String..., environment: [String: String] = [:]) throws -> Outcome {
        try start([Self.executable] + arguments, environment: environment).finish()
    }

    /// Runs a shell script to its end, with `seedbed` on its path.
    @discardableResult
    package func shell(_ script: String, environment: [String: String] = [:]) throws -> Outcome {
        try start(["/bin/sh", "-ec", script], environment: environment).finish()
    }

    /// Starts `seedbed serve` on a free port with `Sandbox.token`, and returns once it listens.
    package func serve(_ arguments: String..., environment: [String: String] = [:]) throws -> RunningServer {
        try serve(arguments, environment: environment)
    }

    package func serve(_ arguments: [String], environment: [String: String] = [:]) throws -> RunningServer {
        let environment = environment.merging(["SEEDBED_TOKEN": Self.token, "SEEDBED_PORT": "0"]) { given, _ in given }
        return try RunningServer(start([Self.executable, "serve"] + arguments, environment: environment))
    }

    package func start(_ command: [String], environment: [String: String] = [:]) throws -> Child {
        var variables = ProcessInfo.processInfo.environment.filter { !$0.key.hasPrefix("SEEDBED_") && $0.key != "PORT" }
        variables["PATH"] = "\((Self.executable as NSString).deletingLastPathComponent):\(variables["PATH"] ?? "")"
        var command = command
        if environment["SEEDBED_DATABASE_URL"] == nil, let url = try databases.url(forCommand: command) {
            (variables["SEEDBED_DATABASE_URL"], variables["SEEDBED_TOKEN"]) = (url, Self.token)
            variables["TMPDIR"] = "\(path)/.logs"
            if command.contains("--reset") { command += ["--database-url", url] }
        }
        return try Child(command, in: self, environment: variables.merging(environment) { $1 })
    }
}

/// Polls until something has happened, and throws if it never does.
package func eventually(
    _ what: @autoclosure () -> String, within seconds: Double = 30, _ test: () throws -> Bool
) throws {
    let deadline = Date() + seconds
    while try !test() {
        guard Date() < deadline else { throw Failure("gave up waiting for \(what())") }
        usleep(5000)
    }
}
