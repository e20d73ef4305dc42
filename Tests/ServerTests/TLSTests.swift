import Foundation
import SeedbedBase
import SeedbedServer
import TestSupport
import Testing

/// Checks TLS against the `openssl` and `curl` commands.
@Suite final class TLSTests {
    private let sandbox: Sandbox
    var folder: String { sandbox.path }

    init() throws {
        sandbox = try Sandbox()
        try certify("root")
        try certify("middle", "-CA root.pem -CAkey root.key")
        try certify("leaf", "-CA middle.pem -CAkey middle.key -addext subjectAltName=IP:127.0.0.1")
        try run("cat middle.pem >> leaf.pem")
    }

    @discardableResult func run(_ script: String) throws -> String {
        try sandbox.shell("set +e; { \(script); } 2>&1").output
    }

    func certify(_ name: String, _ options: String = "") throws {
        try run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=\(name) "
                + "-keyout \(name).key -out \(name).pem \(options)")
    }

    func context(_ certificate: String = "leaf.pem", _ key: String = "leaf.key") throws -> TLSContext {
        try TLSContext(certificatePath: "\(folder)/\(certificate)", keyPath: "\(folder)/\(key)")
    }

    func handshake(_ fixture: Fixture, _ options: String = "", requests: String = "") throws -> String {
        try (requests + get("/", "Connection: close\r\n")).write(
            toFile: folder + "/requests", atomically: false, encoding: .utf8)
        return try run("openssl s_client -connect \(fixture.listener.authority) -ign_eof \(options) < requests")
    }

    @Test(arguments: pollers) func largeBodiesGoBothWaysUnderAChain(portable: Bool) throws {
        let tls = try context()
        let fixture = try Fixture(portable: portable) { $0.tls = tls }
        try Data(Fixture.large).write(to: URL(fileURLWithPath: folder + "/large"))
        let curl = "curl -sS -m 20 --noproxy '*' --cacert root.pem https://\(fixture.listener.authority)"
        for request in ["/large", "/file", "/echo --data-binary @large"] {
            #expect(try run("\(curl)\(request) | cmp - large") == "")
        }
        let output = try handshake(fixture, "-quiet", requests: String(repeating: get("/later") + get("/"), count: 900))
        #expect(output.components(separatedBy: "200 OK").count == 1802)
    }

    @Test(arguments: ["-tls1_2", "-tls1_3"]) func sessionsResume(version: String) throws {
        let tls = try context()
        let fixture = try Fixture { $0.tls = tls }
        let first = try handshake(fixture, "\(version) -alpn h2,http/1.1 -sess_out session")
        #expect(first.contains("ALPN protocol: http/1.1"))
        #expect(!first.contains("unexpected eof"))
        #expect(try handshake(fixture, "\(version) -sess_in session").contains("Reused,"))
        #expect(try handshake(fixture, "-tls1_1 -cipher DEFAULT@SECLEVEL=0").contains("alert protocol version"))
    }

    @Test func aFailedReloadKeepsTheOldPair() throws {
        let tls = try context()
        let fixture = try Fixture { $0.tls = tls }
        try certify("renewed")
        try run("cp renewed.pem leaf.pem")
        #expect(throws: Failure.self) { try tls.reload() }
        #expect(try handshake(fixture).contains("leaf"))
        try run("cp renewed.key leaf.key")
        try tls.reload()
        #expect(try handshake(fixture).contains("renewed"))
    }

    @Test func aBadPairNamesTheCause() throws {
        try run("openssl pkey -in leaf.key -aes128 -passout pass:secret -out locked.key")
        for (certificate, key, cause) in [
            ("leaf.pem", "root.key", "does not match"), ("leaf.pem", "locked.key", "is encrypted"),
            ("leaf.pem", "none", "No such file"), ("leaf.pem", "leaf.pem", "--tls-key"),
            ("leaf.key", "leaf.key", "--tls-cert"),
        ] {
            let failure = #expect(throws: Failure.self) { try context(certificate, key) }
            #expect(failure?.description.contains(cause) == true)
        }
    }

    @Test func aSlowHandshakeTakesNoTimeFromTheFirstRequest() throws {
        let tls = try context()
        let fixture = try Fixture(portable: false) { ($0.tls, $0.limits.head) = (tls, 4) }
        let client = try fixture.connect()
        usleep(1_500_000)
        let start = ContinuousClock.now
        try client.startTLS()
        #expect(try client.read().status == 408)
        #expect(start.duration(to: .now) > .seconds(3.9))
    }

    @Test(arguments: pollers) func anUnfinishedHandshakeIsDropped(portable: Bool) throws {
        let tls = try context()
        let fixture = try Fixture(portable: portable) { ($0.tls, $0.limits.head) = (tls, 0.2) }
        let client = try fixture.connect()
        try client.send([0x16, 3, 1])
        #expect(try client.readToEnd().isEmpty)
    }
}
