import Foundation

/// Text is handled as UTF-8 bytes: `String` equates different spellings and joins CR LF into one character.
@usableFromInline package typealias Bytes = [UInt8]
@usableFromInline package typealias ByteSlice = ArraySlice<UInt8>

extension UInt8 {
    @inlinable package var isASCII: Bool { self < 0x80 }
    @inlinable package var isDigit: Bool { self &- UInt8(ascii: "0") < 10 }
    /// A to Z, in either case.
    @inlinable package var isLetter: Bool { lowercased &- UInt8(ascii: "a") < 26 }
    @inlinable package var isAlphanumeric: Bool { isDigit || isLetter }
    /// Below the space.
    @inlinable package var isControl: Bool { self < UInt8(ascii: " ") }
    /// Whether it goes on with a character of UTF-8 that an earlier byte began.
    @inlinable package var isContinuation: Bool { self & 0xC0 == 0x80 }
    /// In bytes, of the character of UTF-8 that it begins.
    @inlinable package var lengthOfCharacter: Int { self < 0xC0 ? 1 : self < 0xE0 ? 2 : self < 0xF0 ? 3 : 4 }
    /// Whether it is ASCII that a JSON string can hold with no escape.
    @inlinable package var isPlainInJSON: Bool { isASCII && !isEscapedInJSON }
    @inlinable package var isEscapedInJSON: Bool { isControl || self == "\"" || self == "\\" }

    /// Only A to Z change.
    @inlinable package var lowercased: UInt8 { self &- UInt8(ascii: "A") < 26 ? self | 0x20 : self }

    @inlinable package var hexValue: UInt8? {
        if isDigit { return self - UInt8(ascii: "0") }
        let letter: UInt8 = lowercased &- UInt8(ascii: "a")
        return letter < 6 ? letter + 10 : nil
    }

    /// For a value below 16, in lower case.
    @inlinable var hexDigit: UInt8 { self < 10 ? UInt8(ascii: "0") &+ self : UInt8(ascii: "a") &+ self &- 10 }

    /// Lets `switch byte` and `byte == "{"` use ASCII literals.
    @inlinable package static func ~= (pattern: Unicode.Scalar, byte: UInt8) -> Bool { pattern.value == byte }
    @inlinable package static func == (byte: UInt8, ascii: Unicode.Scalar) -> Bool { ascii.value == byte }
    @inlinable package static func != (byte: UInt8, ascii: Unicode.Scalar) -> Bool { ascii.value != byte }
}

extension UInt8? {
    @inlinable package static func == (byte: UInt8?, ascii: Unicode.Scalar) -> Bool { byte == UInt8(ascii: ascii) }
    @inlinable package static func != (byte: UInt8?, ascii: Unicode.Scalar) -> Bool { byte != UInt8(ascii: ascii) }
}

extension Int {
    /// Lends it as decimal text.
    @inlinable @inline(__always) package func withDigits(_ body: (ByteView) -> Void) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 20) { text in
            var rest: UInt = magnitude
            var start: Int = text.count
            repeat {
                start &-= 1
                text[start] = UInt8(ascii: "0") &+ UInt8(truncatingIfNeeded: rest % 10)
                rest /= 10
            } while rest > 0
            if self < 0 {
                start &-= 1
                text[start] = UInt8(ascii: "-")
            }
            body(ByteView(UnsafeRawBufferPointer(text)).dropFirst(start))
        }
    }
}

extension Bytes {
    @inlinable package mutating func append(ascii: Unicode.Scalar) { append(UInt8(ascii: ascii)) }

    @inlinable package mutating func append(decimal number: Int) {
        number.withDigits { self += $0 }
    }

    /// Appends eight bytes that sort as the non-negative `number` does.
    package mutating func append(bigEndian number: Int) {
        Swift.withUnsafeBytes(of: number.bigEndian) { self += ByteView($0) }
    }

    /// Decodes unpadded base64url (RFC 4648 §5), refusing every spelling but the one that `base64URL` writes.
    package init?(base64URL text: ByteSlice) {
        let standard: Bytes = text.replacing(ascii: "-", with: "+").replacing(ascii: "_", with: "/")
        let padding = Bytes(repeating: UInt8(ascii: "="), count: (4 - text.count % 4) % 4)
        guard let data = Data(base64Encoded: Data(standard + padding)) else { return nil }
        self.init(data)
        guard base64URL.utf8.elementsEqual(text) else { return nil }
    }

    package var base64URL: String {
        let unpadded: Data = Data(self).base64EncodedData().prefix { $0 != "=" }
        return unpadded.replacing(ascii: "+", with: "-").replacing(ascii: "/", with: "_").text
    }
}

extension Collection<UInt8> {
    /// For messages and for text already known to be UTF-8: anything else is repaired.
    @inlinable package var text: String { String(decoding: self, as: UTF8.self) }

    @inlinable package var hex: String { hexBytes.text }

    @inlinable package var hexBytes: Bytes {
        Bytes(unsafeUninitializedCapacity: count * 2) { digits, filled in
            for byte in self {
                digits[filled] = (byte >> 4).hexDigit
                digits[filled + 1] = (byte & 0xF).hexDigit
                filled += 2
            }
        }
    }

    /// The value of a run of ASCII digits; nil if there is anything else, or it overflows.
    @inlinable package var decimal: Int? {
        var number = 0
        for byte in self {
            guard byte.isDigit else { return nil }
            let (shifted, tooLong) = number.multipliedReportingOverflow(by: 10)
            let (sum, tooHigh) = shifted.addingReportingOverflow(Int(byte - UInt8(ascii: "0")))
            if tooLong || tooHigh { return nil }
            number = sum
        }
        return isEmpty ? nil : number
    }

    @inlinable package func contains(ascii: Unicode.Scalar) -> Bool { contains(UInt8(ascii: ascii)) }

    package func replacing(ascii old: Unicode.Scalar, with new: Unicode.Scalar) -> Bytes {
        map { $0 == old ? UInt8(ascii: new) : $0 }
    }

    package func split(at separator: Unicode.Scalar, keepingEmpty: Bool = false) -> [SubSequence] {
        split(separator: UInt8(ascii: separator), omittingEmptySubsequences: !keepingEmpty)
    }

    /// The number in the first eight bytes.
    @inlinable package var bigEndian: Int { prefix(8).reduce(0) { $0 << 8 | Int($1) } }
}

/// Bytes as a dictionary key, hashed in one step where an array hashes each element.
package struct ByteKey: Hashable, Sendable {
    package let bytes: ByteSlice

    package init(_ bytes: ByteSlice) { self.bytes = bytes }

    package func hash(into hasher: inout Hasher) { bytes.withUnsafeBytes { hasher.combine(bytes: $0) } }
    package static func == (left: Self, right: Self) -> Bool { left.bytes.compare(right.bytes) == 0 }
}
