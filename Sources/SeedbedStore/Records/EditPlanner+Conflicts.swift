import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension EditPlanner {
    /// What becomes of a record that is sent as new, and whose id exists.
    package enum ConflictRule: String, CaseIterable {
        /// As with PATCH.
        case merge
        /// As with PUT.
        case replace
        case skip
    }

    /// In bytes, since the stored records are all in memory at once.
    private static let conflictingSizeLimit = 64 << 20

    /// For one record, or each in an array, whether its id exists or not.
    package func create(_ body: JSON, onConflict rule: ConflictRule) throws -> EditPlan {
        try WriteLimits.check(body, for: records)
        let isArray: Bool = body.kind == .array
        func path(_ index: Int) -> JSONPath { isArray ? JSONPath() + index : JSONPath() }
        let sent: [JSON] = isArray ? Array(body.elements) : [body]
        let rows: [Row?] = try storedRows(of: sent, at: path)
        let wanted: [JSON] = try sent.indices.map { index in
            guard let row = rows[index], rule != .replace else { return sent[index] }
            return try merged(row, with: rule == .merge ? sent[index] : .emptyObject, at: path(index))
        }
        let whole: JSON = isArray ? JSON(elements: wanted) : wanted[0]
        try WriteLimits.check(whole, for: records)
        let (checked, shapes) = try check(whole, isArray: isArray)
        let items: [EditPlan.ListReplacement.Item] = try checked.map { record in
            let row: Row? = rows[record.index]
            var action: EditPlan.ListReplacement.Action = .create(record)
            if let row, rule == .skip {
                action = .replace(EditPlan.Replacement(row: row, newBody: nil, lacksDefaults: false, children: []))
            } else if let row {
                action = .replace(
                    try replacement(of: row, with: record, in: records, at: path(record.index), isWhole: rule == .merge)
                )
            }
            return EditPlan.ListReplacement.Item(index: record.index, id: record.id, action: action)
        }
        return EditPlan(change: .createOrReplace(items, isArray: isArray), learnedShapes: shapes)
    }

    /// For each record, the one that has its id now.
    private func storedRows(of sent: [JSON], at path: (Int) -> JSONPath) throws -> [Row?] {
        let ids: [JSON?] = sent.map { record in
            records.level.id(in: record).flatMap { [.string, .number].contains($0.kind) ? $0 : nil }
        }
        var places: [ByteKey: Int] = [:]
        var size = 0
        return try ids.enumerated().map { index, id in
            if index % 256 == 0, records.database.costs.hasRoundTrips {
                try records.prefetch(ids: ids[index...].prefix(256).compactMap { $0?.utf8 })
            }
            guard let id else { return nil }
            if let twin = places.updateValue(index, forKey: ByteKey(id.utf8)) {
                let reason = "\(id.brief) is also at [\(twin)] of this array. Send each record once."
                throw Refusal(invalid: [Violation(at: path(index) + records.level.idKey, reason)])
            }
            let row: Row? = try records.row(id: id.utf8)
            try records.transaction.budget.spend(row?.body.bytes.count ?? 0)
            size += row?.body.bytes.count ?? 0
            guard size > Self.conflictingSizeLimit else { return row }
            throw Refusal(.tooLarge, "The stored records with these ids hold more than 64 MiB. Send them in parts.")
        }
    }
}
