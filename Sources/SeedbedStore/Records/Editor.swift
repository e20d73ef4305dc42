import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Carries out an `EditPlan` on the records that it was made for. It may throw halfway, so it runs inside a savepoint.
package struct Editor {
    private let records: RecordScope
    private var writer: RowWriter { RowWriter(records) }

    /// Shared with the editors of children.
    private let newReferences: NewReferences

    package init(_ records: RecordScope) { self.init(records, noting: NewReferences()) }

    private init(_ records: RecordScope, noting newReferences: NewReferences) {
        self.records = records
        self.newReferences = newReferences
    }

    /// Gives the records that were sent, as they are now stored.
    package func apply(_ plan: EditPlan) throws -> [Row] {
        let rows: [Row] = try write(plan)
        try newReferences.refuseDangling(in: records.transaction)
        return rows
    }

    /// Applies a JSON Merge Patch to each of the records with these keys, which ascend.
    package func patch(keys: [Int], with patch: JSON, mayRemoveChildren: Bool) throws {
        try WriteLimits.check(patch, toBeApplied: keys.count, in: records)
        let planner = EditPlanner(records, mayRemoveChildren: mayRemoveChildren)
        try records.forEachEntry(withKeys: keys) { row, _ in
            do {
                _ = try Editor(records).apply(planner.patch(row, with: patch))
            } catch let refusal as Refusal {
                let detail = "Nothing was changed, because of the record \(records.id(of: row).brief). \(refusal)"
                throw Refusal(refusal.kind, detail, violations: refusal.violations)
            }
        }
    }

    private func write(_ plan: EditPlan) throws -> [Row] {
        if let shapes = plan.learnedShapes {
            records.transaction.catalog.update(records.root.level.name) { $0.shapes = shapes }
        }
        switch plan.change {
        case .create(let sent, let isArray):
            return try create(sent) { isArray ? JSONPath() + $0.index : JSONPath() }
        case .replace(let replacement):
            let row: Row = try apply(replacement, key: replacement.row.key, at: JSONPath())
            var unique = UniqueCheck(records)
            try unique.refuseConflict(with: row, at: JSONPath())
            return [row]
        case .createOrReplace(let items, let isArray):
            return try apply(items, inOrder: false) { isArray ? JSONPath() + $0 : JSONPath() }
        }
    }

    /// Makes a list of children hold just these, as a client's write of their parent would.
    package func replaceAll(with sent: [CheckedRecord], at path: JSONPath) throws {
        let planner = EditPlanner(records, mayRemoveChildren: true)
        try apply(planner.replacement(of: records, with: sent, at: path), at: path)
    }

    private func create(_ sent: [CheckedRecord], at path: (CheckedRecord) -> JSONPath) throws -> [Row] {
        // So that an earlier record is not given a later one's id.
        if sent.count > 1 {
            for record in sent { try IDAllocator(records).reserve(record.id, from: .client) }
        }
        var builder = RecordBuilder(for: records, from: .client)
        var unique = UniqueCheck(records)
        return try sent.map { record in
            if let id = record.id, try records.row(id: id.utf8) != nil {
                let detail =
                    "The id \(id.brief) is taken. Choose another, replace that record with PUT, or POST with on-conflict."
                let violation = Violation(at: path(record) + records.level.idKey, "is taken.")
                throw Refusal(.idTaken, detail, violations: [violation])
            }
            let row: Row = try insert(record, with: &builder, at: path(record))
            try unique.refuseConflict(with: row, at: path(record))
            return row
        }
    }

    private func insert(_ record: CheckedRecord, with builder: inout RecordBuilder, at path: JSONPath) throws -> Row {
        if let id = record.id { try IDAllocator(records).checkType(of: id, at: path) }
        let new: NewRecord = try builder.build(record)
        let key: Int = try writer.nextCreatedKey()
        try writer.insert(new, key: key)
        newReferences.note(in: new.body, replacing: nil, of: records.level, at: path)
        // The whole quota is checked after the write. This stops one that is far past it sooner.
        if records.isPersonal, try records.totals.records > Person.recordLimit { throw Refusal.overQuota }
        for (children, sent) in zip(records.children(of: key), record.children) {
            _ = try Editor(children, noting: newReferences).create(sent ?? []) { path + children.level.key + $0.index }
        }
        return Row(key: key, body: new.body)
    }

    /// `key` is where the row is now, which may not be where it was when the plan was made.
    private func apply(_ replacement: EditPlan.Replacement, key: Int, at path: JSONPath) throws -> Row {
        let row = Row(key: key, body: replacement.row.body)
        var newBody: JSON? = replacement.newBody
        if replacement.lacksDefaults {
            newBody = try RecordBuilder.addingDefaults(to: newBody ?? row.body, in: records, from: .client)
        }
        if let newBody {
            try writer.update(row, to: newBody)
            newReferences.note(in: newBody, replacing: row.body, of: records.level, at: path)
        }
        for case (let children, let list?) in zip(records.children(of: key), replacement.children) {
            try Editor(children, noting: newReferences).apply(list, at: path + children.level.key)
        }
        return Row(key: key, body: newBody ?? row.body)
    }

    private func apply(_ list: EditPlan.ListReplacement, at path: JSONPath) throws {
        if !list.removedKeys.isEmpty { try writer.delete(keys: list.removedKeys) }
        _ = try apply(list.items, inOrder: true) { path + $0 }
    }

    /// `path` gives that of an item from its index.
    private func apply(
        _ items: [EditPlan.ListReplacement.Item], inOrder: Bool, at path: (Int) -> JSONPath
    ) throws -> [Row] {
        for item in items { try IDAllocator(records).reserve(item.id, from: .client) }
        var rows: [Row] = []
        for item in items {
            switch item.action {
            case .create(let record):
                var builder = RecordBuilder(for: records, from: .client)
                rows.append(try insert(record, with: &builder, at: path(item.index)))
            case .replace(let replacement):
                let key: Int = try keepInOrder(replacement.row.key, after: inOrder ? rows.last?.key ?? 0 : 0)
                rows.append(try apply(replacement, key: key, at: path(item.index)))
            }
        }
        var unique = UniqueCheck(records)
        for (row, item) in zip(rows, items) { try unique.refuseConflict(with: row, at: path(item.index)) }
        return rows
    }

    /// With no declared order, the order sent is the order kept. Gives the row's key, which is new if it had to move.
    private func keepInOrder(_ key: Int, after previousKey: Int) throws -> Int {
        guard records.level.sort.isEmpty, key < previousKey else { return key }
        let newKey: Int = try writer.nextCreatedKey()
        try writer.move(key: key, to: newKey)
        return newKey
    }
}

extension UniqueCheck {
    fileprivate mutating func refuseConflict(with row: Row, at path: @autoclosure () -> JSONPath) throws {
        guard let conflict = try conflict(with: row) else { return }
        let path: JSONPath = path()
        let reason =
            "must be unique, and the record \(conflict.id.brief) has \(conflict.value.brief). Choose another value."
        throw Refusal(
            .valueTaken, "\(path + conflict.path) \(reason)", violations: [Violation(at: path + conflict.path, reason)])
    }
}
