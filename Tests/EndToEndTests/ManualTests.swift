import Foundation
import TestSupport
import Testing

/// Runs the `sh` blocks of each page in order, in one shell, and expects the `text` block that follows one as its output.
@Suite struct ManualTests {
    /// It downloads its data, and so runs only where it is asked for.
    static let guides = ProcessInfo.processInfo.environment["TEST_DOWNLOADS"] == nil ? [] : ["docs/travel-app.md"]

    @Test(
        .sqliteOnly,
        arguments: [
            "tutorial", "seeds", "layouts", "csv", "manifest", "api", "queries", "languages", "references",
            "suggestions", "places",
            "upgrades", "identity", "releases", "sync",
            "personal",
            "command-line", "bulk-writes", "proxy", "deployment",
        ]
        .map { "docs/\($0).md" }
            + ["README.md"] + guides)
    func commandsGiveWhatThePageSays(page: String) throws { try run(Self.text(of: page), in: Sandbox()) }

    @Test(.enabled(if: TestDatabases.server != nil)) func commandsOnPostgreSQLGiveWhatThePageSays() throws {
        let sandbox = try Sandbox()
        let (first, second) = try (sandbox.databases.url(for: "first"), sandbox.databases.url(for: "second"))
        try sandbox.shell("seedbed seed --data seedbed-data/Seeds")
        let text = try Self.text(of: "docs/postgres.md").replacing(/(?m)^swift build.*$/, with: "")
            .replacing(".build/release/", with: "").replacing(/postgres:\/\/[^']+/, with: first).replacing(
                "$URL", with: second
            )
            .replacing("database seedbed\n", with: "database \(second.split(separator: "/").last ?? "")\n")
        try run(text, in: sandbox)
    }

    static func text(of page: String) throws -> String {
        try String(contentsOfFile: "\(Sandbox.repository)/\(page)", encoding: .utf8)
    }

    func run(_ text: String, in sandbox: Sandbox) throws {
        let blocks = text.components(separatedBy: "```").enumerated().filter { $0.offset % 2 == 1 }.map(\.element)
        var script = #"""
            curl() { command curl --silent --show-error "$@" && echo; }
            serve() {
                [ -z "$server" ] || { kill $server; wait $server; rm address; }
                seedbed serve --port 0 "$@" > address 2> log & server=$!
                until [ -s address ]; do kill -0 $server; sleep 0.02; done
                url=$(cut -d' ' -f3 address)
            }
            trap '[ -z "$server" ] || kill $server || true' EXIT

            """#
        for block in blocks where block.hasPrefix("sh\n") {
            // The tests are what make test runs, and the executable that make run would build is at hand.
            script += block.dropFirst(3).replacing(/(?m)^make run.*$/, with: "serve").replacing(
                /(?m)^(make|docker) .*$/, with: ""
            )
            .replacing(/seedbed (serve.*) &/) { $0.1 }
            .replacing("'http://127.0.0.1:8080", with: "$url'").replacing("http://127.0.0.1:8080", with: "$url")
        }
        let outcome = try sandbox.shell(script)
        let expected = blocks.filter { $0.hasPrefix("text\n") }.flatMap { $0.split(separator: "\n").dropFirst() }
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(!expected.isEmpty, "\(outcome.errors)")
        #expect(outcome.output.replacing(/\d{8}T\d{6}Z/, with: "TIME").split(separator: "\n") == expected)
    }

    @Test func linksLeadSomewhere() throws {
        let pages = try FileManager.default.contentsOfDirectory(atPath: "\(Sandbox.repository)/docs").filter {
            $0.hasSuffix(".md")
        }
        for page in pages.map({ "docs/\($0)" }) + ["README.md", "CONTRIBUTING.md"] {
            let file = URL(filePath: "\(Sandbox.repository)/\(page)")
            for link in try Self.text(of: page).matches(of: /\]\(([^):#]*)(?:#([^)]+))?\)/) {
                let target = link.1.isEmpty ? file : file.deletingLastPathComponent().appending(path: link.1)
                #expect(FileManager.default.fileExists(atPath: target.path), "\(page): \(link.1)")
                guard let anchor = link.2 else { continue }
                let headings = try String(contentsOf: target, encoding: .utf8).matches(of: /(?m)^#+ (.*)$/).map {
                    $0.1.lowercased().replacing(/[^a-z0-9 -]/, with: "").replacing(" ", with: "-")
                }
                #expect(headings.contains(String(anchor)), "\(page): \(link.0)")
            }
        }
    }
}
