import SeedbedBase

/// The tests that a row may yet fail after it was found within the ranges of an index.
final class ResidualFilter {
    private let filters: [Filter]
    private let search: Search?
    let isEmpty: Bool
    private let records: RecordScope
    private(set) var rejected = 0
    private var scratch: Bytes = []

    init(_ filters: [Filter], search: Search?, over records: RecordScope) {
        self.filters = filters
        self.search = search
        isEmpty = filters.isEmpty && search == nil
        self.records = records
    }

    @inline(__always) func passes(_ row: RowView) throws -> Bool {
        guard try !matches(row) else { return true }
        rejected += 1
        return false
    }

    private func matches(_ row: RowView) throws -> Bool {
        for index in filters.indices {
            if index > 0 { try records.transaction.budget.spend(row.body.bytes.count) }
            guard filters[index].matches(row.body, scratch: &scratch) else { return false }
        }
        guard let search else { return true }
        return try RecordTree(in: records).contains(under: row) { search.matches($0, scratch: &scratch) }
    }
}
