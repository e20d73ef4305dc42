import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite struct MatchingTests {
    static func escaped(_ text: String) -> String {
        text.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? ""
    }

    func finds(_ stored: String, by query: String, _ typed: String) throws -> Bool {
        let server = try Sandbox.serving(JSON(elements: [["name": JSON(stored)], ["name": "-"]]).description)
        return try server.ids("\(query)=\(Self.escaped(typed))") == ["1"]
    }

    @Test(arguments: [
        ("قَلَمٌ", "قلم"), ("ألمانيا", "المانيا"), ("بِسْمِ ٱللَّهِ", "الله"), ("ایران", "ايران"), ("סֵפֶר", "ספר"),
        ("ﾒﾛﾝ", "メロン"),
        ("ＭＥＬＯＮ", "melon"), ("ドイツ", "どい"), ("ﾄﾞｲﾂ", "どい"), ("ト\u{3099}イツ", "ドイ"), ("Bœuf", "boeuf"),
        ("Æbleskiver", "aeble"),
        ("Straße", "STRASSE"), ("İzmir", "izmir"), ("Οδός", "οδοσ"), ("\u{1112}\u{1161}\u{11AB}글", "한"),
        ("𝐁𝐨𝐥𝐝 🌱", "bold 🌱"),
    ])
    func searchFinds(stored: String, typed: String) throws {
        #expect(try finds(stored, by: "q", typed) && finds(stored, by: "name__contains", typed))
    }

    @Test(arguments: [("が", "か"), ("한", "하"), ("किताब", "कताब"), ("ที่", "ทา")])
    func otherLettersStayApart(stored: String, typed: String) throws { #expect(try !finds(stored, by: "q", typed)) }

    @Test func composedAndDecomposedTextAreEqual() throws {
        let forms = ["Hu\u{1EBF}", "Hue\u{302}\u{301}", "Hu\u{EA}\u{301}", "Hue", "hu\u{1EBF}"]
        let records: [JSON] = forms.map {
            ["id": JSON($0), "name": JSON($0), "indexed": JSON($0), "list": [JSON($0), JSON(forms[1])]]
        }
        let server = try Sandbox.serving(
            JSON(elements: records).description,
            manifest: #"{"additionalProperties":true,"fields":{"indexed":{"indexed":true}}}"#)
        for (query, count) in [
            ("name", 3), ("indexed", 3), ("name__in", 3), ("name__ne", 2), ("id", 2), ("list__contains", 5),
        ] {
            #expect(try server.ids("\(query)=\(Self.escaped(forms[0]))").count == count, "\(query)")
        }
        #expect(try server.get("/v1/things?group-by=name").column("count") == ["3", "1", "1"])
        #expect(try server.get("/v1/things?group-by=list").column("count") == ["5", "1", "1"])
    }
}
