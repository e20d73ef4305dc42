import SeedbedBase
import SeedbedCSV
import SeedbedJSON

/// Copies a CSV file row by row, changing cells and leaving every other byte as it is.
struct CSVEditor {
    private let original: Bytes
    private let dialect: CSVDialect
    /// The field of each cell in a row; nil for a column with no heading.
    private var paths: [[JSON]?]
    private let decimalCommaColumns: Set<Int>
    private let addsColumns: Bool
    private let newline: Bytes
    private var result: Bytes = []
    /// How much of the original has been dealt with.
    private var offset = 0
    /// The cells of the last row, whose spelling new rows follow.
    private var lastCells: [Bytes] = []

    /// A field that these records have and the file has no column for gets one, after the others.
    init(of source: CSVSource, addingColumnsFor records: [JSON]) throws {
        let header: CSVHeader = source.survey.header
        let columns: [CSVColumn] = source.columns
        original = try source.file.content()
        dialect = header.dialect
        paths = Array(repeating: nil, count: header.width)
        for column in columns { paths[column.index] = column.path }
        decimalCommaColumns = Set(columns.filter(\.hasDecimalComma).map(\.index))
        let headerText: ByteSlice = original[header.position.offset..<header.firstRow.offset]
        let lineEnd: Bytes = headerText.suffix(2).filter { $0 == "\r" || $0 == "\n" }
        newline =
            lineEnd.isEmpty ? Bytes(original[...].holds(ByteSlice("\r\n".utf8)) ? "\r\n".utf8 : "\n".utf8) : lineEnd

        var known: [[JSON]] = columns.map(\.path)
        for record in records { Self.addPaths(in: record.withoutEmptyCells, under: [], to: &known) }
        let added: [[JSON]] = Array(known.dropFirst(columns.count))
        addsColumns = !added.isEmpty
        guard addsColumns else { return }
        guard !headerText.isEmpty else { throw CannotPull("the manifest gives no heading for \(JSONPath(added[0]))") }
        copy(upTo: headerText.endIndex - lineEnd.count)
        for _ in header.headings.count..<header.width { result += separator }
        for path in added { result += separator + cell(JSON(Heading.joining(path)), like: []) }
        paths += added
    }

    mutating func remove(_ row: CSVRow) {
        copy(upTo: row.position.offset)
        offset = row.endOffset
    }

    mutating func keep(_ row: CSVRow, changing change: (old: JSON, new: JSON)?) {
        lastCells = paths.indices.map(row.spelling)
        guard change != nil || addsColumns else { return }
        var cells: [Bytes] = lastCells
        for (index, path) in paths.enumerated() {
            guard let path, let change, !areSame(change.old[path: path], change.new[path: path]) else { continue }
            cells[index] = cell(change.new[path: path], like: cells[index], at: index)
        }
        while !addsColumns, cells.count > row.count, cells.last?.isEmpty == true { cells.removeLast() }
        copy(upTo: row.position.offset)
        result += joined(cells)
        offset = row.endOfCells
    }

    mutating func finish(adding records: [JSON]) -> Bytes {
        copy(upTo: original.count)
        let endsWithNewline: Bool = result.last == "\n" || result.last == "\r"
        for record in records {
            let cells: [Bytes] = paths.indices.map { index in
                cell(paths[index].flatMap { record[path: $0] }, like: lastCells.dropFirst(index).first ?? [], at: index)
            }
            let row: Bytes = joined(cells)
            result += endsWithNewline ? row + newline : newline + row
        }
        return result
    }

    private var separator: Bytes { [dialect.separator] + (dialect.skipsSpaces ? Bytes(" ".utf8) : []) }

    private func joined(_ cells: [Bytes]) -> Bytes {
        cells == [[]] ? Bytes(#""""#.utf8) : Bytes(cells.joined(separator: separator))
    }

    private mutating func copy(upTo end: Int) {
        result += original[offset..<end]
        offset = end
    }

    /// A value, spelt like a `model` cell: with its needless quotes, or its capitals.
    private func cell(_ value: JSON?, like model: Bytes, at index: Int = -1) -> Bytes {
        guard let value, value.kind != .null else { return [] }
        var text = Bytes(value.utf8)
        if value.kind == .number, decimalCommaColumns.contains(index) { text = text.replacing(ascii: ".", with: ",") }
        if value.kind == .boolean {
            let capitals: Int = model.count { $0 != $0.lowercased }
            for place in text.indices.prefix(capitals > 1 ? text.count : capitals) { text[place] -= 0x20 }
        }
        var cell: Bytes = []
        text.withView {
            value.kind == .string ? dialect.append(text: $0, to: &cell) : dialect.append(literal: $0, to: &cell)
        }
        let hasNeedlessQuotes: Bool =
            model.first == "\"" && !model.dropFirst().dropLast().withView(dialect.needsQuotes)
        return hasNeedlessQuotes && cell.first != "\"" ? "\"".utf8 + cell + "\"".utf8 : cell
    }

    private static func addPaths(in object: JSON, under outer: [JSON], to known: inout [[JSON]]) {
        for (key, value) in object.members where !known.contains(outer + [key]) {
            let path: [JSON] = outer + [key]
            let isFlat: Bool = value.kind == .object && path.count < Heading.depthLimit
            if isFlat { addPaths(in: value, under: path, to: &known) } else { known.append(path) }
        }
    }
}
