import SeedbedBase
import SeedbedJSON

/// For each block of neighbouring rows, which runs of three bytes may occur in their folded text. A search need read
/// only the blocks that may hold all of its own.
struct TextSketch: InMemoryIndex {
    private struct Block {
        let firstKey: Int
        var rows = 0
        /// A bit for each hash.
        var marks = [UInt64](repeating: 0, count: 64)
    }

    private static let mostBlocks = 16_384

    /// Empty for the whole record, children included.
    private let path: [JSON]
    private let rowsInBlock: Int
    private var blocks: [Block] = [Block(firstKey: 0)]
    private var lastKey = 0
    /// A row's old text is never forgotten, so after this many changes the sketch rules out too little.
    private var revisionsLeft: Int

    init(_ path: [JSON], of records: RecordScope) throws {
        let totals: LevelTotals = try records.totals
        self.path = path
        rowsInBlock = max(totals.records / Self.mostBlocks + 1, min(32, 4096 * totals.records / max(1, totals.bytes)))
        revisionsLeft = totals.records
        var scratch: Bytes = []
        try records.scan(keys: 0..<Int.max) { try add($0, of: records, scratch: &scratch) }
    }

    var size: Int { blocks.count * 576 }

    mutating func revise(_ keys: [Int], in records: RecordScope) throws -> Bool {
        var scratch: Bytes = []
        revisionsLeft -= keys.count
        return try revisionsLeft > 0 && records.visit(keys: keys) { try add($0, of: records, scratch: &scratch) }
    }

    /// The ranges of keys outside which no row holds this text, and about how many rows are in them.
    func spans(thatMayHold folded: Bytes) -> (keys: [Range<Int>], rows: Int) {
        var hashes: [Int] = []
        folded.withView { Self.forEachHash(in: $0.prefix(256)) { hashes.append($0) } }
        var (spans, rows): ([Range<Int>], Int) = ([], 0)
        for index in blocks.indices where hashes.allSatisfy({ blocks[index].marks[$0 >> 6] &>> UInt64($0) & 1 == 1 }) {
            let (first, end) = (blocks[index].firstKey, index + 1 < blocks.count ? blocks[index + 1].firstKey : .max)
            spans.append((spans.last?.upperBound == first ? spans.removeLast().lowerBound : first)..<end)
            rows += blocks[index].rows
        }
        return (spans, rows)
    }

    private mutating func add(_ row: RowView, of records: RecordScope, scratch: inout Bytes) throws -> Bool {
        var index: Int = blocks.count - 1
        if row.key > lastKey {
            if blocks[index].rows >= rowsInBlock { blocks.append(Block(firstKey: row.key)) }
            (index, lastKey) = (blocks.count - 1, row.key)
            blocks[index].rows += 1
        } else {
            index = max(0, blocks.indices.firstPassing { blocks[$0].firstKey > row.key } - 1)
        }
        let path: [JSON] = path
        try blocks[index].marks.withUnsafeMutableBufferPointer { marks in
            func note(_ value: JSONView?) -> Bool {
                value?.holdsFoldedText(scratch: &scratch) { text in
                    Self.forEachHash(in: text) { marks[$0 >> 6] |= 1 &<< UInt64($0) }
                    return false
                } ?? false
            }
            _ =
                try path.isEmpty
                ? RecordTree(in: records).contains(under: row, where: note) : note(row.body[path: path])
        }
        return true
    }

    /// Each is below 4,096.
    @inline(__always) private static func forEachHash(in text: ByteView, _ body: (Int) -> Void) {
        var run: UInt32 = 0
        for index in text.indices {
            run = run << 8 | UInt32(text[index])
            if index >= text.startIndex + 2 { body(Int(((run & 0xFF_FFFF) &* 0x9E37_79B1) >> 20)) }
        }
    }
}
