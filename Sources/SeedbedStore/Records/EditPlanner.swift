import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Checks a client's write and compares it with what is stored. It only reads, so a large write can be planned while
/// other writes go on.
package struct EditPlanner {
    let records: RecordScope
    /// Whether the client has shown that it knows the children that its write removes.
    private let mayRemoveChildren: Bool

    package init(_ records: RecordScope, mayRemoveChildren: Bool) {
        self.records = records
        self.mayRemoveChildren = mayRemoveChildren
    }

    /// For one new record, or each in an array.
    package func create(_ body: JSON) throws -> EditPlan {
        try WriteLimits.check(body, for: records)
        let isArray: Bool = body.kind == .array
        let (checked, shapes) = try check(body, isArray: isArray)
        return EditPlan(change: .create(checked, isArray: isArray), learnedShapes: shapes)
    }

    /// For replacing the record with this id, or creating it if there is no `row`.
    /// One that `isWhole` has the fields that are served only on request, and so loses those that it leaves out.
    package func put(_ body: JSON, id text: ByteSlice, over row: Row?, isWhole: Bool = false) throws -> EditPlan {
        try WriteLimits.check(body, for: records)
        let (checked, shapes) = try check(identified(body, by: text, over: row), isArray: false)
        guard let row else { return EditPlan(change: .create(checked, isArray: false), learnedShapes: shapes) }
        let replacement: EditPlan.Replacement = try replacement(
            of: row, with: checked[0], in: records, at: JSONPath(), isWhole: isWhole)
        return EditPlan(change: .replace(replacement), learnedShapes: shapes)
    }

    /// For a JSON Merge Patch.
    package func patch(_ row: Row, with patch: JSON) throws -> EditPlan {
        try WriteLimits.check(patch, for: records)
        let body: JSON = try merged(row, with: patch, at: JSONPath())
        return try put(body, id: records.id(of: row).utf8, over: row, isWhole: true)
    }

    /// The record as a patch leaves it, with only those lists of children that the patch has.
    func merged(_ row: Row, with patch: JSON, at path: JSONPath) throws -> JSON {
        try records.transaction.budget.spend(row.body.bytes.count)
        let level: Level = records.level
        let kept: [JSON] = [level.idKey] + level.filledFields.map(\.key)
        let removed: [Violation] = kept.filter { patch[$0] == .null && level.fields[$0]?.fill?.constant != .null }.map {
            Violation(at: path + $0, "cannot be removed. Send a value, or leave it out to keep it.")
        }
        guard removed.isEmpty else { throw Refusal(invalid: removed) }

        var body: JSON = row.body.patched(with: patch)
        guard body.kind == .object else { return body }
        for field in level.filledFields where patch[field.key] == .null { body = body.setting(field.key, to: .null) }
        for child in level.children { body = body.setting(child.key, to: patch[child.key]) }
        return body
    }

    /// For making `children` hold what was `sent`: matched by id, created if new, removed if missing.
    func replacement(
        of children: RecordScope, with sent: [CheckedRecord], at path: JSONPath
    ) throws -> EditPlan.ListReplacement {
        let sentIDs = Set(sent.compactMap { $0.id.map { ByteKey($0.utf8) } })
        var stored: [ByteKey: Row] = [:]
        var removedKeys: [Int] = []
        try children.forEachEntry { row, _ in
            let id = ByteKey(children.id(of: row).utf8)
            if sentIDs.contains(id) {
                stored[id] = row
            } else if mayRemoveChildren {
                removedKeys.append(row.key)
            } else {
                throw Refusal(
                    .unguardedRemoval,
                    "This write would remove \(children.level.name)/\(id.bytes.text) from \(path). Send If-Match with "
                        + "* or the ETag of what this URL names, or leave the key out to keep the children as they are."
                )
            }
        }
        let items: [EditPlan.ListReplacement.Item] = try sent.map { record in
            var action: EditPlan.ListReplacement.Action = .create(record)
            if let id = record.id, let row = stored[ByteKey(id.utf8)] {
                action = .replace(try replacement(of: row, with: record, in: children, at: path + record.index))
            }
            return EditPlan.ListReplacement.Item(index: record.index, id: record.id, action: action)
        }
        return EditPlan.ListReplacement(removedKeys: removedKeys, items: items)
    }

    /// Plans putting `sent` in the place of a stored record, and its lists in the place of that one's children.
    func replacement(
        of row: Row, with sent: CheckedRecord, in scope: RecordScope, at path: JSONPath, isWhole: Bool = false
    ) throws -> EditPlan.Replacement {
        try scope.transaction.budget.spend(row.body.bytes.count)
        let level: Level = scope.level
        var body: JSON = level.fields.normalized(sent.body, stored: row.body)
        if sent.id != scope.id(of: row) { body = level.settingID(scope.id(of: row), in: body, fields: scope.fields) }
        let leftOut: [JSON] = level.filledFields.filter { body[$0.key] == nil }.map(\.key)
        func stored(_ keys: [JSON]) -> [JSON.Member] { keys.compactMap { key in row.body[key].map { (key, $0) } } }
        let kept: [JSON.Member] = stored(leftOut)
        let unseen: [JSON] = isWhole ? [] : level.onRequestKeys.filter { body[$0] == nil && !leftOut.contains($0) }
        body = body.joined(with: JSON(members: kept + stored(unseen)))
        var lists: [EditPlan.ListReplacement?] = []
        for (children, sentChildren) in zip(scope.children(of: row.key), sent.children) {
            let key: JSON = children.level.key
            if sentChildren == nil { body = body.placing(key, asIn: row.body) }
            lists.append(try sentChildren.map { try replacement(of: children, with: $0, at: path + key) })
        }
        return EditPlan.Replacement(
            row: row, newBody: body.means(row.body) ? nil : body, lacksDefaults: kept.count < leftOut.count,
            children: lists)
    }

    /// The body with the id that its URL gives.
    private func identified(_ body: JSON, by text: ByteSlice, over row: Row?) throws -> JSON {
        let idKey: JSON = records.level.idKey
        let (number, string) = JSON.ids(spelt: text)
        if let sent = records.level.id(in: body) {
            guard sent != number, sent != string else { return body }
            let reason = "is \(sent.brief), but the record's is \(string.brief). An id cannot be changed."
            throw Refusal(invalid: [Violation(at: JSONPath([idKey]), reason)])
        }
        guard body.kind == .object else { return body }
        let asNumber: JSON? = records.fields.idTypes(named: idKey).contains(.integer) ? number : nil
        return records.level.settingID(row.map(records.id) ?? asNumber ?? string, in: body, fields: records.fields)
    }

    /// Also gives the shapes, if the body adds fields that queries should know of. What a person writes is not learned
    /// from, since the shapes are everyone's.
    func check(_ body: JSON, isArray: Bool) throws -> (records: [CheckedRecord], shapes: [InferredShape]?) {
        var validator = RecordValidator(shapes: records.shapes, source: .request, learns: !records.isPersonal)
        var violations: [Violation] = []
        let checked: [CheckedRecord] =
            isArray
            ? validator.checkAll(body, at: records.level, violations: &violations)
            : [validator.check(body, at: records.level, violations: &violations)]
        guard violations.isEmpty else { throw Refusal(invalid: violations) }
        return (checked, validator.hasLearned ? validator.shapes : nil)
    }
}

extension JSON {
    /// This object with one member moved to the position that it has in `model`.
    fileprivate func placing(_ key: JSON, asIn model: JSON) -> JSON {
        let rest: JSON = setting(key, to: nil)
        let position: Int = model.withView { $0.members.lazy.prefix { !($0.key == key) }.count { _ in true } }
        let member: Bytes = key.bytes + [UInt8(ascii: ":")] + (self[key] ?? .null).bytes
        let next: Int? = rest.withView { $0.members.dropFirst(position).first { _ in true }?.key.bytes.startIndex }
        guard let next else { return rest.setting(key, to: self[key] ?? .null) }
        return JSON(trusting: (Bytes(rest.bytes[..<next]) + member + [UInt8(ascii: ",")] + rest.bytes[next...])[...])
    }
}
