import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Carries stored records over to a schema with other levels. A level whose ids come from another field counts as
/// another level. Lists in people's copies have no `ListPath`, so that no message can show what they hold.
struct SchemaChange {
    let old: CollectionSchema
    let new: CollectionSchema

    /// Refuses if going on would change the top-level ids, or lose what only the store has at a level that goes: an
    /// edit, a deletion or a person's record.
    func refuseLosses(in transaction: Transaction, isReset: Bool) throws {
        let changesIDs: Bool = old.root.idKey != new.root.idKey
        guard isReset || !changesIDs else {
            throw UpgradeRefusal(
                "the ids of \(old.name) are in \(old.root.idKey), and would now be in \(new.root.idKey). Name the old "
                    + "field with --id or in the manifest, or start again with seedbed seed --reset --yes.")
        }
        guard changesIDs || old.root.hasLevels(missingFrom: new.root) else { return }
        let root: Level? = changesIDs ? nil : new.root
        if !isReset, let shared = try transaction.records(of: old.name) {
            try refuseLosses(in: shared, becoming: root, at: ListPath(old.name))
        }
        try People(transaction).forEachCopy(of: old.name) { try refuseLosses(in: $0, becoming: root, at: nil) }
    }

    /// Once the store has the new schema: turns arrays that have become children into rows, and takes the keys of
    /// children that have gone out of their parents.
    func moveChildren(of records: RecordScope, inserter: SeedInserter) throws {
        guard new.root.hasLevels(missingFrom: old.root) || old.root.hasLevels(missingFrom: new.root) else { return }
        try moveChildren(of: records, formerly: old.root, inserter: inserter, at: ListPath(new.name))
        try People(records.transaction).forEachCopy(of: new.name) {
            try moveChildren(of: $0, formerly: old.root, inserter: inserter, at: nil)
        }
    }

    /// `level` is nil if the level of these records goes.
    private func refuseLosses(in records: RecordScope, becoming level: Level?, at path: ListPath?) throws {
        func refusal(_ loss: String) -> UpgradeRefusal {
            UpgradeRefusal(
                "\(loss), and the new schema has no place for that. Keep that level as it was, or export the data and "
                    + "start a new store from it.")
        }
        if level == nil, try !Tombstones(records).seeds().isEmpty {
            throw refusal("a record was deleted from \(path?.description ?? "")")
        }
        try records.forEachEntry { row, origin in
            if level == nil, !origin.isUntouched {
                guard let path else { throw refusal("people have their own \(records.level.name)") }
                throw refusal("\(path.label(of: row, in: records)) was edited or created")
            }
            for children in records.children(of: row.key) {
                try refuseLosses(
                    in: children, becoming: level?.child(like: children.level),
                    at: path?.path(to: children, of: row, in: records))
            }
        }
    }

    private func moveChildren(
        of records: RecordScope, formerly formerLevel: Level, inserter: SeedInserter, at path: ListPath?
    ) throws {
        let goneKeys: [JSON] = formerLevel.children.filter { records.level.child(like: $0) == nil }.map(\.key)
        try records.forEachEntry { row, origin in
            let pristine: JSON = origin.pristine ?? row.body
            let defaults: JSON = origin.parts(of: pristine).defaults
            var body: JSON = row.body.removing(goneKeys)
            var seed: JSON = pristine.removing(goneKeys + defaults.members.map(\.key))
            for children in records.children(of: row.key) {
                if let formerChild = formerLevel.child(like: children.level) {
                    let childPath: ListPath? = path?.path(to: children, of: row, in: records)
                    try moveChildren(of: children, formerly: formerChild, inserter: inserter, at: childPath)
                    continue
                }
                let key: JSON = children.level.key
                let seeded: JSON = origin.isSeeded ? seed[key] ?? [] : []
                try insert(seeded, in: children, inserter: inserter)
                if !seeded.means(body[key] ?? []) {
                    try edit(children, toHold: body[key] ?? [], parentLabel: path?.label(of: row, in: records))
                }
                body = body.setting(key, to: [])
                seed = seed.setting(key, to: [])
            }
            // The defaults go last again, less any that have become children.
            let keptDefaults: [JSON.Member] = defaults.members.filter { seed[$0.key] == nil }
            seed = seed.joined(with: JSON(members: keptDefaults))
            var newOrigin: Origin = origin.keeping(origin.pristine == nil ? nil : seed)
            newOrigin.filledCount = keptDefaults.count
            try RowWriter(records).update(row, to: origin.isUntouched ? seed : body, origin: newOrigin)
        }
    }

    /// Stores the old seed's array as children. The new seed will replace whatever breaks the new rules, so only what
    /// cannot be a row is left out.
    private func insert(_ array: JSON, in children: RecordScope, inserter: SeedInserter) throws {
        var validator = RecordValidator(shapes: children.shapes, source: .store)
        var ignored: [Violation] = []
        var ids: Set<ByteSlice> = []
        let usable: [CheckedRecord] = validator.checkAll(array, at: children.level, violations: &ignored).filter {
            guard $0.body.kind == .object else { return false }
            return $0.id.map { ids.insert($0.utf8).inserted } ?? true
        }
        try inserter.insert(usable, in: children)
    }

    /// Repeats a client's edits to an array on the children that it has become.
    private func edit(_ children: RecordScope, toHold array: JSON, parentLabel: String?) throws {
        let key: JSON = children.level.key
        var validator = RecordValidator(shapes: children.shapes, source: .store)
        var violations: [Violation] = []
        var edited: [CheckedRecord] = validator.checkAll(array, at: children.level, violations: &violations)
        if let violation = violations.first {
            guard let parentLabel else {
                throw UpgradeRefusal("a person's \(key) do not fit the new children. Loosen the manifest.")
            }
            throw UpgradeRefusal(misfit: parentLabel, violation.inside(key))
        }
        try assignIDs(of: children, to: &edited)
        try Editor(children).replaceAll(with: edited, at: JSONPath([key]))
    }

    /// Gives each record that has no id that of a stored one with the same content, or else the same `match`, so that
    /// an edit to one element of an array does not count as the replacement of them all.
    private func assignIDs(of records: RecordScope, to edited: inout [CheckedRecord]) throws {
        let likeness = Likeness(at: records.level, ignoring: records.level.filledFields.map(\.key))
        var rows: [Row] = []
        try records.forEachEntry { row, origin in
            if origin.hasAssignedID { rows.append(row) }
        }
        // Elements that have no value in any field of the `match` are like one another.
        func match(of body: JSON) -> Int? { records.level.match.isEmpty ? nil : likeness.match(of: body) ?? 0 }
        for hash in [likeness.content, match] as [(JSON) -> Int?] {
            let takenIDs = Set(edited.compactMap(\.id))
            let freeRows: [Row] = rows.filter { !takenIDs.contains(records.id(of: $0)) }
            var candidates: [Int?: [Row]] = Dictionary(grouping: freeRows.reversed()) { hash($0.body) }
            for index in edited.indices where edited[index].id == nil {
                guard let wanted = hash(edited[index].body), let row = candidates[wanted]?.popLast() else { continue }
                edited[index].id = records.id(of: row)
                edited[index].body = edited[index].body.prepending(records.level.idKey, records.id(of: row))
            }
        }
    }
}

extension Level {
    fileprivate func child(like other: Level) -> Level? {
        children.first { $0.key == other.key && $0.idKey == other.idKey }
    }

    fileprivate func hasLevels(missingFrom other: Level) -> Bool {
        children.contains { child in other.child(like: child).map(child.hasLevels) ?? true }
    }
}

extension JSON {
    fileprivate func removing(_ keys: [JSON]) -> JSON { keys.reduce(self) { $0.setting($1, to: nil) } }
}
