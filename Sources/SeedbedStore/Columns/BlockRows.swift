import SeedbedBase
import SeedbedJSON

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

    /// Takes as many rows as a block holds, from the start of a range.
    init(from range: Range<Int>, of records: RecordScope) throws {
        endKey = range.upperBound
        let mostRows: Int = ColumnBlock.rowLimit(records: try records.totals.records)
        try records.scan(keys: range) { row in
            let rowCount: Int = keys.count + omittedKeys.count
            guard rowCount < mostRows, text.count < Self.textLimit, valueCount < Self.valueLimit else {
                endKey = row.key
                return false
            }
            try add(row, of: records)
            return true
        }
    }

    /// Gives `write` each section of the block in turn, and returns the columns in which there are containers.
    func encode(
        as description: ColumnFile.Description, scratchFolder: String, _ write: (Bytes) throws -> Void
    ) throws -> Set<Int> {
        try write(Bytes(packing: keys))
        try write(Bytes(packing: omittedKeys))
        var withContainers: Set<Int> = []
        let searchedKeys: [JSON] = description.searchedColumns.map(\.key)
        try text.withView { text in
            let records: [JSONView] = zip([0] + ends, ends).map { JSONView(trusting: text[$0..<$1]) }
            for (number, field) in description.fields.enumerated() {
                let encoder: ColumnEncoder = Self.values(of: field, in: records)
                if encoder.hasContainers { withContainers.insert(number) }
                for section in try encoder.sections(for: field, scratchFolder: scratchFolder) { try write(section) }
            }
            let others: ColumnEncoder = Self.strings(in: records, besides: searchedKeys)
            for section in try others.sections(for: nil, scratchFolder: scratchFolder) { try write(section) }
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
        valueCount += text.withView { $0.dropFirst(start).count { $0 == "," } } + 1
    }

    private static func values(of field: FieldValues, in records: [JSONView]) -> ColumnEncoder {
        var encoder = ColumnEncoder()
        for (row, record) in records.enumerated() {
            _ = field.contains(inWhole: record) { value in
                encoder.add(value, toRow: row)
                return false
            }
        }
        return encoder
    }

    /// All strings at any depth, other than the values of these keys.
    private static func strings(in records: [JSONView], besides keys: [JSON]) -> ColumnEncoder {
        var encoder = ColumnEncoder()
        for (row, record) in records.enumerated() {
            for (key, value) in record.members where value.kind != .string || !keys.contains(where: { key == $0 }) {
                _ = value.containsString { string in
                    encoder.add(string, toRow: row)
                    return false
                }
            }
        }
        return encoder
    }
}
