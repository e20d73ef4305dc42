import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore
import TestSupport
import Testing

/// Plays random edits against random changes of the seed, two levels deep, beside a model that is plain enough to trust.
@Suite struct MergeModelTests {
    struct Item {
        let name: String
        var values: [Int]
        var items: [Item] = []

        func json(isKnownByID: Bool) -> JSON {
            [
                "id": isKnownByID ? JSON(name) : nil, "name": JSON(name), "a": JSON(values[0]), "b": JSON(values[1]),
                "items": items.isEmpty ? nil : JSON(elements: items.map { $0.json(isKnownByID: isKnownByID) }),
            ]
        }
    }

    final class Node {
        var values: [Int]
        /// What the seed last said; nil for a client's record.
        var seed: [Int]?
        var isEdited = false
        var id: JSON?
        var children: [String: Node] = [:]
        var deleted: Set<String> = []

        init(_ values: [Int], isSeed: Bool) { (self.values, seed) = (values, isSeed ? values : nil) }

        var isUntouched: Bool { seed != nil && !isEdited && children.values.allSatisfy(\.isUntouched) }

        func upgrade(to items: [Item]) {
            for item in items where !deleted.contains(item.name) {
                let child = children[item.name] ?? Node(item.values, isSeed: true)
                children[item.name] = child
                guard let old = child.seed else {
                    deleted.insert(item.name)
                    continue
                }
                for field in 0..<2 where child.values[field] == old[field] { child.values[field] = item.values[field] }
                child.seed = item.values
                child.upgrade(to: item.items)
            }
            children = children.filter { name, child in !child.isUntouched || items.contains { $0.name == name } }
        }
    }

    func randomItems(_ random: inout SeededRandom, depth: Int = 0) -> [Item] {
        var names = (0..<6).filter { _ in !random.chance(oneIn: 4) }
        if random.chance(oneIn: 3) { names.shuffle(using: &random) }
        return names.map {
            Item(
                name: "n\($0)", values: [random.number(below: 2), random.number(below: 2)],
                items: depth == 0 ? randomItems(&random, depth: 1) : [])
        }
    }

    func edit(_ siblings: RecordScope, _ parent: Node, isKnownByID: Bool, random: inout SeededRandom) throws {
        let (name, value) = ("n\(random.number(below: 7))", 10 + random.number(below: 1000))
        let (planner, editor) = (EditPlanner(siblings, mayRemoveChildren: false), Editor(siblings))
        guard let node = parent.children[name], let row = try node.id.flatMap({ try siblings.row(id: $0.utf8) }) else {
            let row = try editor.apply(
                planner.create(Item(name: name, values: [value, value]).json(isKnownByID: isKnownByID)))[0]
            parent.children[name] = Node([value, value], isSeed: false)
            parent.children[name]?.id = siblings.id(of: row)
            return
        }
        if let children = siblings.children(of: row.key).first, random.chance(oneIn: 2) {
            try edit(children, node, isKnownByID: isKnownByID, random: &random)
        } else if random.chance(oneIn: 3) {
            try RowWriter(siblings).delete(key: row.key)
            parent.children[name] = nil
            if node.seed != nil { parent.deleted.insert(name) }
        } else {
            _ = try editor.apply(planner.patch(row, with: ["a": JSON(value)]))
            (node.values[0], node.isEdited) = (value, true)
        }
    }

    func compare(_ siblings: RecordScope, with parent: Node, seeds: [Item]) throws {
        var names: [String] = []
        try siblings.forEachRow { view in
            let row = Row(copying: view)
            let name = try #require(row.body["name"]?.string)
            let node = try #require(parent.children[name], "\(name) came back")
            names.append(name)
            node.id = node.id ?? siblings.id(of: row)
            try #require(node.id == siblings.id(of: row))
            try #require([row.body["a"]?.integer, row.body["b"]?.integer] == node.values)
            for children in siblings.children(of: row.key) {
                try compare(children, with: node, seeds: seeds.first { $0.name == name }?.items ?? [])
            }
        }
        try #require(names.sorted() == parent.children.keys.sorted())
        let seeded = seeds.map(\.name).filter { parent.children[$0]?.seed != nil }
        try #require(names.filter(seeded.contains) == seeded)
    }

    @Test(arguments: 1...8)
    func noEditIsLostNoIDShiftsAndNothingDeletedReturns(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let isKnownByID = seed % 2 == 0
        let sandbox = try Sandbox([
            "seedbed.json": #"{"collections":{"things":{"match":"name","children":{"items":{"match":"name"}}}}}"#
        ])
        let model = Node([], isSeed: false)
        try Store.make(at: nil, environment: .silent) { transaction in
            for _ in 0..<15 {
                let items = randomItems(&random)
                model.upgrade(to: items)
                // The second run reads other bytes with the same meaning, so that it cannot be skipped.
                for padding in ["", " "] {
                    try sandbox.write(
                        "things.json",
                        JSON(elements: items.map { $0.json(isKnownByID: isKnownByID) }).description + padding)
                    let version = try transaction.records(of: "things")?.totals.version
                    try SeedReader.read(SeedFolder(path: sandbox.path)).apply(in: transaction)
                    let records = try #require(try transaction.records(of: "things"))
                    try compare(records, with: model, seeds: items)
                    try #require(try records.totals.records == model.children.count)
                    try #require(try (padding == "" || records.totals.version == version))
                }
                let records = try #require(try transaction.records(of: "things"))
                for _ in 0..<3 { try edit(records, model, isKnownByID: isKnownByID, random: &random) }
            }
        }
    }

    @Test func twinsAndCrowdedGapsKeepTheirIDsAndOrder() throws {
        let sandbox = try Sandbox()
        var random = SeededRandom(seed: 1)
        var values = [1, 1, 2]
        var ids: [String: JSON] = [:]
        try Store.make(at: nil, environment: .silent) { transaction in
            for round in 0..<40 {
                values.insert(
                    random.chance(oneIn: 3) ? 1 : 10 + round, at: round < 25 ? 1 : random.number(below: values.count))
                try sandbox.write("things.json", JSON(elements: values.map { ["v": JSON($0)] }).description)
                try SeedReader.read(SeedFolder(path: sandbox.path)).apply(in: transaction)
                var seen: [Int] = []
                try transaction.records(of: "things")?.forEachRow { view in
                    let row = Row(copying: view)
                    let value = try #require(row.body["v"]?.integer)
                    let earlier = ids.updateValue(
                        row.body["id"] ?? .null, forKey: "\(value) \(seen.count { $0 == value })")
                    #expect(earlier == nil || earlier == row.body["id"])
                    seen.append(value)
                }
                try #require(seen == values)
            }
        }
    }
}
