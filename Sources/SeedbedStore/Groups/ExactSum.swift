import SeedbedBase
import SeedbedJSON

/// Adds numbers as the decimals that they are written as. So 0.1 and 0.2 make 0.3, and the order of adding, which
/// depends on how the records were found, cannot change the result.
struct ExactSum {
    /// A number with up to 18 digits on each side of its point.
    struct Addend {
        var whole = 0
        /// In units of 10^-18.
        var fraction = 0

        /// Nil for any other number, and for what is not a number.
        @inline(__always) init?(_ text: ByteView) {
            var rest: ByteView = text.dropFirst(text.first == "-" ? 1 : 0)
            let wholeDigits: ByteView = rest.takeDigits()
            guard !wholeDigits.isEmpty, wholeDigits.count <= limbDigits else { return nil }
            for digit in wholeDigits { whole = whole &* 10 &+ Int(digit & 0xF) }
            if !rest.isEmpty {
                guard rest.take(1).first == "." else { return nil }
                let digits: ByteView = rest.takeDigits()
                guard rest.isEmpty, !digits.isEmpty, digits.count <= limbDigits else { return nil }
                for digit in digits { fraction = fraction &* 10 &+ Int(digit & 0xF) }
                fraction &*= powersOfTen[limbDigits - digits.count]
            }
            if text.first == "-" { (whole, fraction) = (-whole, -fraction) }
        }

        var decimalPlaces: Int { (0..<limbDigits).first { fraction % powersOfTen[limbDigits - $0] == 0 } ?? limbDigits }

        /// Multiplied by a power of ten that leaves no fraction. Nil if that overflows.
        func integer(scale: Int) -> Int? {
            Int(
                exactly: Int128(whole) * Int128(powersOfTen[scale]) + Int128(fraction / powersOfTen[limbDigits - scale])
            )
        }
    }

    /// The places of the digits that count. Lower ones are dropped.
    private static let places: Range<Int> = -360..<290

    /// How many numbers there were.
    var count = 0
    // The sum is in limbs of 18 digits, which carry only at the end. These are limbs 0 and -1, and any others.
    private var whole: Int128 = 0
    private var fraction: Int128 = 0
    private var otherLimbs: [Int: Int128] = [:]

    @inline(__always) private mutating func add(_ addend: Addend) {
        whole &+= Int128(addend.whole)
        fraction &+= Int128(addend.fraction)
        count &+= 1
    }

    /// Takes the sum of several numbers that were multiplied by a power of ten.
    mutating func add(_ sum: (total: Int128, count: Int), scale: Int) {
        let parts = scale == 0 ? (sum.total, 0) : sum.total.quotientAndRemainder(dividingBy: Int128(powersOfTen[scale]))
        whole &+= parts.0
        fraction &+= parts.1 * Int128(powersOfTen[limbDigits - scale])
        count &+= sum.count
    }

    /// Takes a JSON number or a decimal numeral.
    mutating func add(_ text: ByteView) throws {
        if let addend = Addend(text) { return add(addend) }
        let digits: ByteView = text.prefix { $0.lowercased != "e" }
        let exponentText: ByteView = text.dropFirst(digits.count + 1)
        let exponentSize: Int = min(
            exponentText.drop { !$0.isDigit }.decimal ?? (exponentText.isEmpty ? 0 : .max), 1 << 40)
        var place: Int = digits.prefix { $0 != "." }.count(where: \.isDigit)
        place += exponentText.first == "-" ? -exponentSize : exponentSize
        for digit in digits where digit.isDigit {
            place -= 1
            guard digit != "0", place >= Self.places.lowerBound else { continue }
            guard place < Self.places.upperBound else {
                throw Refusal(.badQuery, "\(text.prefix(40).text) is too large to add. Leave it out with a filter.")
            }
            let (limb, power) = (place - Self.places.lowerBound).quotientAndRemainder(dividingBy: limbDigits)
            let value = Int128(Int(digit & 0xF) * powersOfTen[power])
            otherLimbs[limb + Self.places.lowerBound / limbDigits, default: 0] += text.first == "-" ? -value : value
        }
        count += 1
    }

    /// In plain digits, with no more of them than it needs.
    var total: JSON {
        if fraction == 0, otherLimbs.isEmpty, let integer = Int(exactly: whole) { return JSON(integer) }
        let limbs: [Int: Int128] = otherLimbs.merging([0: whole, -1: fraction], uniquingKeysWith: +)
        let lowest: Int = limbs.keys.min() ?? 0
        // Two more take what is carried.
        let all: [Int128] = (lowest...((limbs.keys.max() ?? 0) + 2)).map { limbs[$0] ?? 0 }
        let positive: Bytes? = Self.digits(of: all)
        let digits: Bytes = positive ?? Self.digits(of: all.map(-)) ?? []
        let wholeDigits: ByteSlice = digits.dropLast(-lowest * limbDigits).drop { $0 == "0" }
        var text: Bytes = positive == nil ? [UInt8(ascii: "-")] : []
        text += wholeDigits.isEmpty ? [UInt8(ascii: "0")] : wholeDigits
        text.append(ascii: ".")
        text += digits.suffix(-lowest * limbDigits)
        while text.last == "0" { text.removeLast() }
        return JSON(trusting: text.dropLast(text.last == "." ? 1 : 0))
    }

    /// As near as a `Double` comes. Null if there were no numbers.
    var average: JSON {
        guard count > 0 else { return .null }
        // By long division, since rounding the sum first could put the mean above all the numbers.
        let sum: ByteSlice = total.bytes
        var remainder = 0
        let extraDigits: Bytes =
            (sum.contains(ascii: ".") ? [] : [UInt8(ascii: ".")]) + repeatElement(UInt8(ascii: "0"), count: 36)
        let quotient: Bytes = (sum + extraDigits).map { byte in
            guard byte.isDigit else { return byte }
            let parts = (remainder * 10 + Int(byte & 0xF)).quotientAndRemainder(dividingBy: count)
            remainder = parts.remainder
            return UInt8(ascii: "0") + UInt8(parts.quotient)
        }
        let text = "\(Double(quotient.text) ?? 0)"
        return JSON(trusting: ByteSlice(text.utf8.dropLast(text.hasSuffix(".0") ? 2 : 0)))
    }

    /// Of limbs that come lowest first. Nil if their sum is negative.
    private static func digits(of limbs: [Int128]) -> Bytes? {
        let base = Int128(powersOfTen[limbDigits])
        var carry: Int128 = 0
        var reversed: Bytes = []
        for limb in limbs {
            var (quotient, remainder) = (limb + carry).quotientAndRemainder(dividingBy: base)
            if remainder < 0 { (quotient, remainder) = (quotient - 1, remainder + base) }
            carry = quotient
            var rest = Int(remainder)
            for _ in 0..<limbDigits {
                reversed.append(UInt8(ascii: "0") + UInt8(rest % 10))
                rest /= 10
            }
        }
        return carry < 0 ? nil : reversed.reversed()
    }
}

private let limbDigits = 18
private let powersOfTen: [Int] = Array(sequence(first: 1) { $0 &* 10 }.prefix(limbDigits + 1))
