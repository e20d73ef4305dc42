import SeedbedJSON
import TestSupport
import Testing

@Suite struct TranslationTests {
    static let manifest = """
        {"additionalProperties":true,"personal":true,"fields":{"name":{"translations":"in.{language}"},"in":{"onRequest":true},
         "note":{"translations":"note_{language}"}},
         "children":{"parts":{"additionalProperties":true,"fields":{"label":{"translations":"label.{language}"}}}}}
        """
    let things: Releases
    var server: any APIServer { things.server }

    init() throws {
        things = try Releases(
            """
            [{"id":1,"name":"Japan","in":{"uk":"Японія","pt":"Japão","pt-BR":"Japão!"},"note_de":"Notiz","note_count":2,
              "parts":[{"id":1,"label":{"en":"one","uk":"один"}}]},
             {"id":2,"name":"Italy","in":{"uk":"Італія","pt_PT":"Itália"},"note":"own","parts":[]},
             {"id":3,"name":"Denmark","in":{"uk":"Данія","pt":""},"parts":[]}]
            """, manifest: Self.manifest)
    }

    @Test(arguments: [
        ("translate=uk&sort=name", "Данія Італія Японія"), ("translate=uk&sort=-name&limit=1", "Японія Італія Данія"),
        ("translate=pt-BR", "Japão! Itália Denmark"), ("translate=PT_ao", "Japão Itália Denmark"),
        ("translate=xx", "Japan Italy Denmark"),
        ("translate=pt&name__startswith=italia", "Itália"), ("translate=pt&name=Italy", ""),
        ("translate=pt&q=japan", ""),
        ("translate=pt&q=japao", "Japão"), ("q=japao", ""), ("in.uk__contains=%D0%94", "Denmark"),
        ("translate=pt&suggest=itali", "Itália"),
        ("translate=uk&name__lt=%D0%AF", "Італія Данія"),
    ])
    func names(query: String, expected: String) throws {
        for (path, token) in [("/v1/things", nil), ("/v1/me/things", try things.sandbox.person("one"))] {
            #expect(
                try server.pages("\(path)?\(query)", token: token).flatMap { $0.column("name") }.joined(separator: " ")
                    == expected)
        }
    }

    @Test func translationsAreLeftOutAtEveryLevel() throws {
        #expect(
            try server.get("/v1/things/1?translate=uk").text
                == #"{"id":1,"name":"Японія","note_count":2,"parts":[{"id":1,"label":"один"}]}"#)
        #expect(try server.get("/v1/things/1?translate=de&fields=note").text == #"{"note":"Notiz"}"#)
        #expect(try server.get("/v1/things/1/parts?translate=uk").text == #"[{"id":1,"label":"один"}]"#)
        #expect(
            try server.get("/v1/things.csv?translate=uk&id=3").text
                == "\u{FEFF}id,name,note,note_count,parts\r\n3,Данія,,,[]\r\n")
        #expect(
            try server.get("/v1/things?translate=uk&group-by=name&aggregate=max:name&limit=1").text
                == #"[{"key":{"name":"Данія"},"count":1,"max":{"name":"Данія"}}]"#)
    }

    @Test func aFieldOnRequestIsServedOnlyByNameAndSurvivesAPut() throws {
        let plain = try server.get("/v1/things/3")
        #expect(plain.text == #"{"id":3,"name":"Denmark","parts":[]}"#)
        #expect(
            try !server.get("/v1/_changes/things").text.contains("Данія")
                && !server.get("/v1/things.csv").text.contains("Данія"))
        let put = try server.send("PUT", "/v1/things/3", #"{"name":"Danmark"}"#, ["If-Match": plain.etag])
        #expect(put.text == #"{"id":3,"name":"Danmark","parts":[]}"#)
        #expect(try server.get("/v1/things/3?fields=in.uk").text == #"{"in":{"uk":"Данія"}}"#)
        try server.send("PATCH", "/v1/things/3", #"{"in":null}"#)
        #expect(try server.get("/v1/things/3?fields=in").text == "{}")
    }

    @Test(arguments: ["", "e", "english", "en,de", "en-", "1a"])
    func aBadTagIsRefused(tag: String) throws {
        #expect(try server.get("/v1/things?translate=\(tag)").text.contains("such as de, pt-BR"))
    }

    @Test(arguments: [
        ("sv", "Açu Bo Zug Å Ås"), ("sv-FI", "Açu Bo Zug Å Ås"), ("cs", "Córdoba Č Hora Chlum"), ("tr", "Sé Ş"),
        ("hu", "sz szs szz"),
    ])
    func aLetterIsNeverCutInTwo(tag: String, names: String) throws {
        let records: [JSON] = names.split(separator: " ").reversed().map { ["name": JSON(String($0))] }
        let pages = try Sandbox.serving(JSON(elements: records).description).pages(
            "/v1/things?translate=\(tag)&sort=name&limit=1")
        #expect(pages.flatMap { $0.column("name") }.joined(separator: " ") == names)
    }

    @Test func aFieldThatHoldsItsTranslationsFallsBackToTheFirst() throws {
        #expect(try server.get("/v1/things/1/parts?translate=de").text == #"[{"id":1,"label":"one"}]"#)
    }

    @Test(arguments: ["{}", #"{"onRequest":true}"#])
    func aSearchThroughColumnsSeesOnlyTheTranslatedText(holder: String) throws {
        let records: [JSON] = (1...1100).map { id in
            [
                "name": JSON("red \(id)."), "in": id % 2 == 0 ? ["sv": JSON("röd \(id)."), "fr": "rouge"] : nil,
                "note": id == 4 ? "red 2." : nil,
            ]
        }
        let manifest = #"{"fields":{"name":{"translations":"in.{language}"},"in":\#(holder),"note":"string"}}"#
        let server = try Sandbox.serving(JSON(elements: records).description, manifest: manifest)
        _ = try server.ids("translate=sv&q=first")
        try server.awaitColumns()
        let scans = try server.metric("columns_scans_total")
        try server.send("PATCH", "/v1/things/7", #"{"in":{"sv":"röd 2."}}"#)
        #expect(try server.ids("translate=sv&q=rod+2.") == ["2", "7"])
        #expect(try server.ids("translate=sv&q=red+2.") == ["4"])
        #expect(try server.ids("translate=sv&q=rouge") == [])
        #expect(try server.get("/v1/things?translate=sv&q=red&count=true&limit=1").headers["x-total-count"] == "550")
        #expect(try server.metric("columns_scans_total") >= scans + 4)
    }

    @Test func pagesInALanguageAreTheSameThroughColumns() throws {
        var random = SeededRandom(seed: 1)
        let records: [JSON] = (1...1100).map { id in
            let name = (0..<3).map { _ in random.pick(["a", "A", "å", "z", "ö", "ç", " "]) }.joined()
            return [
                "name": id % 50 == 0 ? nil : JSON(name), "in": id % 3 == 0 ? ["sv": JSON("ä" + name)] : nil,
                "n": JSON(id % 4),
            ]
        }
        let server = try Sandbox.serving(
            JSON(elements: records).description, manifest: Self.manifest.replacing(#""personal":true,"#, with: ""))
        for query in ["sort=name", "sort=-name,n&n__ne=1", "sort=n,name"] {
            let target = "/v1/things?translate=sv&fields=id&\(query)"
            try server.send("PATCH", "/v1/things/\(1 + random.number(below: 1000))", #"{"name":"åz"}"#)
            let whole = try server.get(target).column("id")
            _ = try server.get(target + "&limit=1")
            try server.awaitColumns()
            let scans = try server.metric("columns_scans_total")
            #expect(try server.pages(target + "&limit=97").flatMap { $0.column("id") } == whole)
            #expect(try server.get(target + "&limit=5&offset=300").column("id") == Array(whole[300..<305]))
            #expect(
                try server.get(target + "&limit=5&offset=1050").column("id") == Array(whole.dropFirst(1050).prefix(5)))
            #expect(try server.metric("columns_scans_total") > scans)
        }
    }

    @Test func comparisonsInALanguageAreTheSameThroughColumns() throws {
        var random = SeededRandom(seed: 2)
        let letters = ["a", "A", "å", "z", "ö", "ç", " "]
        let records: [JSON] = (1...1100).map { id in
            let word = JSON((0..<3).map { _ in random.pick(letters) }.joined())
            return ["word": id % 50 == 0 ? nil : id % 70 == 0 ? JSON(id) : word]
        }
        let server = try Sandbox.serving(JSON(elements: records).description)
        let sorted = try server.get("/v1/things?translate=sv&sort=word").json.elements.filter {
            $0["word"]?.kind == .string
        }
        let words = sorted.compactMap { $0["word"]?.string }
        let ids = JSON(elements: sorted).column("id")
        try server.awaitColumns()
        let scans = try server.metric("columns_scans_total")
        // The first is answered from the column in the usual order, and has one built in that of the language.
        for bound in [random.pick(words), words[0], words[words.count - 1], random.pick(words)] {
            let first = try #require(words.firstIndex(of: bound))
            let end = try #require(words.lastIndex(of: bound)) + 1
            let text = try #require(bound.addingPercentEncoding(withAllowedCharacters: []))
            for (operation, part) in ["lt": ids[..<first], "lte": ids[..<end], "gt": ids[end...], "gte": ids[first...]]
            {
                let found = try server.get("/v1/things?translate=sv&word__\(operation)=\(text)").column("id")
                #expect(Set(found) == Set(part))
            }
            try server.awaitColumns()
        }
        #expect(try server.metric("columns_scans_total") >= scans + 16)
    }

    /// ICU is asked through Python, which has its own copy.
    @Test func bundledCountriesAreInTheOrderOfICU() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.api()
        let languages =
            try server.get("/v1/countries/FR?fields=translations").json["translations"]?.members.map(\.key) ?? []
        #expect(languages.count >= 30)
        let lists: [JSON.Member] = try languages.map { language in
            let names = try server.get("/v1/countries?sort=name&translate=\(language.utf8.text)").column("name")
            return (language, JSON(elements: names.map { JSON($0) }))
        }
        try sandbox.write("lists.json", JSON(members: lists).description)
        try sandbox.write(
            "judge.py",
            """
            import icu, json
            for tag, names in json.load(open("lists.json", encoding="utf-8")).items():
                order = icu.Collator.createInstance(icu.Locale.forLanguageTag(tag)).getSortKey
                # Releases of ICU differ on how Peru's first character is read.
                judged = [name for name in names if name != "秘鲁"]
                print(tag if len(names) != 249 or judged != sorted(judged, key=order) else "", end="")
            """)
        // Only Debian's Python has ICU.
        #if os(Linux)
        let outcome = try sandbox.shell("/usr/bin/python3 judge.py")
        #expect(outcome.status == 0 && outcome.output == "", "\(outcome.all)")
        #endif
    }
}
