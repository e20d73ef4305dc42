import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The ids that a write has put into references. They are checked at its end, since its records may refer to each other.
final class NewReferences {
    private var noted: [(id: JSON, reference: Reference, path: JSONPath)] = []

    /// An id that the record had before is left alone, so that one which has come to dangle holds up no other edit.
    func note(in record: JSON, replacing old: JSON?, of level: Level, at path: JSONPath) {
        for reference in level.references where record[reference.key] != old?[reference.key] {
            let before: Set<JSON> = Set(old?.withView { reference.ids(in: $0).map { JSON(copying: $0.id) } } ?? [])
            record.withView { record in
                for (id, index) in reference.ids(in: record) where !before.contains(JSON(copying: id)) {
                    let field: JSONPath = path + reference.key
                    noted.append((JSON(copying: id), reference, index.map { field + $0 } ?? field))
                }
            }
        }
    }

    func refuseDangling(in transaction: Transaction) throws {
        guard !noted.isEmpty else { return }
        var check = ReferenceCheck(records: transaction.referencedRecords)
        var violations: [Violation] = []
        for (id, reference, path) in noted where violations.count < Violation.limit {
            guard try id.withView({ try check.isDangling($0, of: reference) }) else { continue }
            violations.append(Violation(at: path, ReferenceCheck.reason(id: id, of: reference)))
        }
        guard violations.isEmpty else { throw Refusal(invalid: violations) }
    }
}
