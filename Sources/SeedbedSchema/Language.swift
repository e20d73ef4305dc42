import CoreFoundation
import Foundation
import SeedbedBase

/// A language as a tag such as `pt-BR` names it, and its order of text.
package final class Language: Sendable, Equatable {
    private static let codes: Set<String> = Set(Locale.LanguageCode.isoLanguageCodes.map(\.identifier))

    /// Those whose order, or whose script, depends on the region.
    private static let withRegionalOrders: Set<String> = ["az", "fa", "fr", "pa", "sh", "sr", "uz", "yue", "zh"]

    /// In lower case, with hyphens.
    package let tag: Bytes
    /// Foundation's `compare` makes one of these for every call, which more than doubles its time. It never changes.
    nonisolated(unsafe) private let locale: CFLocale?

    /// Nil unless it has the form of a tag. Underscores do for hyphens.
    package init?(tag text: some Collection<UInt8>) {
        tag = text.map { $0 == "_" ? UInt8(ascii: "-") : $0.lowercased }
        let subtags: [ByteSlice] = tag.split(at: "-", keepingEmpty: true)
        guard tag.count <= 35, (2...3).contains(subtags[0].count), subtags[0].allSatisfy(\.isLetter),
            subtags.allSatisfy({ (1...8).contains($0.count) && $0.allSatisfy(\.isAlphanumeric) })
        else { return nil }
        locale = CFLocaleCreate(nil, CFLocaleCreateCanonicalLocaleIdentifierFromString(nil, Self.string(tag)))
    }

    package static func == (left: Language, right: Language) -> Bool { left.tag == right.tag }

    /// Whether text is the tag of a language that exists.
    static func exists(_ text: ByteView) -> Bool {
        let first: ByteView = text.prefix { $0 != "-" && $0 != "_" }
        return codes.contains(first.text.lowercased()) && text.dropFirst(first.count).count <= 12
    }

    /// The same without what has no bearing on the order, so that `de-AT` and `de-CH` share a column.
    package var forOrder: Language {
        let subtags: [ByteSlice] = tag.split(at: "-", keepingEmpty: true)
        let isPlainRegion: Bool = subtags.count == 2 && subtags[1].count < 4
        guard isPlainRegion, !Self.withRegionalOrders.contains(subtags[0].text) else { return self }
        return Language(tag: subtags[0]) ?? self
    }

    /// Negative, zero or positive. Only equal bytes give zero.
    package func compare(_ left: ByteView, _ right: ByteView) -> Int {
        let byBytes: Int = left.compare(right)
        guard byBytes != 0 else { return 0 }
        // Foundation skips what two strings begin with in common, even if that cuts a letter such as "å" or "ch" in two,
        // and then contradicts itself. So they get different first characters, which no order sees but as a tie-break.
        // Those are U+0080 and U+0081, since Foundation compares ASCII in pieces, and contradicts itself there too.
        let (lower, higher) = byBytes < 0 ? (left, right) : (right, left)
        guard let first = Self.string([0xC2, 0x80] + lower), let second = Self.string([0xC2, 0x81] + higher) else {
            return byBytes
        }
        let whole = CFRange(location: 0, length: CFStringGetLength(first))
        return CFStringCompareWithOptionsAndLocale(first, second, whole, [], locale) == .compareGreaterThan
            ? -byBytes : byBytes
    }

    /// It ends at any NUL.
    private static func string(_ utf8: Bytes) -> CFString? {
        CFStringCreateWithCString(nil, utf8 + [0], CFStringBuiltInEncodings.UTF8.rawValue)
    }

    /// How well text that is tagged so will do, of which the highest is best. Nil for another language. For `zh-Hant-TW`
    /// that very tag is best, then `zh-Hant`, then `zh`, and then any other `zh-`.
    @inline(__always) func fitness(of other: ByteView) -> Int? {
        var shared = 0
        for byte in other {
            guard shared < tag.count, tag[shared] == (byte == "_" ? UInt8(ascii: "-") : byte.lowercased) else { break }
            shared += 1
        }
        guard shared >= 2 else { return nil }
        if shared == other.count, shared == tag.count || tag[shared] == "-" { return shared }
        let primary: Int = tag.firstIndex { $0 == "-" } ?? tag.count
        let next: UInt8? = other.dropFirst(primary).first
        return shared >= primary && (next == "-" || next == "_") ? 0 : nil
    }
}
