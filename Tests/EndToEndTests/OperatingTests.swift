import Foundation
import TestSupport
import Testing

@Suite struct OperatingTests {
    let sandbox: Sandbox

    init() throws {
        sandbox = try Sandbox(things: #"[{"id":1,"n":1},{"id":2,"n":2}]"#, manifest: #"{"personal":true}"#)
    }

    @Test func tokensRotateAndABadFileChangesNothing() throws {
        let (old, new, reader) = ("the-old-write-token", "the-new-write-token", "the-token-for-reading")
        try sandbox.write("write", old)
        try sandbox.write("read", reader)
        let server = try sandbox.serve(
            "seeds",
            environment: ["SEEDBED_TOKEN": "", "SEEDBED_TOKEN_FILE": "write", "SEEDBED_READ_TOKEN_FILE": "read"])
        var reloads = 0
        func statuses(after text: String) throws -> [Int] {
            try sandbox.write("write", text)
            server.child.send(SIGHUP)
            reloads += 1
            try eventually("the reload") { server.child.errors.ranges(of: " the tokens").count == reloads }
            return try [old, new, reader, "#\(old)"].map {
                try server.send("POST", "/v1/things", "{}", token: $0).status
            }
        }
        #expect(try statuses(after: "\u{FEFF}\(old)\r\n\r\n \(new) \r\n") == [201, 201, 403, 401])
        for bad in ["", "\(new)\nshort", "\(new)\n\(reader)", "# none"] {
            #expect(try statuses(after: bad) == [201, 201, 403, 401])
        }
        #expect(try statuses(after: "#\(old)\n\(new) # for scripts\n") == [401, 201, 403, 401])
        let log = server.stop().errors
        #expect(log.contains("write, line 2") && !log.contains(new))
    }

    @Test(arguments: ["", "/a/b"]) func linksCarryTheBasePath(prefix: String) throws {
        let server = try sandbox.serve("seeds", "--base-path", "a/b/", "--access-log", environment: Sandbox.people)
        #expect(try server.get("\(prefix)/v1/things?limit=1").next?.hasPrefix("/a/b/v1/things?") == true)
        #expect(try server.send("PUT", "\(prefix)/v1/things/3", "{}").headers["location"] == "/a/b/v1/things/3")
        #expect(try server.get("\(prefix)/").json["collections"] == "/a/b/v1")
        #expect(try server.get("\(prefix)/v1").column("url") == ["/a/b/v1/things"])
        #expect(try server.get("\(prefix)/openapi.yaml").text.contains(/servers:\s+- url: "?\/a\/b/))
        #expect(try server.get("\(prefix)/things").text.contains("Did you mean /a/b/v1/things?"))
        #expect(try server.get("/a/v1/things").status == 404)
        #expect(try server.get("\(prefix)/v1/me/things/hidden").status == 401)
        #expect(!server.stop().errors.contains("hidden"))
    }

    @Test(arguments: ["/v1/x", "/a b", "/../a", "https://example.com/api"]) func anUnfitBasePathIsRefused(
        path: String
    ) throws {
        #expect(try sandbox.run("serve", "seeds", "--base-path", path).status == 2)
    }

    @Test func anIdleConnectionIsClosedInTime() throws {
        let server = try sandbox.serve("seeds", environment: ["SEEDBED_IDLE_TIMEOUT": "1"])
        let client = try RawClient(port: server.port, timeout: 30)
        #expect(try client.request("GET", "/healthz").status == 200)
        try eventually("the close") { try server.metric("http_connections_open") == 1 }
        #expect(throws: (any Error).self) { try client.request("GET", "/healthz") }
    }

    @Test func aPageMaySendHeadersOfItsOwn() throws {
        let server = try sandbox.serve("seeds", "--cors", "https://app.test")
        let asked = [
            "Origin": "https://app.test", "Access-Control-Request-Method": "GET",
            "access-control-request-headers": "cache-control,traceparent",
        ]
        let answer = try server.send("OPTIONS", "/v1/things", nil, asked, token: nil)
        #expect(answer.headers["access-control-allow-headers"]?.hasSuffix(", cache-control,traceparent") == true)
    }

    @Test func onlyReadsOfRecordsMissTheCache() throws {
        let server = try sandbox.api("seeds")
        for path in ["/healthz", "/readyz", "/v1/things"] { _ = try server.get(path) }
        #expect(try server.metric("cache_misses_total") == 1)
        for key in 1...3 { #expect(try server.get("/v1/things?cache-key=\(key)").column("n") == ["1", "2"]) }
        #expect(try server.metric("cache_hits_total") == 2)
    }

    @Test func anUpgradeOverHTTPIsLogged() throws {
        let server = try sandbox.serve("seeds")
        try sandbox.setThings(#"[{"id":1,"n":5},{"id":2,"n":2}]"#)
        try server.send("POST", "/v1/_seed?dry-run=true")
        #expect(!server.child.errors.contains("1 updated"))
        try server.send("POST", "/v1/_seed")
        #expect(server.child.errors.contains("1 updated"), "\(server.child.errors)")
    }

    @Test(.sqliteOnly) func standardOutputGetsTheFileAndNothingElse() throws {
        let script = """
            mkdir scratch; export TMPDIR=$PWD/scratch
            seedbed seed seeds --data data > /dev/null
            seedbed export data --format csv -o - | tail -n 1
            seedbed export data --format sqlite -o - | cat > export.db; sqlite3 export.db 'SELECT sum(n) FROM things'
            seedbed backup --data data -o - | cat > backup.db; seedbed restore backup.db --data other > /dev/null
            seedbed export other --format json -o - | tr -d ' \\n'
            ls -A scratch; test ! -e ./-; ! seedbed build seeds -o -
            """
        let outcome = try sandbox.shell(script)
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(outcome.output == "2,2\r\n3\n" + #"{"things":[{"id":1,"n":1},{"id":2,"n":2}]}"#)
    }
}
