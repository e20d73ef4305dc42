import SeedbedJSON

/// Looks through a record and all the records below it, each with its own members only.
struct RecordTree {
    private let records: RecordScope

    init(in records: RecordScope) { self.records = records }

    @inline(__always) func contains(under row: RowView, where test: (JSONView) throws -> Bool) throws -> Bool {
        if try test(row.body) { return true }
        guard records.hasChildLevels else { return false }
        try records.prefetchChildren(of: [row.key])
        return try contains(below: row.key, where: test)
    }

    private func contains(below key: Int, where test: (JSONView) throws -> Bool) throws -> Bool {
        var isFound = false
        for children in records.children(of: key) where !isFound {
            try children.scan(children.listing) { child in
                isFound = try test(child.body) || RecordTree(in: children).contains(below: child.key, where: test)
                return !isFound
            }
        }
        return isFound
    }
}
