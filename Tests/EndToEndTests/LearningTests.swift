import SeedbedJSON
import TestSupport
import Testing

/// What the server learns from repeated queries must never show in their answers.
@Suite struct LearningTests {
    struct Thing {
        let id: Int
        var value: Int?
        var word: String

        init(id: Int, using random: inout SeededRandom) {
            self.id = id
            value = random.chance(oneIn: 10) ? nil : random.number(below: 400)
            word = (0..<2).map { _ in String(random.number(below: 46_656), radix: 36) }.joined(separator: "É")
        }

        var json: JSON {
            ["id": JSON(id), "v": value.map { JSON($0) } ?? .null, "w": JSON(word), "in": [["t": JSON("t\(word)")]]]
        }
    }

    func check(_ server: any APIServer, against things: [Thing], using random: inout SeededRandom) throws {
        let (bound, offset) = (random.number(below: 400), 101 + random.number(below: things.count))
        let part = String(random.pick(things).word.suffix(4))
        let text = part.replacing("É", with: "e")
        let holders = things.filter { $0.word.replacing("É", with: "e").contains(text) }
        let descending = things.sorted { $0.value ?? -1 > $1.value ?? -1 }
        let cases: KeyValuePairs = [
            "v=\(bound)&limit=3": things.filter { $0.value == bound },
            "v__gt=395&limit=20": things.filter { $0.value ?? 0 > 395 },
            "v__gte=\(bound)&v__lt=\(bound + 3)&sort=-v&limit=7": descending.filter {
                (bound..<(bound + 3)).contains($0.value ?? -1)
            },
            "id__gt=\(bound)&id__lt=\(bound + 600)&limit=250": things.filter {
                ((bound + 1)..<(bound + 600)).contains($0.id)
            },
            "v__null=true&limit=200": things.filter { $0.value == nil },
            "q=\(text)&limit=2": holders,
            "w__contains=\(text)&sort=-id": holders.sorted { $0.id > $1.id },
        ]
        for (query, expected) in cases {
            let found = try server.pages("/v1/things?\(query)").flatMap { $0.column("id") }
            try #require(found == expected.map { "\($0.id)" }, "\(query)")
        }
        for (sort, order) in [("", things), ("&sort=-v", descending)] {
            try #require(
                server.ids("offset=\(offset)&limit=3\(sort)") == order.dropFirst(offset).prefix(3).map { "\($0.id)" })
        }
        let total = try server.get("/v1/things?v__lte=\(bound)&count=true&limit=1").headers["x-total-count"]
        try #require(total == "\(things.count { $0.value ?? .max <= bound })")
    }

    func learnedBytes(_ server: any APIServer) throws -> Int {
        let lines = try server.get("/metrics", token: Sandbox.token).text.split(separator: "\n")
        return lines.first { $0.hasPrefix("seedbed_learned_bytes ") }?.split(separator: " ").last.flatMap { Int($0) }
            ?? 0
    }

    @Test func answersStayRightThroughWritesUpgradesAndResets() throws {
        var random = SeededRandom(seed: 1)
        var seeds = (1...2000).map { Thing(id: $0, using: &random) }
        let sandbox = try Sandbox(things: JSON(elements: seeds.map(\.json)).description)
        let server = try sandbox.api("seeds", allowsReset: true)
        var (things, lastID) = (seeds, seeds.count)
        func checkOften() throws { for _ in 0..<6 { try check(server, against: things, using: &random) } }
        try checkOften()
        #expect(try learnedBytes(server) > 0)

        // Moved rows leave no trace of where they were.
        seeds.insert(seeds.remove(at: 1500), at: 7)
        seeds.insert(Thing(id: 9000, using: &random), at: 900)
        seeds.remove(at: 30)
        try sandbox.setThings(JSON(elements: seeds.map(\.json)).description)
        try #require(server.send("POST", "/v1/_seed").status == 200)
        things = seeds
        try checkOften()

        for round in 0..<30 {
            for _ in 0..<(round == 20 ? 80 : random.number(below: 5)) {
                let index = random.number(below: things.count)
                switch random.number(below: 3) {
                case 0: try server.send("DELETE", "/v1/things/\(things.remove(at: index).id)")
                case 1:
                    things[index] = Thing(id: things[index].id, using: &random)
                    try server.send("PUT", "/v1/things/\(things[index].id)", things[index].json.description)
                default:
                    lastID += 1
                    things.append(Thing(id: lastID, using: &random))
                    try server.send("POST", "/v1/things", things.last?.json.description)
                }
            }
            try check(server, against: things, using: &random)
            let newest = try #require(things.last)
            try #require(server.ids("q=t\(newest.word.replacing("É", with: "e"))").contains("\(newest.id)"))
        }

        // Three orders of four bytes a record, and two sketches.
        #expect(try learnedBytes(server) > things.count * 12 + 70_000)
        guard !ConditionTrait.usesPostgres else { return }
        try #require(server.send("POST", "/v1/_seed?reset=true").status == 200)
        things = seeds
        try checkOften()
    }

    @Test func searchNoticesChangedChildren() throws {
        let things = JSON(
            elements: (1...1200).map { ["id": JSON($0), "parts": [["id": JSON(1), "name": JSON("part \($0)!")]]] })
        let server = try Sandbox.serving(things.description, manifest: #"{"children":{"parts":{}}}"#)
        for id in 700..<705 { #expect(try server.ids("q=part+\(id)!") == ["\(id)"]) }
        #expect(try learnedBytes(server) > 0)
        try server.send("PATCH", "/v1/things/3/parts/1", #"{"name":"part 700!"}"#)
        #expect(try server.ids("q=part+700!") == ["3", "700"])
    }
}
