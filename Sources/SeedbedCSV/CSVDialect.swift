import SeedbedBase
import SeedbedJSON

/// How a file separates its cells.
package struct CSVDialect: Codable, Sendable {
    package let separator: UInt8
    /// Whether a space follows each separator, as people type them.
    package var skipsSpaces = false

    package static let standard = CSVDialect(separator: UInt8(ascii: ","))

    /// Where the comma is the decimal mark, spreadsheets separate with semicolons.
    package var allowsDecimalComma: Bool { separator == ";" }

    /// Appends a cell of text, with quotes if it needs them.
    @inline(__always) package func append(text: ByteView, to row: inout Bytes) {
        append(text, isGuarded: Formula.needsGuard(text), to: &row)
    }

    /// Appends a number, a boolean or other JSON, none of which can be a formula.
    @inline(__always) package func append(literal: ByteView, to row: inout Bytes) {
        append(literal, isGuarded: false, to: &row)
    }

    @inline(__always) private func append(_ text: ByteView, isGuarded: Bool, to row: inout Bytes) {
        guard isGuarded || needsQuotes(text) else {
            row += text
            return
        }
        row.append(literal: isGuarded ? "\"'" : "\"")
        var rest: ByteView = text
        while let quote = rest.find("\"") {
            row += rest.take(quote + 1 - rest.startIndex)
            row.append(ascii: "\"")
        }
        row += rest
        row.append(ascii: "\"")
    }

    /// Tabs, semicolons and bars need them in every dialect, so that a reader cannot take one of those for the separator.
    @inline(__always) package func needsQuotes(_ text: ByteView) -> Bool {
        let separator: UInt8 = separator
        let end: Int = text.end(from: text.startIndex) {
            $0 != separator && !$0.isControl && $0 != "\"" && $0 != ";" && $0 != "|"
        }
        return end < text.endIndex || text.first == " " || text.first == "`" || text.first == "<"
    }
}
