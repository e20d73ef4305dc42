import Foundation
import SeedbedBase
import SeedbedJSON
import Synchronization

/// What Unicode does not take apart, though people type it without the stroke or the curl.
private let plainForms: [Unicode.Scalar: Unicode.Scalar] = ["ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'"]

private func foldedByFoundation(_ text: String) -> Bytes {
    let folded: String = text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
    return folded.unicodeScalars.flatMap { ($0.isASCII ? $0 : plainForms[$0] ?? $0).utf8 }
}

/// The folded forms of the characters below U+10000, each asked of Foundation once, since that takes a microsecond.
private enum Forms {
    /// For a mark, which folds with the character before it, and for a form that does not fit.
    private static let irregular: UInt32 = .max

    /// Up to three bytes above their count; 0 until it is known.
    nonisolated(unsafe) private static let known = calloc(1 << 16, 4)?.bindMemory(
        to: Atomic<UInt32>.self, capacity: 1 << 16)

    /// False if it cannot be folded by itself.
    static func append(_ code: UInt16, to bytes: inout Bytes) -> Bool {
        guard let known else { return false }
        var form: UInt32 = known[Int(code)].load(ordering: .relaxed)
        if form == 0 {
            form = Unicode.Scalar(code).map(Self.form) ?? irregular
            known[Int(code)].store(form, ordering: .relaxed)
        }
        guard form != irregular else { return false }
        for place in 1...(form & 3) { bytes.append(UInt8(truncatingIfNeeded: form >> (8 * place))) }
        return true
    }

    private static func form(of scalar: Unicode.Scalar) -> UInt32 {
        let folded: Bytes = foldedByFoundation(String(scalar))
        guard (1...3).contains(folded.count), !scalar.properties.isGraphemeExtend,
            foldedByFoundation("a\(scalar)") == [0x61] + folded
        else { return irregular }
        return folded.reversed().reduce(0) { $0 << 8 | UInt32($1) } << 8 | UInt32(folded.count)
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
        guard !appendIfRegular(folding: text) else { return }
        removeLast(count - start)
        self += foldedByFoundation(text.text)
    }

    /// False, with any part of it appended, unless each character folds by itself.
    fileprivate mutating func appendIfRegular(folding text: ByteView) -> Bool {
        let start: Int = count
        var rest: ByteView = text
        while true {
            self += rest.take(
                rest.end(from: rest.startIndex, marks: { $0.marksBeyondASCII }) { $0 < 0x80 } - rest.startIndex)
            guard let lead = rest.first else { break }
            let tail: ByteView = rest.take(lead < 0xE0 ? 2 : 3).dropFirst()
            let code = tail.reduce(UInt16(lead & (lead < 0xE0 ? 0x1F : 0x0F))) { $0 << 6 | UInt16($1 & 0x3F) }
            guard lead < 0xF0, Forms.append(code, to: &self) else { return false }
        }
        withUnsafeMutableBytes { bytes in
            var index: Int = start
            while let word = ByteView(UnsafeRawBufferPointer(bytes)).word(at: index) {
                // The sums carry into a byte's highest bit from "A" on, and from just after "Z" on.
                let low: UInt64 = word & 0x7F7F_7F7F_7F7F_7F7F
                let capitals: UInt64 = (low + 0x3F3F_3F3F_3F3F_3F3F) & ~(low + 0x2525_2525_2525_2525) & ~word
                bytes.storeBytes(
                    of: (word | capitals.marksBeyondASCII >> 2).littleEndian, toByteOffset: index, as: UInt64.self)
                index += 8
            }
            for index in index..<bytes.count { bytes[index] = bytes[index].lowercased }
        }
        return true
    }
}

extension JSONView {
    /// False if no string in it can hold this folded text, which must need no escape in JSON. One look at the whole of
    /// a value's text rules most out.
    package func mayHold(folded: ByteView, scratch: inout Bytes) -> Bool {
        scratch.removeAll(keepingCapacity: true)
        return !scratch.appendIfRegular(folding: bytes) || scratch.withView { $0.holds(folded) }
    }
}
