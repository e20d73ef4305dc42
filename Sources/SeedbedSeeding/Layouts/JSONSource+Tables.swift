import SeedbedBase
import SeedbedJSON

// The layouts in which a record has to be put together from its values and the names of its fields.
extension JSONSource {
    private static let columnLimit = 1000

    /// Reads all the columns side by side, each with a reader of its own.
    static func scanColumns(from reader: inout JSONReader, _ body: Visitor) throws {
        var columns: [Column] = []
        reader.enter()
        while let key = try reader.nextKey() {
            guard columns.count < columnLimit, !columns.contains(where: { $0.key == key }) else {
                throw JSONError(
                    reader.position, "there may be \(columnLimit) columns, each with its own name. \(pandasAdvice)")
            }
            columns.append(try Column(key: key, reader: reader))
            try reader.skip(depth: 1)
        }
        var rowNames = RowNames(besides: columns.map(\.key))
        while let position = columns.first?.reader.position {
            let labels: [JSON?] = try columns.indices.map { try columns[$0].nextLabel() }
            if let odd = labels.firstIndex(where: { $0 != labels[0] }) {
                let reason = "\(columns[odd].key.brief) does not have the same rows as \(columns[0].key.brief)."
                throw JSONError(columns[odd].reader.position, "\(reason) \(pandasAdvice)")
            }
            guard let label = labels[0] else { return }
            let record = JSON(members: try columns.indices.map { (columns[$0].key, try columns[$0].reader.value()) })
            try body(rowNames.adding(label, to: record), position)
        }
    }

    static func scanTable(from reader: inout JSONReader, _ body: Visitor) throws {
        guard try reader.peek() == "{" else { return try scanRows(from: &reader, headings: nil, body) }
        var (headings, rows) = (reader, reader)
        var labels: JSONReader = reader
        let outline = try Outline(from: &reader, path: [])
        guard let table = outline.table else { return }
        _ = try headings.locate(JSONPath([JSON(table.headings.key)]))
        _ = try rows.locate(JSONPath([JSON(table.rows.key)]))
        let keys: [JSON] = try names(in: headings.value(), at: table.headings.position)
        guard let index = outline[RowNames.key.utf8.text], index.kind == .array, index.count == table.rows.count else {
            return try scanRows(from: &rows, headings: keys, body)
        }
        _ = try labels.locate(JSONPath([RowNames.key]))
        labels.enter()
        var rowNames = RowNames(besides: keys)
        try scanRows(from: &rows, headings: keys) { record, position in
            try body(rowNames.adding(labels.nextElement() ? labels.value() : .null, to: record), position)
        }
    }

    private static let pandasAdvice = #"From pandas, write to_json(orient="records")."#

    /// With no `headings`, the first row has them.
    private static func scanRows(from reader: inout JSONReader, headings: [JSON]?, _ body: Visitor) throws {
        var headings: [JSON]? = headings
        try reader.forEachElement { row, position in
            guard let keys = headings else {
                headings = try names(in: row, at: position)
                return
            }
            let values = Array(row.elements)
            guard row.kind == .array, values.count <= keys.count else {
                throw JSONError(
                    position, "a row must be an array of up to \(counted(keys.count, "value")), one for each column.")
            }
            try body(JSON(members: keys.indices.map { (keys[$0], $0 < values.count ? values[$0] : .null) }), position)
        }
    }

    /// A heading is a name, or an object that has one.
    private static func names(in headings: JSON, at position: Position) throws -> [JSON] {
        let names: [JSON] = headings.elements.map { heading in
            let name: JSON = heading["name"] ?? heading["id"] ?? heading["label"] ?? heading
            return name.kind == .number ? JSON(utf8: name.utf8) : name
        }
        guard names.allSatisfy({ $0.kind == .string }), Set(names).count == names.count else {
            throw JSONError(position, "these are to be the names of the columns, so they must be different strings.")
        }
        return names
    }

    /// Pandas gives each row a name. They become a field, unless they only count from 0.
    private struct RowNames {
        static let key: JSON = "index"

        private var areKept: Bool?

        init(besides keys: [JSON]) { if keys.contains(Self.key) { areKept = false } }

        mutating func adding(_ name: JSON, to record: JSON) -> JSON {
            if areKept == nil { areKept = name.kind != .null && name.utf8.text != "0" }
            return areKept == true ? record.prepending(Self.key, name) : record
        }
    }

    private struct Column {
        let key: JSON
        var reader: JSONReader
        private let isObject: Bool

        init(key: JSON, reader: JSONReader) throws {
            self.key = key
            self.reader = reader
            isObject = try self.reader.peek() == "{"
            guard try isObject || self.reader.peek() == "[" else { throw self.reader.unexpected("a column") }
            self.reader.enter()
        }

        /// Moves to the next value, and gives its key, or null in an array.
        mutating func nextLabel() throws -> JSON? {
            try isObject ? reader.nextKey() : reader.nextElement() ? .null : nil
        }
    }
}
