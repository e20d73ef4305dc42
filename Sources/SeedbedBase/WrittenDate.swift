/// A date in numbers, as people and spreadsheets write one: `2027-01-02`, `25/12/2026`, `2.1.2027 9:30 PM`.
package struct WrittenDate {
    /// Nil if it has only two digits.
    private let year: Int?
    /// The day and the month, in the order written.
    private let first, second: Int
    package let startsWithYear: Bool
    private let time: Bytes

    package init?(_ text: ByteView) {
        var rest: ByteView = text
        let one: ByteView = rest.takeDigits()
        guard let mark = rest.take(1).first, mark == "-" || mark == "/" || mark == "." else { return nil }
        let two: ByteView = rest.takeDigits()
        guard rest.take(1).first == mark else { return nil }
        let three: ByteView = rest.takeDigits()
        startsWithYear = one.count == 4
        let (yearText, firstText, secondText) = startsWithYear ? (one, two, three) : (three, one, two)
        // With dots and a short year, it could as well be the number of a version.
        guard yearText.count == 4 || yearText.count == 2 && mark == "/",
            let first = firstText.decimal, let second = secondText.decimal,
            (1...12).contains(min(first, second)), max(first, second) <= 31,
            rest.isEmpty || rest.first == " " || rest.first == "T" || rest.first == ","
        else { return nil }
        year = yearText.count == 4 ? yearText.decimal : nil
        self.first = first
        self.second = second
        time = rest.dropFirst().filter { $0 != " " }
    }

    /// Whether its day and its month could be swapped.
    package var isAmbiguous: Bool { !startsWithYear && first != second && max(first, second) <= 12 }

    /// In RFC 3339. With no time it is midnight, and with no zone it is in UTC. Nil if it is no certain instant.
    package var timestampText: String? {
        guard let year, !isAmbiguous, let clock = time.withView(Self.clock) else { return nil }
        let (month, day) = startsWithYear ? (first, second) : (min(first, second), max(first, second))
        let text = "\(Self.padded(year, to: 4))-\(Self.padded(month))-\(Self.padded(day))T\(clock)"
        return Bytes(text.utf8).withView(Timestamp.init) == nil ? nil : text
    }

    private static func clock(_ text: ByteView) -> String? {
        guard !text.isEmpty else { return "00:00:00Z" }
        var rest: ByteView = text
        guard var hour = rest.takeDigits().decimal, hour < 24, rest.take(1).first == ":" else { return nil }
        let minutes: ByteView = rest.takeDigits()
        let seconds: ByteView = rest.take(rest.prefix { $0 == ":" || $0 == "." || $0.isDigit }.count)
        if let half = ["am", "pm"].firstIndex(of: rest.prefix(2).text.lowercased()) {
            hour = hour % 12 + half * 12
            rest = rest.dropFirst(2)
        }
        var zone: String = rest.text
        if ["", "UTC", "GMT"].contains(zone) { zone = "Z" }
        // An offset may lack its colon or its minutes.
        if rest.dropFirst().decimal != nil {
            zone = "\(rest.prefix(3).text):\(rest.count == 3 ? "00" : rest.dropFirst(3).text)"
        }
        return "\(padded(hour)):\(minutes.text)\(seconds.isEmpty ? ":00" : seconds.text)\(zone)"
    }

    private static func padded(_ number: Int, to width: Int = 2) -> String {
        String(repeating: "0", count: max(0, width - String(number).count)) + String(number)
    }
}
