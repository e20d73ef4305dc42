import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// What a column is meant to hold. SQLite lets it hold anything, and what does not fit is served as it is.
enum ValueKind {
    case any, integer, number, string, boolean, date, uuid

    /// Core Data counts seconds from 2001.
    static let epoch = 978_307_200
    static let dates: Range<Int> = (Timestamp.range.lowerBound - epoch)..<(Timestamp.range.upperBound - epoch)

    /// By SQLite's rules of affinity, but for `BOOLEAN`.
    init(declared type: String) {
        let words: [(String, ValueKind)] = [
            ("BOOL", .boolean), ("INT", .integer), ("CHAR", .string), ("CLOB", .string), ("TEXT", .string),
            ("BLOB", .string), ("REAL", .number), ("FLOA", .number), ("DOUB", .number),
        ]
        self = words.first { type.contains($0.0) }?.1 ?? .any
    }

    /// The manifest's type for each column, or nil where a value does not fit its kind.
    static func types(
        of columns: [(sql: SQL, kind: ValueKind)], from source: SQL, in database: SQLite
    ) throws
        -> [JSON?]
    {
        guard !columns.isEmpty else { return [] }
        let misfits: [SQL] = columns.map { "count(*) FILTER (WHERE \($0.kind.misfit($0.sql)))" }
        return try database.first("SELECT \(SQL(list: misfits)) FROM \(source)") { row in
            columns.indices.map { row.integer($0) == 0 ? columns[$0].kind.type : nil }
        } ?? []
    }

    var type: JSON? {
        switch self {
        case .any: nil
        case .integer: "integer"
        case .number: "number"
        case .string, .uuid: "string"
        case .boolean: "boolean"
        case .date: "timestamp"
        }
    }

    /// The condition that a value is not of this kind. Text and blobs sort after all numbers, and the plus sign keeps
    /// SQLite from converting them.
    private func misfit(_ column: SQL) -> SQL {
        let value: SQL = "(+\(column) COLLATE BINARY)"
        let first = SQL(constant: Self.dates.lowerBound)
        let end = SQL(constant: Self.dates.upperBound)
        return switch self {
        case .any: "FALSE"
        case .integer: "typeof(\(column)) != 'integer' AND \(column) NOTNULL"
        case .number: "\(value) <= -9e999 OR \(value) >= 9e999"
        case .string, .uuid: "\(value) <= 9e999"
        case .boolean: "\(value) NOT IN (0, 1)"
        case .date: "\(value) < \(first) OR \(value) >= \(end)"
        }
    }
}

extension JSON {
    /// A manifest's entry for a field, if there is anything to say.
    init?(fieldOf type: JSON?, isIndexed: Bool) {
        guard type != nil || isIndexed else { return nil }
        self = [
            "type": type, "indexed": isIndexed ? JSON(true) : nil, "precision": type == "timestamp" ? "second" : nil,
        ]
    }
}
