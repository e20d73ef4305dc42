import Foundation
import SeedbedBase
import TestSupport
import Testing

@Suite(.sqliteOnly) struct StoreFileTests {
    /// Builds stores too large to be copied into memory, whose records all hold their store's name.
    func build(_ names: String..., in sandbox: Sandbox) throws {
        for name in names {
            let record = #"{"name":"\#(String(repeating: name, count: 3000))"}"#
            try sandbox.write(
                "seeds/seedbed.json", #"{"collections":{"things":{"generate":{"count":3000,"record":\#(record)}}}}"#)
            try #require(try sandbox.run("build", "seeds", "-o", "\(name).store").status == 0)
        }
    }

    @Test func anyChangedByteIsRefused() throws {
        let sandbox = try Sandbox(things: #"[{"name":"Rake"}]"#)
        try sandbox.run("build", "seeds", "-o", "good.store")
        let good = try sandbox.bytes("good.store")
        var random = SeededRandom(seed: 1)
        for place in [61, 70, good.count - 1] + (0..<8).map({ _ in random.number(below: good.count) }) {
            var bad = good
            bad[place] ^= 1 << random.number(below: 8)
            try sandbox.write("bad.store", bytes: bad)
            // With another application id it is a plain SQLite file, and no longer holds the collection.
            #expect(
                try sandbox.run("export", "bad.store", "--only", "things", "--format", "json", "-o", "x").status == 1)
        }
    }

    @Test func largeStoreIsCheckedAgainOnceItHasChanged() throws {
        let sandbox = try Sandbox()
        let environment = ["TMPDIR": sandbox.path]
        try build("a", in: sandbox)
        try sandbox.serve("a.store", environment: environment).stop()
        #expect(try sandbox.shell("ls seedbed-checked-*/ | wc -l").output.contains("1"))
        try sandbox.shell(
            "cp -p a.store was; printf b | dd of=a.store bs=1 seek=5000000 conv=notrunc; touch -r was a.store")
        let refused = try sandbox.run("serve", "a.store", "--port", "0", environment: environment)
        #expect(refused.status == 1)
        #expect(refused.errors.contains("checksum"))
    }

    @Test func storeThatIsOverwrittenGives503UntilItIsReloaded() throws {
        let sandbox = try Sandbox()
        try build("a", "b", in: sandbox)
        try sandbox.shell("cp a.store live.store")
        let server = try sandbox.serve("live.store", environment: ["TMPDIR": sandbox.path])
        let copying = try sandbox.start([
            "sh", "-c", "for i in $(seq 20); do cp b.store live.store; cp a.store live.store; done",
        ])
        var round = 0
        while copying.isRunning {
            round += 1
            let answer = try server.get("/v1/things?name__contains=b\(round % 2 == 0 ? "" : "bb")&id__ne=-\(round)")
            #expect(answer.status == 503 || answer.text == "[]")
        }

        try sandbox.shell("chmod 600 live.store")
        #expect(try server.get("/v1/things/7").text.contains("aaa"))
        try sandbox.shell("cp b.store live.store")
        #expect(try server.get("/v1/things/8").code == "store_unavailable")
        #expect(try server.get("/readyz").status == 503)
        server.child.send(SIGHUP)
        try eventually("the reload") { try server.get("/v1/things/8").text.contains("bbb") }

        try sandbox.shell("mv a.store live.store")
        #expect(try server.get("/v1/things/9").text.contains("bbb"))
    }

    @Test(arguments: ["rm -r data", "rm data/store.db-wal", "cp data/store.db copy; mv copy data/store.db"])
    func writesThatWouldBeLostAreRefused(mishap: String) throws {
        let sandbox = try Sandbox(things: "[{}]")
        let server = try sandbox.serve("seeds", "--data", "data")
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
        try sandbox.shell(mishap)
        #expect(try server.send("POST", "/v1/things", "{}").code == "store_unavailable")
        #expect(try server.get("/readyz").status == 503)
        #expect(try server.ids("") == ["1", "2"])
    }

    @Test(arguments: [
        "mkfifo out", "mkfifo pipe; ln -s pipe out", "ln -s nowhere out", "echo notes > out", "mkdir -p out/in",
    ])
    func outputReplacesNothingButAnEarlierOutput(making: String) throws {
        let sandbox = try Sandbox(things: "[{}]")
        try sandbox.run("seed", "seeds", "--data", "data")
        let before = try sandbox.shell("\(making); ls -ldi out").output
        let commands = [
            "build seeds", "backup --data data", "export seeds --format sqlite", "export seeds --format json",
        ]
        for command in commands { #expect(try sandbox.shell("seedbed \(command) -o out").status == 1, "\(command)") }
        #expect(try sandbox.shell("ls -ldi out").output == before)
    }

    @Test func projectCanBeMovedWhileItIsServed() throws {
        let sandbox = try Sandbox(["one/things.json": "[{}]"])
        let command = ["sh", "-c", "cd one; exec seedbed serve things.json --port 0"]
        let server = try RunningServer(sandbox.start(command, environment: ["SEEDBED_TOKEN": Sandbox.token]))
        try sandbox.shell("mv one two")
        #expect(try server.send("POST", "/v1/things", "{}").status == 201)
        #expect(try server.ids("") == ["1", "2"])
    }

    @Test func outputFollowsALinkToAnEarlierOutput() throws {
        let sandbox = try Sandbox(things: "[{}]")
        try sandbox.shell("seedbed build seeds -o 1.store; ln -s 1.store current; echo '[{},{}]' > seeds/things.json")
        #expect(try sandbox.shell("seedbed build seeds -o current; test -L current").status == 0)
        #expect(try sandbox.run("check", "1.store").output == "things: 2 records, no problems\n")
    }

    @Test(arguments: ["restore pipe --data data", "serve --store pipe --port 0", "build --previous pipe -o out"])
    func namedPipeAsAnInputIsRefused(command: String) throws {
        #expect(try Sandbox().shell("mkfifo pipe; seedbed \(command)").status == 1)
    }

    @Test func exportKeepsCoreDataSettings() throws {
        let sandbox = try Sandbox(things: "[{}]", manifest: #"{"coreData":{"entity":"Thing"}}"#)
        try sandbox.run("seed", "seeds", "--data", "data")
        try sandbox.run("build", "seeds", "-o", "things.store")
        for (index, source) in ["seeds", "data", "things.store"].enumerated() {
            try sandbox.run("export", source, "--format", "json", "-o", "out\(index)")
            #expect(try sandbox.read("out\(index)/seedbed.json").contains(#""coreData": { "entity": "Thing" }"#))
        }
    }
}
