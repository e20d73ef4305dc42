import Foundation
import SeedbedBase
import SeedbedJSON

// Folding takes the case and the accents off text, so that it can be compared without them.

/// The folded forms of the characters below U+10000. Each is asked of Foundation once, since that takes a microsecond.
private enum FoldedForms {
    /// What Unicode does not take apart, though people type it without the stroke or the curl.
    private static let plainForms: [Unicode.Scalar: Unicode.Scalar] = [
        "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'",
    ]

    /// A form is up to three bytes of UTF-8, above a lowest byte that holds their count. 0 is one not yet known.
    private static let forms = AtomicTable(count: 1 << 16)
    /// In place of a form: for a mark, which folds with the character before it, and for a form that does not fit.
    private static let irregular: UInt32 = .max

    static func byFoundation(_ text: String) -> Bytes {
        let folded: String = text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
        return folded.unicodeScalars.flatMap { ($0.isASCII ? $0 : plainForms[$0] ?? $0).utf8 }
    }

    /// Appends a character's form. False if it cannot be folded by itself.
    static func append(_ code: UInt16, to bytes: inout Bytes) -> Bool {
        var form: UInt32 = forms[Int(code)]
        if form == 0 {
            form = Unicode.Scalar(code).map(Self.form) ?? irregular
            forms[Int(code)] = form
        }
        guard form != irregular else { return false }
        let count: UInt32 = form & 0xFF
        for place in 1...count { bytes.append(UInt8(truncatingIfNeeded: form >> (8 * place))) }
        return true
    }

    private static func form(of scalar: Unicode.Scalar) -> UInt32 {
        let folded: Bytes = byFoundation(String(scalar))
        let foldsAlone: Bool = !scalar.properties.isGraphemeExtend && byFoundation("a\(scalar)") == "a".utf8 + folded
        guard foldsAlone, (1...3).contains(folded.count) else { return irregular }
        let text: UInt32 = folded.reversed().reduce(0) { $0 << 8 | UInt32($1) }
        return text << 8 | UInt32(folded.count)
    }
}

extension Bytes {
    package init(folding text: ByteSlice) {
        self = []
        text.withView { append(folding: $0) }
    }

    /// Appends UTF-8 text without its case and accents.
    package mutating func append(folding text: ByteView) {
        let start: Int = count
        guard !appendByCharacter(folding: text) else { return }
        removeLast(count - start)
        self += FoldedForms.byFoundation(text.text)
    }

    /// False, with some part of the text appended, if it has a character that does not fold by itself.
    fileprivate mutating func appendByCharacter(folding text: ByteView) -> Bool {
        let start: Int = count
        var rest: ByteView = text
        while true {
            let endOfASCII: Int = rest.end(from: rest.startIndex, marks: { $0.marksBeyondASCII }, while: { $0.isASCII })
            self += rest.take(endOfASCII - rest.startIndex)
            guard !rest.isEmpty else { break }
            guard let code = rest.takeCharacter(), FoldedForms.append(code, to: &self) else { return false }
        }
        lowercaseASCII(from: start)
        return true
    }
}

extension ByteView {
    /// Removes the UTF-8 character of two or three bytes that it starts with, and gives its code. Nil for a longer one.
    @inline(__always) fileprivate mutating func takeCharacter() -> UInt16? {
        guard let lead = first, lead < 0xF0 else { return nil }
        let hasTwoBytes: Bool = lead < 0xE0
        var code = UInt16(lead & (hasTwoBytes ? 0x1F : 0x0F))
        for byte in take(hasTwoBytes ? 2 : 3).dropFirst() { code = code << 6 | UInt16(byte & 0x3F) }
        return code
    }
}

extension JSONView {
    /// False if no string in it can hold this folded text, which must need no escape in JSON. One look at the whole of
    /// a value's text rules most out.
    package func mayHold(folded: ByteView, scratch: inout Bytes) -> Bool {
        scratch.removeAll(keepingCapacity: true)
        guard scratch.appendByCharacter(folding: bytes) else { return true }
        return scratch.withView { $0.holds(folded) }
    }
}
