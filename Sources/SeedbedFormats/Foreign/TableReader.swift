import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// Reads each table and view of a plain SQLite file as a collection.
struct TableReader {
    let file: ForeignFile
    let writer: ValueWriter

    private var database: SQLite { file.database }

    func all(notes: inout [String]) throws -> [RowMapping] {
        let mappings: [RowMapping] = try tablesAndViews(notes: &notes)
        let named = Array(zip(mappings, ForeignStore.servedNames(for: mappings.map(\.name))))
        return try mappings.map { try addingReferences(to: $0, among: named) }
    }

    /// For each foreign key of one column that leads to the ids of another table.
    private func addingReferences(
        to original: RowMapping, among all: [(mapping: RowMapping, servedName: String)]
    ) throws -> RowMapping {
        var mapping: RowMapping = original
        let keys: SQL = """
            SELECT "from", "table", "to" FROM pragma_foreign_key_list(\(text: mapping.name), 'main')
            GROUP BY id HAVING count(*) = 1
            """
        for (column, table, named) in try database.all(keys, { (JSON($0.string(0)), $0.string(1), $0.string(2)) }) {
            guard let (target, servedName) = all.first(where: { $0.mapping.name.lowercased() == table.lowercased() })
            else { continue }
            let primaryKey: [String] = try database.columns(of: target.name).filter { $0.keyPlace > 0 }.map(\.name)
            let far: [String] = (named.isEmpty ? primaryKey : [named]).map { $0.lowercased() }
            guard far == [target.idKey.utf8.text.lowercased()], column != "$key" else { continue }
            let index: Int = mapping.fields.firstIndex { $0.key == column } ?? mapping.fields.count
            if index == mapping.fields.count { mapping.fields.append((column, [:])) }
            // Where its usual name is that of another column, the record takes the id's own place.
            let name: JSON = Reference.usualName(for: column)
            let isTaken: Bool =
                try name != column && database.columns(of: mapping.name).contains { JSON($0.name) == name }
            let settings: JSON = ["references": JSON(servedName), "as": isTaken ? column : nil]
            mapping.fields[index].value = mapping.fields[index].value.joined(with: settings)
        }
        return mapping
    }

    private func tablesAndViews(notes: inout [String]) throws -> [RowMapping] {
        try database.tables().filter { $0.kind != "shadow" }.compactMap { name, kind, hasRowID in
            let origin = "the \(kind == "view" ? "view" : "table") \(JSON(name).brief)"
            var reason = "it is a \(kind) table."
            do {
                if kind == "view" { return try view(name, origin: origin) }
                if kind == "table" { return try table(name, origin: origin, hasRowID: hasRowID, notes: &notes) }
                if kind == "virtual", let mapping = try fullTextTable(name, origin: origin) { return mapping }
            } catch let error as DatabaseError where [.other, .tooLarge].contains(error.kind) || kind == "view" {
                let isEndless: Bool = error.kind == .full || error.kind == .interrupted
                reason = isEndless ? "it is endless, or too large to copy." : error.reason
            }
            notes.append("\(file.path): skipped \(origin): \(reason)")
            return nil
        }
    }

    private func table(_ name: String, origin: String, hasRowID: Bool, notes: inout [String]) throws -> RowMapping {
        let source: SQL = "main.\(SQL(name: name)) AS t NOT INDEXED"
        let all: [SourceColumn] = try database.columns(of: name)
        let columns: [SourceColumn] = all.filter { column in
            guard column.isComputed else { return true }
            if (try? database.run("SELECT count(t.\(SQL(name: column.name))) FROM \(source)")) != nil { return true }
            notes.append("\(file.path): skipped \(JSON(column.name).brief) of \(origin): it cannot be computed here.")
            return false
        }
        let rowID: String? = ["rowid", "_rowid_", "oid"].first { name in
            hasRowID && !all.contains { $0.name.lowercased() == name }
        }
        return try read(
            RowMapping(name: name, origin: origin, source: source), columns: columns, named: columns.map(\.name),
            rowID: rowID.map { "t.\(SQL(name: $0))" } ?? "row_number() OVER ()",
            indexed: database.indexedColumns(of: name))
    }

    /// FTS3, FTS4 and FTS5 keep their rows in a plain table, after the rowid, unless they only index another table's.
    private func fullTextTable(_ name: String, origin: String) throws -> RowMapping? {
        let stored: [String] = try database.columns(of: "\(name)_content").map(\.name)
        let columns: [SourceColumn] = try database.columns(of: name).filter { !$0.isHidden }
        guard !columns.isEmpty, stored.count > columns.count, ["id", "docid"].contains(stored[0]),
            stored[1].hasPrefix("c0")
        else { return nil }
        return try read(
            RowMapping(name: name, origin: origin, source: "main.\(SQL(name: "\(name)_content")) AS t"),
            columns: columns,
            named: Array(stored[1...columns.count]), rowID: "t.rowid", indexed: [])
    }

    /// A view is a program. It runs once, with room and time in proportion to the file.
    private func view(_ name: String, origin: String) throws -> RowMapping {
        let columns: [SourceColumn] = try database.columns(of: name)
        let names: [String] = columns.indices.map { "c\($0)" }
        let size: Int = file.content.size
        let pages: Int = try database.integer("PRAGMA temp.page_count") + (1 << 16) + size / 256
        try database.run("PRAGMA temp.max_page_count = \(SQL(constant: pages))")
        defer { try? database.run("PRAGMA temp.max_page_count = 1073741823") }
        let copy: SQL = try database.limiting(steps: 50_000_000 + 50 * size) {
            try file.scratchTable(columns: names.map(SQL.init(name:)), from: "SELECT * FROM main.\(SQL(name: name))")
        }
        return try read(
            RowMapping(name: name, origin: origin, source: "temp.\(copy) AS t"), columns: columns, named: names,
            rowID: "t.rowid", indexed: [])
    }

    private func read(
        _ start: RowMapping, columns: [SourceColumn], named: [String], rowID: SQL, indexed: [String]
    ) throws -> RowMapping {
        var mapping: RowMapping = start
        mapping.columns = named.map { "t.\(SQL(name: $0))" }
        let kinds: [ValueKind] = columns.map { ValueKind(declared: $0.type) }
        let types: [JSON?] = try ValueKind.types(
            of: Array(zip(mapping.columns, kinds)), from: mapping.source, in: database)
        let key: [Int] = columns.indices.filter { columns[$0].keyPlace > 0 }.sorted {
            columns[$0].keyPlace < columns[$1].keyPlace
        }
        let candidates: [Int] = (key.count == 1 ? key : []) + columns.indices.filter { columns[$0].name == "id" }
        let idColumn: Int? = try candidates.first { index in
            guard columns[index].name != "$key" else { return false }
            // An INTEGER PRIMARY KEY with no index is the rowid, whose values need no check.
            let hasNoIndex: Bool = indexed.count < SQLite.mostIndexedColumns && !indexed.contains(columns[index].name)
            let isRowID: Bool = key == [index] && columns[index].type == "INTEGER" && hasNoIndex
            if isRowID, types[index] != nil { return true }
            return try database.identifies(
                "SELECT \(mapping.columns[index]) FROM \(mapping.source)",
                by: writer.member("id", at: 0, kinds[index]).write)
        }
        var members: [RowMapping.Member] = []
        if let idColumn {
            mapping.idKey = JSON(columns[idColumn].name)
        } else {
            let query: SQL = "SELECT \(SQL(list: key.map { mapping.columns[$0] })) FROM \(mapping.source)"
            let usesKey: Bool = try !key.isEmpty && database.identifies(query, by: joined(Array(key.indices)).write)
            members = [usesKey ? joined(key) : writer.member("id", at: mapping.select(rowID), .integer)]
            mapping.fields = [("id", ["type": usesKey ? "string" : "integer"])]
        }
        var names = FreeNames(besides: columns.map(\.name))
        for (index, column) in columns.enumerated() {
            let isTaken: Bool = column.name == "$key" || column.name == "id" && idColumn == nil
            let key = JSON(isTaken ? names.spare(column.name) : column.name)
            members.append(writer.member(key, at: index, kinds[index]))
            let type: JSON? = index == idColumn && kinds[index] == .boolean ? nil : types[index]
            if let entry = JSON(fieldOf: type, isIndexed: index != idColumn && indexed.contains(column.name)) {
                mapping.fields.append((key, entry))
            }
        }
        mapping.members = { [members] _ in members }
        return mapping
    }

    /// An id made of the values of a key, with commas between them.
    private func joined(_ columns: [Int]) -> RowMapping.Member {
        RowMapping.Member(key: "id") { row, text in
            let parts: [ByteSlice] = columns.map { column in
                var part: Bytes = []
                writer.append(row.value(column), as: .any, to: &part)
                return JSON(trusting: part[...]).utf8
            }
            text += JSON(utf8: ByteSlice(parts.joined(separator: ",".utf8))).bytes
        }
    }
}
