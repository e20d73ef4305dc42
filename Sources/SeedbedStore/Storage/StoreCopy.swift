import SeedbedBase
import SeedbedSQL

/// Copies all that a store holds, as of one transaction.
enum StoreCopy {
    private struct Column {
        let name: SQL
        let type: String
    }

    /// From one SQLite store to another.
    static func copyPages(from source: Transaction, to target: SQLite) throws {
        guard let database = source.database as? SQLite else { throw Failure("only a SQLite store can be copied.") }
        try database.copy(to: target)
    }

    /// Between SQLite and PostgreSQL, into a blank store. The side in SQLite says what tables and columns there are.
    static func copyRows(from source: Transaction, to target: Transaction) throws {
        let recordTables: [Table] = source.catalog.collections.flatMap(\.tables)
        for table in recordTables {
            try table.create(in: target.database)
            try table.dropIndexes(in: target.database)
        }
        let sqlite: any Database = target.database is SQLite ? target.database : source.database
        let ownTables: [String] = try sqlite.all(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'seedbed_*'"
        ) { $0.string(0) }
        let missing: [String] = source.catalog.storedFormat == 1 ? FormatOne.missingTables : []
        for name in ownTables.filter({ !missing.contains($0) }) + recordTables.map(\.sqlName) {
            let columns: [Column] = try sqlite.all("SELECT name, type FROM pragma_table_info(\(text: name))") {
                Column(name: SQL(name: $0.string(0)), type: $0.string(1))
            }
            try copy(SQL(name: name), columns: columns, from: source.database, to: target.database)
        }
        for table in recordTables { try table.finishFilling(in: target.database) }
    }

    private static func copy(_ table: SQL, columns: [Column], from source: any Database, to target: any Database) throws
    {
        let names: [SQL] = columns.map(\.name)
        var rows = RowBatch()
        try target.run("DELETE FROM \(table)")
        try source.scan("SELECT \(SQL(list: names)) FROM \(table)") { row in
            for (index, column) in columns.enumerated() { rows.append(value(in: row, at: index, type: column.type)) }
            if rows.isFull {
                try target.insert(rows, into: table, columns: names)
                rows = RowBatch()
            }
            return true
        }
        try target.insert(rows, into: table, columns: names)
    }

    private static func value(in row: any SQLRow, at index: Int, type: String) -> SQLValue {
        switch type {
        case "BLOB": return .blob(row.bytes(index)[...])
        case "TEXT":
            // A store's texts are names and JSON, which are never empty.
            let text: Bytes = row.bytes(index)
            return text.isEmpty ? .null : .text(text[...])
        default: return .integer(row.integer(index))
        }
    }
}
