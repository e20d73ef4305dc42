import Foundation
import TestSupport
import Testing

/// Builds the example and the guide's code as a separate package, which gets the working tree by a git URL, and runs them.
@Test func theGuideRunsInAnotherPackage() async throws {
    // The build takes a while, so it must not hold one of the pool's threads.
    let (output, modules) = try await withCheckedThrowingContinuation { continuation in
        Thread.detachNewThread { continuation.resume(with: Result { try runGuide() }) }
    }
    #expect(
        output == """
            249 countries, before any request
            248 countries now
            ["Réunion"]
            10 on this page
            \(try southAmericanCount() - 10) on this page
            There is no such country
            ["FJ", "PE", "TD"]
            59 in Africa
            Journeys
            A new users.sqlite
            10000
            \(try code("text", in: text(of: "docs/client.md")))\(try code("console", in: text(of: "docs/tutorial.md")))
            """)
    #expect(try text(of: "docs/client.md").contains(text(of: "Examples/Sources/Prayers/PrayerBook.swift")))
    #expect(modules == ["App.build", "Prayers.build", "SeedbedClient.build", "Tutorial.build"])
}

private func text(of path: String) throws -> String {
    try String(contentsOfFile: "\(Sandbox.repository)/\(path)", encoding: .utf8)
}

private func southAmericanCount() throws -> Int {
    try text(of: "Seeds/countries.json").ranges(of: "South America").count
}

private func code(_ language: String, in page: String) -> String {
    page.components(separatedBy: "```\(language)\n").dropFirst().map { $0.components(separatedBy: "```")[0] }.joined()
}

/// Follows the tutorial's commands, and writes its app.
private func serveTutorial(in sandbox: Sandbox) throws -> RunningServer {
    let page = try text(of: "docs/tutorial.md")
    let steps = code("sh", in: page).components(separatedBy: "seedbed serve garden &")
    try sandbox.shell(steps[0])
    let server = try sandbox.serve("garden")
    func aimed(_ text: String) -> String { text.replacing("http://127.0.0.1:8080", with: server.url) }
    try sandbox.shell(aimed(steps[1]), environment: ["SEEDBED_TOKEN": Sandbox.token])
    try sandbox.write("App/Sources/Tutorial/main.swift", aimed(code("swift", in: page)))
    try sandbox.write(
        "App/Sources/Tutorial/Given.swift",
        """
        import Foundation
        let folder = URL(fileURLWithPath: "support")
        let resources = URL(fileURLWithPath: ".")
        """)
    return server
}

private func runGuide() throws -> (output: String, modules: [String]) {
    let guide = try text(of: "docs/client-calls.md").components(separatedBy: "## With SwiftData")[0]
    let fixture = try Fixture(nil)
    let sandbox = fixture.sandbox
    try sandbox.write(
        "App/Package.swift",
        try text(of: "Examples/Package.swift") + """
            package.targets += ["App", "Tutorial"].map {
                .executableTarget(name: $0, dependencies: [.product(name: "SeedbedClient", package: "seedbed")])
            }
            """)
    let garden = try serveTutorial(in: sandbox)
    defer { garden.stop() }
    try sandbox.write("App/Sources/App/main.swift", code("swift", in: guide))
    try sandbox.write(
        "App/Sources/App/Given.swift",
        """
        import Foundation
        let serverURL = URL(string: "\(fixture.server.url)")!
        let folder = URL(fileURLWithPath: "support")
        let resources = URL(fileURLWithPath: ".")
        struct SignIn {
            let userID = "reader"
            func token(forcingRefresh: Bool) async throws -> String { \(try fixture.jwt("reader").debugDescription) }
        }
        let signIn = SignIn()
        """)
    func shell(_ script: String) throws -> String {
        let environment = [
            "SERVER": fixture.server.url, "REPOSITORY": Sandbox.repository,
            "SEEDBED_GIT_URL": "file://\(sandbox.path)/seedbed",
        ]
        let outcome = try sandbox.start(["/bin/sh", "-ec", script], environment: environment).finish(timeout: 900)
        try #require(outcome.status == 0, "\(outcome.output)\(outcome.errors)")
        return outcome.output
    }
    _ = try shell(
        """
        git init -q -b main seedbed
        for part in Package.swift Explorer Plugins Seeds Sources Tests; do cp -R "$REPOSITORY/$part" seedbed; done
        git -C seedbed add .
        git -C seedbed -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Copy
        cp -R "$REPOSITORY/Examples/Sources/Prayers" App/Sources
        swift build --package-path App --disable-dependency-cache --disable-index-store
        \(code("sh", in: guide))
        """)
    try fixture.server.send("DELETE", "/v1/countries/AQ")
    let output = try shell(
        """
        App/.build/debug/App
        sqlite3 support/users.sqlite 'SELECT count(*) FROM users'
        App/.build/debug/Prayers "$SERVER" someone '\(try fixture.jwt("someone").dropLast())' devices
        App/.build/debug/Tutorial
        """)
    let folders = try shell("find App/.build/debug/ -name '*.swift.o' | cut -d/ -f4 | sort -u")
    return (output, folders.split(separator: "\n").map(String.init))
}
