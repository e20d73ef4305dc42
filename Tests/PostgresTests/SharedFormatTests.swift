import TestSupport
import Testing

@Suite(.needsPostgres) struct SharedFormatTests {
    @Test func databaseOfTheFirstReleaseOpensWhole() throws {
        let sandbox = try Sandbox.firstRelease()
        try #require(
            try sandbox.shell("psql -v ON_ERROR_STOP=1 -f postgres.sql '\(sandbox.databases.url())'").status == 0)
        for flags in [[], ["--upgrade"]] {
            let server = try sandbox.serve(["seeds"] + flags, environment: Sandbox.people)
            #expect(try sandbox.differences(of: server, from: "postgres-answers.json") == [])
            #expect(try server.get("/v1/staff").status == 401)
        }
    }

    @Test func backupOfTheFirstReleaseIsRestored() throws {
        let sandbox = try Sandbox.firstRelease()
        #expect(try sandbox.run("restore", "backup.db").status == 0)
        let server = try sandbox.serve("seeds", environment: Sandbox.people)
        #expect(try sandbox.differences(of: server, from: "answers.json") == [])
    }
}
