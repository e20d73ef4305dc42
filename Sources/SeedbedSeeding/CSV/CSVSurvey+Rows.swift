import Dispatch
import SeedbedBase
import SeedbedCSV
import SeedbedJSON

extension CSVSurvey {
    /// What the rows in a part of the file show.
    struct PartSurvey: Sendable {
        var columns: [Column]
        var lastRow: Position?
        /// Where the row after its last one begins.
        var end: Position?
    }

    /// A large file is read in two halves at once. The line break between them may prove to be inside a cell, and then
    /// the first reader goes on alone, as it does to find the right line for an error in the second half.
    static func findings(in source: @escaping ByteSource, size: Int, under header: CSVHeader) throws -> PartSurvey {
        let lineBreak: Int? = size < 1 << 20 ? nil : try source(size / 2, 1 << 16).firstIndex { $0 == "\n" }
        let blank = PartSurvey(columns: header.headings.map { _ in Column() })
        guard let middle = lineBreak.map({ size / 2 + $0 + 1 }) else {
            return try findings(adding: header.firstRow, to: blank, in: source, under: header)
        }
        let second = Locked<PartSurvey?>(nil)
        let group = DispatchGroup()
        DispatchQueue.global().async(group: group) {
            let found = try? findings(adding: Position(offset: middle, line: 0), to: blank, in: source, under: header)
            second.withLock { $0 = found }
        }
        var all: PartSurvey = try findings(
            adding: header.firstRow, before: middle, to: blank, in: source, under: header)
        group.wait()
        guard let end = all.end else { return all }
        // What is said of a column's first text depends on the cells before it.
        guard end.offset == middle, let rest = second.current,
            zip(all.columns, rest.columns).allSatisfy({ $0.firstTextLine != nil || $1.firstTextLine == nil })
        else { return try findings(adding: end, to: all, in: source, under: header) }
        for index in all.columns.indices where all.columns[index].firstTextLine == nil {
            all.columns[index].join(rest.columns[index])
        }
        if let last = rest.lastRow { all.lastRow = Position(offset: last.offset, line: end.line + last.line) }
        return all
    }

    /// Reads the rows that begin from `start` up to an offset.
    private static func findings(
        adding start: Position, before offset: Int = .max, to earlier: PartSurvey, in source: @escaping ByteSource,
        under header: CSVHeader
    ) throws -> PartSurvey {
        var columns: [Column] = earlier.columns
        var lastRow: Position? = earlier.lastRow
        var end: Position?
        let unnamed: [Int] = (1..<header.width).filter { $0 >= columns.count || header.headings[$0].isEmpty }
        let allowsDecimalComma: Bool = header.dialect.allowsDecimalComma
        try CSVReader(source, dialect: header.dialect).forEachRow(from: start) { row in
            guard row.position.offset < offset else {
                end = row.position
                return false
            }
            guard header.isRecord(row) else { return true }
            lastRow = row.position
            if row.count == 1 { try CSVError.refuseMarkup(in: row) }
            if row.count > header.width || !unnamed.isEmpty {
                try Self.refuseStrayCells(in: row, at: unnamed, under: header)
            }
            for index in 0..<min(row.count, columns.count) {
                columns[index].observe(row[index], line: row.position.line, allowsDecimalComma: allowsDecimalComma)
            }
            return true
        }
        return PartSurvey(columns: columns, lastRow: lastRow, end: end)
    }

    private static func refuseStrayCells(in row: CSVRow, at unnamed: [Int], under header: CSVHeader) throws {
        let stray: Int? = unnamed.first { !row.isBlank($0) }
        let headingsLine = "line \(header.position.line)"
        if let stray, stray < header.headings.count {
            throw CSVError(
                line: row.position.line,
                "column \(stray + 1) has a value, and no heading in \(headingsLine). Give it one.")
        }
        guard stray != nil || row.count > header.width else { return }
        throw CSVError(
            line: row.position.line,
            """
            this row has \(counted(row.count, "cell")), and \(headingsLine) has \(header.headings.count). Put quotes \
            around a cell that holds \(JSON(utf8: [header.dialect.separator])), or give each column a heading. After a \
            title, leave a row empty.
            """)
    }
}
