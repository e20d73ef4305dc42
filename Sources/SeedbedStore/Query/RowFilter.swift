import SeedbedBase

/// Tests rows against `Conditions`.
final class RowFilter {
    let isEmpty: Bool
    private let conditions: Conditions
    private let records: RecordScope
    private var scratch: Bytes = []

    init(_ conditions: Conditions, over records: RecordScope) {
        self.conditions = conditions
        self.records = records
        isEmpty = conditions.isEmpty
    }

    func passes(_ row: RowView) throws -> Bool {
        for index in conditions.filters.indices {
            if index > 0 { try records.transaction.budget.spend(row.body.bytes.count) }
            guard try conditions.filters[index].matches(row, of: records, scratch: &scratch) else { return false }
        }
        guard try conditions.alternatives.isEmpty || meetsAnAlternative(row) else { return false }
        guard try conditions.rankings.allSatisfy({ try $0.writePosition(of: row, to: &scratch) }) else { return false }
        guard let search = conditions.search else { return true }
        return try RecordTree(in: records).contains(under: row) { search.matches($0, at: $1, scratch: &scratch) }
    }

    private func meetsAnAlternative(_ row: RowView) throws -> Bool {
        try conditions.alternatives.contains { filter in
            try records.transaction.budget.spend(row.body.bytes.count)
            return try filter.matches(row, of: records, scratch: &scratch)
        }
    }
}
