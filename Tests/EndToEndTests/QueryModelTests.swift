import Foundation
import SeedbedJSON
import TestSupport
import Testing

/// Random queries must get the answers of `QueryModel`, with columns and without, whatever happens in between.
@Suite struct QueryModelTests {
    final class Run {
        let sandbox: Sandbox
        let hasColumns: Bool
        var server: RunningServer
        var random: SeededRandom
        var seeds: [JSON]
        var records: [JSON]

        init(seed: Int, hasColumns: Bool) throws {
            var random = SeededRandom(seed: seed)
            seeds = (1...1200).map { QueryModel.record(id: $0, using: &random) }
            records = seeds
            self.random = random
            self.hasColumns = hasColumns
            sandbox = try Sandbox(things: JSON(elements: seeds).description, manifest: QueryModel.manifest)
            // A file is in the way of their folder.
            if !hasColumns { try sandbox.write("data/columns", "") }
            server = try sandbox.serve("seeds", "--data", "data")
        }

        func restart(signal: Int32) throws {
            server.stop(signal: signal)
            server = try sandbox.serve("seeds", "--data", "data")
        }

        func check(_ count: Int) throws {
            for _ in 0..<count {
                let model = QueryModel(using: &random)
                let expected = model.answer(among: records)
                let (offset, limit) = (
                    random.pick([0, 0, 3, random.number(below: expected.count + 2)]), random.pick([1, 7, 150])
                )
                let target = "/v1/things?\(model.text)"
                let first = try server.get("\(target)&count=true&offset=\(offset)&limit=\(limit)")
                try #require(first.status == 200, "\(target): \(first.text)")
                let pages = try [first] + (first.next.map { [try server.get($0)] } ?? [])
                let found = try pages.flatMap { model.lines(of: try $0.json) }
                try #require(
                    found == Array(expected.dropFirst(offset).prefix(limit * 2)), "\(target) \(offset) \(limit)")
                try #require(pages.allSatisfy { $0.headers["x-total-count"] == "\(expected.count)" }, "\(target)")
                try #require((first.next != nil) == (expected.count > offset + limit), "\(target)")
                if random.chance(oneIn: 4) {
                    try #require(model.lines(of: server.get(target).json) == expected, "\(target)")
                }
            }
        }

        func write(_ count: Int) throws {
            for _ in 0..<count {
                let index = random.number(below: records.count)
                let id = try #require(records[index]["id"]?.integer)
                let isNew = random.chance(oneIn: 3)
                let record = QueryModel.record(id: isNew ? 100_000 + random.number(below: 1 << 30) : id, using: &random)
                let path = "/v1/things/\(record["id"] ?? .null)"
                if !isNew, random.chance(oneIn: 3) {
                    try #require(server.send("DELETE", path).status == 204)
                    records.remove(at: index)
                } else {
                    try #require(
                        server.send("PUT", path, record.description, ["If-Match": "*"].filter { _ in !isNew }).status
                            < 300)
                    if isNew { records.append(record) } else { records[index] = record }
                }
            }
        }

        /// What a merge gives is tested elsewhere, and so is read back.
        func upgrade(moving: Bool) throws {
            if moving { seeds.insert(seeds.remove(at: 900), at: 7) }
            seeds.remove(at: random.number(below: seeds.count))
            seeds[50] = QueryModel.record(id: try #require(seeds[50]["id"]?.integer), using: &random)
            seeds.insert(QueryModel.record(id: 2000 + random.number(below: 90_000), using: &random), at: 600)
            try sandbox.setThings(JSON(elements: seeds).description)
            try #require(server.send("POST", "/v1/_seed").status == 200)
            records = Array(try server.get("/v1/things").json.elements)
        }

        /// Checks some queries at once, and more when the columns are ready.
        func settle() throws {
            try check(4)
            if hasColumns { try server.awaitColumns() }
            let scans = try server.metric("columns_scans_total")
            try check(14)
            #expect(try (server.metric("columns_scans_total") > scans) == hasColumns)
        }
    }

    static let seeds = 1...(ProcessInfo.processInfo.environment["MODEL_RUNS"].flatMap(Int.init) ?? 1)

    @Test(arguments: seeds, [true, false])
    func answersAreThoseOfTheModel(seed: Int, hasColumns: Bool) throws {
        let run = try Run(seed: seed, hasColumns: hasColumns)
        try run.settle()
        try run.write(40)
        try run.settle()
        guard hasColumns else { return }
        try run.upgrade(moving: false)
        try run.restart(signal: SIGKILL)
        try run.settle()
        try run.upgrade(moving: true)
        try run.settle()
        // Enough for an update of the file, which the kill may cut short.
        try run.write(220)
        try run.check(3)
        try run.restart(signal: run.random.pick([SIGKILL, SIGTERM]))
        try run.settle()
    }
}
