import Foundation
import SeedbedJSON
import TestSupport
import Testing

/// `--jwt-keys` with an HTTPS server on loopback.
@Suite(.sqliteOnly, .needsPyJWT) struct KeyURLTests {
    let sandbox: Sandbox
    let tokens: JSON
    let provider: Child

    init() throws {
        let scripts = "\(Sandbox.repository)/Tests/Scripts"
        sandbox = try Sandbox(["mode": "good"])
        try sandbox.setThings("[{}]", manifest: #"{"personal":true}"#)
        let script = """
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=keys \
                -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem
            /usr/bin/python3 \(scripts)/make_tokens.py
            cp keys.json served.json
            """
        tokens = try JSON(text: sandbox.shell(script, environment: Sandbox.people).output)
        let provider = try sandbox.start(["python3", "\(scripts)/serve_keys.py"])
        try eventually("the provider") { provider.output.contains("\n") }
        self.provider = provider
    }

    var fetches: [Substring] { Array(provider.output.split(separator: "\n").dropFirst()) }

    func serve(
        host: String = "127.0.0.1", path: String = "/a@b.c?d=e", trusting: String = "cert.pem"
    ) throws -> RunningServer {
        try sandbox.serve(
            "seeds", "--data", "data", "--jwt-keys", "https://\(host):\(provider.output.prefix { $0 != "\n" })\(path)",
            "--jwt-issuer", "https://issuer.test", "--jwt-audience", "web", "--jwt-audience", "app",
            environment: ["SSL_CERT_FILE": trusting])
    }

    func status(_ token: JSON, at server: RunningServer) throws -> Int {
        try server.get("/v1/me/things", token: tokens[token]?.string).status
    }

    @Test func aNewKeyWorksAtOnceAndOthersCostOneFetch() throws {
        let server = try serve()
        #expect(try status("good ES256", at: server) == 200)
        try sandbox.shell("cp rotated.json served.json")
        #expect(try server.send("POST", "/v1/me/things", "{}", token: tokens["next key"]?.string).status == 201)
        for _ in 0..<5 { #expect(try status("unknown kid", at: server) == 401) }
        #expect(try status("good RS256", at: server) == 401)
        #expect(fetches == ["/a@b.c?d=e", "/a@b.c?d=e"])
    }

    @Test func keysOutlastTheProviderAndARestart() throws {
        #expect(try status("good ES256", at: serve()) == 200)
        provider.finish(signal: SIGKILL)
        var server = try serve()
        try eventually("the failure") { server.child.errors.contains("Could not fetch the JWT keys") }
        #expect(try status("good ES256", at: server) == 200)
        server.stop()
        server = try serve(path: "/another")
        #expect(try status("good ES256", at: server) == 503)
    }

    @Test(arguments: [
        ("stall", "within 5 seconds"), ("error", "500"), ("page", "not JSON"), ("endless body", "1 MiB"),
        ("endless head", "127.0.0.1"),
        ("to http://127.0.0.1:1/", "not HTTPS"),
        ("to https://\(String(repeating: "a", count: 300))/", "no name of a host"), ("to /again", "more than 3 times"),
    ])
    func aBadAnswerLeavesTheKeys(mode: String, reason: String) throws {
        let server = try serve()
        #expect(try status("good ES256", at: server) == 200)
        try sandbox.write("mode", mode)
        try sandbox.shell("cp rotated.json served.json")
        #expect(try status("next key", at: server) == 401)
        #expect(try status("good ES256", at: server) == 200)
        try eventually("the reason: \(server.child.errors)") {
            server.child.errors.split(separator: "\n").contains {
                $0.hasPrefix("Could not fetch the JWT keys") && $0.contains(reason)
            }
        }
        try sandbox.write("mode", "to /moved")
        server.child.send(SIGHUP)
        try eventually("the new keys") { try status("next key", at: server) == 200 }
    }

    @Test(arguments: [("127.0.0.1", "keys.json"), ("localhost", "cert.pem")])
    func theCertificateIsChecked(host: String, trusted: String) throws {
        let server = try serve(host: host, trusting: trusted)
        try eventually("the refusal: \(server.child.errors)") {
            server.child.errors.contains("the certificate of \(host) is refused")
        }
        #expect(try status("good ES256", at: server) == 503 && fetches.isEmpty)
    }

    @Test func plainHTTPIsRefused() throws {
        let outcome = try sandbox.run(
            "serve", "--jwt-keys", "http://127.0.0.1:1/", "--jwt-issuer", "i", "--jwt-audience", "a")
        #expect(outcome.status == 2 && outcome.errors.contains("https://"))
    }
}
