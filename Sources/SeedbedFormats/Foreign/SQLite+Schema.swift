import SeedbedSQL

/// A column, as the schema declares it.
struct SourceColumn {
    let name: String
    let type: String
    /// Its place in the primary key, from 1; else 0.
    let keyPlace: Int
    let isComputed: Bool
    /// As those are that a virtual table has for its own use.
    let isHidden: Bool
}

extension SQLite {
    static let mostIndexedColumns = 8

    /// Every table and view, each with its kind: `table`, `view`, `virtual` or `shadow`.
    func tables() throws -> [(name: String, kind: String, hasRowID: Bool)] {
        try all(
            "SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND substr(name, 1, 7) != 'sqlite_' ORDER BY 1"
        ) { ($0.string(0), $0.string(1), $0.integer(2) == 0) }
    }

    func columns(of table: String) throws -> [SourceColumn] {
        try all("SELECT name, upper(type), pk, hidden FROM pragma_table_xinfo(\(text: table), 'main')") {
            SourceColumn(
                name: $0.string(0), type: $0.string(1), keyPlace: $0.integer(2), isComputed: $0.integer(3) == 2,
                isHidden: $0.integer(3) == 1)
        }
    }

    /// Those of each unique index.
    func uniqueColumns(of table: String) throws -> [[String]] {
        let indexes: [String] = try all("SELECT name FROM pragma_index_list(\(text: table), 'main') WHERE \"unique\"") {
            $0.string(0)
        }
        return try indexes.map { try all("SELECT name FROM pragma_index_info(\(text: $0), 'main')") { $0.string(0) } }
    }

    /// The columns that lead an index. Each costs time to convert, so only the first few count.
    func indexedColumns(of table: String) throws -> [String] {
        try all(
            """
            SELECT DISTINCT part.name FROM pragma_index_list(\(text: table), 'main') AS list,
            pragma_index_info(list.name, 'main') AS part WHERE part.seqno = 0 AND part.cid >= 0 ORDER BY list.seq DESC
            LIMIT \(Self.mostIndexedColumns)
            """
        ) { $0.string(0) }
    }
}
