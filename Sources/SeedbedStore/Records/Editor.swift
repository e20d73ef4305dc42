import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Applies a client's write to a list of siblings. It may throw halfway, so it runs inside a savepoint.
package struct Editor {
    private let records: RecordScope
    /// Whether the client has shown that it knows the children that its write removes.
    private let mayRemoveChildren: Bool

    package init(_ records: RecordScope, mayRemoveChildren: Bool) {
        self.records = records
        self.mayRemoveChildren = mayRemoveChildren
    }

    /// Creates one record, or each in an array.
    package func create(_ body: JSON) throws -> [Row] {
        let isMany = body.kind == .array
        try records.refuseOversized(body)
        let drafts: [CheckedRecord] = try checked { validator, violations in
            isMany
                ? validator.drafts(body, at: records.level, violations: &violations)
                : [validator.draft(body, at: records.level, violations: &violations)]
        }
        return try create(drafts, in: records) { isMany ? JSONPath() + $0.index : JSONPath() }
    }

    /// Replaces the record with this id, or creates it if there is no `row`.
    package func put(_ body: JSON, id text: ByteSlice, over row: Row?) throws -> Row {
        try records.refuseOversized(body)
        let idKey = records.level.idKey
        let (number, string) = JSON.ids(spelt: text)
        let asNumber: JSON? = records.level.idTypes(records.shape).contains(.integer) ? number : nil
        var body = body
        if let sent = body[idKey] {
            guard sent == number || sent == string else {
                let reason = "is \(sent.brief), but the URL says \(string.brief). An id cannot be changed."
                throw Refusal(invalid: [Violation(at: JSONPath([idKey]), reason)])
            }
        } else if body.kind == .object {
            body = body.prepending(idKey, row.map(records.id) ?? asNumber ?? string)
        }
        let draft: CheckedRecord = try checked { $0.draft(body, at: records.level, violations: &$1) }
        guard let row else { return try create([draft], in: records) { _ in JSONPath() }[0] }
        let replaced = try replace(row, with: draft, in: records, at: JSONPath())
        var unique = UniqueCheck(records)
        try unique.refuseConflict(with: replaced, at: JSONPath())
        return replaced
    }

    /// Applies a JSON Merge Patch.
    package func patch(_ row: Row, with patch: JSON) throws -> Row {
        try records.refuseOversized(patch)
        let level = records.level
        let kept: [JSON] = [level.idKey] + level.filledFields.map(\.key)
        let removed: [Violation] = kept.filter { patch[$0] == .null && level.fields[$0]?.fill.isNull != true }.map {
            Violation(at: JSONPath([$0]), "cannot be removed. Send a value, or leave it out to keep it.")
        }
        guard removed.isEmpty else { throw Refusal(invalid: removed) }
        var body: JSON = row.body.patched(with: patch)
        guard body.kind == .object else { return try put(body, id: records.id(of: row).utf8, over: row) }
        for field in level.filledFields where patch[field.key] == .null { body = body.setting(field.key, to: .null) }
        for child in level.children { body = body.setting(child.key, to: patch[child.key]) }
        return try put(body, id: records.id(of: row).utf8, over: row)
    }

    /// Makes `children` hold what `drafts` says: matched by id, created if new, removed if missing.
    package func replace(_ children: RecordScope, with drafts: [CheckedRecord], at path: JSONPath) throws {
        var stored: [ByteKey: Row] = [:]
        let named = Set(drafts.compactMap { $0.id.map { ByteKey($0.utf8) } })
        try children.forEachEntry { row, _ in
            let id = ByteKey(children.id(of: row).utf8)
            guard !named.contains(id) else {
                stored[id] = row
                return
            }
            guard mayRemoveChildren else {
                throw Refusal(
                    .unguardedRemoval,
                    "This write would remove \(children.level.name)/\(id.bytes.text) from \(path). Send If-Match with "
                        + "the record's ETag (or *), or leave the key out to keep the children as they are.")
            }
            try children.delete(row)
        }
        for id in drafts.compactMap(\.id) { try children.reserve(id: id) }
        var rows: [Row] = []
        for draft in drafts {
            guard var row = draft.id.flatMap({ stored[ByteKey($0.utf8)] }) else {
                rows.append(try insert(draft, in: children, at: path + draft.index))
                continue
            }
            // With no declared order, the order sent is the order kept.
            if children.level.sort.isEmpty, row.key < rows.last?.key ?? 0 {
                let key: Int = try children.nextCreatedKey()
                try children.move(key: row.key, to: key)
                row.key = key
            }
            rows.append(try replace(row, with: draft, in: children, at: path + draft.index))
        }
        var unique = UniqueCheck(children)
        for (row, draft) in zip(rows, drafts) { try unique.refuseConflict(with: row, at: path + draft.index) }
    }

    /// Drafts a request's body, and lets later queries know of the fields that it adds. What a person writes is not
    /// learned from, since the shapes are everyone's.
    private func checked<Result>(_ draft: (inout RecordValidator, inout [Violation]) -> Result) throws -> Result {
        var validator = RecordValidator(shapes: records.shapes, source: .request, learns: records.owner == 0)
        var violations: [Violation] = []
        let result = draft(&validator, &violations)
        guard violations.isEmpty else { throw Refusal(invalid: violations) }
        if validator.hasLearned {
            records.transaction.catalog.update(records.root.level.name) { $0.shapes = validator.shapes }
        }
        return result
    }

    private func create(
        _ drafts: [CheckedRecord], in siblings: RecordScope, at path: (CheckedRecord) -> JSONPath
    ) throws -> [Row] {
        if drafts.count > 1 { for id in drafts.compactMap(\.id) { try siblings.reserve(id: id) } }
        var unique = UniqueCheck(siblings)
        return try drafts.map { draft in
            if let id = draft.id, try siblings.row(id: id.utf8) != nil {
                let detail = "The id \(id.brief) is taken. Choose another, or replace that record with PUT."
                throw Refusal(
                    .idTaken, detail, violations: [Violation(at: path(draft) + siblings.level.idKey, "is taken.")])
            }
            let row = try insert(draft, in: siblings, at: path(draft))
            try unique.refuseConflict(with: row, at: path(draft))
            return row
        }
    }

    private func insert(_ draft: CheckedRecord, in siblings: RecordScope, at path: JSONPath) throws -> Row {
        let level = siblings.level
        var body: JSON = level.fields.normalized(draft.body, stored: nil)
        var origin = Origin()
        origin.hasAssignedID = draft.id == nil
        let id: JSON = try draft.id ?? siblings.freshID(types: level.idTypes(siblings.shape))
        if origin.hasAssignedID { body = body.prepending(level.idKey, id) }
        body = body.joined(with: JSON(members: try siblings.defaults(for: body, isSeed: false)))
        let row = Row(key: try siblings.nextCreatedKey(), body: body)
        try siblings.insert(body, key: row.key, id: id, origin: origin)
        try siblings.refuseExcess()
        for (children, drafts) in zip(siblings.children(of: row.key), draft.children) {
            _ = try create(drafts ?? [], in: children) { path + children.level.key + $0.index }
        }
        return row
    }

    private func replace(
        _ row: Row, with draft: CheckedRecord, in siblings: RecordScope, at path: JSONPath
    ) throws -> Row {
        let level = siblings.level
        var body: JSON = level.fields.normalized(draft.body, stored: row.body).setting(
            level.idKey, to: siblings.id(of: row))
        body = body.joined(with: JSON(members: try siblings.defaults(for: body, earlier: row.body, isSeed: false)))
        for (index, child) in level.children.enumerated() where draft.children[index] == nil {
            body = body.placing(child.key, asIn: row.body)
        }
        try siblings.update(row, to: body)
        for case (let children, let drafts?) in zip(siblings.children(of: row.key), draft.children) {
            try replace(children, with: drafts, at: path + children.level.key)
        }
        return body.means(row.body) ? row : Row(key: row.key, body: body)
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

extension Fill? {
    fileprivate var isNull: Bool { if case .value(JSON.null)? = self { true } else { false } }
}
