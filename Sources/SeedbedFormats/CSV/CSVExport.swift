import Foundation
import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Writes collections as CSV files, with a manifest that seeds the same records from them.
package struct CSVExport {
    /// What one column has had in place of a value.
    private struct Gaps {
        var absent = false
        var text = false
        var null = false
        /// The object that the column is part of was null or empty, which the columns of its fields cannot show.
        var hollowObject = false

        /// The first is what an empty cell is to stand for.
        var kinds: [CSVSettings.Empty] {
            [absent ? .absent : nil, text ? .text : nil, null ? .null : nil].compactMap(\.self)
        }

        mutating func note(_ value: JSONView?, at path: [JSON], in record: JSONView) {
            if let value {
                if value.kind == .null { null = true } else { text = true }
                return
            }
            absent = true
            guard let outer = (1..<path.count).compactMap({ record[path: Array(path[..<$0])] }).last else { return }
            if outer.kind == .null || outer == JSON.emptyObject { hollowObject = true }
        }
    }

    private let folder: String
    private var fileNames = FreeNames(ignoresCase: true)

    /// Makes a folder with a file for each level.
    package static func write(_ collections: [RecordScope], toFolder path: String) throws {
        var export = CSVExport(folder: path)
        try SeedFolderExport.write(collections, to: path) { records in
            let level: JSON = try export.write(LevelRows(root: records), named: records.level.name)
            return ["seed": level["seed"], "csv": level.setting("seed", to: nil)]
        }
    }

    /// Makes one file, as a list is served.
    package static func write(_ records: RecordScope, toFile path: String) throws {
        var writer = CSVWriter(try OutputColumn.all(of: records, rows: records.forEachRow))
        try writeText(to: path) { text, flush in
            writer.appendHeadings(to: &text)
            try records.forEachRow { row in
                try writer.append(row, of: records, to: &text)
                if text.count > 1 << 18 { try flush(&text) }
            }
        }
    }

    /// Gives the level's entry in the manifest's "csv".
    private mutating func write(_ rows: LevelRows, named name: String) throws -> JSON {
        let level: Level = rows.anyList.level
        let fileName: String = fileNames.spare(String(name.unicodeScalars.drop { $0 == "." }.prefix(60))) + ".csv"
        let all: [OutputColumn] = try OutputColumn.all(of: rows.anyList) { visit in
            try rows.forEachRow { row, _ in try visit(row) }
        }
        var own: [OutputColumn] = all.filter { column in !level.children.contains { $0.key == column.path[0] } }
        for index in own.indices { own[index].isExact = own[index].typeName == "any" }

        // Most files need only one pass. If an empty cell turns out to have stood for several things, a second follows.
        let gaps: [Gaps] = try write(rows, columns: own, to: fileName)
        let columns: [OutputColumn] = OutputColumn.named(Self.settled(own, by: gaps), besides: rows.parentHeadings)
        if gaps.contains(where: { $0.hollowObject || $0.kinds.count > 1 }) {
            _ = try write(rows, columns: columns, to: fileName)
        }

        let children: [JSON.Member] = try level.children.enumerated().map { index, child in
            (JSON(child.name), try write(rows.children(index), named: "\(name).\(child.name)"))
        }
        return [
            "seed": JSON(fileName),
            "parent": level.number == 0 ? nil : JSON(elements: rows.parentHeadings.map { JSON($0) }),
            "columns": JSON(members: columns.map { (JSON($0.heading), $0.settings) }),
            "children": children.isEmpty ? nil : JSON(members: children),
        ]
    }

    /// The columns, each with one meaning for an empty cell. An object that was ever hollow becomes one column.
    private static func settled(_ columns: [OutputColumn], by gaps: [Gaps]) -> [OutputColumn] {
        let hollowKeys = Set(zip(columns, gaps).filter { $1.hollowObject }.map { column, _ in column.path[0] })
        var seen: Set<JSON> = []
        return zip(columns, gaps).compactMap { original, gaps in
            let key: JSON = original.path[0]
            let isHollow: Bool = hollowKeys.contains(key)
            guard !isHollow || seen.insert(key).inserted else { return nil }
            var column: OutputColumn = isHollow ? OutputColumn(path: [key], types: .any) : original
            column.empty = isHollow ? .absent : gaps.kinds.first
            if isHollow || gaps.kinds.count > 1 {
                column.types = .any
                column.isExact = true
            }
            return column
        }
    }

    private func write(_ rows: LevelRows, columns: [OutputColumn], to fileName: String) throws -> [Gaps] {
        var writer = CSVWriter(OutputColumn.named(columns, besides: rows.parentHeadings))
        var gaps: [Gaps] = columns.map { _ in Gaps() }
        try writeText(to: "\(folder)/\(fileName)", mode: rows.root.isPrivate ? 0o600 : 0o666) { text, flush in
            writer.appendHeadings(after: rows.parentHeadings, to: &text)
            try rows.forEachRow { row, ancestors in
                if !ancestors.isEmpty { text += ancestors }
                writer.append(row.body, to: &text)
                for index in gaps.indices {
                    if let value = writer.values[index], value.kind != .null, !value.unquoted.isEmpty { continue }
                    gaps[index].note(writer.values[index], at: columns[index].path, in: row.body)
                }
                if text.count > 1 << 18 { try flush(&text) }
            }
        }
        return gaps
    }
}

/// All the records of one level, under all their parents.
private struct LevelRows {
    let root: RecordScope
    /// Which child level to take at each step down.
    var childIndexes: [Int] = []
    /// Those of the columns for the ids above.
    var parentHeadings: [String] = []

    /// One that has the level's fields, whatever its records.
    var anyList: RecordScope { childIndexes.reduce(root) { $0.children($1, of: 0) } }

    func children(_ index: Int) -> LevelRows {
        let idColumn = OutputColumn(path: [JSON(anyList.level.name), anyList.level.idKey], types: .any)
        let added: [String] = OutputColumn.named([idColumn], besides: parentHeadings).map(\.heading)
        return LevelRows(root: root, childIndexes: childIndexes + [index], parentHeadings: parentHeadings + added)
    }

    /// `ancestors` are the cells of the ids above a row, each with its comma.
    func forEachRow(_ body: (RowView, _ ancestors: Bytes) throws -> Void) throws {
        func visit(_ records: RecordScope, steps: ArraySlice<Int>, ancestors: Bytes) throws {
            guard let step = steps.first else { return try records.forEachRow { try body($0, ancestors) } }
            try records.forEachRow { row in
                var cells: Bytes = ancestors
                records.level.id(in: row.body)?.withUTF8 { CSVDialect.standard.append(text: $0, to: &cells) }
                cells.append(ascii: ",")
                try visit(records.children(step, of: row.key), steps: steps.dropFirst(), ancestors: cells)
            }
        }
        try visit(root, steps: childIndexes[...], ancestors: [])
    }
}

extension OutputColumn {
    fileprivate var typeName: String {
        let names: [String] = types.subtracting(.null).asJSON.names
        return names.count == 1 ? names[0] : "any"
    }

    fileprivate var settings: JSON {
        let isPlain: Bool = path == [JSON(heading)] && !heading.contains(".")
        let meaning: JSON? = empty.flatMap { $0 == .null ? nil : JSON($0.rawValue) }
        guard meaning != nil || !isPlain else { return JSON(typeName) }
        return ["type": JSON(typeName), "empty": meaning, "field": isPlain ? nil : JSON(elements: path)]
    }
}
