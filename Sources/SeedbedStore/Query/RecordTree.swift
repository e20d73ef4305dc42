import SeedbedJSON
import SeedbedSchema

/// Looks through a record and all the records below it, each with its own members only.
struct RecordTree {
    private let records: RecordScope

    init(in records: RecordScope) { self.records = records }

    @inline(__always) func contains(under row: RowView, where test: (JSONView, Level) throws -> Bool) throws -> Bool {
        if try test(row.body, records.level) { return true }
        guard records.hasChildLevels else { return false }
        try records.prefetchChildren(of: [row.key])
        return try contains(below: row.key, where: test)
    }

    /// The same for just the records of one level, to which the child levels with these keys lead.
    func contains(
        under row: RowView, along keys: ArraySlice<JSON>, where test: (JSONView) throws -> Bool
    ) throws -> Bool {
        guard let key = keys.first else { return try test(row.body) }
        guard let index = key.withView(records.level.childIndex) else { return false }
        let children: RecordScope = records.children(index, of: row.key)
        return try !children.scan(children.listing) { child in
            try !RecordTree(in: children).contains(under: child, along: keys.dropFirst(), where: test)
        }
    }

    private func contains(below key: Int, where test: (JSONView, Level) throws -> Bool) throws -> Bool {
        var isFound = false
        for children in records.children(of: key) where !isFound {
            try children.scan(children.listing) { child in
                isFound =
                    try test(child.body, children.level)
                    || RecordTree(in: children).contains(below: child.key, where: test)
                return !isFound
            }
        }
        return isFound
    }
}
