import SeedbedBase

/// A JSON number's exact value. `Double` would take 9007199254740993 for its neighbour.
package struct Number: Comparable, Sendable {
    private var key: Bytes = []

    package init(_ number: JSONView) {
        key.reserveCapacity(24)
        Self.appendKey(of: number, to: &key)
    }

    package init(_ number: JSON) { self = number.withView(Number.init) }

    /// Whether it has no fraction and fits in 64 bits, however it is spelt.
    package var isInteger: Bool {
        guard key.count > 1 else { return true }
        let places = Int(key[0] == Self.negative ? ~key[1] : key[1]) - 128
        let digitCount: Int = key.count - 3
        return digitCount <= places && Self.integers.contains(self)
    }

    package static func < (left: Number, right: Number) -> Bool { left.key[...].compare(right.key[...]) < 0 }

    private static let integers: ClosedRange<Number> = Number(JSON(Int.min))...Number(JSON(Int.max))
    private static let negative: UInt8 = 0x20
    private static let zero: UInt8 = 0x21
    private static let positive: UInt8 = 0x22
    /// The first bytes that keys can have.
    package static let tags: ClosedRange<UInt8> = negative...positive

    /// Appends bytes that sort as numbers do and of which no key is a prefix of another: the sign, the place of the
    /// decimal point, the significant digits and a zero. Stores hold these, so the encoding is part of their format.
    package static func appendKey(of number: JSONView, to key: inout Bytes) {
        let start = key.count
        let isNegative = number.bytes.first == "-"
        key.append(isNegative ? negative : positive)
        // The place of the point goes here.
        key.append(0)
        let place: Int = appendDigits(of: number.bytes, to: &key)
        guard key.count > start + 2 else { return key.replaceSubrange(start..., with: [zero]) }
        while key.last == "0" { key.removeLast() }
        key.append(0)
        key[start + 1] = UInt8(clamping: place + 128)
        // A place that does not fit in that byte follows it in eight more.
        if !(-127..<127).contains(place) {
            var wide: Bytes = []
            wide.append(bigEndian: place + 1 << 61)
            key.insert(contentsOf: wide, at: start + 2)
        }
        if isNegative { for index in (start + 1)..<key.count { key[index] = ~key[index] } }
    }

    /// Appends the digits from the first that is not 0, and says how many come before the decimal point.
    private static func appendDigits(of text: ByteView, to key: inout Bytes) -> Int {
        if text.first != "0", text.allSatisfy({ $0.isDigit }) {
            key += text
            return text.count
        }
        var place = 0
        var isFraction = false
        var isSignificant = false
        for (index, byte) in zip(text.indices, text) {
            if byte.isDigit {
                isSignificant = isSignificant || byte != "0"
                if isSignificant { key.append(byte) }
                if isSignificant, !isFraction { place &+= 1 }
                if !isSignificant, isFraction { place &-= 1 }
            } else if byte == "." {
                isFraction = true
            } else if byte.lowercased == "e" {
                let exponent: ByteView = text[(index + 1)...]
                let size: Int = min(exponent.drop { !$0.isDigit }.decimal ?? .max, 1 << 60)
                return place + (exponent.first == "-" ? -size : size)
            }
        }
        return place
    }
}

extension JSONView {
    /// For numbers.
    package func isLess(than other: JSONView) -> Bool {
        guard let left = integer, let right = other.integer else { return Number(self) < Number(other) }
        return left < right
    }
}

extension ByteView {
    /// Whether it is spelt as JSON spells a number, with `point` as its decimal mark.
    @inlinable @inline(__always) package func isNumber(point: Unicode.Scalar = ".") -> Bool {
        var rest: ByteView = dropFirst(first == "-" ? 1 : 0)
        let whole: ByteView = rest.takeDigits()
        guard whole.count == 1 || whole.count > 1 && whole.first != "0" else { return false }
        if rest.first == point {
            rest = rest.dropFirst()
            guard !rest.takeDigits().isEmpty else { return false }
        }
        guard rest.first?.lowercased == "e" else { return rest.isEmpty }
        rest = rest.dropFirst()
        if rest.first == "+" || rest.first == "-" { rest = rest.dropFirst() }
        return !rest.takeDigits().isEmpty && rest.isEmpty
    }

    /// Whether it is a decimal numeral as people write one: it may have a plus sign and leading zeros, and no exponent.
    @inline(__always) package var isNumeral: Bool {
        var rest: ByteView = dropFirst(first == "-" || first == "+" ? 1 : 0)
        let whole: ByteView = rest.takeDigits()
        guard rest.first == "." else { return !whole.isEmpty && rest.isEmpty }
        rest = rest.dropFirst()
        return !rest.takeDigits().isEmpty && rest.isEmpty
    }
}
