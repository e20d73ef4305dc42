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
