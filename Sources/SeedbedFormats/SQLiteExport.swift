import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedStore

/// Writes collections as a plain SQLite file for an app to bundle: a table for each level, a column for each field.
/// The same records give the same bytes, so that a download can resume across a restart.
package enum SQLiteExport {
    package static func write(_ collections: [RecordScope], to path: String) throws {
        let database = try SQLite.unjournaled(path)
        // Ids in no order land all over the index of the primary key.
        try database.run("PRAGMA cache_size = -16384")
        try database.begin(.write)
        try database.run("CREATE TABLE seedbed_sync (collection TEXT PRIMARY KEY, token TEXT NOT NULL)")
        var names = FreeNames(besides: ["seedbed_sync"], ignoresCase: true)
        let tableNames: [String] = collections.map { names.sqliteName($0.level.name) }
        for (records, name) in zip(collections, tableNames) {
            let exported = try ExportedFields(of: records)
            let root = PlainTable(records.level, name: name, exported: exported, parent: nil, names: &names)
            try root.widenColumnTypes(records)
            for table in root.flattened { try table.create(in: database) }
            let bulk = BulkInsert(database)
            defer { bulk.waitForSentBatches() }
            try root.copy(records, ancestors: [], through: bulk, to: root.flattened.map { $0.target(in: bulk) })
            try bulk.finish()
            for table in root.flattened { try table.createIndexes(in: database, names: &names) }
            try database.run(
                "INSERT INTO seedbed_sync VALUES (\(text: records.level.name), \(text: ChangeFeed(records).currentToken()))"
            )
        }
        try database.commit()
    }
}

extension FreeNames {
    /// A name that SQLite will take.
    fileprivate mutating func sqliteName(_ wanted: String) -> String {
        let stem: String = wanted.utf8.filter { $0 != 0 }.text
        return spare(stem.isEmpty || stem.lowercased().hasPrefix("sqlite_") ? "_" + stem : stem)
    }
}

private final class PlainTable {
    struct Column {
        let key: JSON
        let name: SQL
        var types: Types
    }

    /// SQLite allows 2,000. The fields past these go into one more column, as an object.
    private static let columnLimit = 1800

    let level: Level
    private let name: String
    private unowned let parent: PlainTable?
    private var children: [PlainTable] = []
    /// The id comes first.
    private var columns: [Column]
    /// The ids of its ancestors: a child's own id is distinct only among its siblings.
    private let links: [SQL]
    private let rest: SQL?
    private let indexes: [JSON: Int]

    init(_ level: Level, name: String, exported: ExportedFields, parent: PlainTable?, names: inout FreeNames) {
        let fields: [KnownField] = exported.fields(at: level)
        let idTypes: Types = fields.first { $0.key == level.idKey }?.types.subtracting(.object) ?? []
        let all: [(JSON, Types)] =
            [(level.idKey, idTypes)] + fields.filter { $0.key != level.idKey }.map { ($0.key, $0.types) }
        var columnNames = FreeNames(ignoresCase: true)
        self.level = level
        self.name = name
        self.parent = parent
        columns = all.prefix(Self.columnLimit).map {
            Column(key: $0, name: SQL(name: columnNames.sqliteName($0.utf8.text)), types: $1.subtracting(.null))
        }
        links = (parent?.lineage ?? []).map { SQL(name: columnNames.sqliteName("\($0.name)_id")) }
        rest =
            all.count > Self.columnLimit || exported.isPartial(at: level)
            ? SQL(name: columnNames.sqliteName("_rest")) : nil
        indexes = Dictionary(columns.enumerated().map { ($1.key, $0) }) { first, _ in first }
        children = level.children.map {
            PlainTable($0, name: names.sqliteName($0.name), exported: exported, parent: self, names: &names)
        }
    }

    var flattened: [PlainTable] { [self] + children.flatMap(\.flattened) }
    private var lineage: [PlainTable] { (parent?.lineage ?? []) + [self] }
    private var primaryKey: SQL { SQL(list: links + [columns[0].name]) }

    /// Finds the columns whose type would change a value: an id of another type, or an integer that a REAL would round.
    func widenColumnTypes(_ records: RecordScope) throws {
        let doubtful: [Int] = columns.indices.filter { $0 == 0 || columns[$0].types.contains(.fraction) }
        try records.forEachRow { row in
            for index in doubtful {
                guard let value = index == 0 ? level.id(in: row.body) : row.body[columns[index].key] else { continue }
                // A REAL holds 15 digits, and an id's INTEGER holds 64 bits.
                let isLongInteger: Bool = value.bytes.count > 15 && value.isPlainInteger
                if isLongInteger, index > 0 || value.integer == nil {
                    columns[index].types = .any
                } else if index == 0 {
                    columns[0].types.formUnion(Types(of: value))
                }
            }
            for index in children.indices { try children[index].widenColumnTypes(records.children(index, of: row.key)) }
        }
    }

    func create(in database: SQLite) throws {
        if columns[0].types.isEmpty { columns[0].types = .integer }
        var parts: [SQL] = columns.map { "\($0.name) \(Self.type(for: $0.types))" }
        parts += zip(links, lineage).map { "\($0) \(Self.type(for: $1.columns[0].types)) NOT NULL" }
        parts += (rest.map { ["\($0) TEXT"] } ?? []) + ["PRIMARY KEY (\(primaryKey))"]
        if let parent {
            parts.append(
                "FOREIGN KEY (\(SQL(list: links))) REFERENCES \(SQL(name: parent.name)) (\(parent.primaryKey)) ON DELETE CASCADE"
            )
        }
        try database.run("CREATE TABLE \(SQL(name: name)) (\(SQL(list: parts)))")
    }

    func copy(
        _ records: RecordScope, ancestors: [JSONView], through bulk: BulkInsert, to targets: [BulkInsert.Target]
    ) throws {
        var values: [JSONView?] = columns.map { _ in nil }
        try records.forEachRow { row in
            var others: [JSON.Member] = []
            var guess = 0
            for (key, value) in row.body.members {
                let isNext: Bool = guess < columns.count && key == columns[guess].key
                guard let index = isNext ? guess : indexes[JSON(copying: key)] else {
                    if level.childIndex(of: key) == nil { others.append((JSON(copying: key), JSON(copying: value))) }
                    continue
                }
                values[index] = value
                guess = index + 1
            }
            // Not `values[0]?.unwrappedID`: a debug build of Swift 6.3 mistakes the nil that `take` leaves in a view
            // for a value.
            let id: JSONView = (values[0] ?? level.id(in: row.body) ?? .null).unwrappedID
            values[0] = id
            try bulk.add(to: targets[level.number]) { batch in
                for index in values.indices { batch.append(plain: values[index].take() ?? .null) }
                for id in ancestors { batch.append(plain: id) }
                if rest != nil { batch.append(text: JSON(members: others).bytes) }
            }
            for index in children.indices {
                try children[index].copy(
                    records.children(index, of: row.key), ancestors: ancestors + [id], through: bulk, to: targets)
            }
        }
    }

    func target(in bulk: BulkInsert) -> BulkInsert.Target {
        bulk.target(SQL(name: name), columns: columns.map(\.name) + links + (rest.map { [$0] } ?? []))
    }

    /// The declared indexes, where their fields are columns.
    func createIndexes(in database: SQLite, names: inout FreeNames) throws {
        for terms in level.indexes.dropFirst() {
            let found: [SQL] = terms.compactMap {
                $0.path.count == 1 ? indexes[$0.path[0]].map { columns[$0].name } : nil
            }
            guard found.count == terms.count else { continue }
            let index = SQL(
                name: names.sqliteName("\(name)_by_\(terms.flatMap(\.path).map(\.utf8.text).joined(separator: "_"))"))
            let definition: SQL = "INDEX \(index) ON \(SQL(name: name)) (\(SQL(list: links + found)))"
            let isUnique: Bool = terms.count == 1 && level.uniqueTerms.contains(terms[0])
            do {
                try database.run("CREATE \(isUnique ? "UNIQUE " as SQL : "")\(definition)")
            } catch let error as DatabaseError where error.kind == .constraint {
                // Values that differ in JSON, as true and 1 do, can be equal in SQLite.
                try database.run("CREATE \(definition)")
            }
        }
    }

    /// A column of mixed types gets none, so that SQLite converts nothing.
    private static func type(for types: Types) -> SQL {
        let known: [(Types, SQL)] = [
            (.integer, "INTEGER"), (.number, "REAL"), (.boolean, "BOOLEAN"), ([.string, .array, .object], "TEXT"),
        ]
        return known.first { !types.isEmpty && $0.0.contains(types) }?.1 ?? ""
    }
}

extension RowBatch {
    /// Nested values become JSON text, as do numbers that SQLite has no room for.
    fileprivate mutating func append(plain value: JSONView) {
        switch value.kind {
        case .null: append(.null)
        case .boolean: append(value.boolean == true ? 1 : 0)
        case .number:
            if let integer = value.integer { return append(integer) }
            guard !value.isPlainInteger, let real = Double(value.bytes.text), real.isFinite else { fallthrough }
            append(.real(real))
        case .string, .array, .object: value.withUTF8 { append(text: $0) }
        }
    }
}
