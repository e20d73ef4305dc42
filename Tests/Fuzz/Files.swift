import Foundation
import SeedbedBase
import SeedbedCSV
import SeedbedJSON

@testable import SeedbedSeeding

extension Target {
    static let csv = Target(
        starts: texts(
            "\u{FEFF}id,a.b,n\r\n1,\"x,\"\"\n\",4.50\r\n2,'=é,\r\n",
            "sep=;\nTitle;;\n\na;b;t\n4,5;TRUE;25/12/2026 9:30 PM\n",
            "a\tb\n\"x\" y\t[1]\n"),
        words: #", ; | "" ' = sep= true -0.5e3 2027-01-02 +01:00 {"a":1} null"#
    ) { input in
        try checkRecords(of: ["a.csv": input])
        let manifest =
            #"{"collections":{"a":{"additionalProperties":true,"fields":{"n":"number","t":"timestamp","b":["array","boolean"]}}}}"#
        try checkRecords(of: ["a.csv": input, "seedbed.json": Bytes(manifest.utf8)])

        guard String(validating: input, as: UTF8.self) != nil else { return }
        var row = Bytes("x,".utf8)
        input.withView { CSVDialect.standard.append(text: $0, to: &row) }
        check(
            !"=+-@\t\r".utf8.contains(row.dropFirst(2).first { $0 != "\"" } ?? 0) || input.first == "\"",
            "no cell is a formula")
        try CSVReader({ [row] in Bytes(row.dropFirst($0).prefix($1)) }, dialect: .standard).forEachRow(from: Position())
        {
            check($0.count == 2 && $0.content(1) == input, "a cell is read as it was written")
            return true
        }
    }

    static let layout = Target(
        starts: texts(
            #"{"ok":true,"data":{"items":[null,{"a":1}]}}"#, #"{"beds":{"-N1":{"a":1}},"s":{"t":1},"n":[]}"#,
            #"{"name":{"0":"a"},"g":{"0":1}}"#, #"{"columns":["a"],"data":[[1]]}"#,
            #"{"a":"","b":"","c":"","d":"","e":""}"#,
            #"[{"model":"a","fields":{}},{"model":"b","fields":{}}]"#),
        words: jsonWords
    ) { try checkRecords(of: ["a.json": $0]) }

    static let propertyList = Target(
        starts: [PropertyListSerialization.PropertyListFormat.xml, .binary].compactMap { format in
            let hats: [[String: Any]] = [
                ["a": 1, "b": [true, 1.5], "c": Date(timeIntervalSince1970: 0), "d": Data([1]), "e": "é"]
            ]
            return try? Bytes(PropertyListSerialization.data(fromPropertyList: hats, format: format, options: 0))
        },
        words: "<array> </array> <dict> </dict> <key> </key> <real> nan <integer> &#x0; <![CDATA[ ]]>"
    ) { try checkRecords(of: ["a.plist": $0]) }

    private static func checkRecords(of files: [String: Bytes]) throws {
        do {
            for seed in try SeedReader.read(SeedFolder(bundled: files)).collections {
                try seed.source?.scan { record, position in
                    let copy = try? JSON(parsing: Bytes(record.bytes))
                    check(
                        copy == record || record.withView(\.extent.depth) > JSONReader.depthLimit,
                        "\(record) is JSON in its one form")
                    _ = seed.source?.place(of: JSONPath(["a"]), inRecordAt: position)
                }
            }
        } catch is SeedProblems {}
    }
}
