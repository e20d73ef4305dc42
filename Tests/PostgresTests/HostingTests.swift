import Foundation
import SeedbedBase
import SeedbedSQL
import TestSupport
import Testing

/// What a hosted database brings: a pooler, a certificate, and replicas that the platform freezes.
@Suite(.needsPostgres) struct HostingTests {
    /// Starts PgBouncer in transaction mode, with few enough sessions that its clients have to share them.
    func pooler(before url: String, in sandbox: Sandbox) throws -> (child: Child, url: String) {
        var parts = try #require(URLComponents(string: url))
        let port = try sandbox.shell(
            #"python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'"#)
        try sandbox.write("users.txt", #""seedbed" "\#(parts.password ?? "")""#)
        try sandbox.write(
            "pgbouncer.ini",
            """
            [databases]
            * = host=127.0.0.1 port=\(parts.port ?? 0)
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = \(port.output)
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = users.txt
            pool_mode = transaction
            default_pool_size = 3
            """)
        let child = try sandbox.start(
            ["/usr/sbin/pgbouncer"] + (getuid() == 0 ? ["-u", "postgres"] : []) + ["pgbouncer.ini"])
        try eventually("the pooler: \(child.errors)") { child.errors.contains("process up") }
        parts.port = port.output.utf8.dropLast().decimal
        return (child, try #require(parts.string))
    }

    @Test func poolerInTransactionModeWorksAndIsLeftAsItWas() throws {
        let sandbox = try Sandbox()
        let (pooler, url) = try pooler(before: sandbox.databases.url(), in: sandbox)
        let replicas = try sandbox.replicas(2, "--database-url", url)
        let written = Locked(0)
        let clients = Repeaters(6) { thread, round in
            let name = "\(thread)-\(round)"
            let created = try replicas[thread % 2].send("POST", "/v1/prayer-lists", #"{"name":"\#(name)"}"#)
            let found = try replicas[round % 2].get("/v1/prayer-lists?name=\(name)")
            let all = try replicas[round % 2].get("/v1/countries?name__ne=\(name)")
            guard found.text == "[\(created.text)]", try all.column("id").count == 249 else {
                throw Failure(found.text)
            }
            written.withLock { $0 += 1 }
        }
        try eventually("writes") { written.current >= 60 }
        clients.stop()

        let changed = "SELECT count(*) FROM pg_settings WHERE source = 'session' AND name <> 'application_name'"
        let left = "SELECT pg_sleep(0.3), (\(changed)), (SELECT count(*) FROM pg_prepared_statements)"
        let sessions = try sandbox.shell(#"for i in 1 2 3; do psql '\#(url)' -Atc "\#(left)" & done; wait"#)
        #expect(sessions.output == "|0|0\n|0|0\n|0|0\n")
        pooler.finish(signal: SIGKILL)
    }

    @Test func verifyFullTrustsTheSystemsCertificates() throws {
        let (cluster, sandbox) = (try Cluster(), try Sandbox(["seeds/things.json": "[]"]))
        let roots = ["SSL_CERT_FILE": try cluster.requireTLS(), "HOME": sandbox.path]
        func seed(host: String, _ more: String = "", _ environment: [String: String]) throws -> Sandbox.Outcome {
            let url = cluster.url.replacing("127.0.0.1", with: host) + "?sslmode=verify-full" + more
            return try sandbox.run("seed", "seeds", "--database-url", url, environment: environment)
        }
        #expect(try seed(host: "localhost", "", roots).status == 0)
        #expect(try seed(host: "localhost", "&sslrootcert=system", roots).status == 0)
        #expect(try seed(host: "127.0.0.1", "", roots).errors.contains("does not match host name"))
        #expect(try seed(host: "localhost", "", ["HOME": sandbox.path]).errors.contains("certificate verify failed"))
    }

    /// The client either ends its statement and goes silent, or stops in the middle of one.
    @Test(arguments: ["", "COPY seedbed_epochs FROM STDIN;"])
    func silentWriterLosesItsTurn(stuckIn statement: String) throws {
        let sandbox = try Sandbox(["seeds/things.json": "[]"])
        let server = try sandbox.serve("seeds")
        let lock = "SELECT pg_advisory_xact_lock(hashtext('seedbed'), hashtext(current_schema()));"
        let frozen = try sandbox.start([
            "sh", "-c", #"mkfifo input; exec psql "$0" 0<>input"#, try sandbox.databases.url(),
        ])
        try eventually("the pipe") { sandbox.exists("input") }
        try sandbox.shell(#"echo "BEGIN; \#(lock) \#(statement)" > input"#)
        try eventually("the lock") { frozen.output.contains("1 row") }
        // The client gives up after a minute.
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
    }

    @Test func writerThatIsOnlyBusyKeepsItsTurn() throws {
        let sandbox = try Sandbox(["seeds/things.json": "[]"])
        let server = try sandbox.serve("seeds")
        let database = try postgres(at: sandbox.databases.url(), environment: .silent).connect(isWriter: true)
        try database.begin(.write)
        try database.flush()
        Thread.sleep(forTimeInterval: 19)
        try database.commit()
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
    }
}
