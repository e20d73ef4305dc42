import Foundation
import SeedbedBase
import TestSupport

/// `make test-faults` sets FULL_FAULTS for the long runs; otherwise each test is short.
func scaled(_ quick: Int, _ full: Int) -> Int {
    ProcessInfo.processInfo.environment["FULL_FAULTS"] == nil ? quick : full
}

/// A query that reads every record many times over, and that no index can serve.
func slowQuery(_ number: Int) -> String {
    // A group for each record is slow even with columns.
    String(repeating: "name__ne=\(number)&", count: 20) + "group-by=name&aggregate=max:name,sum:id&limit=1"
}

func works(_ script: String) -> Bool { (try? Sandbox().shell(script).status) == 0 }

extension Sandbox {
    /// A collection `things` of generated records.
    convenience init(count: Int, record: String = #"{"name":"thing {n}"}"#) throws {
        try self.init()
        try generate(count, record)
    }

    func generate(_ count: Int, _ record: String) throws {
        try write(
            "seeds/seedbed.json", #"{"collections":{"things":{"generate":{"count":\#(count),"record":\#(record)}}}}"#)
    }

    /// Serves through a shell script, in which `$@` is the server's command.
    func serve(through script: String) throws -> RunningServer {
        let command = [
            "/bin/sh", "-ec", script, "sh", Self.executable, "serve", "seeds", "--data", "data", "--port", "0",
        ]
        return try RunningServer(start(command, environment: ["SEEDBED_TOKEN": Self.token]))
    }
}

extension RunningServer {
    /// In KiB, without the pages of mapped files. Zero under a sanitizer, whose own memory would hide the server's.
    var memory: Int {
        get throws {
            guard ProcessInfo.processInfo.environment["TEST_SANITIZER"] == nil else { return 0 }
            let status = try OpenFile("/proc/\(child.id)/status").read(at: 0, count: 8192).text
            return status.split(separator: "\n").first { $0.hasPrefix("RssAnon") }?.utf8.filter(\.isDigit).decimal
                ?? .max
        }
    }

    func count(_ query: String = "") throws -> Int? {
        try get("/v1/things?count=true&limit=1&\(query)").headers["x-total-count"]?.utf8.decimal
    }
}

/// Clients on threads of their own, each of which repeats a step until it throws or they are stopped.
final class Crowd: Sendable {
    private let group = DispatchGroup()
    private let isStopped = Locked(false)

    init(_ count: Int, port: Int, step: @escaping @Sendable (RawClient, _ client: Int, _ round: Int) throws -> Void) {
        for number in 0..<count {
            DispatchQueue(label: "client").async(group: group) { [isStopped] in
                guard let client = try? RawClient(port: port, timeout: 60) else { return }
                for round in 0... where isStopped.current || (try? step(client, number, round)) == nil { return }
            }
        }
    }

    deinit { stop() }

    func stop() {
        isStopped.withLock { $0 = true }
        group.wait()
    }
}

extension RawClient {
    func write(_ method: String, _ target: String, _ body: String? = nil) throws -> Answer {
        try request(method, target, headers: ["Authorization": "Bearer \(Sandbox.token)"], body: body)
    }
}
