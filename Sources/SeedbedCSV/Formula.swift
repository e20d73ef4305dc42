import SeedbedBase

/// Text that a spreadsheet would run is written with an apostrophe before it, which reading takes off again.
enum Formula {
    private static let fullWidthSigns: [Bytes] = ["＝", "＋", "－", "＠"].map { Bytes($0.utf8) }

    /// Text that already has apostrophes before such a start gets one more, so that reading can always take one off.
    @inline(__always) static func needsGuard(_ text: ByteView) -> Bool {
        guard let first = text.first, !first.isAlphanumeric else { return false }
        return startsFormula(text.drop { $0 == "'" }.drop { $0 == " " })
    }

    @inline(__always) static func unguarded(_ text: ByteView) -> ByteView {
        text.first == "'" && needsGuard(text) ? text.dropFirst() : text
    }

    private static func startsFormula(_ text: ByteView) -> Bool {
        switch text.first ?? 0 {
        case "=", "+", "-", "@", "\t", "\r", "\n": true
        default: fullWidthSigns.contains { text.starts(with: $0) }
        }
    }
}
