import Foundation
import TestSupport
import Testing

/// Runs the `sh` blocks of each page in order, in one shell, and expects the `text` block that follows one as its output.
@Suite(.sqliteOnly) struct ManualTests {
    /// It downloads its data, and so runs only where it is asked for.
    static let guides = ProcessInfo.processInfo.environment["TEST_DOWNLOADS"] == nil ? [] : ["docs/travel-app.md"]

    @Test(
        arguments: [
            "seeds", "layouts", "csv", "manifest", "api", "queries", "languages", "references", "suggestions", "places",
            "upgrades", "identity", "releases", "sync",
            "personal",
            "command-line",
        ]
        .map { "docs/\($0).md" }
            + ["README.md"] + guides)
    func commandsGiveWhatThePageSays(page: String) throws {
        let text = try String(contentsOfFile: "\(Sandbox.repository)/\(page)", encoding: .utf8)
        let blocks = text.components(separatedBy: "```").enumerated().filter { $0.offset % 2 == 1 }.map(\.element)
        var script = #"""
            curl() { command curl --silent --show-error "$@" && echo; }
            serve() {
                seedbed serve --port 0 "$@" > address 2> log & server=$!
                until [ -s address ]; do kill -0 $server; sleep 0.02; done
                url=$(cut -d' ' -f3 address)
            }
            trap '[ -z "$server" ] || kill $server' EXIT

            """#
        for block in blocks where block.hasPrefix("sh\n") {
            // The tests are what make test runs, and the executable that make run would build is at hand.
            script += block.dropFirst(3).replacing(/(?m)^make run.*$/, with: "serve").replacing(
                /(?m)^make .*$/, with: ""
            )
            .replacing(/seedbed (serve.*) &/) { $0.1 }
            .replacing("'http://127.0.0.1:8080", with: "$url'").replacing("http://127.0.0.1:8080", with: "$url")
        }
        let outcome = try Sandbox().shell(script)
        let expected = blocks.filter { $0.hasPrefix("text\n") }.flatMap { $0.split(separator: "\n").dropFirst() }
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(!expected.isEmpty, "\(outcome.errors)")
        #expect(outcome.output.split(separator: "\n") == expected)
    }

    @Test func linksLeadSomewhere() throws {
        let pages = try FileManager.default.contentsOfDirectory(atPath: "\(Sandbox.repository)/docs").filter {
            $0.hasSuffix(".md")
        }
        for page in pages.map({ "docs/\($0)" }) + ["README.md", "CONTRIBUTING.md"] {
            let file = URL(filePath: "\(Sandbox.repository)/\(page)")
            for link in try String(contentsOf: file, encoding: .utf8).matches(of: /\]\(([^):#]+)[#)]/) {
                #expect(
                    FileManager.default.fileExists(atPath: "\(file.deletingLastPathComponent().path)/\(link.1)"),
                    "\(page): \(link.1)")
            }
        }
    }
}
