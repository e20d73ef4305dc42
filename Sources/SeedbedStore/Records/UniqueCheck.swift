import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Checks rows, one after another, for a sibling with the same value in a unique field. While it is in use, a row may
/// get such a value only if it is then checked, and none may lose one.
package struct UniqueCheck {
    private typealias Holder = (key: Int, id: JSON)
    /// The first two holders of each value, by the value's identity.
    private typealias Holders = [ByteKey: [Holder]]

    private let records: RecordScope
    /// For each unique field, by sort key. Values that differ only in case or accents share one, and reading them all
    /// again for each row would take quadratic time.
    private var cached: [[ByteKey: Holders]]

    package init(_ records: RecordScope) {
        self.records = records
        cached = records.level.uniqueTerms.map { _ in [:] }
    }

    package mutating func conflict(with row: Row) throws -> (path: JSONPath, value: JSON, id: JSON)? {
        for (index, term) in records.level.uniqueTerms.enumerated() {
            guard let value = row.body[path: term.path], value.kind != .null else { continue }
            let key = ByteKey(term.key(of: value)[...])
            let identity = ByteKey(term.identity(of: value)[...])
            var holders: Holders = try cached[index].removeValue(forKey: key) ?? holders(of: key, in: term)
            if let other = holders[identity]?.first(where: { $0.key != row.key }) {
                return (JSONPath(term.path), value, other.id)
            }
            holders[identity] = [(row.key, records.id(of: row))]
            if holders.count > 4 { cached[index][key] = holders }
        }
        return nil
    }

    private func holders(of sortKey: ByteKey, in term: SortTerm) throws -> Holders {
        var holders: Holders = [:]
        _ = try StoredIndex([term], of: records)?.walk(along: .only(Bytes(sortKey.bytes)), after: 0) { row in
            let identity = ByteKey(term.identity(of: JSON(copying: row.body[path: term.path] ?? .null))[...])
            if holders[identity]?.count ?? 0 < 2 {
                holders[identity, default: []].append((row.key, JSON(copying: records.level.id(in: row.body) ?? .null)))
            }
            return true
        }
        return holders
    }
}
