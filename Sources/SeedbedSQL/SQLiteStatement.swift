import CSeedbedSQLite
import SeedbedBase

/// A prepared statement, and the row it has stepped to. Text is bound and read with byte counts, since it may hold NUL.
package final class SQLiteStatement: SQLRow {
    let pointer: OpaquePointer?
    let text: Bytes
    var isInUse = true
    /// SQLite keeps its copy of a bound value until the next is bound.
    private var holdsLargeCopy = false

    init(_ pointer: OpaquePointer?, text: Bytes) {
        self.pointer = pointer
        self.text = text
    }

    deinit { sqlite3_finalize(pointer) }

    package func integer(_ column: Int) -> Int { Int(sqlite3_column_int64(pointer, Int32(column))) }

    package func withBytes(_ column: Int, _ body: (ByteView) throws -> Bool) rethrows -> Bool {
        try body(ByteView(value: sqlite3_column_value(pointer, Int32(column))))
    }

    /// Right for a UTF-16 file too, whose text `bytes` gives as it is stored.
    package func string(_ column: Int) -> String {
        if case .text(let text) = value(column) { text.text } else { bytes(column).text }
    }

    package func value(_ column: Int) -> SQLValue {
        switch sqlite3_column_type(pointer, Int32(column)) {
        case SQLITE_INTEGER: return .integer(integer(column))
        case SQLITE_FLOAT: return .real(sqlite3_column_double(pointer, Int32(column)))
        case SQLITE_BLOB: return .blob(bytes(column)[...])
        case SQLITE_TEXT:
            // Converts from UTF-16, where a file uses that.
            let start = sqlite3_column_text(pointer, Int32(column))
            let count = start == nil ? 0 : Int(sqlite3_column_bytes(pointer, Int32(column)))
            return .text(ByteSlice(UnsafeBufferPointer(start: start, count: count)))
        default: return .null
        }
    }

    /// A statement left running would hold its read open, and the WAL would grow without end.
    func reset() {
        sqlite3_reset(pointer)
        if holdsLargeCopy { sqlite3_clear_bindings(pointer) }
        holdsLargeCopy = false
        isInUse = false
    }

    func bind(_ value: SQLValue, at index: Int) -> Int32 {
        let copied = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
        switch value {
        case .text(let bytes), .blob(let bytes): holdsLargeCopy = holdsLargeCopy || bytes.count > 1 << 16
        case .null, .integer, .real: break
        }
        return switch value {
        case .null: bind(.null, in: nil, at: index, copied)
        case .integer(let integer): bind(.integer(integer), in: nil, at: index, copied)
        case .real(let real): bind(.real(real), in: nil, at: index, copied)
        case .text(let text): text.withUnsafeBytes { bind(.text($0.indices), in: $0.baseAddress, at: index, copied) }
        case .blob(let blob): blob.withUnsafeBytes { bind(.blob($0.indices), in: $0.baseAddress, at: index, copied) }
        }
    }

    /// Binds `width` cells at a time without copying, and has `run` step the statement for each such group.
    func withCells(
        _ cells: ArraySlice<RowBatch.Cell>, in bytes: Bytes, _ width: Int, check: (Int32) throws -> Void,
        run: () throws -> Void
    ) rethrows {
        try bytes.withUnsafeBytes { bytes in
            for start in stride(from: cells.startIndex, to: cells.endIndex, by: width) {
                for index in start..<(start + width) {
                    let status: Int32 = bind(cells[index], in: bytes.baseAddress, at: index - start, nil)
                    if status != SQLITE_OK { try check(status) }
                }
                try run()
                sqlite3_reset(pointer)
            }
        }
    }

    @inline(__always) private func bind(
        _ cell: RowBatch.Cell, in bytes: UnsafeRawPointer?, at index: Int, _ lifetime: sqlite3_destructor_type?
    ) -> Int32 {
        let slot = Int32(truncatingIfNeeded: index + 1)
        switch cell {
        case .null: return sqlite3_bind_null(pointer, slot)
        case .integer(let integer): return sqlite3_bind_int64(pointer, slot, Int64(integer))
        case .real(let real): return sqlite3_bind_double(pointer, slot, real)
        case .text(let range):
            guard let start = bytes?.assumingMemoryBound(to: CChar.self) else {
                return sqlite3_bind_text(pointer, slot, "", 0, unsafeBitCast(-1, to: sqlite3_destructor_type.self))
            }
            return sqlite3_bind_text(pointer, slot, start + range.lowerBound, Int32(clamping: range.count), lifetime)
        case .blob(let range):
            guard let bytes else { return sqlite3_bind_zeroblob(pointer, slot, 0) }
            return sqlite3_bind_blob(pointer, slot, bytes + range.lowerBound, Int32(clamping: range.count), lifetime)
        }
    }
}
