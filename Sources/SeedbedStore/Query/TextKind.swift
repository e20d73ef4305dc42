import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What most of a field's strings are, which decides how they compare.
enum TextKind: Sendable {
    case words
    /// Such as "4.50" and "-0.12".
    case numerals
    /// Such as "25/12/2026" and "Jan 3, 2027", whose order as text means nothing.
    case unorderedDates
    /// Such as "2027-01-03", which compare as text with others that are spelt alike.
    case yearFirstDates

    static let datesAdvice = """
        holds dates in a spelling that cannot be compared. Rewrite them year first, as in 2027-01-02. In a CSV file, \
        declaring the field a "timestamp" does that for dates in numbers, where no day and month could be swapped.
        """

    private static let months: [Bytes] =
        "january february march april may june july august september october november december".utf8.split(at: " ").map(
            Bytes.init)

    init(of text: ByteView) {
        if text.isNumeral {
            self = .numerals
        } else if let date = WrittenDate(text) {
            self = date.startsWithYear ? .yearFirstDates : .unorderedDates
        } else if Self.hasMonthAndYear(text) {
            self = .unorderedDates
        } else {
            self = .words
        }
    }

    /// Its first words are a day and a month's name, in either order, and a year. A weekday may come before them.
    private static func hasMonthAndYear(_ text: ByteView) -> Bool {
        guard text.count <= 40, text.contains(where: \.isDigit) else { return false }
        let all: [ByteView] = text.split { !$0.isAlphanumeric }
        return [all[...], all.dropFirst()].contains { words in
            guard words.count >= 3, words[words.startIndex + 2].count == 4, words[words.startIndex + 2].decimal != nil
            else { return false }
            let names: [ByteView] = words.prefix(2).filter { $0.first?.isDigit != true }
            return names.count == 1 && names[0].count >= 3
                && months.contains { $0.starts(with: names[0].map(\.lowercased)) }
        }
    }
}
