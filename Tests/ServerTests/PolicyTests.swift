import Foundation
import SeedbedBase
import SeedbedHTTP
import TestSupport
import Testing

@testable import SeedbedServer

@Suite struct PolicyTests {
    @Test func namesThatAWebPageCouldOwnAreRefused() throws {
        let fixture = try Fixture { $0.allowedHosts = ["API.example.com"] }
        let client = try fixture.connect()
        for host in [
            "localhost.", "10.0.2.2:80", "[::ffff:1.2.3.4]:80", "db", "a.LOCAL", "a.test", "api.example.com:1",
        ] {
            #expect(try client.request("GET", "/", headers: ["Host": host]).status == 200, "\(host)")
        }
        for host in ["example.com", "127.0.0.1.example.com", "a.test.example.com.", "a.contest"] {
            #expect(try client.request("POST", "/", headers: ["Host": host], body: "a").status == 421, "\(host)")
        }
        #expect(try client.request("GET", "http://example.com/").status == 421)
    }

    @Test(arguments: [([], nil, 200), (["*"], "*", 204), (["http://a"], "http://a", 204), (["http://b"], nil, 403)])
    func onlyNamedOriginsMayRead(origins: [String], granted: String?, preflight: Int) throws {
        let fixture = try Fixture { $0.corsOrigins = origins }
        let client = try fixture.connect()
        let headers = ["Origin": "http://a", "Access-Control-Request-Method": "PUT"]
        let answer = try client.request("GET", "/", headers: headers)
        #expect(answer.headers["access-control-allow-origin"] == granted)
        #expect(answer.headers["vary"] == (origins.isEmpty ? nil : "Accept-Encoding, Origin"))
        #expect(try client.request("OPTIONS", "/", headers: headers).status == preflight)
    }

    @Test func everyAnswerHasAnIdAndIsCounted() throws {
        let fixture = try Fixture()
        let client = try fixture.connect()
        let ids = try ["mine-1", "a\"b", ""].compactMap {
            try client.request("GET", "/", headers: ["X-Request-Id": $0]).headers["x-request-id"]
        }
        #expect(ids.first == "mine-1")
        #expect(Set(ids).count == 3)
        #expect(!ids.contains("a\"b"))
        #expect(fixture.shows("seedbed_http_requests_total{status=\"200\"} 3"))
        #expect(fixture.shows("seedbed_http_request_duration_seconds_bucket{le=\"+Inf\"} 3"))
    }

    @Test(arguments: ["/a\"\\é?token=x": "/a%22%5C%C3%A9", "/v1/%6De/7%": "/v1/me", "/v1/menus": "/v1/menus"])
    func theLogIsJSONWithoutSecrets(target: String, path: String) throws {
        let output = Locked("")
        let log = AccessLog(unloggedPrefixes: ["/v1/me"]) { line in output.withLock { $0 += line } }
        #expect(log.record(try parse(get(target)), id: "1", status: 200, bytes: 2, seconds: 0.00001))
        log.finish()
        let line = try JSONSerialization.jsonObject(with: Data(output.current.utf8)) as? [String: Any]
        #expect(line?["path"] as? String == path)
        #expect(line?.keys.sorted() == ["bytes", "duration", "id", "method", "path", "status", "time"])
    }

    @Test func aBlockedLogDropsLines() throws {
        let gate = DispatchGroup()
        gate.enter()
        defer { gate.leave() }
        let log = AccessLog(unloggedPrefixes: []) { _ in gate.wait() }
        let (request, id) = (try parse(get("/")), String(repeating: "a", count: AccessLog.capacity))
        #expect((0..<3).contains { _ in !log.record(request, id: id, status: 200, bytes: 0, seconds: 0) })
    }

    @Test func aListenerThatCannotBindNamesTheFlag() throws {
        let taken = try Listener(host: "localhost", port: 0)
        #expect(taken.isLoopback)
        #expect(taken.authority == "localhost:\(taken.port)")
        for (host, port, flag) in [
            ("127.0.0.1", taken.port, "--port"), ("::1", 70_000, "--port"), ("a b", 0, "--host"),
        ] {
            let failure = #expect(throws: Failure.self) { try Listener(host: host, port: port) }
            #expect(failure?.description.contains(flag) == true)
        }
        withExtendedLifetime(taken) {}
    }

    @Test(.enabled(if: (try? Listener(host: "::1", port: 0)) != nil)) func version6AddressesAreServed() throws {
        let fixture = try Fixture(host: "[::1]")
        #expect(fixture.listener.isLoopback)
        #expect(fixture.listener.authority == "[::1]:\(fixture.listener.port)")
        #expect(try RawClient(port: fixture.listener.port, host: "::1").request("GET", "/").status == 200)
    }

    @Test func aSignalReachesItsHandler() {
        let arrived = DispatchSemaphore(value: 0)
        let handler = SignalHandler(SIGUSR2) { arrived.signal() }
        defer { withExtendedLifetime(handler) {} }
        kill(getpid(), SIGUSR2)
        #expect(arrived.wait(timeout: .now() + 10) == .success)
    }
}
