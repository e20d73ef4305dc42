import Foundation
import SeedbedBase
import SeedbedJSON

/// Whatever answers the API's requests: the real executable, or an application inside the test's own process.
package protocol APIServer: Sendable {
    func request(
        _ method: String, _ target: String, headers: [String: String], body: String?
    ) throws -> RawClient.Answer
}

extension APIServer {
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
        return try request(method, target, headers: headers, body: body)
    }

    /// One of the metrics that have no labels, less its `seedbed_`.
    package func metric(_ name: String) throws -> Int {
        let lines = try get("/metrics", token: Sandbox.token).text.split(separator: "\n")
        guard
            let value = lines.first(where: { $0.hasPrefix("seedbed_\(name) ") })?.split(separator: " ").last.flatMap({
                Int($0)
            })
        else { throw Failure("there is no metric \(name)") }
        return value
    }

    /// Waits until the server has had time to look at its columns, and has none left to build.
    package func awaitColumns() throws {
        usleep(300_000)
        try eventually("columns", within: 120) { try metric("columns_pending_collections") == 0 }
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
