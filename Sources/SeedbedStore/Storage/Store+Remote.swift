import SeedbedBase
import SeedbedSQL

extension Store {
    /// Opens the store that replicas share in PostgreSQL. If it `mayBeNew`, a database that has none gets a blank one.
    package static func remote(at url: String, mayBeNew: Bool) throws -> Store {
        let server: any DatabaseServer = try postgres(at: url)
        let store = Store(
            name: server.name, server: server, connectReader: { try server.connect(isWriter: false) },
            connectWriter: { try server.connect(isWriter: true) })
        do {
            let database: any Database = try server.connect(isWriter: true)
            if try database.integer("SELECT count(to_regclass('seedbed_store'))") == 0 {
                guard mayBeNew else { throw Failure("it holds no store. Name the database that the servers use.") }
                try database.begin(.write)
                try Catalog.createTables(in: database)
                try database.commit()
            }
            _ = try Catalog.load(from: database, known: Catalog())
        } catch {
            throw Failure("cannot use \(server.name): \(error)")
        }
        return store
    }

    /// Fills a blank store with all that a backup holds.
    package func load(_ backup: Store) throws {
        try backup.read { source in
            try source.checkPages(thoroughly: true)
            try write { target in
                guard target.catalog.isBlank else {
                    throw Failure(
                        "\(name) already holds a store. Restore into a new database, before any server uses it.")
                }
                try target.fill(from: source)
            }
        }
    }
}

extension Transaction {
    /// Copies every row of a store in the other kind of database into this blank one. The tables and their columns are
    /// as the side in SQLite lists them.
    func fill(from source: Transaction) throws {
        let records: [Table] = source.catalog.collections.flatMap(\.roots).flatMap(\.flattened)
        for table in records {
            try table.create(in: database)
            try table.dropIndexes(in: database)
        }
        let file: any Database = database is SQLite ? database : source.database
        let own: SQL = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'seedbed_*'"
        for name in try file.all(own, { $0.string(0) }) + records.map(\.name) {
            let (table, columns) = (
                SQL(name: name),
                try file.all("SELECT name, type FROM pragma_table_info(\(text: name))") {
                    (SQL(name: $0.string(0)), $0.string(1))
                }
            )
            try database.run("DELETE FROM \(table)")
            var rows = RowBatch()
            func send() throws {
                try database.insert(rows, into: table, columns: columns.map(\.0))
                rows = RowBatch()
            }
            try source.database.scan("SELECT \(SQL(list: columns.map(\.0))) FROM \(table)") { row in
                for (index, (_, type)) in columns.enumerated() {
                    switch type {
                    case "BLOB": rows.append(.blob(row.bytes(index)[...]))
                    // A store's texts are names and JSON, which are never empty.
                    case "TEXT":
                        let text: Bytes = row.bytes(index)
                        rows.append(text.isEmpty ? .null : .text(text[...]))
                    default: rows.append(.integer(row.integer(index)))
                    }
                }
                if rows.isFull { try send() }
                return true
            }
            try send()
        }
        for table in records { try table.finishFilling(in: database) }
    }
}
