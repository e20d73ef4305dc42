import SeedbedBase

// Where an index cannot hold keys of any length, each has a second one that holds the hashes of the long ones. A lookup
// uses one of the two, and a walk merges them, so the answers are the same as with one index.
extension Dialect {
    package static let longKeySuffix = "_long"

    /// For the index, and for that of long keys if there is one: the end of its name, and what follows the table in its
    /// definition.
    package func indexes(on column: SQL, within scope: SQL, isUnique: Bool) -> [(suffix: String, definition: SQL)] {
        let whole: SQL = "(\(scope), \(column)\(isUnique ? "" : tieBreak))"
        guard let (short, long) = parts(by: column) else { return [("", whole)] }
        return [("", "\(whole) WHERE \(short)"), (Self.longKeySuffix, "(\(scope), sha256(\(column))) WHERE \(long)")]
    }

    /// The condition that an indexed column holds this key.
    package func match(_ column: SQL, _ key: Bytes) -> SQL {
        guard let longestKey, let (short, long) = parts(by: column) else { return "\(column) = \(blob: key)" }
        return key.count <= longestKey
            ? "\(column) = \(blob: key) AND \(short)" : "sha256(\(column)) = sha256(\(blob: key)) AND \(long)"
    }

    /// Selects through the index of `column`. `ending` orders or limits, and may name `column` and any of `columns`.
    package func select(_ columns: SQL, from table: SQL, by column: SQL, where condition: SQL, _ ending: SQL) -> SQL {
        guard let (short, long) = parts(by: column) else {
            return "SELECT \(columns) FROM \(table) WHERE \(condition) \(ending)"
        }
        let arms: [SQL] = [short, long].map {
            "(SELECT \(columns), \(column) FROM \(table) WHERE \(condition) AND \($0) \(ending))"
        }
        return "SELECT \(columns) FROM (\(SQL(list: arms, separator: " UNION ALL "))) AS parts \(ending)"
    }

    private func parts(by column: SQL) -> (short: SQL, long: SQL)? {
        longestKey.map(SQL.init(constant:)).map { ("length(\(column)) <= \($0)", "length(\(column)) > \($0)") }
    }
}
