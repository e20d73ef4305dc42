import CSeedbedSystem
import Foundation
import SeedbedBase
import SeedbedJSON

/// What Unicode does not take apart, though people type it without the stroke or the curl.
private let plainForms: [Unicode.Scalar: Unicode.Scalar] = ["ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'"]

/// The folded forms of the two-byte characters below the combining marks, which fold alike wherever they stand.
/// Asking Foundation takes a microsecond for each string.
private let latinForms: [Bytes] = (0x80..<0x300).compactMap(Unicode.Scalar.init).map { foldedByFoundation(String($0)) }

private func foldedByFoundation(_ text: String) -> Bytes {
    let folded: String = text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
    return folded.unicodeScalars.flatMap { ($0.isASCII ? $0 : plainForms[$0] ?? $0).utf8 }
}

extension Bytes {
    package init(folding text: ByteSlice) {
        self = []
        text.withView { append(folding: $0) }
    }

    /// Appends UTF-8 text without its case and accents.
    package mutating func append(folding text: ByteView) {
        let start = count
        self += text
        guard !lowercaseASCII(from: start) else { return }
        removeLast(count - start)
        guard text.allSatisfy({ $0 < 0xCC }) else {
            self += foldedByFoundation(text.text)
            return
        }
        var rest = text.makeIterator()
        while let byte = rest.next() {
            if byte < 0xC2 {
                append(byte.lowercased)
            } else {
                self += latinForms[Int(byte - 0xC2) << 6 | Int((rest.next() ?? 0) & 0x3F)]
            }
        }
    }

    /// Says whether there was only ASCII, for which this is all that folding does.
    fileprivate mutating func lowercaseASCII(from start: Int) -> Bool {
        withUnsafeMutableBytes { bytes in
            var (bits, index) = (SIMD16<UInt8>.zero, start)
            // The last block overlaps the one before it.
            while bytes.count - start >= 16, index < bytes.count {
                index = Swift.min(index, bytes.count - 16)
                let block = bytes.loadUnaligned(fromByteOffset: index, as: SIMD16<UInt8>.self)
                let lowered = block.replacing(with: block | 0x20, where: block &- 0x41 .< 26)
                bytes.storeBytes(of: lowered, toByteOffset: index, as: SIMD16<UInt8>.self)
                (bits, index) = (bits | block, index + 16)
            }
            var high: UInt8 = bits.max()
            for index in index..<bytes.count { (high, bytes[index]) = (high | bytes[index], bytes[index].lowercased) }
            return high < 0x80
        }
    }
}

extension JSONView {
    /// False if no string in it can hold this folded text. Most values are ASCII without escapes, and one look at the
    /// whole of their text rules them out.
    package func mayHold(folded: ByteView, scratch: inout Bytes) -> Bool {
        guard bytes.find("\\") == nil else { return true }
        scratch.removeAll(keepingCapacity: true)
        scratch += bytes
        return !scratch.lowercaseASCII(from: 0) || scratch.withView { $0.holds(folded) }
    }
}
