import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Reads the text of a CSV cell as a value of a column's types.
package struct CellReader {
    let types: Types
    var allowsDecimalComma = false
    /// Whether a manifest asked for these types, so that `007`, `yes` and the like are converted.
    var converts = false

    /// For a column of any type, in which a cell is JSON if it can be.
    package static var any: CellReader { CellReader(types: .any) }

    /// Nil if the cell, which is not empty, fits none of them.
    package func value(of cell: ByteView) -> JSON? {
        let isLenient: Bool = converts && !types.contains(.text)
        let text: ByteView = isLenient ? cell.withoutOuterSpaces : cell
        let candidate: JSON? =
            number(text, isLenient: isLenient) ?? boolean(text, isLenient: isLenient) ?? timestamp(text) ?? json(text)
        if let candidate, types.contains(Types(of: candidate)) { return candidate }
        return types.contains(.text) ? JSON(utf8: Bytes(cell)[...]) : nil
    }

    private func number(_ text: ByteView, isLenient: Bool) -> JSON? {
        guard !types.isDisjoint(with: .number) else { return nil }
        var spelling: Bytes = allowsDecimalComma ? text.replacing(ascii: ",", with: ".") : Bytes(text)
        if isLenient, spelling.withView(\.isNumeral) {
            let digits: ByteSlice = spelling.drop { $0 == "+" || $0 == "-" || $0 == "0" }
            let sign: String = spelling.first == "-" ? "-" : ""
            spelling = Bytes("\(sign)\(digits.first?.isDigit == true ? "" : "0")\(digits.text)".utf8)
        }
        return spelling.withView { $0.isNumber() } ? JSON(trusting: spelling[...]) : nil
    }

    private func boolean(_ text: ByteView, isLenient: Bool) -> JSON? {
        guard types.contains(.boolean), text.count <= 5 else { return nil }
        if let value = text.spelledBoolean { return JSON(value) }
        guard isLenient, let index = ["no", "yes", "0", "1", "n", "y"].firstIndex(of: text.text.lowercased()) else {
            return nil
        }
        return JSON(index % 2 == 1)
    }

    private func timestamp(_ text: ByteView) -> JSON? {
        guard types.isTimestamp else { return nil }
        return Timestamp(text) == nil ? WrittenDate(text)?.timestampText.map { JSON($0) } : JSON(text.text)
    }

    private func json(_ text: ByteView) -> JSON? {
        let isContainer: Bool = (text.first == "[" || text.first == "{") && !types.isDisjoint(with: [.array, .object])
        guard isContainer || types == .any && (text.first == "\"" || text == ByteView("null")) else { return nil }
        return try? JSON(parsing: Bytes(text))
    }
}

extension ByteView {
    /// The commonest kind of number, which is the quickest to tell.
    @inline(__always) var isWholeNumber: Bool {
        !isEmpty && first != "0" && end(from: startIndex) { $0.isDigit } == endIndex
    }

    /// For a number: whether it is like 1.234, which is over a thousand where the comma is the decimal mark.
    var mayHaveThousandsPoint: Bool {
        let digits: ByteView = dropFirst(first == "-" ? 1 : 0)
        return (5...7).contains(digits.count) && digits.first != "0" && digits[digits.endIndex - 4] == "."
    }

    /// For true and false, in any case.
    @inline(__always) var spelledBoolean: Bool? {
        guard count == 4 || count == 5 else { return nil }
        let word: ByteView = count == 4 ? ByteView("true") : ByteView("false")
        for place in 0..<count where self[startIndex + place].lowercased != word[place] { return nil }
        return count == 4
    }

    fileprivate var withoutOuterSpaces: ByteView {
        var text: ByteView = drop { $0 == " " }
        while text.last == " " { text = text.dropLast() }
        return text
    }
}
