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

        func has(_ hash: Int) -> Bool { marks[hash / 64] &>> UInt64(hash) & 1 == 1 }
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
        var spans: [Range<Int>] = []
        var rows = 0
        for index in blocks.indices where hashes.allSatisfy({ blocks[index].has($0) }) {
            var start: Int = blocks[index].firstKey
            let end: Int = index + 1 < blocks.count ? blocks[index + 1].firstKey : .max
            if spans.last?.upperBound == start { start = spans.removeLast().lowerBound }
            spans.append(start..<end)
            rows += blocks[index].rows
        }
        return (spans, rows)
    }

    private mutating func add(_ row: RowView, of records: RecordScope, scratch: inout Bytes) throws -> Bool {
        var index: Int = blocks.count - 1
        if row.key > lastKey {
            if blocks[index].rows >= rowsInBlock { blocks.append(Block(firstKey: row.key)) }
            index = blocks.count - 1
            lastKey = row.key
            blocks[index].rows += 1
        } else {
            index = max(0, blocks.indices.firstPassing { blocks[$0].firstKey > row.key } - 1)
        }
        var marks: [UInt64] = []
        // Taken out, so that changing it copies nothing.
        swap(&marks, &blocks[index].marks)
        defer { swap(&marks, &blocks[index].marks) }
        func note(_ value: JSONView) -> Bool {
            value.holdsFoldedText(scratch: &scratch) { text in
                Self.forEachHash(in: text) { marks[$0 / 64] |= 1 &<< UInt64($0) }
                return false
            }
        }
        if path.isEmpty {
            _ = try RecordTree(in: records).contains(under: row, where: note)
        } else if let value = row.body[path: path] {
            _ = note(value)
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
