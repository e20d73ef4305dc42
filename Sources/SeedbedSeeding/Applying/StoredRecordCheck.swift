import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Goes over the stored records that did not come straight from the seeds. It checks them, gives them any new defaults,
/// and adds their shapes to those of the seeds.
struct StoredRecordCheck {
    private var validator: RecordValidator
    /// Under a new schema all records are checked. Otherwise there is nothing to find but the shapes of changed ones.
    private let isSchemaNew: Bool

    static func run(on records: RecordScope, shapes: [InferredShape], isSchemaNew: Bool) throws -> [InferredShape] {
        var check = StoredRecordCheck(
            validator: RecordValidator(shapes: shapes, source: .store), isSchemaNew: isSchemaNew)
        try check.visit(records, at: ListPath(records.level.name))
        return check.validator.shapes
    }

    /// Checks one list, and the lists below it.
    private mutating func visit(_ records: RecordScope, at path: ListPath) throws {
        var unique = UniqueCheck(records)
        try records.forEachEntry(changedOnly: records.level.number == 0 && !isSchemaNew) { row, origin in
            let body: JSON = try RecordBuilder.addingDefaults(
                to: row.body, in: records, from: origin.isSeeded ? .seed : .client)
            var violations: [Violation] = []
            _ = validator.check(body, at: records.level, violations: &violations)
            if let violation = violations.first {
                throw UpgradeRefusal(misfit: path.label(of: row, in: records), violation)
            }
            if body != row.body { try RowWriter(records).update(row, to: body) }
            if isSchemaNew {
                let updated = Row(key: row.key, body: body)
                try unique.refuseUpgrade(ifConflictWith: updated, label: path.label(of: updated, in: records))
            }
            for children in records.children(of: row.key) {
                try visit(children, at: path.path(to: children, of: row, in: records))
            }
        }
    }
}
