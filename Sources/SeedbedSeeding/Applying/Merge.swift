import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedStore

/// The three-way merge of a collection's old seed, its new seed and its stored records, at every level.
struct Merge {
    private(set) var plan: Plan
    private let seed: Seed
    private let inserter: SeedInserter
    /// Nil if the schema is as it was.
    private let former: CollectionSchema?

    init(_ seed: Seed, former: CollectionSchema?, inserter: SeedInserter) {
        self.seed = seed
        self.former = former
        self.inserter = inserter
        plan = Plan(seed.name)
        plan.changesSchema = former != nil
    }

    /// Gives the shapes of the new seed.
    mutating func run(on records: RecordScope) throws -> [InferredShape] {
        var pairing = try pairing(for: records)
        var pass = SeedPass(seed)
        var pending = Sorter()
        try pass.run("Upgrading") { draft, record in
            guard try pairing.pair(draft) || former != nil else { return }
            try draft.id.map(records.reserve)
            var number: Bytes = []
            number.append(bigEndian: pairing.pairs.count - 1)
            try number.withView { key in try record.bytes.withView { try pending.add(key: key, value: $0) } }
        }
        if pairing.sawRepeatedID { pass.suspectsRepeats = true }
        try pass.finish()
        var validator = pass.validator
        try apply(&pairing, to: records, trail: seed.name) { visit in
            try pending.scan { number, text in
                var none: [Violation] = []
                try visit(
                    number.bigEndian,
                    validator.seed(JSON(trusting: Bytes(text)[...]), at: records.level, violations: &none))
                return true
            }
        }
        return pass.validator.shapes
    }

    private func pairing(for siblings: RecordScope) throws -> Pairing {
        let before: Level? = former?.root.flattened.first { $0.key == siblings.level.key }
        return try Pairing(siblings, formerChildKeys: before?.children.map(\.key) ?? [])
    }

    private mutating func merge(_ drafts: [CheckedRecord], into children: RecordScope, trail: String) throws {
        var pairing = try pairing(for: children)
        for draft in drafts where try pairing.pair(draft) { try draft.id.map(children.reserve) }
        try apply(&pairing, to: children, trail: trail) { visit in
            for (number, draft) in drafts.enumerated() { try visit(number, draft) }
        }
    }

    /// `drafts` visits, with its number, each record of the new seed that may need something done.
    private mutating func apply(
        _ pairing: inout Pairing, to siblings: RecordScope, trail: String,
        drafts: ((Int, CheckedRecord) throws -> Void) throws -> Void
    ) throws {
        let (keys, moved) = try pairing.arrange(siblings, inserter: inserter)
        plan.count(.moved, moved)
        var written: [Int] = []
        try drafts { number, draft in
            let old = Int(pairing.pairs[number])
            if let key = keys[number] {
                try add(
                    draft, to: siblings, key: key, createdTwin: pairing.createdKey(matching: draft.body), trail: trail)
                written.append(key)
            } else if let (row, origin) = try pairing.entry(old) {
                if old < pairing.liveCount {
                    try update(row, origin, to: draft, in: siblings, trail: trail)
                    written.append(row.key)
                } else {
                    let (body, new) = try inserter.complete(
                        draft, id: siblings.id(of: row), in: siblings, earlier: row.body)
                    if body != row.body || new.seedKey != origin.seedKey || new.hasAssignedID != origin.hasAssignedID {
                        try siblings.updateTombstone(row, origin: new.keeping(body))
                    }
                }
            }
        }
        for old in pairing.olds[..<pairing.liveCount] where !old.isPaired {
            guard let (row, origin) = try siblings.entry(key: old.key) else { continue }
            if try siblings.isUntouched(row, origin) {
                try siblings.delete(key: row.key, isForGood: false)
                plan.note(.deleted, siblings.label(row, under: trail))
            } else {
                plan.note(.kept, "\(siblings.label(row, under: trail)): it left the seed, but it or a child was edited")
            }
        }
        if siblings.level.match.isEmpty, pairing.hasLostAnonymous, !keys.isEmpty {
            plan.advise(
                "Give the \(siblings.level.name) ids or a \"match\": without either, a "
                    + "changed record counts as a new one."
            )
        }
        var unique = UniqueCheck(siblings)
        for key in siblings.level.uniqueTerms.isEmpty ? [] : written {
            try siblings.row(key: key).map { try siblings.refuseUniqueConflict(of: $0, under: trail, with: &unique) }
        }
    }

    private mutating func add(
        _ draft: CheckedRecord, to siblings: RecordScope, key: Int, createdTwin: Int?, trail: String
    ) throws {
        let holder: Row? = try draft.id.flatMap { try siblings.row(id: $0.utf8) }
        guard let (stored, origin) = try (holder?.key ?? createdTwin).flatMap(siblings.entry) else {
            var highest: SeedInserter.Highest?
            try inserter.insert(draft, in: siblings, key: key, isLast: siblings.highestKey() < key, highest: &highest)
            return try siblings.row(key: key).map { plan.note(.added, siblings.label($0, under: trail)) } ?? ()
        }
        // Seeds exported from this store hold its records, with the ids and the defaults that it gave them.
        if holder != nil, stored.body.means(draft.body) {
            try siblings.move(key: stored.key, to: key)
            plan.count(.moved, 1)
            let (row, adopted) = (Row(key: key, body: stored.body), Origin(isSeeded: true))
            try siblings.update(row, to: row.body, origin: adopted)
            return try update(row, adopted, to: draft, in: siblings, trail: trail)
        }
        if holder != nil, origin.hasAssignedID, stored.key != createdTwin {
            throw UpgradeRefusal(
                "the new seed record \(draft.body.brief) has the id that the server gave to "
                    + "\(siblings.label(stored, under: trail)), "
                    + "\(stored.body.brief). Give the new record another id.")
        }
        // A tombstone keeps the seed record out for good, even if the client's one is deleted later.
        let (body, declined) = try inserter.complete(
            draft, id: draft.id ?? inserter.freshID(in: siblings), in: siblings)
        try siblings.addTombstone(key: stored.key, origin: declined.keeping(body))
        if origin.isSeeded { try siblings.update(stored, to: stored.body, origin: Origin()) }
        plan.note(.kept, "\(siblings.label(stored, under: trail)): it was stored before the seed had it")
    }

    private mutating func update(
        _ row: Row, _ origin: Origin, to draft: CheckedRecord, in siblings: RecordScope, trail: String
    ) throws {
        let before: JSON = origin.pristine ?? row.body
        let id: JSON = siblings.id(of: row)
        let (after, new) = try inserter.complete(
            draft, id: id, in: siblings, earlier: origin.parts(of: before).defaults)
        if new.keeping(after) != origin.keeping(before) {
            let (body, conflicts) = origin.isUntouched ? (after, []) : row.body.merging(from: before, to: after)
            try siblings.update(row, to: body, origin: origin.isUntouched ? new : new.keeping(after))
            let label: String = siblings.label(row, under: trail)
            if body != row.body { plan.note(.updated, "\(label): \(row.body.differences(from: body))") }
            for key in conflicts {
                plan.note(
                    .kept,
                    "\(label): \(key) stays as edited, though the seed now says \(after[key]?.brief ?? "nothing")")
            }
        }
        for (children, drafts) in zip(siblings.children(of: row.key), draft.children) {
            try merge(drafts ?? [], into: children, trail: siblings.trail(to: children, of: row, under: trail))
        }
    }
}

extension JSON {
    /// This edited record with each field that changed from `before` to `after`, unless that field was edited too.
    fileprivate func merging(from before: JSON, to after: JSON) -> (merged: JSON, conflicts: [JSON]) {
        func same(_ left: JSON?, _ right: JSON?) -> Bool { left?.means(right) ?? (right == nil) }
        let (own, old, new) = (dictionary, before.dictionary, after.dictionary)
        var conflicts: [JSON] = []
        let keys: [JSON] = members.map(\.key) + after.members.map(\.key).filter { own[$0] == nil }
        let merged: [Member] = keys.compactMap { key in
            guard !same(old[key], new[key]) else { return own[key].map { (key, $0) } }
            let isEdited = !same(own[key], old[key])
            if isEdited && !same(own[key], new[key]) { conflicts.append(key) }
            return (isEdited ? own[key] : new[key]).map { (key, $0) }
        }
        return (JSON(members: merged), conflicts)
    }

    fileprivate func differences(from other: JSON) -> String {
        let (own, others) = (dictionary, other.dictionary)
        let keys: [JSON] = members.map(\.key) + other.members.map(\.key).filter { own[$0] == nil }
        let changes: [String] = keys.filter { own[$0] != others[$0] }.prefix(5).map {
            "\($0) from \(own[$0]?.brief ?? "nothing") to \(others[$0]?.brief ?? "nothing")"
        }
        return changes.isEmpty ? "the order of its keys" : changes.joined(separator: ", ")
    }
}
