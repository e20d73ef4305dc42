import SeedbedBase
import SeedbedJSON
import TestSupport

extension Sandbox {
    /// Serves `things.json` with this content, and with this manifest entry if there is one.
    static func serving(_ records: String, manifest: String? = nil) throws -> any APIServer {
        try Sandbox(things: records, manifest: manifest).api("seeds")
    }

    convenience init(things: String, manifest: String? = nil) throws {
        try self.init()
        try setThings(things, manifest: manifest)
    }

    func setThings(_ records: String, manifest: String? = nil, version: Int = 0) throws {
        try write("seeds/things.json", records)
        if let manifest {
            try write("seeds/seedbed.json", #"{"version":\#(version),"collections":{"things":\#(manifest)}}"#)
        }
    }
}

extension APIServer {
    func ids(_ query: String) throws -> [String] { try get("/v1/things?\(query)").column("id") }

    var things: String { get throws { try get("/v1/things").text } }
}

/// A served collection `things`, whose seeds a test changes release by release.
struct Releases {
    let sandbox: Sandbox
    let server: any APIServer

    init(_ records: String, manifest: String? = nil) throws {
        sandbox = try Sandbox(things: records, manifest: manifest)
        server = try sandbox.api("seeds", hasPeople: true)
    }

    /// Gives the plan's lines.
    @discardableResult
    func release(_ records: String, manifest: String? = nil) throws -> [String] {
        try sandbox.setThings(records, manifest: manifest)
        let answer = try server.send("POST", "/v1/_seed")
        guard answer.status == 200 else { throw Failure(answer.text) }
        return try (answer.json["collections"] ?? []).elements.flatMap {
            ($0["details"] ?? []).elements.compactMap(\.string)
        }
    }
}

extension RawClient.Answer {
    var pointers: [String] { get throws { try json["errors"]?.column("pointer") ?? [] } }
}
