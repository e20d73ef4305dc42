import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// Writes records as rows of CSV that a spreadsheet opens as they are: with a byte-order mark, commas and CRLF.
package struct CSVWriter {
    /// The columns that one member of a record fills, each with the rest of its path.
    private typealias Group = [(column: Int, rest: [JSON])]

    private let columns: [OutputColumn]
    private var keys: [JSON] = []
    private var groups: [Group] = []
    private var indexes: [JSON: Int] = [:]
    /// The columns whose first key is not known, since it may hold dots.
    private var dottedColumns: [Int] = []
    /// The values of the row last written. They are good only while that record is.
    private(set) var values: [JSONView?]

    package init(_ columns: [OutputColumn]) {
        self.columns = columns
        values = columns.map { _ in nil }
        for (index, column) in columns.enumerated() {
            let key: JSON = column.path[0]
            guard key.dottedName == nil else {
                dottedColumns.append(index)
                continue
            }
            if indexes[key] == nil {
                indexes[key] = keys.count
                keys.append(key)
                groups.append([])
            }
            groups[indexes[key] ?? 0].append((index, Array(column.path.dropFirst())))
        }
    }

    package func appendHeadings(after others: [String] = [], to text: inout Bytes) {
        text += "\u{FEFF}".utf8
        for (index, heading) in (others + columns.map(\.heading)).enumerated() {
            if index > 0 { text.append(ascii: ",") }
            Bytes(heading.utf8).withView { CSVDialect.standard.append(text: $0, to: &text) }
        }
        text.append(literal: "\r\n")
    }

    /// A record's children are JSON in one cell each.
    package mutating func append(
        _ row: RowView, of records: RecordScope, as rendering: Rendering? = nil, to text: inout Bytes
    ) throws {
        guard
            rendering?.replacedKeys.isEmpty == false
                || records.level.children.contains(where: { indexes[$0.key] != nil })
        else {
            return append(row.body, to: &text)
        }
        var whole: Bytes = []
        try RecordRenderer(records, as: rendering).append(row, to: &whole) { whole in
            guard whole.count > 16 << 20 else { return }
            throw Refusal(
                .badQuery, "A record with its children is over 16 MiB, too much for a row. Name its other fields.")
        }
        whole.withView { append(JSONView(trusting: $0), to: &text) }
    }

    package mutating func append(_ record: JSONView, to text: inout Bytes) {
        findValues(in: record)
        let start: Int = text.count
        for index in values.indices {
            if index > 0 { text.append(ascii: ",") }
            if let value = values[index] {
                Self.append(value, isExact: columns[index].isExact, empty: columns[index].empty, to: &text)
            }
        }
        // Readers pass over an empty line.
        if text.count == start { text.append(literal: #""""#) }
        text.append(ascii: "\r")
        text.append(ascii: "\n")
    }

    @inline(__always) private mutating func findValues(in record: JSONView) {
        for index in values.indices { values[index] = nil }
        var guess = 0
        for (key, value) in record.members {
            guard let group = group(of: key, guess: guess) else { continue }
            guess = group + 1
            for index in groups[group].indices {
                values[groups[group][index].column] =
                    groups[group][index].rest.isEmpty ? value : value[path: groups[group][index].rest]
            }
        }
        for column in dottedColumns { values[column] = record[path: columns[column].path] }
    }

    /// Records mostly have their keys in the order of the columns.
    @inline(__always) private func group(of key: JSONView, guess: Int) -> Int? {
        if guess < keys.count, key == keys[guess] { return guess }
        return keys.count <= 16 ? keys.indices.first { key == keys[$0] } : indexes[JSON(copying: key)]
    }

    @inline(__always) private static func append(
        _ value: JSONView, isExact: Bool, empty: CSVSettings.Empty?, to text: inout Bytes
    ) {
        switch value.kind {
        case .number, .boolean: text += value.bytes
        case .null: if empty == .absent || empty == .text { text += value.bytes }
        case .string where value.unquoted.isEmpty:
            if empty == .absent { CSVDialect.standard.append(literal: value.bytes, to: &text) }
        case .string where !isExact || readsBackAsText(value):
            value.withUTF8 { CSVDialect.standard.append(text: $0, to: &text) }
        case .string, .array, .object: CSVDialect.standard.append(literal: value.bytes, to: &text)
        }
    }

    private static func readsBackAsText(_ value: JSONView) -> Bool {
        value.withUTF8 { text in CellReader.any.value(of: text).map { value == $0 } == true }
    }
}
