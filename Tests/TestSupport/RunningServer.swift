import Foundation
import SeedbedBase

/// The real executable, serving on loopback.
package final class RunningServer: APIServer {
    package let child: Child
    package let port: Int
    package let usesTLS: Bool

    package init(_ child: Child) throws {
        self.child = child
        try eventually("the server to listen: \(child.errors)") { child.output.contains("\n") || !child.isRunning }
        guard let port = child.output.utf8.split(separator: 0x3A).last?.dropLast().decimal else {
            throw Failure("the server did not start: \(child.errors)")
        }
        self.port = port
        usesTLS = child.output.contains("https://")
    }

    package var url: String { "http://127.0.0.1:\(port)" }

    package func request(
        _ method: String, _ target: String, headers: [String: String], body: String?
    ) throws -> RawClient.Answer {
        try RawClient(port: port, timeout: 60, usesTLS: usesTLS).request(method, target, headers: headers, body: body)
    }

    @discardableResult
    package func stop(signal: Int32 = SIGTERM) -> Sandbox.Outcome { child.finish(signal: signal) }
}
