import Foundation

/// An instant, read from RFC 3339 text. Foundation's parsers take impossible dates, and are too slow for every row.
package struct Timestamp: Sendable {
    /// Since 1970.
    package var seconds: Int
    /// The digits after the point, without trailing zeros.
    package var fraction: Bytes = []

    /// The years 0000 to 9999, which is all that RFC 3339 can write.
    package static let range: Range<Int> = -62_167_219_200..<253_402_300_800

    package static var now: Timestamp { Timestamp(seconds: time(nil)) }

    package init(seconds: Int) { self.seconds = seconds }

    /// From text like `2027-01-02T09:30:00.25+01:00`.
    package init?(_ whole: ByteView) {
        let text: ByteView = whole.rebased
        guard text.count >= 20, text[4] == "-", text[7] == "-", text[10].lowercased == "t", text[13] == ":",
            text[16] == ":",
            let year = text[0..<4].decimal, let month = text.twoDigits(at: 5, in: 1...12),
            let day = text.twoDigits(at: 8, in: 1...Self.length(ofMonth: month, in: year)),
            let hour = text.twoDigits(at: 11, in: 0...23), let minute = text.twoDigits(at: 14, in: 0...59),
            let second = text.twoDigits(at: 17, in: 0...60)
        else { return nil }

        var rest: ByteView = text.dropFirst(19)
        if rest.first == "." {
            var digits: ByteView = rest.dropFirst().prefix { $0.isDigit }
            guard !digits.isEmpty else { return nil }
            rest = rest.dropFirst(1 + digits.count)
            while digits.last == "0" { digits = digits.dropLast() }
            if !digits.isEmpty { fraction = Bytes(digits) }
        }
        guard let offset = Self.offsetInSeconds(rest.rebased) else { return nil }

        let days: Int = Self.days(toMonth: month, in: year) + day - 1
        seconds = days * 86400 + hour * 3600 + minute * 60 + second - offset
        guard Self.range.contains(seconds) else { return nil }
    }

    /// As in `2027-01-02T09:30:00Z`: Swift's `.iso8601` decoding takes no fraction.
    package var text: String {
        var instant = time_t(seconds)
        var parts = tm()
        gmtime_r(&instant, &parts)
        var text = Bytes(repeating: 0, count: 32)
        let count = withVaList([
            parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
        ]) {
            vsnprintf(&text, 32, "%04d-%02d-%02dT%02d:%02d:%02dZ", $0)
        }
        return text.prefix(Int(clamping: count.magnitude)).text
    }

    /// From `Z`, or the like of `+01:00`.
    private static func offsetInSeconds(_ text: ByteView) -> Int? {
        if text.count == 1, text[0].lowercased == "z" { return 0 }
        guard text.count == 6, text[0] == "+" || text[0] == "-", text[3] == ":",
            let hours = text.twoDigits(at: 1, in: 0...23), let minutes = text.twoDigits(at: 4, in: 0...59)
        else { return nil }
        return (hours * 3600 + minutes * 60) * (text[0] == "+" ? 1 : -1)
    }

    private static func length(ofMonth month: Int, in year: Int) -> Int {
        month == 12 ? 31 : days(toMonth: month + 1, in: year) - days(toMonth: month, in: year)
    }

    /// Days from 1970 to the first of a month.
    private static func days(toMonth month: Int, in year: Int) -> Int {
        // Years are counted from March, which puts the leap day last, and from the year -400, so that none is negative.
        let years: Int = year + 400 - (month < 3 ? 1 : 0)
        let leapDays: Int = years / 4 - years / 100 + years / 400
        let monthsSinceMarch: Int = (month + 9) % 12
        // From March on, each five months have 153 days.
        let daysSinceMarch: Int = (153 * monthsSinceMarch + 2) / 5
        let daysTo1970 = 865_565
        return years * 365 + leapDays + daysSinceMarch - daysTo1970
    }
}

extension ByteView {
    fileprivate func twoDigits(at index: Int, in range: ClosedRange<Int>) -> Int? {
        guard let number = self[index..<(index + 2)].decimal, range.contains(number) else { return nil }
        return number
    }
}
