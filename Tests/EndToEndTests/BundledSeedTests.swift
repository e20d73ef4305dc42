import Foundation
import SeedbedJSON
import TestSupport
import Testing

@Suite struct BundledSeedTests {
    struct Country: Codable, Equatable { let id, name, continent: String }
    struct User: Codable, Equatable {
        let id: Int
        let name: String
    }
    struct Prayer: Codable, Equatable {
        let name: String
        let order: Int16
        let details: String?
    }
    struct Subject: Codable, Equatable {
        let name: String
        let order: Int16
        let prayer: [Prayer?]
    }
    struct List: Codable, Equatable {
        let name: String
        let order: Int16
        let weekdays: [Int]
        let prayerSubjects: [Subject]
    }
    struct Dated: Codable {
        let id: Int
        let creationDate: Date
        let prayerSubjects: [Dated]?
        let prayer: [Dated]?
    }

    func decode<Value: Decodable>(_ type: Value.Type, _ bytes: some Sequence<UInt8>) throws -> Value {
        let decoder = JSONDecoder()
        decoder.dateDecodingStrategy = .iso8601
        return try decoder.decode(type, from: Data(bytes))
    }

    func seedFile(_ name: String) throws -> Data {
        try Data(contentsOf: URL(filePath: "\(Sandbox.repository)/Seeds/\(name)"))
    }

    @Test func typesThatDecodeTheSeedsDecodeTheAnswers() throws {
        let server = try Sandbox().api()
        let countries = try decode([Country].self, server.get("/v1/countries").body)
        #expect(try countries == decode([Country].self, seedFile("countries.json")))
        #expect(countries.count == 249)
        #expect(Set(countries.map(\.continent)).count == 7)
        #expect(countries.contains(Country(id: "TR", name: "Türkiye", continent: "Asia")))
        #expect(
            try decode([User].self, server.get("/v1/users").body)
                == (1...10_000).map { User(id: $0, name: "User \($0)") })

        let body = try server.get("/v1/prayer-lists").body
        #expect(try decode([List].self, body) == decode([List].self, seedFile("prayer-lists.json")))
        let lists = try decode([Dated].self, body)
        let subjects = lists.flatMap { $0.prayerSubjects ?? [] }
        let prayers = subjects.flatMap { $0.prayer ?? [] }
        #expect(prayers.map(\.id) == Array(1...prayers.count))
        #expect((lists + subjects + prayers).allSatisfy { abs($0.creationDate.timeIntervalSinceNow + 7 * 86400) < 600 })
    }

    @Test func committedOpenAPIDocumentIsCurrentAndServed() throws {
        let sandbox = try Sandbox()
        let committed = try String(contentsOfFile: "\(Sandbox.repository)/openapi.yaml", encoding: .utf8)
        let (isPrinted, isServed) = (
            try sandbox.run("openapi").output == committed, try sandbox.serve().get("/openapi.yaml").text == committed
        )
        #expect(isPrinted, "Run make openapi.")
        #expect(isServed, "Run make openapi.")
        // A filter on an integer takes any number.
        #expect(try sandbox.serve().get("/v1/prayer-lists?order=0.5").text == "[]")
        #expect(committed.contains(#/name: order\s+in: query\s+schema:\s+type: number/#))
    }

    @Test(arguments: [("demo", 25), ("empty", 0)])
    func datasetReplacesItsFiles(dataset: String, lists: Int) throws {
        let server = try Sandbox().serve("--dataset", dataset)
        #expect(try server.get("/v1").column("count") == ["249", "10000", "\(lists)"])
    }

    @Test(.sqliteOnly) func printedExamplesWork() throws {
        let sandbox = try Sandbox()
        let server = try sandbox.serve("--private", environment: ["SEEDBED_TOKEN": ""])
        try eventually("the examples") { server.child.errors.contains("prayer-lists?") }
        let lines = server.child.errors.split(separator: "\n").filter { $0.hasPrefix("  curl") }
        #expect(lines.count == 4)
        for line in lines { #expect(try sandbox.shell("\(line) --fail --silent").output.hasPrefix("[")) }
    }
}
