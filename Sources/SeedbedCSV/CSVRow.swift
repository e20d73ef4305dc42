import SeedbedBase
import SeedbedJSON

/// One row of a CSV text. It is good only inside the closure that lent it.
@usableFromInline package struct CSVRow {
    /// Where a cell is in the row's text, with its quotes.
    @usableFromInline struct Cell {
        @usableFromInline let start: Int
        @usableFromInline let end: Int
        @usableFromInline let isQuoted: Bool
        /// Whether its text needs no escape in JSON.
        @usableFromInline let isPlain: Bool
    }

    @usableFromInline let text: ByteView
    @usableFromInline let cells: UnsafeBufferPointer<Cell>
    package let position: Position
    /// The offset in the file of what follows its line end.
    package let endOffset: Int

    @inlinable package var count: Int { cells.count }

    @inlinable package var isBlank: Bool { cells.indices.allSatisfy(isBlank) }

    @inlinable package func isBlank(_ column: Int) -> Bool {
        let cell: ByteView = self[column]
        return cell.isEmpty || !cells[column].isQuoted && cell.end(from: cell.startIndex) { $0 == " " } == cell.endIndex
    }

    /// What is between a cell's quotes, with those inside still doubled. A cell that the row lacks is empty.
    @inlinable @inline(__always) package subscript(column: Int) -> ByteView {
        guard cells.indices.contains(column) else { return text.prefix(0) }
        let cell: Cell = cells[column]
        return cell.isQuoted ? text[(cell.start + 1)..<(cell.end - 1)] : text[cell.start..<cell.end]
    }

    @inlinable package func isPlain(_ column: Int) -> Bool { !cells.indices.contains(column) || cells[column].isPlain }

    /// The text that a cell stands for.
    package func content(_ column: Int) -> Bytes {
        let inside: ByteView = Formula.unguarded(self[column])
        guard cells.indices.contains(column), cells[column].isQuoted, inside.find("\"") != nil else {
            return Bytes(inside)
        }
        var content: Bytes = []
        var isSecondQuote = false
        for byte in inside {
            if !isSecondQuote { content.append(byte) }
            isSecondQuote = byte == "\"" && !isSecondQuote
        }
        return content
    }

    /// A cell as it is in the file.
    package func spelling(_ column: Int) -> Bytes {
        cells.indices.contains(column) ? Bytes(text[cells[column].start..<cells[column].end]) : []
    }

    /// The offset in the file at which its last cell ends.
    package var endOfCells: Int { position.offset + (cells.last?.end ?? 0) - text.startIndex }
}

/// Text that is not CSV. The reason includes the remedy.
package struct CSVError: Error {
    static let notUTF8 = """
        the encoding is not UTF-8. Save it as UTF-8: in Excel, File > Save As > CSV UTF-8; in Numbers, File > Export To \
        > CSV > Advanced Options > Unicode (UTF-8); in Google Sheets, File > Download > Comma-separated values.
        """

    package let line: Int
    /// Counted from 0.
    package let column: Int?
    package let reason: String

    package init(line: Int, column: Int? = nil, _ reason: String) {
        self.line = line
        self.column = column
        self.reason = reason
    }

    /// Throws if a row shows that the file holds something else than, or besides, its table.
    package static func refuseMarkup(in row: CSVRow) throws {
        guard row.count > 0, !row.cells[0].isQuoted, let first = row[0].first, "`<v".utf8.contains(first),
            let known = markup.first(where: { row[0].starts(with: $0.start.utf8) })
        else { return }
        throw CSVError(line: row.position.line, known.reason)
    }

    private static let markup: [(start: String, reason: String)] = [
        ("```", "this is a Markdown code fence. Remove the lines that start with ```."),
        ("<<<<<<< ", "this is a merge conflict marker. Resolve the conflict."),
        ("<!DOCTYPE", "this is HTML, not CSV. If it was downloaded, fetch the raw file."),
        ("version https://git-lfs", "this is a Git LFS pointer, not the data. Run git lfs pull."),
    ]
}
