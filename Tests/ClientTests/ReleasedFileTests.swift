import Foundation
import SeedbedClient
import TestSupport
import Testing

@Suite struct ReleasedFileTests {
    struct Thing: Codable {
        let id: Int
        let v: Int?
    }

    @Test func localCopyOfTheFirstReleaseOpensAndCatchesUp() async throws {
        let sandbox = try Sandbox.firstRelease()
        let server = try sandbox.serve("seeds")
        let things = Seedbed(url: try #require(URL(string: server.url))).records("things", as: Thing.self)
        let copy = try await Seedbed.LocalCopy(of: things, file: URL(filePath: "\(sandbox.path)/local-copy.json"))
        #expect(await copy.records.map(\.id) == [1, 2, 3, 4])
        #expect(await copy.record(2)?.v == 2)

        try await copy.sync()
        #expect(await copy.records.map(\.id) == [1, 2, 4, 5])
        #expect(try !server.get("/metrics", token: Sandbox.token).text.contains(#"status="410""#))
    }
}
