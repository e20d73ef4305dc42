import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// What a column is meant to hold. SQLite lets it hold anything, and what does not fit is served as it is.
enum ValueKind {
    case any, integer, number, string, boolean, date, uuid

    /// Core Data counts seconds from 2001.
    static let epoch = 978_307_200
    static let dates: Range<Int> = (Timestamp.range.lowerBound - epoch)..<(Timestamp.range.upperBound - epoch)

    /// By SQLite's rules of affinity, but for `BOOLEAN`.
    init(declared type: String) {
        let words: [(String, ValueKind)] = [
            ("BOOL", .boolean), ("INT", .integer), ("CHAR", .string), ("CLOB", .string), ("TEXT", .string),
            ("BLOB", .string), ("REAL", .number), ("FLOA", .number), ("DOUB", .number),
        ]
        self = words.first { type.contains($0.0) }?.1 ?? .any
    }

    /// The manifest's type for each column, or nil where a value does not fit its kind.
    static func types(
        of columns: [(sql: SQL, kind: ValueKind)], from source: SQL, in database: SQLite
    ) throws
        -> [JSON?]
    {
        guard !columns.isEmpty else { return [] }
        let misfits: [SQL] = columns.map { "count(*) FILTER (WHERE \($0.kind.misfit($0.sql)))" }
        return try database.first("SELECT \(SQL(list: misfits)) FROM \(source)") { row in
            columns.indices.map { row.integer($0) == 0 ? columns[$0].kind.type : nil }
        } ?? []
    }

    var type: JSON? {
        switch self {
        case .any: nil
        case .integer: "integer"
        case .number: "number"
        case .string, .uuid: "string"
        case .boolean: "boolean"
        case .date: "timestamp"
        }
    }

    /// Text and blobs sort after all numbers. The plus sign stops conversions.
    private func misfit(_ column: SQL) -> SQL {
        let value: SQL = "(+\(column) COLLATE BINARY)"
        let (first, end) = (SQL(constant: Self.dates.lowerBound), SQL(constant: Self.dates.upperBound))
        return switch self {
        case .any: "FALSE"
        case .integer: "typeof(\(column)) != 'integer' AND \(column) NOTNULL"
        case .number: "\(value) <= -9e999 OR \(value) >= 9e999"
        case .string, .uuid: "\(value) <= 9e999"
        case .boolean: "\(value) NOT IN (0, 1)"
        case .date: "\(value) < \(first) OR \(value) >= \(end)"
        }
    }
}

/// Writes SQLite's values as JSON, and says once where JSON has no exact place for them.
final class ValueWriter {
    private let path: String
    private let keepsFractions: Bool
    private let log: (String) -> Void
    private var hasCutFraction = false
    private var hasMetBadText = false

    init(path: String, keepsFractions: Bool, log: @escaping (String) -> Void) {
        self.log = log
        self.path = path
        self.keepsFractions = keepsFractions
    }

    func member(_ key: JSON, at column: Int, _ kind: ValueKind) -> RowMapping.Member {
        RowMapping.Member(key: key) { row, text in self.append(row.value(column), as: kind, to: &text) }
    }

    func append(_ value: SQLValue, as kind: ValueKind, to text: inout Bytes) {
        switch (value, kind) {
        case (.null, _): text += JSON.null.bytes
        case (.integer(let number), .boolean) where number == 0 || number == 1:
            text += (number == 1 ? "true" : "false").utf8
        case (.real(let number), .boolean) where number == 0 || number == 1: text += JSON(number == 1).bytes
        case (.integer(let seconds), .date) where ValueKind.dates.contains(seconds): append(seconds, 0, to: &text)
        case (.real(let seconds), .date):
            guard let whole = Int(exactly: seconds.rounded(.down)), ValueKind.dates.contains(whole) else {
                return append(value, as: .any, to: &text)
            }
            append(whole, seconds - Double(whole), to: &text)
        case (.integer(let number), _): text.append(decimal: number)
        case (.real(let number), _):
            text += (number.isFinite ? number.description : number < 0 ? #""-Infinity""# : #""Infinity""#).utf8
        case (.text(let bytes), _) where bytes.allSatisfy { $0 &- 0x20 < 0x60 && $0 != "\"" && $0 != "\\" }:
            quote(bytes, to: &text)
        case (.text(let bytes), _):
            guard String(validating: bytes, as: UTF8.self) == nil else {
                text += JSON(utf8: bytes).bytes
                return
            }
            if !hasMetBadText {
                log("\(path): text that is not UTF-8, like \(JSON(bytes.text).brief), is given as base64.")
            }
            hasMetBadText = true
            append(.blob(bytes), as: .any, to: &text)
        case (.blob(let bytes), .uuid) where bytes.count == 16: quote(bytes.uuidText, to: &text)
        case (.blob(let bytes), _): quote(Data(bytes).base64EncodedData(), to: &text)
        }
    }

    private func append(_ seconds: Int, _ fraction: Double, to text: inout Bytes) {
        var date: String = Timestamp(seconds: seconds + ValueKind.epoch).text
        if fraction > 0, keepsFractions {
            date = date.dropLast() + String(format: "%.17f", min(fraction, 1.0.nextDown)).dropFirst() + "Z"
        } else if fraction > 0, !hasCutFraction {
            log("\(path): dates are given in whole seconds, since .iso8601 decoding takes no fraction.")
            hasCutFraction = true
        }
        quote(date.utf8, to: &text)
    }

    private func quote(_ plain: some Sequence<UInt8>, to text: inout Bytes) {
        text.append(ascii: "\"")
        text += plain
        text.append(ascii: "\"")
    }
}

extension ByteSlice {
    /// Sixteen bytes, as `JSONEncoder` writes a UUID.
    var uuidText: Bytes {
        var digits: Bytes = hexBytes.map { $0.isDigit ? $0 : $0 - 0x20 }
        for place in [20, 16, 12, 8] { digits.insert(0x2D, at: place) }
        return digits
    }
}

extension JSON {
    /// A manifest's entry for a field, if there is anything to say.
    init?(fieldOf type: JSON?, isIndexed: Bool) {
        guard type != nil || isIndexed else { return nil }
        self = [
            "type": type, "indexed": isIndexed ? JSON(true) : nil, "precision": type == "timestamp" ? "second" : nil,
        ]
    }
}
