import Foundation
import TestSupport
import Testing

@Suite struct SettingTests {
    func refusal(of url: String, token: String = Sandbox.token) throws -> String {
        let outcome = try Sandbox().run(
            "serve", "--port", "0", "--database-url", url, environment: ["SEEDBED_TOKEN": token])
        #expect(outcome.status == 1)
        #expect(outcome.errors.count { $0 == "\n" } == 1)
        #expect(!outcome.errors.contains("hunter"))
        return outcome.errors
    }

    #if Postgres
    @Test(.needsPostgres) func wrongURLGetsOneLineWithoutThePassword() throws {
        let address = try #require(TestDatabases.server?.split(separator: "@").last)
        #expect(try refusal(of: "postgres://seedbed:hunter2@\(address)").contains("authentication failed"))
        #expect(try refusal(of: Sandbox().databases.url()).contains("does not exist"))
        for start in [
            "postgres://u:a@hunter2@", "postgres://u:hunter/2@", "postgres://u:hunter%zz@", "mysql://u:hunter2@",
        ] {
            #expect(try refusal(of: start + address).contains("is not like postgres://"))
        }
        #expect(try refusal(of: "postgres://127.0.0.1:hunter2").contains("is not like postgres://"))
        #expect(try refusal(of: "postgres://seedbed:hunter2@\(address)", token: "").contains("SEEDBED_TOKEN"))
    }
    #else
    @Test func buildWithoutTheTraitSaysHowToGetIt() throws {
        #expect(try refusal(of: "postgres://u:hunter2@127.0.0.1/db").contains("--traits Postgres"))
    }
    #endif
}
