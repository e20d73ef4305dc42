import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite struct SQLiteFileTests {
    @Test(arguments: [
        (
            "(id INTEGER PRIMARY KEY, ok BOOLEAN, n INT); INSERT INTO t VALUES (5, 1, 'x'), (9, 2, 1.5)",
            #"[{"id":5,"ok":true,"n":"x"},{"id":9,"ok":2,"n":1.5}]"#
        ),
        (
            "(code TEXT PRIMARY KEY, id); INSERT INTO t VALUES ('a', 1), ('b', 1)",
            #"[{"code":"a","id":1},{"code":"b","id":1}]"#
        ),
        ("(a, b, PRIMARY KEY (b, a)) WITHOUT ROWID; INSERT INTO t VALUES (1, 'x')", #"[{"id":"x,1","a":1,"b":"x"}]"#),
        (
            "(a, b, PRIMARY KEY (a, b)) WITHOUT ROWID; INSERT INTO t VALUES ('1', '2,3'), ('1,2', '3')",
            #"[{"id":1,"a":"1","b":"2,3"},{"id":2,"a":"1,2","b":"3"}]"#
        ),
        (
            "(id, id_2); INSERT INTO t VALUES (7, 0), ('7', 0)",
            #"[{"id":1,"id_3":7,"id_2":0},{"id":2,"id_3":"7","id_2":0}]"#
        ),
        ("(id TEXT PRIMARY KEY); INSERT INTO t VALUES (NULL), ('')", #"[{"id":1,"id_2":null},{"id":2,"id_2":""}]"#),
        ("(k PRIMARY KEY); INSERT INTO t VALUES (1.5), (x'ff')", #"[{"id":"1.5","k":1.5},{"id":"/w==","k":"/w=="}]"#),
        (
            #"("$key", rowid); INSERT INTO t VALUES (1, 8), (1, 8)"#,
            #"[{"id":1,"$key_2":1,"rowid":8},{"id":2,"$key_2":1,"rowid":8}]"#
        ),
        (
            "(r REAL, s TEXT); INSERT INTO t VALUES (-9e999, CAST(x'ff' AS TEXT)), (0.1, 'é\"' || char(0))",
            #"[{"id":1,"r":"-Infinity","s":"/w=="},{"id":2,"r":0.1,"s":"é\"\u0000"}]"#
        ),
        ("(a, b AS (a * 2), c AS (sha3(a))); INSERT INTO t VALUES (2)", #"[{"id":1,"a":2,"b":4}]"#),
        (
            "(a TEXT COLLATE uint UNIQUE, b REAL COLLATE uint); INSERT INTO t VALUES ('x', 1)",
            #"[{"id":1,"a":"x","b":1.0}]"#
        ),
    ])
    func everyTableHasIDsAndKeepsItsValues(table: String, records: String) throws {
        let box = try Sandbox()
        try box.sql("a.db", "CREATE TABLE t \(table);")
        #expect(try box.exported("a.db").collections["t"]?.description == records)
    }

    @Test func anOverlongKeyIsNotTheID() throws {
        let box = try Sandbox()
        try box.sql(
            "a.db",
            "PRAGMA encoding = 'UTF-16be'; CREATE TABLE t (k TEXT PRIMARY KEY); INSERT INTO t VALUES (printf('%.2000c', 'x') || 'é');"
        )
        let records = try #require(try box.exported("a.db").collections["t"])
        #expect(records.column("id") == ["1"])
        #expect(records.column("k") == [String(repeating: "x", count: 2000) + "é"])
    }

    @Test(arguments: ["fts3", "fts4", "fts5"]) func rowsOfAFullTextTableAreRead(module: String) throws {
        let box = try Sandbox()
        try box.sql(
            "a.db",
            "CREATE VIRTUAL TABLE verses USING \(module)(sura, text); INSERT INTO verses (rowid, sura, text) VALUES (7, 1, 'é');"
        )
        #expect(try box.exported("a.db").0.description == #"{"verses":[{"id":7,"sura":1,"text":"é"}]}"#)
    }

    @Test func whatCannotBeReadIsSkippedByName() throws {
        let box = try Sandbox()
        try box.sql(
            "a.db",
            """
            CREATE TABLE me (a); INSERT INTO me VALUES (3); CREATE TABLE "_a/b" (a); CREATE VIRTUAL TABLE search USING fts5(a, content='me');
            CREATE VIEW twice AS SELECT a * 2 AS b FROM me; CREATE VIEW broken AS SELECT missing(a) FROM me;
            CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n;
            CREATE VIEW zed AS SELECT 'k' AS id;
            """)
        let (read, log) = try box.exported("a.db")
        #expect(
            read.description
                == #"{"table-_a-b":[],"table-me":[{"id":1,"a":3}],"twice":[{"id":1,"b":6}],"zed":[{"id":"k"}]}"#)
        for part in [
            "\"search\": it is a virtual", "no such function: missing", "\"endless\": it is endless",
        ] {
            #expect(log.contains(part), "\(log)")
        }
    }

    @Test(arguments: [
        ("PRAGMA journal_mode = WAL; INSERT INTO t VALUES (2);", "-wal", ["1", "2"]),
        (
            "PRAGMA cache_size = 1; BEGIN; UPDATE t SET a = 9; INSERT INTO t VALUES (zeroblob(900000));", "-journal",
            ["1"]
        ),
    ])
    func sidecarsCountAndNothingIsTouched(statements: String, sidecar: String, values: [String]) throws {
        let box = try Sandbox()
        try box.sql(
            "a.db",
            "CREATE TABLE t (a); INSERT INTO t VALUES (1); \(statements)\n.shell mkdir source && cp a.db a.db\(sidecar) source"
        )
        let listing = "ls -lAR source; cksum source/*"
        let before = try box.shell("chmod -R a-w source; \(listing)").output
        defer { _ = try? box.shell("chmod -R u+w source") }
        #expect(try box.serve("source/a.db").get("/v1/t").column("a") == values)
        #expect(try box.shell(listing).output == before)
    }

    @Test func aStoreIsConvertedOnlyWhenItChangesAndItsFeedGoesOn() throws {
        let box = try Sandbox()
        try TestStore.users.write(
            "u.store", in: box, rows: "INSERT INTO ZUSER VALUES (1, 1, 1, 'a'), (2, 1, 1, 'b'), (3, 1, 1, 'c')")
        #expect(try box.serve("--store", "u.store").stop().errors.contains("Converting"))
        let server = try box.serve("--store", "u.store")
        #expect(!server.child.errors.contains("Converting"))
        #expect(try server.get("/v1/users").column("name") == ["a", "b", "c"])
        let token = try #require(try server.get("/v1/_changes/users").json["next"]?.string)

        try box.sql("u.store", "UPDATE ZUSER SET ZNAME = 'z' WHERE Z_PK = 2; DELETE FROM ZUSER WHERE Z_PK = 3;")
        server.child.send(SIGHUP)
        try eventually("the new conversion") { try server.get("/v1/users").column("name") == ["a", "z"] }
        let changes = try server.get("/v1/_changes/users?since=\(token)").json
        #expect(changes["upserts"]?.description == #"[{"id":2,"name":"z"}]"#)
        #expect(changes["deletes"]?.description == "[3]")
    }

    @Test func buildingIsRepeatable() throws {
        let box = try Sandbox()
        try TestStore.bar.write("bar.store", in: box, rows: TestStore.barRows)
        let outcome = try box.shell(
            "seedbed build bar.store -o a; seedbed build bar.store -o b; cmp a b; seedbed openapi bar.store")
        #expect(outcome.status == 0, "\(outcome.errors)")
        #expect(outcome.output.contains("/v1/spec-entries"), "\(outcome.errors)")
    }

    @Test(arguments: [
        ("echo text > a.db", "any other SQLite file"), ("head -c 5000 whole > a.db", "cut short"),
        ("head -c 4096 whole > a.db", "cut short"), ("head -c 20 whole > a.db", "cut short"),
        ("(head -c 4096 whole; yes | head -c 4096) > a.db", "Copy it again"),
        (#"cp whole a.db; printf 'x\331\325\005\371\040\241\143\327' > a.db-journal"#, "several databases"),
    ])
    func badFilesAreRefused(making: String, reason: String) throws {
        let box = try Sandbox()
        try box.sql("whole", "CREATE TABLE t (a); INSERT INTO t VALUES (1);")
        let outcome = try box.shell("\(making); seedbed check a.db")
        #expect(outcome.status == 1, "\(outcome.errors)")
        #expect(outcome.errors.contains(reason), "\(outcome.errors)")
    }
}
