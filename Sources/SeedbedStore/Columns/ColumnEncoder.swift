import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Makes a `Column` of the values that it is given, row by row. Their text must last until it is done.
struct ColumnEncoder {
    private struct Entry {
        /// The value's place in `distinct`.
        let value: UInt32
        let row: UInt16
    }

    private static let emptySlot: UInt32 = .max

    /// In the order in which they came.
    private var distinct: [ByteView] = []
    private var lastRows: [UInt16] = []
    /// Places in `distinct`, by open addressing.
    private var slots: [UInt32] = Array(repeating: emptySlot, count: 256)
    private var entries: [Entry] = []

    mutating func add(_ value: ByteView, toRow row: Int) {
        let row = UInt16(truncatingIfNeeded: row)
        let slot: Int = slot(for: value)
        if slots[slot] == Self.emptySlot {
            slots[slot] = UInt32(distinct.count)
            distinct.append(value)
            lastRows.append(row)
        } else {
            // A row is listed once for a value, however often it has it.
            guard lastRows[Int(slots[slot])] != row else { return }
            lastRows[Int(slots[slot])] = row
        }
        entries.append(Entry(value: slots[slot], row: row))
        if distinct.count * 2 > slots.count { enlargeSlots() }
    }

    /// One for each `Column.Section`. With no `source`, the column is only for searching, and holds just folded text.
    func sections(for source: ColumnSource?, scratchFolder: String) throws -> [Bytes] {
        let field: FieldValues? = source?.field
        let order: [Int] =
            try source == nil ? Array(distinct.indices) : places(sortedBy: field.map { [$0.term] }, scratchFolder)
        var codes = [Int](repeating: 0, count: order.count)
        for (code, place) in order.enumerated() { codes[place] = code }

        let values = texts(in: source == nil ? [] : order) { value, text in text += value }
        let folded = texts(in: source == nil || field != nil ? order : []) { bytes, text in
            let value = JSONView(trusting: bytes)
            if value.kind == .string { value.withUTF8 { text.append(folding: $0) } }
        }
        let postings = postings(codes: codes)
        let rowCodes: [UInt16] = field?.isSingle == true ? entries.map { UInt16(clamping: codes[Int($0.value)]) } : []
        var numbers: [Int] = []
        if case .words = source {
            numbers = WordStarts.stored(for: distinct)
        } else if let field, field.isSingle {
            numbers = ScaledNumbers.stored(for: order.map { field.number(in: JSONView(trusting: distinct[$0])) })
        }
        return [
            values.text, Bytes(packing: values.ends), folded.text,
            Bytes(packing: folded.text.isEmpty ? [] : folded.ends),
            Bytes(packing: postings.rows), Bytes(packing: entries.count == order.count ? [] : postings.ends),
            Bytes(packing: rowCodes), Bytes(packing: numbers),
        ]
    }

    /// Places in `distinct`. With no terms, in the order of the values' bytes.
    private func places(sortedBy terms: [SortTerm]?, _ scratchFolder: String) throws -> [Int] {
        // A block's size is bounded, and this is room for most.
        var sorter = Sorter(scratchFolder: scratchFolder, order: terms?.comparison, memoryLimit: 24 << 20)
        var key: Bytes = []
        for (place, value) in distinct.enumerated() {
            key.removeAll(keepingCapacity: true)
            if let terms { terms.appendTotalKey(of: JSONView(trusting: value), to: &key) } else { key += value }
            key.append(bigEndian: place)
            try key.withView { try sorter.add(key: $0.dropLast(8), value: $0.dropFirst($0.count - 8)) }
        }
        var order: [Int] = []
        try sorter.scan { _, place in
            order.append(place.bigEndian)
            return true
        }
        return order
    }

    @inline(__always) private func texts(
        in order: [Int], _ append: (ByteView, inout Bytes) -> Void
    ) -> (text: Bytes, ends: [UInt32]) {
        var text: Bytes = []
        let ends: [UInt32] = order.map { place in
            append(distinct[place], &text)
            return UInt32(clamping: text.count)
        }
        return (text, ends)
    }

    /// A counting sort of the entries by their codes.
    private func postings(codes: [Int]) -> (rows: [UInt16], ends: [UInt32]) {
        var next = [UInt32](repeating: 0, count: codes.count + 1)
        for entry in entries { next[codes[Int(entry.value)] + 1] += 1 }
        for code in codes.indices { next[code + 1] += next[code] }
        var rows = [UInt16](repeating: 0, count: entries.count)
        for entry in entries {
            let code: Int = codes[Int(entry.value)]
            rows[Int(next[code])] = entry.row
            next[code] += 1
        }
        return (rows, next.dropLast())
    }

    /// The hash is seeded at random, so values cannot be chosen to collide.
    @inline(__always) private func slot(for value: ByteView) -> Int {
        let mask: Int = slots.count - 1
        var slot: Int = value.seededHash & mask
        while slots[slot] != Self.emptySlot, distinct[Int(slots[slot])] != value { slot = (slot + 1) & mask }
        return slot
    }

    private mutating func enlargeSlots() {
        slots = Array(repeating: Self.emptySlot, count: slots.count * (slots.count < 1 << 20 ? 16 : 2))
        for (place, value) in distinct.enumerated() { slots[slot(for: value)] = UInt32(place) }
    }
}
