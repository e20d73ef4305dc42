import SeedbedJSON
import TestSupport
import Testing

/// What `diff` and `seed` say of a release.
@Suite(.sqliteOnly) struct PlanTests {
    @Test func diffComparesTwoFilesOrTwoFolders() throws {
        let sandbox = try Sandbox([
            "old/a.json": #"[{"t":"Oak","n":1},{"t":"Elm"}]"#, "old/gone.json": "[{}]", "old/same.json": "[{}]",
            "new/a.json": #"[{"t":"Oak","n":2},{"t":"Elm"}]"#, "new/came.json": #"[{"_id":"x"}]"#,
            "new/same.json": "[ {} ]",
        ])
        let outcome = try sandbox.run("diff", "old", "new")
        #expect(outcome.status == 0)
        #expect(
            outcome.output == """
                a: 1 updated, 1 paired
                  updated a/1: "n" from 1 to 2
                  paired a/1: by its "t", "Oak"
                came: new collection, 1 added
                  added came/x
                same: no changes
                gone: collection removed, 1 deleted
                  deleted gone/1

                """)
        #expect(try sandbox.run("diff", "old/gone.json", "new/same.json", "--exit-code").status == 0)
        #expect(try sandbox.run("diff", "old/a.json", "new/a.json", "--exit-code").status == 1)
        #expect(try sandbox.run("diff", "old").status == 2)
        #expect(try sandbox.shell("ls").output == "new\nold\n")
    }

    @Test func longTextShowsThePartThatDiffersAndJSONCutsNothing() throws {
        let (start, end) = (String(repeating: "é", count: 100), String(repeating: "z", count: 100))
        func release(_ word: String) -> String {
            JSON(elements: (1...60).map { ["id": JSON($0), "t": JSON(start + word + end)] }).description
        }
        let sandbox = try Sandbox(["old.json": release("old"), "new.json": release("new")])
        let lines = try sandbox.run("diff", "old.json", "new.json").output.split(separator: "\n")
        #expect(
            lines[1]
                == #"  updated new/1: "t" from ...\#(start.prefix(10))old\#(end.prefix(20))... to ...\#(start.prefix(10))new\#(end.prefix(20))..."#
        )
        #expect(lines.last == "  updated 10 more")
        #expect(try sandbox.run("diff", "old.json", "new.json", "--all").output.split(separator: "\n").count == 61)
        let changes = try JSON(text: sandbox.run("diff", "old.json", "new.json", "--json").output)["collections"]?
            .elements.first { _ in true }?["changes"]
        #expect(changes?.column("path").count == 60)
        #expect(
            changes?.column("fields").last
                == #"[{"pointer":"/t","from":"\#(start)old\#(end)","to":"\#(start)new\#(end)"}]"#)
    }

    @Test func dryRunWorksWhileTheServerRuns() throws {
        let sandbox = try Sandbox(things: #"[{"id":1,"v":1}]"#)
        let server = try sandbox.serve("seeds")
        try server.send("PATCH", "/v1/things/1", #"{"v":2}"#)
        try sandbox.setThings(#"[{"id":1,"v":3},{"id":2}]"#)
        let plan = try JSON(text: sandbox.run("seed", "seeds", "--dry-run", "--json").output)
        #expect(["added", "kept"].flatMap((plan["collections"] ?? []).column) == ["1", "1"])
        #expect(try server.ids("") == ["1"])
        #expect(try sandbox.run("seed", "seeds").errors.contains("another Seedbed process"))
    }
}
