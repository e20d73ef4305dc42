import Foundation
import SeedbedBase
import TestSupport

/// A server with something for every kind of greed, and a second person who asks for little.
final class GreedyStage: Sendable {
    static let largeCount = scaled(3000, 1_000_000)

    let server: RunningServer
    let greedyPerson: String
    private let sandbox: Sandbox
    private let otherPerson: String

    init(usesTLS: Bool) throws {
        sandbox = try Sandbox()
        try sandbox.write(
            "seeds/seedbed.json",
            """
            {"collections":{
              "large":{"generate":{"count":\(Self.largeCount),"record":{"name":"thing {n}","note":"{n} of a great many"}}},
              "users":{"generate":{"count":\(scaled(1000, 30_000)),"record":{"name":"User {n}"}}},
              "lists":{"personal":true,"additionalProperties":true,"fields":{"code":{"unique":true}},"children":{"items":{}}},
              "sample":{"generate":{"count":130,"record":{"name":"{n}"}}},"games":{},"giants":{}}}
            """)
        let days = (0..<scaled(20, 300)).map { #""day-\#($0)":1"# }.joined(separator: ",")
        let scores = (0..<scaled(200, 1000)).map { #""user-\#($0)":{\#(days)}"# }.joined(separator: ",")
        try sandbox.write("seeds/games.json", #"[{"name":"a","scores":{\#(scores)}},{"name":"b"}]"#)
        try sandbox.write("seeds/giants.json", #"[{"text":"\#(String(repeating: "x", count: scaled(5, 63) << 20))"}]"#)
        // Seeded apart, so that the server's peak is that of serving.
        try sandbox.run("seed", "seeds", "--data", "data")
        try sandbox.shell(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout key -out cert")
        let tls = usesTLS ? ["--tls-cert", "cert", "--tls-key", "key"] : []
        server = try sandbox.serve(["seeds", "--data", "data", "--workers", "2"] + tls, environment: Sandbox.people)
        greedyPerson = try sandbox.person("greedy")
        otherPerson = try sandbox.person("other")
    }

    /// From the same address as the greedy client, as behind a proxy. No cached answer fits them.
    func modestRequests(_ round: Int) -> [(String, () throws -> RawClient.Answer)] {
        [
            ("readiness", { try self.server.get("/readyz") }),
            ("a small read", { try self.server.get("/v1/large/\(round)") }),
            (
                "a modest query",
                { try self.server.get("/v1/users?name__ne=\(round)&sort=-name&offset=\(round)&limit=5") }
            ),
            ("a write", { try self.server.send("POST", "/v1/users", #"{"name":"\#(round)"}"#) }),
            ("a person's write", { try self.server.send("POST", "/v1/me/lists", "{}", token: self.otherPerson) }),
        ]
    }
}
