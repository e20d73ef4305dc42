import SeedbedBase

/// A class of bytes from HTTP's grammar, tested without a branch for each member.
struct ByteSet {
    /// A bit for each byte below 64, and for each from 64 to 127.
    private var low: UInt64 = 0
    private var high: UInt64 = 0

    /// Letters, digits and `marks`.
    init(alphanumericAnd marks: String) {
        for byte in 0..<UInt8(0x80) where byte.isAlphanumeric || marks.utf8.contains(byte) {
            if byte < 64 { low |= 1 << UInt64(byte) } else { high |= 1 << UInt64(byte - 64) }
        }
    }

    @inline(__always) func contains(_ byte: UInt8) -> Bool {
        // This shift takes its count modulo 64.
        byte.isASCII && ((byte < 64 ? low : high) &>> UInt64(byte)) & 1 == 1
    }

    static let token: ByteSet = ByteSet(alphanumericAnd: "!#$%&'*+-.^_`|~")
    static let unreserved: ByteSet = ByteSet(alphanumericAnd: "-._~")
    /// RFC 3986 §3.4, less the semicolon, at which some clients cut a `Link` header.
    static let query: ByteSet = ByteSet(alphanumericAnd: "-._~!$'()*+,=:@/?%")
    static let hostName: ByteSet = ByteSet(alphanumericAnd: "-._~!$&'()*+,;=%")
    static let address: ByteSet = ByteSet(alphanumericAnd: "-._~%:")
}

extension UInt8 {
    var isBlank: Bool { self == " " || self == "\t" }
    /// Whether a header's value may hold it (RFC 9110 §5.5).
    var isFieldText: Bool { isControl ? self == "\t" : self != "\u{7F}" }
}

extension ByteView {
    @inline(__always) func has(_ byte: Unicode.Scalar, at index: Int) -> Bool {
        index < endIndex && self[index] == byte
    }

    @inline(__always) func has(text: StaticString, at start: Int) -> Bool {
        dropFirst(start - startIndex).prefix(text.utf8CodeUnitCount) == ByteView(text)
    }

    /// Where the next line starts, if a line ends at `index`.
    @inline(__always) func startOfNextLine(ifLineEndsAt index: Int) -> Int? {
        let feed: Int = has("\r", at: index) ? index + 1 : index
        return has("\n", at: feed) ? feed + 1 : nil
    }

    /// Visits the items of a comma-separated list, each as its name and the rest.
    @inline(__always) func forEachItem(_ visit: (_ name: ByteView, _ rest: ByteView) -> Void) {
        var index: Int = startIndex
        while index < endIndex {
            let start: Int = end(from: index) { $0.isBlank }
            let middle: Int = end(from: start) { $0 != "," && $0 != ";" && !$0.isBlank }
            index = end(from: middle) { $0 != "," } + 1
            visit(self[start..<middle], self[middle..<(index - 1)])
        }
    }
}

extension RandomAccessCollection<UInt8> {
    /// Whether it spells the lower-case `word`, in either case.
    @inline(__always) func spells(_ word: StaticString) -> Bool {
        count == word.utf8CodeUnitCount && zip(self, ByteView(word)).allSatisfy { $0.lowercased == $1 }
    }
}

extension ByteSlice {
    var trimmed: ByteSlice {
        var rest: ByteSlice = drop(while: \.isBlank)
        while rest.last?.isBlank == true { rest = rest.dropLast() }
        return rest
    }

    /// What comes before the first `separator`, and what after.
    func cut(at separator: Unicode.Scalar) -> (before: ByteSlice, after: ByteSlice) {
        let index: Int = find(separator, from: startIndex) ?? endIndex
        return (self[..<index], self[Swift.min(index + 1, endIndex)...])
    }

    func find(_ byte: Unicode.Scalar, from start: Int) -> Int? { withView { $0[start...].find(byte) } }
}
