import Foundation
import SeedbedJSON
import TestSupport
import Testing

/// Plays random edits by a client and by a person against random releases and pulls, beside a `MergeModel`.
@Suite struct MergeModelTests {
    /// What the seed files give their records to be known by.
    enum Identity: CaseIterable, Sendable { case id, inferredID, seedKey, match, twins, nothing }

    private static let runs = ProcessInfo.processInfo.environment["MODEL_RUNS"].flatMap(Int.init) ?? 1

    @Test(arguments: Identity.allCases, 1...runs)
    func noIDShiftsNoEditIsLostAndNothingDeletedReturns(identity: Identity, seed: Int) throws {
        let game = try Game(identity, seed: seed * 100 + (Identity.allCases.firstIndex(of: identity) ?? 0))
        for _ in 0..<16 { try game.playRound() }
    }
}

private final class Game {
    private let identity: MergeModelTests.Identity
    private let sandbox: Sandbox
    private var server: (any APIServer)?
    private var person = ""
    private var random: SeededRandom
    private var counter = 0
    private var release: [ModelRecord] = []
    /// Records that have left the release, and the parents that they had.
    private var absent: [(parent: Int, record: ModelRecord)] = []
    /// The tags of the records that share one `match`.
    private var twins: Set<Int> = []
    private var renames = 0
    private var followedToken: JSON?
    private var (shared, own) = (MergeModel(), MergeModel())

    private var idKey: JSON { identity == .inferredID ? "_id" : "id" }
    private var plainKey: JSON { JSON("a\(renames)") }

    init(_ identity: MergeModelTests.Identity, seed: Int) throws {
        self.identity = identity
        random = SeededRandom(seed: seed)
        sandbox = try Sandbox()
        release = (0..<4).map { _ in newRecord(withItems: 3) }
        if identity == .twins { twins = Set(release.flatMap { [$0.tag] + $0.items.map(\.tag) }) }
        try write(release)
        shared.upgrade(to: release)
        server = try sandbox.api("seeds", hasPeople: true)
        person = try sandbox.person("one")
        try compare()
    }

    func playRound() throws {
        for _ in 0..<3 { try edit() }
        if random.chance(oneIn: 3) { try pull() }
        let isEmptied = random.chance(oneIn: 5)
        if isEmptied { try upgrade(to: []) }
        for _ in 0..<random.number(below: 4) { changeRelease(isEmptied: isEmptied) }
        // Only declared fields can be renamed, and an id is inferred only where none are.
        if identity != .inferredID, random.chance(oneIn: 5) { renames += 1 }
        try upgrade(to: release)

        // These are other bytes with the same meaning, so that the upgrade cannot be skipped.
        let token = try send("GET", "/v1/_changes/things").json["next"]
        try write(release, ending: " ")
        try send("POST", "/v1/_seed")
        try #require(try send("GET", "/v1/_changes/things").json["next"] == token)
    }

    // MARK: Releases

    private func next() -> Int {
        counter += 1
        return counter
    }

    private func newRecord(withItems count: Int) -> ModelRecord {
        ModelRecord(tag: next(), values: [next(), 0, 0, 0], items: (0..<count).map { _ in newRecord(withItems: 0) })
    }

    private func canMove(_ record: ModelRecord) -> Bool {
        identity == .seedKey || json(record, isSeed: true)[idKey] != nil
    }

    private func changeRelease(isEmptied: Bool) {
        let parent: Int? = release.isEmpty || random.chance(oneIn: 2) ? nil : random.number(below: release.count)
        var list = parent.map { release[$0].items } ?? release
        let parentTag = parent.map { release[$0].tag } ?? 0
        let (place, index) = (random.number(below: list.count + 1), list.indices.randomElement(using: &random))
        var moving: ModelRecord?
        switch (random.number(below: 7), index) {
        case (0, let index?), (1, let index?): list[index].values[random.number(below: 4)] = next()
        case (2, let index?) where identity != .twins: absent.append((parentTag, list.remove(at: index)))
        case (3, _): list.shuffle(using: &random)
        case (4, let index?) where parent != nil && canMove(list[index]): moving = list.remove(at: index)
        case (5, _):
            let returning = absent.firstIndex {
                $0.parent == parentTag || canMove($0.record) && $0.parent != 0 && parentTag != 0
            }
            if let returning { list.insert(absent.remove(at: returning).record, at: place) }
        default:
            list.insert(newRecord(withItems: parent == nil ? 2 : 0), at: place)
            // A twin that comes when the others have all gone is taken for one of those, as is one that comes as another goes.
            if !isEmptied, list.contains(where: { twins.contains($0.tag) }) { twins.insert(list[place].tag) }
        }
        if let parent { release[parent].items = list } else { release = list }
        if let moving { release[random.number(below: release.count)].items.insert(moving, at: 0) }
    }

    private func upgrade(to records: [ModelRecord]) throws {
        try write(records)
        try send("POST", "/v1/_seed")
        shared.upgrade(to: records)
        try compare(order: records)
    }

    /// The pull may be thrown away, and clients may go on writing before it is released.
    private func pull() throws {
        let outcome = try sandbox.run("pull", "seeds", "--data", "data")
        try #require(outcome.status == 0, "\(outcome.errors)")
        let pulled = shared.pull(into: release)
        let file = try JSON(text: sandbox.read("seeds/things.json"))
        try #require(outline(file) == outline(JSON(elements: pulled.map { json($0) })), "\(outcome.output)")
        if random.chance(oneIn: 2) { try edit() }
        guard !random.chance(oneIn: 4) else { return }
        release = pulled
        try send("POST", "/v1/_seed")
        shared.upgrade(to: pulled)
        try compare()
        givenIDs.merge(Self.ids(in: file, key: idKey)) { $1 }
        // A `$key` has to be in one release before the record can move.
        if identity == .seedKey { try upgrade(to: release) }
    }

    /// The ids that a pull has left in the file, by tag. Created records have none, unless the file needs one.
    private var givenIDs: [Int: JSON?] = [:]

    private static func ids(in list: JSON, key: JSON) -> [Int: JSON?] {
        list.elements.reduce(into: [:]) { ids, record in
            ids.updateValue(record[key], forKey: record["tag"]?.integer ?? 0)
            ids.merge(Self.ids(in: record["items"] ?? [], key: key)) { $1 }
        }
    }

    private func json(_ record: ModelRecord, isSeed: Bool = false) -> JSON {
        let id: JSON? =
            isSeed && (identity == .id || identity == .inferredID) ? givenIDs[record.tag] ?? JSON(record.tag) : nil
        let fields: JSON = [
            idKey: id, "$key": isSeed && identity == .seedKey ? JSON(record.tag) : nil, "tag": JSON(record.tag),
            "name": JSON("n\(twins.contains(record.tag) ? 0 : record.tag)"), "code": JSON("c\(record.tag)"),
            "title": JSON("t\(record.values[0])"), plainKey: JSON(record.values[1]),
            "b": ["x": JSON(record.values[2]), "y": JSON(record.values[3])],
        ]
        return fields.setting(
            "items", to: record.items.isEmpty ? nil : JSON(elements: record.items.map { json($0, isSeed: isSeed) }))
    }

    private func write(_ records: [ModelRecord], ending: String = "") throws {
        let fields: JSON = [
            "tag": "integer", "name": "string", "code": "string", "title": "string", "b": "object",
            plainKey: ["type": "integer", "renamedFrom": renames == 0 ? nil : JSON("a\(renames - 1)")],
        ]
        let level: JSON = [
            "fields": identity == .inferredID ? nil : fields,
            "match": identity == .match || identity == .twins ? "name" : nil,
        ]
        let entry = level.joined(with: ["personal": ["follow": JSON(true)], "children": ["items": level]])
        let text = JSON(elements: records.map { json($0, isSeed: true) }).indented()
        try sandbox.setThings(text + ending, manifest: entry.description)
    }

    // MARK: Clients

    @discardableResult
    private func send(_ method: String, _ path: String, _ body: JSON? = nil) throws -> RawClient.Answer {
        let answer = try #require(
            try server?.send(method, path, body?.description, token: path.hasPrefix("/v1/me") ? person : Sandbox.token))
        try #require(answer.status < 300, "\(method) \(path): \(answer.text)")
        return answer
    }

    private func edit() throws {
        if random.chance(oneIn: 3) {
            try compare()
            try edit(&own, at: "/v1/me/things")
        } else {
            try edit(&shared, at: "/v1/things")
        }
    }

    private func edit(_ model: inout MergeModel, at root: String) throws {
        let parent = random.chance(oneIn: 2) ? 0 : model.tags(under: 0).randomElement(using: &random) ?? 0
        let list = parent == 0 ? root : "\(root)/\(model.nodes[parent]?.id ?? .null)/items"
        guard let tag = model.tags(under: parent).randomElement(using: &random), !random.chance(oneIn: 4) else {
            let record = newRecord(withItems: 0)
            let id = try send("POST", list, json(record)).json[idKey]
            model.nodes[record.tag] = MergeModel.Node(parent: parent, values: record.values, id: id)
            return
        }
        let path = "\(list)/\(model.nodes[tag]?.id ?? .null)"
        if random.chance(oneIn: 4) {
            try send("DELETE", path)
            return model.delete(tag)
        }
        model.nodes[tag]?.values[random.number(below: 4)] = next()
        try send("PATCH", path, json(ModelRecord(tag: tag, values: model.nodes[tag]?.values ?? [])))
    }

    // MARK: Comparing

    private func compare(order: [ModelRecord] = []) throws {
        try compare(send("GET", "/v1/things").json, with: &shared, under: 0, order: order)
        let token = try send("GET", "/v1/_changes/things").json["next"]
        if token != followedToken { own.upgrade(to: shared.records()) }
        followedToken = token
        try compare(send("GET", "/v1/me/things").json, with: &own, under: 0, order: [])
    }

    private func compare(_ list: JSON, with model: inout MergeModel, under parent: Int, order: [ModelRecord]) throws {
        let tags = list.column("tag").compactMap(Int.init)
        try #require(tags.sorted() == model.tags(under: parent), "under \(parent)")
        try #require(tags.filter(order.map(\.tag).contains) == order.map(\.tag).filter(tags.contains))
        for (tag, record) in zip(tags, list.elements) {
            let node = try #require(model.nodes[tag])
            let expected = json(ModelRecord(tag: tag, values: node.values)).setting(idKey, to: node.id ?? record[idKey])
            try #require(record.setting("items", to: nil).means(expected), "\(record) is not \(expected)")
            model.nodes[tag]?.id = record[idKey]
            try compare(
                record["items"] ?? [], with: &model, under: tag, order: order.first { $0.tag == tag }?.items ?? [])
        }
    }

    /// Without what a record is known by.
    private func outline(_ list: JSON) -> [String] {
        list.elements.flatMap { record in
            [record.patched(with: [idKey: .null, "$key": .null, "items": .null]).description, "["]
                + outline(record["items"] ?? []) + ["]"]
        }
    }
}
