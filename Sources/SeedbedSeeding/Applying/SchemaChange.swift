import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Carries stored records over to a new schema: fields get their new names, arrays become children, and levels go.
/// A level whose ids come from another field counts as another level.
struct SchemaChange {
    /// What becomes of one level.
    struct Step {
        let old: Level
        /// Nil if the level goes.
        let new: Level?
        /// The level as each later schema has it, the new one last, and the new names that it brings.
        fileprivate let stages: [(level: Level, renaming: Renaming)]
        /// One for each of the old level's children.
        fileprivate(set) var children: [Step] = []

        var flattened: [Step] { [self] + children.flatMap(\.flattened) }
        fileprivate var goneKeys: [JSON] { children.filter { $0.new == nil }.map(\.old.key) }

        fileprivate var renames: Bool { stages.contains { !$0.renaming.isEmpty } }

        fileprivate func renamed(_ body: JSON) -> JSON { stages.reduce(body) { $1.renaming.apply(to: $0) } }

        /// A person's record under the new names, and with only the fields that the new level has. It goes through each
        /// schema on the way, so that it does not matter when its owner last came.
        func conformed(_ original: JSON, setAside: inout JSON) -> JSON {
            var body: JSON = original.removing(goneKeys)
            for (level, renaming) in stages {
                setAside = renaming.apply(to: setAside)
                let reserved: [JSON] = [level.idKey] + (level.children + old.children).map(\.key)
                body = level.fields.conforming(renaming.apply(to: body), setAside: &setAside, reserved: reserved)
                for field in level.filledFields where level !== new && body[field.key] == nil {
                    body = body.setting(field.key, to: field.fill?.constant)
                }
            }
            return body
        }
    }

    let old: CollectionSchema
    let root: Step

    /// `schemas` are the one that the records have, and any that have come between that and the new one.
    init(from schemas: [CollectionSchema], to new: CollectionSchema) {
        let old: CollectionSchema = schemas.first ?? new
        func stages(of level: Level) -> [(level: Level, renaming: Renaming)] {
            let levels: [Level] = (schemas + [new]).compactMap { old.counterpart(of: level, in: $0) }
            return zip(levels, levels.dropFirst()).map { ($1, Renaming(from: $0.fields, to: $1.fields)) }
        }
        func step(from level: Level, to newLevel: Level?) -> Step {
            var result = Step(old: level, new: newLevel, stages: stages(of: level))
            result.children = level.children.map { step(from: $0, to: newLevel?.child(continuing: $0)) }
            return result
        }
        let keepsIDs: Bool =
            stages(of: old.root).reduce(old.root.idKey) { $1.renaming.newKey(for: $0) } == new.root.idKey
        self.old = old
        root = step(from: old.root, to: keepsIDs ? new.root : nil)
    }

    /// Refuses if going on would change the ids of the shared records, or lose an edit or a deletion at a level that
    /// goes.
    func refuseLosses(in shared: RecordScope, newIDKey: JSON) throws {
        guard root.new != nil else {
            throw UpgradeRefusal(
                "the ids of \(old.name) are in \(old.root.idKey), and would now be in \(newIDKey). Name the old "
                    + "field with --id or in the manifest, or start again with seedbed seed --reset --yes.")
        }
        if root.flattened.contains(where: { $0.new == nil }) {
            try refuseLosses(in: shared, by: root, at: ListPath(old.name))
        }
    }

    /// For records that are in the new schema's tables. People's also lose the fields that have gone, and get new
    /// defaults; for the shared ones, that is the merge's work.
    func carry(_ records: RecordScope, inserter: SeedInserter) throws {
        let changesRecords: Bool = root.flattened.contains {
            $0.renames || $0.new?.children.count != $0.children.count
        }
        guard root.new != nil, changesRecords || records.isPersonal else { return }
        try carry(
            records, by: root, converting: ArrayConversion(inserter: inserter),
            at: records.isPersonal ? nil : ListPath(old.name))
    }

    private func refuseLosses(in records: RecordScope, by step: Step, at path: ListPath) throws {
        if step.new == nil {
            try RemovedSeeds(records).forEachEntry { _, origin in
                if !origin.isHashed { throw UpgradeRefusal(loss: "a record was deleted from \(path)") }
            }
        }
        try records.forEachEntry { row, origin in
            guard step.new != nil || origin.isUntouched else {
                throw UpgradeRefusal(loss: "\(path.label(of: row, in: records)) was edited or created")
            }
            for (children, inner) in zip(records.children(of: row.key), step.children) {
                try refuseLosses(in: children, by: inner, at: path.path(to: children, of: row, in: records))
            }
        }
    }

    /// Lists in people's copies have no `ListPath`, so that no message can show what they hold.
    private func carry(
        _ records: RecordScope, by step: Step, converting conversion: ArrayConversion, at path: ListPath?
    ) throws {
        func carryChildren(of row: Row) throws {
            for children in records.children(of: row.key) {
                guard let inner = step.children.first(where: { $0.new?.number == children.level.number }) else {
                    continue
                }
                try carry(
                    children, by: inner, converting: conversion, at: path?.path(to: children, of: row, in: records))
            }
        }
        try records.forEachEntry { row, origin in
            var record = CarriedRecord(row, origin, by: step, in: records)
            for children in records.children(of: row.key)
            where !step.children.contains(where: { $0.new?.number == children.level.number }) {
                try record.convertArray(into: children, by: conversion, label: path?.label(of: row, in: records))
            }
            if records.isPersonal { try record.addDefaults(in: records) }
            let (body, newOrigin) = record.finished
            if body != row.body || newOrigin != origin {
                try RowWriter(records).update(row, to: body, origin: newOrigin)
            }
            try carryChildren(of: row)
        }
        guard step.flattened.contains(where: { $0.renames }) else { return }
        var removed: [Entry] = []
        try RemovedSeeds(records).forEachEntry { removed.append(($0, $1)) }
        for (row, origin) in removed {
            var renamed: Origin = origin.keeping(step.renamed(row.body))
            renamed.pulls = origin.pulls.map(step.renamed)
            try RemovedSeeds(records).update(key: row.key, to: renamed)
            try carryChildren(of: row)
        }
    }
}

/// One record on its way to a new schema.
private struct CarriedRecord {
    private var body: JSON
    /// The pristine record without its defaults, and those.
    private var seed: JSON
    private var defaults: JSON
    private var origin: Origin

    init(_ row: Row, _ old: Origin, by step: SchemaChange.Step, in records: RecordScope) {
        let pristine: JSON = old.pristine ?? row.body
        let oldDefaults: JSON = old.parts(of: pristine).defaults
        origin = old
        origin.pulls = old.pulls.map(step.renamed)
        origin.createdDefaults = old.createdDefaults.map(step.renamed)
        defaults = step.renamed(oldDefaults)
        seed = pristine.removing(oldDefaults.members.map(\.key))
        guard records.isPersonal else {
            body = step.renamed(row.body).removing(step.goneKeys)
            seed = step.renamed(seed).removing(step.goneKeys)
            return
        }
        var setAside: JSON = old.setAside ?? .emptyObject
        var dropped: JSON = .emptyObject
        body = step.conformed(row.body, setAside: &setAside)
        seed = step.conformed(seed, setAside: &dropped)
        // A copy that follows will get again whatever returns to the shared records.
        if old.isUntouched, records.stored?.access.copiesFollow == true { setAside = .emptyObject }
        origin.setAside = setAside.isEmpty ? nil : setAside
        if origin.isSeeded, !setAside.isEmpty { origin.pristine = pristine }
    }

    mutating func convertArray(into children: RecordScope, by conversion: ArrayConversion, label: RecordLabel?) throws {
        let key: JSON = children.level.key
        try conversion.convert(
            seeded: origin.isSeeded ? seed[key] ?? [] : [], stored: body[key] ?? [], into: children, parentLabel: label)
        body = body.setting(key, to: [])
        seed = seed.setting(key, to: [])
        defaults = defaults.setting(key, to: nil)
    }

    mutating func addDefaults(in records: RecordScope) throws {
        let filled: JSON = try RecordBuilder.addingDefaults(
            to: body, in: records, from: origin.isSeeded ? .seed : .client)
        for key in records.level.filledFields.map(\.key)
        where body[key] == nil && seed[key] == nil && defaults[key] == nil {
            seed = seed.setting(key, to: filled[key])
        }
        body = filled
    }

    var finished: (body: JSON, origin: Origin) {
        guard origin.isSeeded else { return (body, origin) }
        let kept: [JSON.Member] = defaults.members.filter { seed[$0.key] == nil }
        let pristine: JSON = seed.joined(with: JSON(members: kept))
        var result: Origin = origin.keeping(origin.isUntouched ? nil : pristine)
        result.filledCount = kept.count
        return (origin.isUntouched ? pristine : body, result)
    }
}

extension UpgradeRefusal {
    init(loss: String) {
        self.init(
            "\(loss), and the new schema has no place for that. "
                + "Keep that level as it was, or export the data and start a new store from it."
        )
    }
}

extension JSON {
    fileprivate func removing(_ keys: [JSON]) -> JSON { keys.reduce(self) { $0.setting($1, to: nil) } }
}
