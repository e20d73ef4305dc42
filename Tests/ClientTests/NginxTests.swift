import Foundation
import SeedbedClient
import TestSupport
import Testing

/// The API and the client under `/api` of a real nginx.
@Suite struct NginxTests {
    enum Site: CaseIterable {
        case shipped
        /// It takes the prefix off, compresses by itself, and caches whatever says that it may be.
        case eager
    }

    struct Stage {
        let sandbox: Sandbox
        let server: RunningServer
        let nginx: Nginx
        let client: Seedbed

        init(_ site: Site) throws {
            let records = (1...120).map { #"{"id":"r\#($0)","name":"Record number \#($0)"}"# }
            let sandbox = try Sandbox([
                "seeds/items.json": "[\(records.joined(separator: ","))]",
                "seeds/seedbed.json": #"{"collections":{"items":{"cacheSeconds":600}}}"#,
            ])
            let server = try sandbox.serve("seeds", "--ephemeral", "--base-path", "/api", "--cors", "*")
            nginx = try Nginx(in: sandbox) { port in
                guard site == .eager else {
                    return try String(contentsOfFile: "\(Sandbox.repository)/Deploy/nginx.conf", encoding: .utf8)
                        .replacing("127.0.0.1:8080", with: "127.0.0.1:\(server.port)")
                        .replacing("listen 80", with: "listen 127.0.0.1:\(port)").replacing(
                            "/var/lib/nginx/seedbed", with: "cache")
                }
                return """
                    proxy_cache_path cache keys_zone=all:1m;
                    server {
                        listen 127.0.0.1:\(port); gzip on; gzip_types *;
                        location /api/ { proxy_pass \(server.url)/; proxy_cache all; proxy_set_header Accept-Encoding ""; }
                    }
                    """
            }
            client = Seedbed(url: try #require(URL(string: "http://127.0.0.1:\(nginx.port)/api"))) { _ in Sandbox.token
            }
            self.sandbox = sandbox
            self.server = server
        }

        var items: Seedbed.Records<Item> { client.records("items", as: Item.self) }
    }

    @Test(arguments: Site.allCases) func linksLeadThroughTheProxy(site: Site) async throws {
        let stage = try Stage(site)
        #expect(try stage.nginx.pages("/api/v1/items?limit=50").map { $0.column("id").count } == [50, 50, 20])
        let created = try stage.nginx.send("POST", "/api/v1/items", #"{"id":"é ?","name":"New"}"#)
        #expect(try stage.nginx.get(#require(created.headers["location"])).json["name"] == "New")
        let index = try stage.nginx.get("/api/").json
        for (_, path) in index.members.dropFirst() { #expect(try stage.nginx.get(path.string ?? "").status == 200) }
        #expect(try stage.nginx.get(stage.nginx.get("/api/v1").column("url")[0]).column("id").count == 121)
        let url = "http://127.0.0.1:\(stage.nginx.port)/api/v1/items"
        #expect(
            try stage.sandbox.shell("curl -s -H 'Accept-Encoding: gzip' \(url) | gunzip").output.contains("number 120"))
        #expect(try stage.nginx.get("/api/v1/items").column("id").count == 121)
        var sizes: [Int] = []
        for try await page in stage.items.pages(size: 100) { sizes.append(page.count) }
        #expect(sizes == [100, 21])
    }

    @Test(arguments: Site.allCases) func whoeverHasWrittenSeesIt(site: Site) async throws {
        let stage = try Stage(site)
        let before = try stage.nginx.get("/api/v1/items/r1").text
        let old = try await stage.items.get("r1")
        _ = try await stage.items.list()
        try await stage.items.update("r1", from: old.record, to: Item(id: "r1", name: "Edited"), ifMatch: old.tag)
        #expect(try await stage.items.get("r1").record.name == "Edited")
        #expect(try await stage.items.list().first?.name == "Edited")
        #expect(try stage.nginx.get("/api/v1/items/r1").text == before, "The cache holds nothing.")
    }

    @Test(arguments: Site.allCases) func aPollWaits(site: Site) throws {
        let stage = try Stage(site)
        let since = try #require(try stage.nginx.get("/api/v1/_changes/items?since=now").json["next"]?.string)
        let poll = try RawClient(port: stage.nginx.port)
        try poll.send(
            RawClient.wellFormed("GET", "/api/v1/_changes/items?since=\(since)&wait=30", headers: [:], body: nil))
        try eventually("the poll") { try stage.server.metric("waiting_polls") == 1 }
        try stage.nginx.send("DELETE", "/api/v1/items/r2")
        #expect(try poll.read().json["deletes"] == ["r2"])
    }

    @Test(arguments: Site.allCases) func snapshotsAndLocalCopiesStayCurrent(site: Site) async throws {
        let stage = try Stage(site)
        let file = URL(filePath: "\(stage.sandbox.path)/items.sqlite")
        #expect(try await stage.client.downloadSnapshot(of: "items", to: file))
        #expect(try await !stage.client.downloadSnapshot(of: "items", to: file))

        try await stage.items.delete("r2")
        #expect(try await stage.client.downloadSnapshot(of: "items", to: file))
        #expect(try stage.sandbox.shell("sqlite3 items.sqlite 'SELECT count(*) FROM items'").output == "119\n")

        let copy = try await Seedbed.LocalCopy(of: stage.items, file: file.appendingPathExtension("copy"))
        try await copy.sync()
        try await copy.edit("r3") { $0.name = "Offline" }
        try await copy.sync()
        #expect(try stage.server.get("/v1/items/r3").json["name"] == "Offline")
    }

    @Test func theShippedSitePassesOnTagsRangesAndSlashes() throws {
        let stage = try Stage(.shipped)
        let tag = try stage.nginx.get("/api/v1").etag
        #expect(try stage.nginx.get("/api/v1", ["If-None-Match": tag]).status == 304)
        #expect(try stage.nginx.get("/api/v1/_snapshots/items", ["Range": "bytes=0-5"]).text == "SQLite")
        #expect(try stage.nginx.send("PUT", "/api/v1/items/a%2Fb", #"{"name":"Slash"}"#).json["id"] == "a/b")
    }
}
