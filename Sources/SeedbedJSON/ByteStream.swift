import SeedbedBase

/// A place in a text. Columns count characters.
package struct Position: Sendable, Codable, Equatable {
    package var offset: Int = 0
    package var line: Int = 1
    package var column: Int = 1
    /// For a record, which element of its array it is.
    package var element: Int = 0

    package init() {}

    package init(offset: Int, line: Int) {
        self.offset = offset
        self.line = line
    }
}

/// Gives up to `count` bytes from `offset`, and none at the end.
package typealias ByteSource = @Sendable (_ offset: Int, _ count: Int) throws -> Bytes

/// Walks a text of any size through a small window, knowing its position and copying out what it is told to keep.
struct ByteStream {
    private let source: ByteSource?
    private var window: Bytes
    private var windowOffset: Int
    private var index = 0
    private var line: Int
    /// The offset of the line's start. It moves on with each later byte of a character, so that columns count
    /// characters.
    private var lineStart: Int
    /// Where in the window the bytes begin that are kept but not copied yet.
    private var runStart: Int?
    var kept: Bytes = []

    init(window: Bytes, source: ByteSource?, at position: Position) {
        self.window = window
        self.source = source
        windowOffset = position.offset
        line = position.line
        lineStart = position.offset - position.column + 1
    }

    var position: Position {
        var position = Position()
        position.offset = windowOffset + index
        position.line = line
        position.column = position.offset - lineStart + 1
        return position
    }

    var keptCount: Int { kept.count + index - (runStart ?? index) }
    var isKeeping: Bool { runStart != nil }

    /// What follows in the window, for messages.
    var ahead: ByteSlice { window[index...].prefix(64) }

    @inline(__always) mutating func peek() throws -> UInt8? {
        if index >= window.count { try slide() }
        return index < window.count ? window[index] : nil
    }

    @inline(__always) mutating func advance() { index &+= 1 }

    @inline(__always) mutating func take(_ ascii: Unicode.Scalar) throws -> Bool {
        guard let byte = try peek(), byte == ascii else { return false }
        advance()
        return true
    }

    /// Advances within the window.
    @inline(__always) mutating func advance(while accepts: (UInt8) -> Bool) {
        index = window.withView { [index] in $0.end(from: index, while: accepts) }
    }

    /// Advances within the window, over ASCII that a string can hold as it is.
    @inline(__always) mutating func advanceOverPlainText() {
        index = window.withView { [index] in
            $0.end(from: index, marks: { $0.marksEscapedInJSON | $0.marksBeyondASCII }, while: { $0.isPlainInJSON })
        }
    }

    /// Advances over one byte of any kind.
    mutating func advance(over byte: UInt8) {
        index += 1
        if byte == "\n" {
            line += 1
            lineStart = windowOffset + index
        } else if byte.isContinuation {
            lineStart += 1
        }
    }

    mutating func skipByteOrderMark() throws {
        guard try peek() == 0xEF, ahead.starts(with: [0xEF, 0xBB, 0xBF]) else { return }
        index += 3
        lineStart += 3
    }

    /// Copies what is due into `kept`, and starts or stops keeping the bytes from here on.
    mutating func keep(_ keeps: Bool) {
        if let runStart, runStart < index { Self.copy(runStart..<index, of: window, to: &kept) }
        runStart = keeps ? index : nil
    }

    private static func copy(_ range: Range<Int>, of window: Bytes, to kept: inout Bytes) {
        window.withView { kept += $0[range] }
    }

    /// Reads the next window.
    private mutating func slide() throws {
        guard let source else { return }
        keep(isKeeping)
        guard kept.count <= JSONReader.sizeLimit else {
            throw JSONError(position, "this record is larger than 64 MiB. Split it into smaller records.")
        }
        windowOffset += window.count
        window = try source(windowOffset, 1 << 16)
        index = 0
        if isKeeping { runStart = 0 }
    }
}
