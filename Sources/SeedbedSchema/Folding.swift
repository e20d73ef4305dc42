import Foundation
import SeedbedBase
import SeedbedJSON

/// Takes off text what a search should not depend on: case, accents, vowel marks, width, ligatures, and the choice
/// between hiragana and katakana.
///
/// Characters from after Unicode 15 are left as they are. Unicode never changes how it decomposes or case-folds the
/// others, so a stored key stays right with any later tables.
package enum Folding {
    /// Raise it with any change to the result. Stores then make their keys anew.
    package static let version = 2

    private static let lastUnicodeVersion = 15

    /// Accents; Cyrillic, Hebrew and Arabic marks; the tatweel; and what is invisible.
    private static let dropped: [ClosedRange<UInt32>] = [
        0xAD...0xAD, 0x300...0x36F, 0x483...0x489, 0x591...0x5BD, 0x5BF...0x5BF, 0x5C1...0x5C2, 0x5C4...0x5C5,
        0x5C7...0x5C7,
        0x610...0x61A, 0x640...0x640, 0x64B...0x65F, 0x670...0x670, 0x6D6...0x6DC, 0x6DF...0x6E8, 0x6EA...0x6ED,
        0x8D3...0x8FF, 0x1AB0...0x1AFF, 0x1DC0...0x1DFF, 0x200B...0x200F, 0x20D0...0x20FF, 0xFE00...0xFE0F,
        0xFE20...0xFE2F,
    ]
    /// What Unicode does not take apart, though people type it more plainly. The Arabic ones are the forms of alef, and
    /// the yeh and kaf of a Persian keyboard.
    private static let plainForms: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'", "œ": "oe", "æ": "ae",
        "\u{671}": "\u{627}", "\u{672}": "\u{627}", "\u{673}": "\u{627}",
        "\u{649}": "\u{64A}", "\u{6CC}": "\u{64A}", "\u{6A9}": "\u{643}",
    ]
    private static let katakana: ClosedRange<UInt32> = 0x30A1...0x30F6
    private static let distanceToHiragana: UInt32 = 0x60

    /// The forms of the characters below U+10000, since asking Foundation takes microseconds. A form is up to three bytes
    /// of UTF-8, above a lowest byte that holds their count plus one. 0 is one that is not known, or does not fit.
    private static let knownForms = AtomicTable(count: 1 << 16)

    /// Whether it makes one letter with the character before it: a vowel or a final of Hangul, or a kana's voicing mark.
    @inline(__always) fileprivate static func joinsPrevious(_ code: UInt32) -> Bool {
        (0x1160...0x11FF).contains(code) || (0x3099...0x309A).contains(code) || (0xFF9E...0xFF9F).contains(code)
    }

    @inline(__always) fileprivate static func append(_ scalar: Unicode.Scalar, to bytes: inout Bytes) {
        let known: UInt32 = knownForms[Int(scalar.value)]
        guard known != 0 else {
            bytes += learnForm(of: scalar)
            return
        }
        for place in 1..<(known & 0xFF) { bytes.append(UInt8(truncatingIfNeeded: known >> (8 * place))) }
    }

    private static func learnForm(of scalar: Unicode.Scalar) -> Bytes {
        let form: Bytes = form(of: scalar)
        guard form.count <= 3 else { return form }
        let text: UInt32 = form.reversed().reduce(0) { $0 << 8 | UInt32($1) }
        knownForms[Int(scalar.value)] = text << 8 | UInt32(form.count + 1)
        return form
    }

    private static func form(of scalar: Unicode.Scalar) -> Bytes {
        let isPlain: Bool = scalar.value > 0xFFFF && !scalar.properties.changesWhenNFKCCaseFolded
        guard !isPlain, let age = scalar.properties.age, age.major <= lastUnicodeVersion else {
            return Bytes(scalar.utf8)
        }
        let decomposed: String = String(scalar).decomposedStringWithCompatibilityMapping
        let staysWhole: Bool = decomposed.unicodeScalars.contains { joinsPrevious($0.value) }
        let folded: String = (staysWhole ? decomposed.precomposedStringWithCanonicalMapping : decomposed)
            .folding(options: .caseInsensitive, locale: nil)
        return folded.unicodeScalars.flatMap { part -> Bytes in
            if dropped.contains(where: { $0.contains(part.value) }) { return [] }
            let hiragana = katakana.contains(part.value) ? Unicode.Scalar(part.value - distanceToHiragana) : nil
            return Bytes((plainForms[part] ?? String(hiragana ?? part)).utf8)
        }
    }
}

extension Bytes {
    package init(folding text: ByteSlice) {
        self = []
        text.withView { append(folding: $0) }
    }

    /// Appends UTF-8 text as `Folding` leaves it.
    package mutating func append(folding text: ByteView) {
        let start: Int = count
        guard appendByCharacter(folding: text) else { return }
        let composed: String = self[start...].text.precomposedStringWithCanonicalMapping
        replaceSubrange(start..., with: composed.utf8)
    }

    /// Says whether some of the characters are still to be joined to the ones before them.
    fileprivate mutating func appendByCharacter(folding text: ByteView) -> Bool {
        let start: Int = count
        var rest: ByteView = text
        var needsJoining = false
        while true {
            let endOfASCII: Int = rest.end(from: rest.startIndex, marks: { $0.marksBeyondASCII }, while: { $0.isASCII })
            self += rest.take(endOfASCII - rest.startIndex)
            guard let scalar = rest.takeScalar() else { break }
            Folding.append(scalar, to: &self)
            needsJoining = needsJoining || Folding.joinsPrevious(scalar.value)
        }
        lowercaseASCII(from: start)
        return needsJoining
    }
}

extension JSONView {
    /// False if no string in it can hold this folded text, which must need no escape in JSON. One look at the whole of
    /// a value's text rules most out.
    package func mayHold(folded: ByteView, scratch: inout Bytes) -> Bool {
        scratch.removeAll(keepingCapacity: true)
        return scratch.appendByCharacter(folding: bytes) || scratch.withView { $0.holds(folded) }
    }
}
