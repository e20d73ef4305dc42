import SeedbedSQL
import SeedbedSchema

// Reading a whole level, whatever the parents. One statement does what a walk of the tree would take one for each list
// to do.
extension RecordScope {
    /// Visits all the owner's records at this level.
    package func forEachEntryOfLevel(_ body: (Row, Origin) throws -> Void) throws {
        try root.forEachEntry(at: level, owners: isPersonal ? "\(owner)" as SQL : nil, in: database) { _, row, origin in
            try body(row, origin)
        }
    }

    /// The owner's lists that lead to the row with this key at this level, from the top. Nil if there is no such row.
    package func lists(leadingTo key: Int) throws -> [RecordScope]? {
        let tables: [Table] = root.lineage(of: level)
        var keys: [Int] = [key]
        for table in tables.reversed() {
            let sql: SQL = "SELECT parent FROM \(table.sql) WHERE key = \(keys[0])"
            guard let parent = try database.first(sql, { $0.integer(0) }) else { return nil }
            keys.insert(parent, at: 0)
        }
        guard keys[0] == owner else { return nil }
        var lists: [RecordScope] = [RecordScope(in: transaction, table: root, owner: owner)]
        for (table, parent) in zip(tables, keys).dropFirst() {
            lists += lists.last?.children(of: parent).filter { $0.table === table } ?? []
        }
        return lists
    }
}

extension Table {
    /// For a top-level table: those from it down to that of a level.
    func lineage(of inner: Level) -> [Table] {
        let all: [Table] = flattened
        return level.lineage(of: inner).map { all[$0.number] }
    }

    /// For a top-level table: visits the records of a level, list by list. `owners` selects whose, if not everyone's.
    func forEachEntry(
        at level: Level, owners: SQL?, in database: any Database, _ body: (_ parent: Int, Row, Origin) throws -> Void
    ) throws {
        let tables: [Table] = lineage(of: level)
        let parents: SQL? = owners.map { owners in
            tables.dropLast().reduce(owners) { "SELECT key FROM \($1.sql) WHERE parent IN (\($0))" }
        }
        let sql: SQL = """
            SELECT \(Table.entryColumns), parent FROM \(tables[tables.count - 1].sql)
            WHERE \(parents.map { "parent IN (\($0))" } ?? "TRUE" as SQL) \(orderBy: "parent, key")
            """
        try database.scan(sql) {
            let (row, origin) = $0.entry
            try body($0.integer(6), row, origin)
            return true
        }
    }
}
