import SeedbedBase

/// Values of many rows in two flat arrays, so that passing them between threads costs no allocation for each.
package struct RowBatch: Sendable {
    package enum Cell: Sendable {
        case null
        case integer(Int)
        case real(Double)
        case text(Range<Int>)
        case blob(Range<Int>)
    }

    package private(set) var cells: [Cell] = []
    package private(set) var bytes: Bytes = []

    package init(reserving room: (cells: Int, bytes: Int) = (0, 0)) {
        cells.reserveCapacity(room.cells)
        bytes.reserveCapacity(room.bytes)
    }

    /// Small enough to stay in the processor's cache, and to come from the heap without new pages.
    package var isFull: Bool { cells.count >= 4096 || bytes.count >= 96 << 10 }

    package var values: [SQLValue] {
        cells.map { cell in
            switch cell {
            case .null: .null
            case .integer(let integer): .integer(integer)
            case .real(let real): .real(real)
            case .text(let range): .text(bytes[range])
            case .blob(let range): .blob(bytes[range])
            }
        }
    }

    /// An empty batch with room for as much as this one holds.
    var emptied: RowBatch { RowBatch(reserving: (cells.count, min(bytes.count + 4096, 100 << 10))) }

    @inline(__always) package mutating func append(_ value: SQLValue) {
        switch value {
        case .null: cells.append(.null)
        case .integer(let integer): append(integer)
        case .real(let real): cells.append(.real(real))
        case .text(let text): append(text: text)
        case .blob(let blob): appendBlob { $0 += blob }
        }
    }

    package mutating func append(_ values: [SQLValue]) { for index in values.indices { append(values[index]) } }

    package mutating func append(_ integer: Int) { cells.append(.integer(integer)) }

    @inline(__always) package mutating func append(text: ByteSlice?) {
        if let text { text.withView { append(text: $0) } } else { cells.append(.null) }
    }

    package mutating func append(text: ByteView) {
        bytes += text
        cells.append(.text((bytes.count - text.count)..<bytes.count))
    }

    /// `write` appends the blob's bytes.
    package mutating func appendBlob(_ write: (inout Bytes) -> Void) {
        let start: Int = bytes.count
        write(&bytes)
        cells.append(.blob(start..<bytes.count))
    }
}
