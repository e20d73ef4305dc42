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

extension RawClient.Answer {
    var pointers: [String] { get throws { try json["errors"]?.column("pointer") ?? [] } }
}
