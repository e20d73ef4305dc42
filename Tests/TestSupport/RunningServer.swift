import Foundation
import SeedbedBase
import SeedbedJSON

/// The real executable, serving on loopback.
package final class RunningServer: Sendable {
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

    /// A read, with no token unless one is given.
    package func get(
        _ target: String, _ headers: [String: String] = [:], token: String? = nil
    ) throws -> RawClient.Answer {
        try send("GET", target, nil, headers, token: token)
    }

    /// A request, with the write token unless told otherwise.
    @discardableResult
    package func send(
        _ method: String, _ target: String, _ body: String? = nil, _ headers: [String: String] = [:],
        token: String? = Sandbox.token
    ) throws -> RawClient.Answer {
        var headers = headers
        if let token { headers["Authorization"] = "Bearer \(token)" }
        return try RawClient(port: port, timeout: 60, usesTLS: usesTLS)
            .request(method, target, headers: headers, body: body)
    }

    /// Each page of a list, following its `Link` headers.
    package func pages(_ target: String, token: String? = nil) throws -> [JSON] {
        var (pages, next): ([JSON], String?) = ([], target)
        while let answer = try next.map({ try get($0, token: token) }) {
            guard answer.status == 200, pages.count < 10_000 else { throw Failure("\(next ?? ""): \(answer.text)") }
            pages.append(try answer.json)
            next = answer.next
        }
        return pages
    }

    @discardableResult
    package func stop(signal: Int32 = SIGTERM) -> Sandbox.Outcome { child.finish(signal: signal) }
}

extension RawClient.Answer {
    package var json: JSON { get throws { try JSON(parsing: body) } }
    /// A problem document's code.
    package var code: String? { try? json["code"]?.string }
    package var etag: String { headers["etag"] ?? "" }
    package var next: String? { headers["link"].map { String($0.dropFirst().prefix { $0 != ">" }) } }

    /// One member of each record in a list, as plain text.
    package func column(_ key: JSON) throws -> [String] { try json.column(key) }
}

extension JSON {
    package init(text: String) throws { try self.init(parsing: Bytes(text.utf8)) }

    package func column(_ key: JSON) -> [String] { elements.map { $0[key]?.utf8.text ?? "" } }
}
