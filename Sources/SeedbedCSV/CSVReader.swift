import SeedbedBase
import SeedbedJSON

/// Reads the rows of a CSV text of any size, as RFC 4180 has them, with any kind of line end.
package struct CSVReader: Sendable {
    private static let windowSize = 1 << 16
    private static let rowLimit = 64 << 20
    private static let cellLimit = 16_384

    private let source: ByteSource
    private let dialect: CSVDialect

    package init(_ source: @escaping ByteSource, dialect: CSVDialect) {
        self.source = source
        self.dialect = dialect
    }

    /// Visits the rows from `start` up to an offset, blank ones too, until `body` returns false.
    package func forEachRow(from start: Position, upTo end: Int = .max, _ body: (CSVRow) throws -> Bool) throws {
        var position: Position = start
        var size: Int = Self.windowSize
        while true {
            let windowStart: Int = position.offset
            let window: Bytes = try source(windowStart, min(size, end - windowStart))
            let isLast: Bool = window.count < size
            guard try visitRows(in: window, isLast: isLast, at: &position, body), !isLast else { return }
            guard position.offset == windowStart else { continue }
            guard size < Self.rowLimit else {
                throw CSVError(line: position.line, "this row is larger than 64 MiB. Check that its quotes are closed.")
            }
            size *= 2
        }
    }

    /// Visits those that the window has whole, and says whether `body` wants more.
    private func visitRows(
        in window: Bytes, isLast: Bool, at position: inout Position, _ body: (CSVRow) throws -> Bool
    ) throws -> Bool {
        // A window may end inside a character, so one that fails only has its rows checked one by one.
        let isUTF8: Bool = String(validating: window, as: UTF8.self) != nil
        return try withUnsafeTemporaryAllocation(of: CSVRow.Cell.self, capacity: min(Self.cellLimit, window.count + 1))
        { cells in
            let parser = RowParser(dialect: dialect, isLastWindow: isLast, cells: cells)
            return try window.withView { text in
                var rest: ByteView = text
                while !rest.isEmpty, let (length, lines, count) = try parser.row(in: rest, line: position.line) {
                    let row = CSVRow(
                        text: rest.take(length), cells: UnsafeBufferPointer(rebasing: cells[..<count]),
                        position: position,
                        endOffset: position.offset + length)
                    if !isUTF8 { try Self.checkEncoding(of: row) }
                    guard try body(row) else { return false }
                    position.offset += length
                    position.line += lines
                }
                return true
            }
        }
    }

    private static func checkEncoding(of row: CSVRow) throws {
        for column in 0..<row.count where String(validating: Bytes(row[column]), as: UTF8.self) == nil {
            throw CSVError(line: row.position.line, column: column, CSVError.notUTF8)
        }
    }

    /// Each of its functions gives nil where the window ends too soon to tell.
    private struct RowParser {
        let dialect: CSVDialect
        let isLastWindow: Bool
        /// Where the cells of each row go.
        let cells: UnsafeMutableBufferPointer<CSVRow.Cell>

        /// Takes apart the row that `text` starts with, and says how many bytes, lines and cells it has.
        @inline(__always) func row(
            in text: ByteView, line: Int
        ) throws -> (length: Int, lines: Int, cells: Int)? {
            var index: Int = text.startIndex
            var lines = 1
            var count = 0
            while true {
                if dialect.skipsSpaces { index = text.end(from: index) { $0 == " " } }
                if index < text.endIndex, text[index] == "\"" {
                    guard let cell = try quoted(in: text[index...], line: line + lines - 1, column: count)
                    else { return nil }
                    if !cell.isPlain { lines += Self.lineBreaks(in: text[cell.start..<cell.end]) }
                    cells[count] = cell
                    index = text.end(from: cell.end) { $0 == " " }
                } else {
                    let cell: CSVRow.Cell = bare(in: text[index...])
                    cells[count] = cell
                    index = cell.end
                }
                count += 1
                guard index < text.endIndex else { return isLastWindow ? (text.count, lines, count) : nil }
                guard text[index] == dialect.separator else { break }
                guard count < cells.count else {
                    throw CSVError(line: line, "this row has more than 16,384 cells. Check that the file is CSV.")
                }
                index += 1
            }
            if text[index] == "\r" {
                guard index + 1 < text.endIndex || isLastWindow else { return nil }
                if text[(index + 1)...].first == "\n" { index += 1 }
            }
            return (index + 1 - text.startIndex, lines, count)
        }

        @inline(__always) private func endsCell(_ byte: UInt8) -> Bool {
            byte == dialect.separator || byte == "\n" || byte == "\r"
        }

        @inline(__always) private func bare(in text: ByteView) -> CSVRow.Cell {
            let separator: UInt8 = dialect.separator
            let plainEnd: Int = text.end(
                from: text.startIndex, marks: { $0.marksEscapedInJSON | $0.marks(of: Unicode.Scalar(separator)) },
                while: { !$0.isEscapedInJSON && $0 != separator })
            let end: Int = text.end(from: plainEnd) { !endsCell($0) }
            return CSVRow.Cell(start: text.startIndex, end: end, isQuoted: false, isPlain: end == plainEnd)
        }

        private func quoted(in text: ByteView, line: Int, column: Int) throws -> CSVRow.Cell? {
            let plainEnd: Int = text.end(
                from: text.startIndex + 1, marks: { $0.marksEscapedInJSON }, while: { !$0.isEscapedInJSON })
            var closing: Int? = text[plainEnd...].find("\"")
            while let quote = closing, text[(quote + 1)...].first == "\"" { closing = text[(quote + 2)...].find("\"") }
            let next: Int = closing.map { text.end(from: $0 + 1) { $0 == " " } } ?? text.endIndex
            guard next < text.endIndex || isLastWindow else { return nil }
            if let closing, next == text.endIndex || endsCell(text[next]) {
                return CSVRow.Cell(
                    start: text.startIndex, end: closing + 1, isQuoted: true, isPlain: closing == plainEnd)
            }
            // Many files with tabs use no quoting, and there a quote is only text.
            guard dialect.separator != "\t" else { return bare(in: text) }
            let fault: String = closing == nil ? "is never closed" : "is not closed at the end of its cell"
            throw CSVError(
                line: line, column: column,
                #"the quote that opens here \#(fault). Put the whole cell in quotes, and write each quote inside it as ""."#
            )
        }

        private static func lineBreaks(in text: ByteView) -> Int {
            text.indices.count { text[$0] == "\n" || text[$0] == "\r" && text[($0 + 1)...].first != "\n" }
        }
    }
}
