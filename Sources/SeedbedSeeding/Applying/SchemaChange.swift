import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Carries stored records over to a new schema, or finds the record that does not fit it.
struct SchemaChange {
    let old: CollectionSchema
    let new: CollectionSchema

    /// Refuses if going on would change the top-level ids, or lose what only the store has at a level that goes: an
    /// edit, a deletion or a person's record. A child level whose ids come from another field counts as going.
    func refuseLosses(in transaction: Transaction, isReset: Bool) throws {
        let changesIDs: Bool = old.root.idKey != new.root.idKey
        guard isReset || !changesIDs else {
            throw UpgradeRefusal(
                "the ids of \(old.name) are in \(old.root.idKey), and would now be in \(new.root.idKey). Name the old "
                    + "field with --id or in the manifest, or start again with seedbed seed --reset --yes.")
        }
        func check(_ records: RecordScope, becoming level: Level?, listPath: String?) throws {
            func refusal(_ what: String) -> UpgradeRefusal {
                UpgradeRefusal(
                    "\(what), and the new schema has no place for that. Keep that level as it was, or export "
                        + "the data and start a new store from it."
                )
            }
            if level == nil, try !records.deletedSeeds().isEmpty {
                throw refusal("a record was deleted from \(listPath ?? "")")
            }
            try records.forEachEntry { row, origin in
                if level == nil && !origin.isUntouched {
                    throw refusal(
                        listPath.map { "\(records.label(row, under: $0)) was edited or created" }
                            ?? "people have their own \(records.level.name)")
                }
                for children in records.children(of: row.key) {
                    try check(
                        children, becoming: level?.child(like: children.level),
                        listPath: listPath.map { records.childListPath(to: children, of: row, under: $0) })
                }
            }
        }
        guard changesIDs || Self.hasLevels(old.root, missingFrom: new.root) else { return }
        let root: Level? = changesIDs ? nil : new.root
        if !isReset, let shared = try transaction.records(of: old.name) {
            try check(shared, becoming: root, listPath: old.name)
        }
        try transaction.forEachCopy(of: old.name) { try check($0, becoming: root, listPath: nil) }
    }

    /// Once the store has the new schema: turns arrays that have become children into rows, and clears the places of
    /// children that have gone.
    func rearrange(_ records: RecordScope, inserter: SeedInserter) throws {
        guard Self.hasLevels(new.root, missingFrom: old.root) || Self.hasLevels(old.root, missingFrom: new.root) else {
            return
        }
        try rearrange(records, was: old.root, inserter: inserter, listPath: new.name)
        try records.transaction.forEachCopy(of: new.name) {
            try rearrange($0, was: old.root, inserter: inserter, listPath: nil)
        }
    }

    private func rearrange(_ records: RecordScope, was: Level, inserter: SeedInserter, listPath: String?) throws {
        let gone: [JSON] = was.children.filter { records.level.child(like: $0) == nil }.map(\.key)
        try records.forEachEntry { row, origin in
            var body: JSON = gone.reduce(row.body) { $0.setting($1, to: nil) }
            let pristine: JSON = origin.pristine ?? row.body
            let defaults: JSON = origin.parts(of: pristine).defaults
            var seed: JSON = (gone + defaults.members.map(\.key)).reduce(pristine) { $0.setting($1, to: nil) }
            for children in records.children(of: row.key) {
                let key: JSON = children.level.key
                if let before = was.child(like: children.level) {
                    try rearrange(
                        children, was: before, inserter: inserter,
                        listPath: listPath.map { records.childListPath(to: children, of: row, under: $0) })
                    continue
                }
                var validator = RecordValidator(shapes: records.shapes, source: .store)
                var violations: [Violation] = []
                let seeded: JSON = origin.isSeeded ? seed[key] ?? [] : []
                // The new seed replaces whatever the old one got wrong by the new rules.
                let incomingRecords: [CheckedRecord] = validator.checkAll(
                    seeded, at: children.level, violations: &violations)
                var ids: Set<ByteSlice> = []
                try inserter.insert(
                    incomingRecords.filter {
                        $0.body.kind == .object && $0.id.map { ids.insert($0.utf8).inserted } != false
                    },
                    in: children)
                if !seeded.means(body[key] ?? []) {
                    violations = []
                    var edited: [CheckedRecord] = validator.checkAll(
                        body[key] ?? [], at: children.level, violations: &violations)
                    if let violation = violations.first {
                        throw listPath.map { Self.misfit(records.label(row, under: $0), violation.inside(key)) }
                            ?? UpgradeRefusal("a person's \(key) do not fit the new children. Loosen the manifest.")
                    }
                    try children.assignStoredIDs(to: &edited)
                    try Editor(children).replaceAll(with: edited, at: JSONPath([key]))
                }
                (body, seed) = (body.setting(key, to: []), seed.setting(key, to: []))
            }
            var kept: Origin = origin
            let rest = JSON(members: defaults.members.filter { seed[$0.key] == nil })
            kept.filledCount = Array(rest.members).count
            seed = seed.joined(with: rest)
            try records.update(
                row, to: origin.isUntouched ? seed : body, origin: kept.keeping(origin.pristine == nil ? nil : seed))
        }
    }

    /// Checks the records that did not come straight from the seeds, gives them any new defaults, and learns their
    /// shapes. With an unchanged schema there is nothing to find but the shapes.
    static func conform(_ records: RecordScope, isNew: Bool, validator: inout RecordValidator, listPath: String) throws
    {
        var unique = UniqueCheck(records)
        try records.forEachEntry(changedOnly: records.level.number == 0 && !isNew) { row, origin in
            let body: JSON = row.body.joined(
                with: JSON(members: try records.defaults(for: row.body, isSeed: origin.isSeeded)))
            var violations: [Violation] = []
            _ = validator.check(body, at: records.level, violations: &violations)
            if let violation = violations.first { throw misfit(records.label(row, under: listPath), violation) }
            if body != row.body { try records.update(row, to: body) }
            if isNew {
                try records.refuseUniqueConflict(of: Row(key: row.key, body: body), under: listPath, with: &unique)
            }
            for children in records.children(of: row.key) {
                try conform(
                    children, isNew: isNew, validator: &validator,
                    listPath: records.childListPath(to: children, of: row, under: listPath))
            }
        }
    }

    private static func misfit(_ label: String, _ violation: Violation) -> UpgradeRefusal {
        UpgradeRefusal(
            "the stored record \(label) does not fit the new schema: \(violation.path): \(violation.reason) "
                + "Change that record, or the manifest. To rename a field, declare both names for one release.")
    }

    private static func hasLevels(_ level: Level, missingFrom other: Level) -> Bool {
        level.children.contains { child in other.child(like: child).map { hasLevels(child, missingFrom: $0) } ?? true }
    }
}

extension RecordScope {
    /// Gives each draft that has no id that of a record with the same content, or else the same `match`, so that an
    /// edit to one element of an array does not count as the replacement of them all.
    fileprivate func assignStoredIDs(to incomingRecords: inout [CheckedRecord]) throws {
        let level: Level = level
        var rows: [Row] = []
        try forEachEntry { row, origin in if origin.hasAssignedID { rows.append(row) } }
        let likenesses: [(JSON) -> Bytes?] = [
            { body in
                level.filledFields.reduce(body.setting(level.idKey, to: nil)) { $0.setting($1.key, to: nil) }.identity
            },
            { body in level.match.isEmpty ? nil : JSON(elements: level.match.map { body[$0] ?? .null }).identity },
        ]
        for likeness in likenesses {
            let taken = Set(incomingRecords.compactMap(\.id))
            var free = Dictionary(grouping: rows.reversed().filter { !taken.contains(id(of: $0)) }) {
                likeness($0.body)
            }
            for index in incomingRecords.indices where incomingRecords[index].id == nil {
                guard let id = likeness(incomingRecords[index].body).flatMap({ free[$0]?.popLast() }).map(id) else {
                    continue
                }
                incomingRecords[index].id = id
                incomingRecords[index].body = incomingRecords[index].body.prepending(level.idKey, id)
            }
        }
    }
}

extension Level {
    fileprivate func child(like other: Level) -> Level? {
        children.first { $0.key == other.key && $0.idKey == other.idKey }
    }
}
