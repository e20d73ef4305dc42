import SeedbedJSON
import SeedbedSchema
import SeedbedStore

// What a merge does to each record.
extension Merge {
    /// Adds a record that has no row, unless a client has created one with its id or, at `createdKey`, its `match`.
    /// One that is `returning` gets the id and the defaults that it had.
    mutating func add(
        _ incoming: CheckedRecord, to records: RecordScope, key: Int, returning: Entry?, createdKey: Int?,
        at path: ListPath, isReported: Bool
    ) throws {
        var formerID: JSON? = incoming.id == nil ? returning.map { records.id(of: $0.row) } : nil
        if let id = formerID, try records.row(id: id.utf8) != nil { formerID = nil }
        var builder = RecordBuilder(for: records, from: .seed)
        let new: NewRecord = try builder.build(
            incoming, id: formerID, earlier: returning.map { $0.origin.parts(of: $0.row.body).defaults })
        let row = Row(key: key, body: new.body)
        guard !isSkipped(row, in: records, at: path) else { return }

        let removed = RemovedSeeds(records)
        let sameID: Row? = try incoming.id.flatMap { try records.row(id: $0.utf8) }
        if let (stored, origin) = try (sameID?.key ?? createdKey).flatMap(records.entry) {
            let label: RecordLabel = path.label(of: stored, in: records)
            guard stored.key == createdKey || !origin.hasAssignedID else {
                throw UpgradeRefusal(
                    "the new seed record \(incoming.body.brief) has the id that the server gave to \(label), "
                        + "\(stored.body.brief). Give the new record another id.")
            }
            // This keeps the seed record out for good, even if the client's one is deleted later.
            let removedKey: Int = try removed.add(new.origin.keeping(new.body))
            if let returning { try removed.forget(key: returning.row.key, replacedBy: removedKey) }
            return report.note(.kept, SeedReport.Line(label: label, remark: "it was stored before the seed had it"))
        }

        try RowWriter(records).insert(new, key: key, isLast: records.highestKey() < key)
        if let returning { try removed.forget(key: returning.row.key, replacedBy: key) }
        if isReported {
            report.note(
                .added,
                SeedReport.Line(label: path.label(of: row, in: records), record: incoming.whole(at: records.level)))
        }
        try mergeChildren(of: incoming, into: row, in: records, at: path, isNew: true)
    }

    /// Brings a stored record and its children up to its new seed, and keeps what clients have edited. One that a
    /// client created becomes a seed.
    mutating func update(
        _ row: Row, _ origin: Origin, to incoming: CheckedRecord, in records: RecordScope, at path: ListPath
    ) throws {
        guard !isSkipped(row, in: records, at: path) else { return }
        let merged = try MergedRecord(row, origin, with: incoming, in: records)
        if merged.body != row.body || merged.origin != origin {
            try RowWriter(records).update(row, to: merged.body, origin: merged.origin)
        }

        var label: RecordLabel { path.label(of: row, in: records) }
        // An edited record takes the seed's spelling when the seed catches up with it, which is no news.
        let isOnlyRespelt: Bool = !origin.isUntouched && merged.body.means(row.body)
        if merged.body != row.body, !isOnlyRespelt {
            report.note(.updated, SeedReport.Line(label: label, changes: row.body.changes(to: merged.body)))
        }
        for conflict in merged.conflicts {
            let change = FieldChange(path: conflict.path, from: conflict.kept, to: conflict.lost)
            var remark: String { "\(change.name) stays as edited, though the seed now says \(change.excerpts.to)" }
            report.note(.kept, SeedReport.Line(label: label, fields: [change], remark: remark))
        }
        try mergeChildren(of: incoming, into: row, in: records, at: path, isNew: false)
    }

    /// A deleted seed stays deleted, and what is kept of it follows the seed, so that the release after next still
    /// knows it.
    func updateDeleted(_ row: Row, _ origin: Origin, to incoming: CheckedRecord, in records: RecordScope) throws {
        var builder = RecordBuilder(for: records, from: .seed)
        let new: NewRecord = try builder.build(incoming, id: records.id(of: row), earlier: row.body)
        var newOrigin: Origin = new.origin.keeping(new.body)
        newOrigin.pulls = origin.pulls(stillAheadOf: incoming.body)
        if newOrigin != origin { try RemovedSeeds(records).update(key: row.key, to: newOrigin) }
    }

    /// For a seed that the new release does not have. It goes, unless it or something below it was edited.
    mutating func noteAbsence(ofKey key: Int, from records: RecordScope, at path: ListPath) throws {
        guard let (row, origin) = try records.anyEntry(key: key) else { return }
        var absent: Origin = origin
        absent.isAbsent = true
        if row.isRemoved {
            if absent != origin { try records.rewrite(row, origin: absent) }
        } else if try records.isUntouchedThroughout(row, origin) {
            try RowWriter(records).delete(keys: [key]) { row, origin, scope in
                // A record that brings its id, and has no defaults and no children, can return with no help.
                guard origin.hasAssignedID || origin.filledCount > 0 || scope.hasChildLevels else { return nil }
                return Likeness(at: scope.level).hashed(row, origin)
            }
            report.note(.deleted, SeedReport.Line(label: path.label(of: row, in: records), record: row.body))
        } else {
            if absent != origin { try records.rewrite(row, origin: absent) }
            report.note(
                .kept,
                SeedReport.Line(
                    label: path.label(of: row, in: records), remark: "it left the seed, but it or a child was edited"))
        }
    }

    private mutating func mergeChildren(
        of incoming: CheckedRecord, into row: Row, in records: RecordScope, at path: ListPath, isNew: Bool
    ) throws {
        for (children, incomingChildren) in zip(records.children(of: row.key), incoming.children) {
            try merge(
                incomingChildren ?? [], into: children, at: path.path(to: children, of: row, in: records), isNew: isNew)
        }
    }
}

/// What a stored record becomes under its new seed.
private struct MergedRecord {
    private(set) var body: JSON
    private(set) var origin: Origin
    private(set) var conflicts: [FieldMerge.Conflict] = []

    init(_ row: Row, _ old: Origin, with incoming: CheckedRecord, in records: RecordScope) throws {
        var builder = RecordBuilder(for: records, from: .seed)
        let id: JSON = records.id(of: row)
        let defaults: JSON =
            old.isSeeded ? old.parts(of: row).defaults : old.createdDefaults ?? row.body
        let new: NewRecord = try builder.build(incoming, id: id, earlier: defaults)
        body = new.body
        origin = new.origin
        guard !old.isUntouched else { return }

        // As it would be stored, with its id and its defaults.
        let pulled: JSON? = try old.pulled(nearestTo: incoming.body).map {
            try builder.build(CheckedRecord(body: $0, id: records.level.id(in: $0)), id: id, earlier: defaults).body
        }
        let base: JSON = old.pristine?.taking(pulled, whereChangedIn: new.body) ?? pulled ?? new.body
        let merge = FieldMerge(ours: row.body, base: base, theirs: new.body)
        // Once the seeds say all that the edits did, the record counts as never edited.
        guard !merge.merged.means(new.body) || old.setAside != nil else { return }
        body = merge.merged
        conflicts = merge.conflicts
        origin.pristine = new.body
        origin.setAside = old.setAside
        origin.pulls = old.pulls(stillAheadOf: incoming.body)
    }
}

extension CheckedRecord {
    /// With its children in it again.
    fileprivate func whole(at level: Level) -> JSON {
        zip(level.children, children).reduce(body) { body, list in
            body.setting(list.0.key, to: list.1.map { JSON(elements: $0.map { $0.whole(at: list.0) }) })
        }
    }
}
