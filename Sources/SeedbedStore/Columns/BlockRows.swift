import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The rows for one `ColumnBlock`, each with its children in its text. They are copied out of the store, so that the
/// read can end before they are encoded.
struct BlockRows {
    private struct TooLarge: Error {}

    // These bound the memory that encoding takes.
    private static let textLimit = 4 << 20
    private static let valueLimit = 1 << 18
    /// In bytes.
    private static let rowLimit = 1 << 18

    private(set) var keys: [Int] = []
    private(set) var omittedKeys: [Int] = []
    /// Where the range that they fill ends.
    private(set) var endKey: Int
    private var text: Bytes = []
    private var ends: [Int] = []
    private var valueCount = 0
    private let level: Level
    private let description: ColumnFile.Description
    /// Whether some column holds words, of which there may be one for each letter.
    private let countsLetters: Bool

    /// Takes as many rows as a block holds, from the start of a range.
    init(from range: Range<Int>, of records: RecordScope, for description: ColumnFile.Description) throws {
        level = records.level
        self.description = description
        countsLetters = description.sources.contains { if case .words = $0 { true } else { false } }
        endKey = range.upperBound
        let mostRows: Int = ColumnBlock.rowLimit(records: try records.totals.records)
        // A suggestion costs about the same in each block, whatever its size.
        let scale: Int = countsLetters ? 2 : 1
        try records.scan(keys: range) { row in
            let rowCount: Int = keys.count + omittedKeys.count
            guard rowCount < mostRows, text.count < Self.textLimit * scale, valueCount < Self.valueLimit * scale else {
                endKey = row.key
                return false
            }
            try add(row, of: records)
            return true
        }
    }

    /// Gives `write` each section of the block in turn, and returns the columns in which there are containers.
    func encode(
        scratchFolder: String, _ write: (Bytes) throws -> Void
    ) throws -> Set<Int> {
        try write(Bytes(packing: keys))
        try write(Bytes(packing: omittedKeys))
        var withContainers: Set<Int> = []
        let searched: [FieldValues] = description.searchedColumns(of: level).map(\.field)
        try text.withView { text in
            let records: [JSONView] = zip([0] + ends, ends).map { JSONView(trusting: text[$0..<$1]) }
            func finish(_ encoder: ColumnEncoder, as source: ColumnSource?) throws {
                for section in try encoder.sections(for: source, scratchFolder: scratchFolder) { try write(section) }
            }
            for (number, source) in description.sources.enumerated() {
                guard let field = source.field else {
                    try Self.withDerivedValues(source, of: records) { try finish($0, as: source) }
                    continue
                }
                let (encoder, hasContainers) = Self.values(of: field, in: records)
                if hasContainers { withContainers.insert(number) }
                try finish(encoder, as: source)
            }
            try finish(strings(in: records, besides: searched), as: nil)
        }
        return withContainers
    }

    private mutating func add(_ row: RowView, of records: RecordScope) throws {
        let start: Int = text.count
        do {
            try RecordRenderer(records).append(row, to: &text) { text in
                if text.count - start > Self.rowLimit { throw TooLarge() }
            }
        } catch is TooLarge {
            text.removeLast(text.count - start)
            omittedKeys.append(row.key)
            return
        }
        keys.append(row.key)
        ends.append(text.count)
        // From 0xE0 on, a byte begins a letter of a script that may have no spaces.
        valueCount += text.withView { $0.dropFirst(start).count { $0 == "," || countsLetters && $0 >= 0xE0 } } + 1
    }

    private static func values(of field: FieldValues, in records: [JSONView]) -> (ColumnEncoder, hasContainers: Bool) {
        var encoder = ColumnEncoder()
        var hasContainers = false
        for (row, record) in records.enumerated() {
            _ = field.contains(inWhole: record) { value in
                let isContainer: Bool = value.kind == .array || value.kind == .object
                encoder.add(isContainer ? ByteView(value.kind == .array ? "[]" : "{}") : value.bytes, toRow: row)
                if isContainer { hasContainers = true }
                return false
            }
        }
        return (encoder, hasContainers)
    }

    /// Lends an encoder of values that are not part of the records' text.
    private static func withDerivedValues(
        _ source: ColumnSource, of records: [JSONView], _ body: (ColumnEncoder) throws -> Void
    ) throws {
        var text: Bytes = []
        var ranges: [Range<Int>] = []
        // For each row, how many values there are up to its last.
        var ends: [Int] = []
        if case .words(let field) = source {
            var words = Words()
            for record in records {
                _ = field.contains(inWhole: record) { value in
                    words.add(value)
                    return false
                }
                ends.append(words.ranges.count)
            }
            (text, ranges) = (words.text, words.ranges)
        } else if case .points(let location) = source {
            for record in records {
                let start: Int = text.count
                location.point(in: record)?.append(to: &text)
                if text.count > start { ranges.append(start..<text.count) }
                ends.append(ranges.count)
            }
        }
        try text.withView { text in
            var encoder = ColumnEncoder()
            for (row, (start, end)) in zip([0] + ends, ends).enumerated() {
                for range in ranges[start..<end] { encoder.add(text[range], toRow: row) }
            }
            try body(encoder)
        }
    }

    /// All the strings that a search sees at any depth, other than those that are values of these fields.
    private func strings(in records: [JSONView], besides fields: [FieldValues]) -> ColumnEncoder {
        let keys: [JSON] = fields.flatMap(\.term.path)
        let arrayKeys: [JSON] = fields.filter { $0.reach == .elements }.flatMap(\.term.path)
        var encoder = ColumnEncoder()
        for (row, record) in records.enumerated() {
            func addStrings(in value: JSONView) {
                _ = value.containsString { string in
                    encoder.add(string.bytes, toRow: row)
                    return false
                }
            }
            for (key, value) in record.members where !level.onRequestKeys.contains(where: { key == $0 }) {
                if value.kind == .array, arrayKeys.contains(where: { key == $0 }) {
                    for element in value.elements where element.kind != .string { addStrings(in: element) }
                } else if value.kind != .string || !keys.contains(where: { key == $0 }) {
                    addStrings(in: value)
                }
            }
        }
        return encoder
    }
}
