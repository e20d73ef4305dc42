import SeedbedBase
import SeedbedJSON

/// One row of a CSV text. It is good only inside the closure that lent it.
package struct CSVRow {
    /// Where a cell is in the row's text, with its quotes.
    package struct Cell {
        let start: Int
        let end: Int
        let isQuoted: Bool
        /// Whether its text needs no escape in JSON.
        let isPlain: Bool
    }

    let text: ByteView
    let cells: [Cell]
    package let position: Position
    /// The offset in the file of what follows its line end.
    package let endOffset: Int

    package var count: Int { cells.count }

    package var isBlank: Bool { cells.indices.allSatisfy { self[$0].allSatisfy { $0 == " " } } }

    /// What is between a cell's quotes, with those inside still doubled. A cell that the row lacks is empty.
    @inline(__always) package subscript(column: Int) -> ByteView {
        guard column < cells.count else { return text.prefix(0) }
        let cell: Cell = cells[column]
        return cell.isQuoted ? text[(cell.start + 1)..<(cell.end - 1)] : text[cell.start..<cell.end]
    }

    @inline(__always) package func isPlain(_ column: Int) -> Bool { column >= cells.count || cells[column].isPlain }

    /// The text that a cell stands for.
    package func content(_ column: Int) -> Bytes {
        let inside: ByteView = Formula.unguarded(self[column])
        guard column < cells.count, cells[column].isQuoted, inside.find("\"") != nil else { return Bytes(inside) }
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
        column < cells.count ? Bytes(text[cells[column].start..<cells[column].end]) : []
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
}
