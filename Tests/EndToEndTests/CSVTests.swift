import Foundation
import SeedbedBase
import SeedbedJSON
import TestSupport
import Testing

extension Sandbox {
    convenience init(csv: String, manifest: String? = nil) throws {
        try self.init(["seeds/things.csv": csv])
        if let manifest { try write("seeds/seedbed.json", #"{"collections":{"things":\#(manifest)}}"#) }
    }
}

@Suite struct CSVTests {
    @Test(arguments: [
        "code,name,km\n01,Ash,4.50\n02,\"Elm, Upper\",9\n",
        "\u{FEFF}code,name,km\r\n01,Ash,4.50\r\n02,\"Elm, Upper\",9",
        "code,name,km\r01,Ash,4.50\r02,\"Elm, Upper\",9\r", "code;name;km\n01;Ash;4,50\n02;Elm, Upper;9\n",
        "sep=;\r\ncode;name;km\r\n01;Ash;4.50\r\n02;Elm, Upper;9\r\n",
        "code\tname\tkm\n01\tAsh\t4.50\n02\tElm, Upper\t9\n",
        "\"code\",\"name\",\"km\"\n\"01\",\"Ash\",\"4.50\"\n\"02\",\"Elm, Upper\",\"9\"\n",
        "\n\ncode,,name,km,\n01,,Ash,4.50,\n,,,,\n\n02,,\"Elm, Upper\",9,\n,,,,\n",
        "Rivers,,\n,,\ncode,name,km\n01,Ash,4.50\n02,\"Elm, Upper\",9\n",
        "Rivers, as of May\n\ncode;name;km\n01;Ash;4,50\n02;Elm, Upper;9\n",
        "Rivers\ncode,name,km\n01,Ash,4.50\n02,\"Elm, Upper\",9\n",
        "code, name, km\n01, Ash, 4.50\n02, \"Elm, Upper\", 9\n", "code,name,km\n01,Ash,4.50,\n02,\"Elm, Upper\",9,\n",
    ])
    func filesAsPeopleSaveThemGiveTheSameRecords(text: String) throws {
        #expect(
            try Sandbox(csv: text).collections("seeds")
                == #"{"things":[{"id":1,"code":"01","name":"Ash","km":4.50},{"id":2,"code":"02","name":"Elm, Upper","km":9}]}"#
        )
    }

    @Test(arguments: [
        (
            "a,b,c,d,e\n004,+33,NA,TRUE,1e3\n1,1,1,false,-0.5\n,,,,7", nil as String?,
            #""a":"004","b":"+33","c":"NA","d":true,"e":1e3"#
        ),
        ("a,b\n,\"x\r\n\"\"y\"\"\\\"", nil, #""a":null,"b":"x\r\n\"y\"\\""#),
        ("a,b,c\n'=1+1,'Tis,''-x", nil, #""a":"=1+1","b":"'Tis","c":"'-x""#),
        (
            "home.city,home.zip,No.,PM2.5,a,a.b\nA,1,2,3,4,5", nil,
            #""home":{"city":"A","zip":1},"No.":2,"PM2.5":3,"a":4,"a.b":5"#
        ),
        ("genres\nA|B|C\nD|E\nF", nil, #""genres":"A|B|C""#), ("a\n\"\"\n1", nil, #""a":null"#),
        ("# One, two\n# Three\na,b\nx,y", nil, #""a":"x","b":"y""#),
        ("a,b\nx,\"1\n|c|d|\n|e|f|\n|g|h|\n\"\ny,z", nil, #""a":"x","b":"1\n|c|d|\n|e|f|\n|g|h|\n""#),
        ("1:Ash\n2:Elm", #"{"csv":{"separator":":","headings":["n","name"]}}"#, #""n":1,"name":"Ash""#),
        ("x,y\nz,z\n1,a\n2,b", #"{"csv":{"firstLine":3}}"#, #""1":2,"a":"b""#),
        (",a\nx,1", nil, #""index":"x","a":1"#), ("a\tb\n\"Weird\" Al\t5'9\"", nil, #""a":"\"Weird\" Al","b":"5'9\"""#),
        (
            "a,b,c,d,e\n007,12,yes,\"[1,{\"\"x\"\":2}]\",",
            #"{"fields":{"a":"integer","b":"string","c":"boolean","d":"array","e":{"default":5}}}"#,
            #""a":7,"b":"12","c":true,"d":[1,{"x":2}],"e":5"#
        ),
        (
            "a,b,c\n2027-01-02,25/12/2026 9:30 PM,2027-01-02 09:30:00.5+0100",
            #"{"fields":{"a":"timestamp","b":"timestamp","c":"timestamp"}}"#,
            #""a":"2027-01-02T00:00:00Z","b":"2026-12-25T21:30:00Z","c":"2027-01-02T09:30:00.5+01:00""#
        ),
    ])
    func cellsGetTheirColumnsTypes(text: String, manifest: String?, first: String) throws {
        let all = try Sandbox(csv: text, manifest: manifest).collections("seeds")
        #expect(all.hasPrefix(#"{"things":[{"id":1,\#(first)}"#), "\(all)")
    }

    @Test(arguments: [
        ("a,b\n\"1\n2\",2\n1,2,3", nil as String?, ":4: this row has 3 cells"),
        ("a,b\n1,2\n1,\"2\n3,4", nil, #":3: column "b": the quote"#),
        ("a,b\n\"x\"y,2", nil, #":2: column "a": the quote"#), ("a,b,a\n1,2,3", nil, #":1: column "a": two columns"#),
        ("a,,c\n1,,3\n1,2,3", nil, ":3: column 2 has a value"), ("\n\n", nil, ":1: the file is empty"),
        ("name\nAsh, Upper\nElm, Lower", nil, ":2: this row has 2 cells"),
        ("id,a\n1,x\n\n1,y", nil, #":4: column "id": 1 is also at seeds/things.csv:2"#),
        ("a;b\n4,50;x\n1.234;y", nil, #":3: column "a": "1.234" may have a mark for thousands"#),
        ("a;b\n4,50;1.200", nil, #":2: column "b": "1.200" may have a mark for thousands"#),
        ("```csv\na,b\n1,2\n```", nil, ":1: this is a Markdown"),
        ("a,b\n1,2\n3,4\n5,6\n<<<<<<< HEAD\n1,2", nil, ":5: this is a merge conflict"),
        ("a;b\nx;126.329\ny;950", nil, #":2: column "b": "126.329" may have a mark"#),
        ("1,Ash\n2,Elm", nil, ":1: this row looks like a record"),
        ("question 1,answer 1\nquestion 2,answer 2", nil, ":1: this row looks like a record"),
        ("city\nParis,France\nRome,Italy", nil, ":2: this row has 2 cells"),
        ("a,b\nv,w,x,y,z\nv,w\nv,w", nil, ":2: this row has 5 cells"),
        ("a\n1\nmany", #"{"fields":{"a":"integer"}}"#, #":3: column "a": must be an integer, not "many""#),
        ("a\n1.5", #"{"fields":{"a":"integer"}}"#, #":2: column "a": must be an integer"#),
        ("a\n25/12/2026\n03/01/2027", #"{"fields":{"a":"timestamp"}}"#, #":3: column "a": the day and the month"#),
    ])
    func errorsGiveTheLineAndTheHeading(text: String, manifest: String?, message: String) throws {
        let outcome = try Sandbox(csv: text, manifest: manifest).run("check", "seeds")
        #expect(outcome.status == 1)
        #expect(outcome.output.hasPrefix("seeds/things.csv\(message)"), "\(outcome.all)")
    }

    @Test(arguments: [String.Encoding.utf16, .utf16LittleEndian, .utf16BigEndian, .windowsCP1252, .macOSRoman])
    func otherEncodingsAreRefusedWithHowToSave(encoding: String.Encoding) throws {
        let sandbox = try Sandbox()
        let text = "a,b\n" + String(repeating: "1,x\n", count: 100_000) + "2,é\n"
        try sandbox.write("things.csv", bytes: Bytes(#require(text.data(using: encoding))))
        let output = try sandbox.run("check", "things.csv").output
        #expect(["Excel", "Numbers", "Google Sheets"].allSatisfy(output.contains), "\(output)")
        #expect(output.hasPrefix("things.csv:1:") || output.hasPrefix(#"things.csv:100002: column "b""#), "\(output)")
    }

    /// Python writes files for Seedbed to read, and reads what Seedbed writes.
    @Test func agreesWithPythonsCSVModule() throws {
        let sandbox = try Sandbox([
            "try.py": #"""
            import csv, json, os, random, subprocess
            random.seed(7)
            pieces = ['a', 'é', '🌱', ' ', ',', ';', '\t', '|', '"', '""', '\n', '\r\n', '\r', '\\', '0', '=', '-', 'x' * 900]
            os.mkdir('s')
            expected = {}
            for number in range(24):
                names = [f'c{i}' for i in range(random.randint(2, 6))]
                rows = [{name: 'x' + ''.join(random.choices(pieces, k=random.randint(0, 6))) if i == 0 or random.random() < 0.9
                         else None for i, name in enumerate(names)} for _ in range(random.choice([1, 5, 50, 1200]))]
                with open(f's/t{number}.csv', 'w', newline='', encoding=random.choice(['utf-8', 'utf-8-sig'])) as file:
                    ending = random.choice(['\r\n', '\n'])
                    quoting = csv.QUOTE_ALL if ending == '\n' else random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
                    writer = csv.DictWriter(file, names, delimiter=random.choice(',;\t'), quoting=quoting, lineterminator=ending)
                    writer.writeheader()
                    writer.writerows(rows)
                expected[f't{number}'] = [{'id': i + 1, **row} for i, row in enumerate(rows)]
            subprocess.run('seedbed export s --format json -o all.json; seedbed export s --format csv -o out', shell=True, check=True)
            found = json.load(open('all.json', encoding='utf-8'))
            for name, rows in expected.items():
                assert found[name] == rows, name
                written = list(csv.DictReader(open(f'out/{name}.csv', newline='', encoding='utf-8-sig')))
                assert written == [{key: str(value or '') for key, value in row.items()} for row in rows], name
            """#
        ])
        let outcome = try sandbox.shell("python3 try.py")
        #expect(outcome.status == 0, "\(outcome.errors)")
    }

    @Test func anUpgradeKeepsEachColumnsType() throws {
        let sandbox = try Sandbox(csv: "code,n,late\n01,1,\n2,2,\n")
        try sandbox.shell("cp -R seeds old")
        let server = try sandbox.api("seeds")
        try sandbox.write("seeds/things.csv", "code,n,late\n2,2.5,7\n")
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try server.things == #"[{"id":2,"code":"2","n":2.5,"late":7}]"#)

        try sandbox.write("seeds/things.csv", "code,n\n2,2\n3,n/a\n")
        let cell = #"things.csv:3: column "n": "n/a" is not a number"#
        #expect(try server.send("POST", "/v1/_seed").json["detail"]?.string?.contains(cell) == true)
        #expect(try sandbox.run("diff", "old", "seeds").errors.contains(cell))
        try sandbox.write(
            "seeds/seedbed.json", #"{"collections":{"things":{"fields":{"n":"string"},"additionalProperties":true}}}"#)
        #expect(try server.send("POST", "/v1/_seed").status == 200)
        #expect(try server.get("/v1/things?fields=n").text == #"[{"n":"2"},{"n":"n/a"}]"#)
    }

    @Test func aReadOnlyCollectionKeepsItsTypesToo() throws {
        let sandbox = try Sandbox(csv: "n\n5\n", manifest: #"{"readOnly":true}"#)
        try sandbox.serve("seeds", "--data", "data").stop()
        try sandbox.write("seeds/things.csv", "n\n5\nn/a\n")
        #expect(try sandbox.serve("seeds", "--data", "data").things == #"[{"id":1,"n":5}]"#)
    }

    /// A file of over a megabyte is surveyed in two halves.
    @Test(arguments: [
        ("x", "1.5,x", "no problems"), ("x", "n/a,x", "things.csv:1102: column \"n\""),
        ("x", "Total,x", "things.csv:1102: this row is"),
        ("x", "1,x,x", "things.csv:1102: this row has 3 cells"), ("\n1,2,3", "n/a,x", "things.csv:2202: column \"n\""),
    ])
    func aLargeFileIsSurveyedWhole(endOfCell: String, lastRow: String, expected: String) throws {
        let row = "7,\"\(String(repeating: "x", count: 1000))\(endOfCell)\"\n"
        let sandbox = try Sandbox(csv: "n,text\n" + String(repeating: row, count: 1100) + lastRow)
        let log = try sandbox.run("check", "seeds").all
        #expect(log.contains(expected), "\(log)")
    }

    @Test func likelyMistakesAreLogged() throws {
        let log = try Sandbox(csv: "name,km,n,code\nAsh,4,\"1,200\",12\nElm,n/a,3,01\nTotal,4,,").run("check", "seeds")
            .errors
        #expect(
            log.split(separator: "\n").dropFirst().map { $0.prefix { $0 != "," }.prefix(34) } == [
                #"seeds/things.csv:3: column "km": t"#, #"seeds/things.csv:2: column "n": th"#,
                "seeds/things.csv:4: this row is a ",
            ])
    }

    @Test func aColumnHasOneTypeThroughAGlob() throws {
        let sandbox = try Sandbox([
            "s/a.csv": "zip\n12\n", "s/b.tsv": "zip\n01\n", "s/seedbed.json": #"{"collections":{"z":{"seed":"*"}}}"#,
        ])
        #expect(try sandbox.collections("s") == #"{"z":[{"id":1,"zip":"12"},{"id":2,"zip":"01"}]}"#)
    }

    @Test func aChildsColumnKeepsItsTypeToo() throws {
        let children = #"{"children":{"lines":{"seed":"lines.csv","parent":["order"]}}}"#
        let sandbox = try Sandbox([
            "seeds/orders.csv": "id,name\n1,a\n", "seeds/lines.csv": "order,id,amount\n1,1,5\n",
            "seeds/seedbed.json": #"{"collections":{"orders":{"children":{"lines":{}},"csv":\#(children)}}}"#,
        ])
        #expect(try sandbox.run("seed", "seeds").status == 0)
        try sandbox.write("seeds/lines.csv", "order,id,amount\n1,1,5\n1,2,n/a\n")
        let outcome = try sandbox.run("seed", "seeds")
        #expect(outcome.status == 1 && outcome.errors.contains("lines.csv:3"), "\(outcome.all)")
    }

    @Test func jsonWinsInADatasetToo() throws {
        let sandbox = try Sandbox([
            "seeds/datasets/d/a.json": "[{},{}]", "seeds/datasets/d/a.csv": "name,n\nx,1\n", "seeds/a.json": "[]",
        ])
        #expect(try sandbox.run("check", "seeds", "--dataset", "d").output == "a: 2 records, no problems\n")
    }

    @Test func jsonMadeFromACSVFileBesideItWins() throws {
        let sandbox = try Sandbox(["s/a.csv": "\"broken", "s/a.json": "[{}]"])
        #expect(try sandbox.collections("s") == #"{"a":[{"id":1}]}"#)
    }

    @Test(arguments: [
        ("n,v,on\na,1,\nb,2,\nc,3,TRUE\n", "n,v,on\na,9.5,\nc,3,TRUE\n\"'=é, x\",,FALSE\n"),
        (
            "\u{FEFF}Title;;\r\nn;v;on\r\n\"a\";1,5;\r\n;;\r\n\"b\";2;\r\n\"c\";3;true",
            "\u{FEFF}Title;;\r\nn;v;on\r\n\"a\";9,5;\r\n;;\r\n\"c\";3;true\r\n\"'=é, x\";;false"
        ),
        ("id,n\n4,a\n5,b\n", "id,n,v,on\n4,a,9.5,\n,\"'=é, x\",,false\n"),
    ])
    func pullChangesOnlyTheCells(before: String, after: String) throws {
        let sandbox = try Sandbox(csv: before)
        let server = try sandbox.api("seeds")
        let ids = try server.ids("")
        try server.send("PATCH", "/v1/things/\(ids[0])", #"{"v":9.5}"#)
        try server.send("DELETE", "/v1/things/\(ids[1])")
        try server.send("POST", "/v1/things", #"{"on":false,"n":"=é, x"}"#)
        let served = try server.ids("")
        #expect(try sandbox.run("pull", "seeds", "--data", "data").output.contains("1 added, 1 updated, 1 deleted"))
        #expect(try sandbox.bytes("seeds/things.csv") == Bytes(after.utf8))
        for _ in 0..<2 {
            #expect(
                try sandbox.run("pull", "seeds", "--data", "data").output
                    == "things: no changes\nNo file was changed.\n")
            #expect(try server.send("POST", "/v1/_seed").status == 200)
            #expect(try server.ids("") == served)
        }
    }

    @Test func pullWritesNoCellThatWouldReadBackDifferently() throws {
        let sandbox = try Sandbox(csv: "n\na\n")
        try sandbox.api("seeds").send("PATCH", "/v1/things/1", #"{"zip":"12"}"#)
        #expect(
            try sandbox.run("pull", "seeds", "--data", "data").errors.contains(#"would give "zip" as 12 and not "12""#))
        #expect(try sandbox.read("seeds/things.csv") == "n\na\n")

        let many = try Sandbox(csv: "n,z\na,\n", manifest: #"{"seed":"*.csv"}"#)
        try many.write("seeds/u.csv", "n,z\nb,\n")
        let server = try many.api("seeds")
        try server.send("PATCH", "/v1/things/1", #"{"z":12}"#)
        try server.send("PATCH", "/v1/things/2", #"{"z":"x"}"#)
        #expect(try many.run("pull", "seeds", "--data", "data").errors.contains("values of several types"))
    }
}
