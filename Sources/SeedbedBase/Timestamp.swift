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

    package init?(_ text: ByteView) {
        let start = text.startIndex
        func number(at offset: Int, _ count: Int = 2, in range: ClosedRange<Int>) -> Int? {
            text[(start + offset)..<(start + offset + count)].decimal.flatMap { range.contains($0) ? $0 : nil }
        }
        guard text.count >= 20, text[start + 4] == "-", text[start + 7] == "-", text[start + 10].lowercased == "t",
            text[start + 13] == ":", text[start + 16] == ":",
            let year = number(at: 0, 4, in: 0...9999), let month = number(at: 5, in: 1...12),
            case let firstDay = Self.days(year, month),
            let day = number(at: 8, in: 1...(Self.days(year + month / 12, month % 12 + 1) - firstDay)),
            let hour = number(at: 11, in: 0...23), let minute = number(at: 14, in: 0...59),
            let second = number(at: 17, in: 0...60)
        else { return nil }
        seconds = (firstDay + day - 1) * 86400 + hour * 3600 + minute * 60 + second
        var zone = 19
        if text[start + zone] == "." {
            var digits: ByteView = text[(start + 20)...].prefix { $0.isDigit }
            guard !digits.isEmpty else { return nil }
            zone += digits.count + 1
            while digits.last == 0x30 { digits = digits.dropLast() }
            if !digits.isEmpty { fraction = Bytes(digits) }
        }
        if text.count != zone + 1 || text[start + zone].lowercased != "z" {
            guard text.count == zone + 6, case let sign = text[start + zone], sign == "+" || sign == "-",
                text[start + zone + 3] == ":", let hours = number(at: zone + 1, in: 0...23),
                let minutes = number(at: zone + 4, in: 0...59)
            else { return nil }
            seconds -= (hours * 3600 + minutes * 60) * (sign == "+" ? 1 : -1)
        }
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

    /// Days from 1970 to the first of a month. Years are counted from March, which puts the leap day last.
    private static func days(_ year: Int, _ month: Int) -> Int {
        let years = year + 400 - (month < 3 ? 1 : 0)
        return years * 365 + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 - 865_565
    }
}
