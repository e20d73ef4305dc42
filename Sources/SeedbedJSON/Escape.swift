import SeedbedBase

/// The one spelling that strings are held in: only what JSON demands is escaped, by the shortest escape.
enum Escape {
    private static let letters = Bytes(#""\bfnrt/"#.utf8)
    private static let meanings: Bytes = [0x22, 0x5C, 0x08, 0x0C, 0x0A, 0x0D, 0x09, 0x2F]

    static func meaning(of letter: UInt8) -> UInt8? { letters.firstIndex(of: letter).map { meanings[$0] } }

    static func append(_ byte: UInt8, to text: inout Bytes) {
        if byte >= 0x20 && byte != "\"" && byte != "\\" {
            text.append(byte)
        } else if let index = meanings.firstIndex(of: byte) {
            text.append(ascii: "\\")
            text.append(letters[index])
        } else {
            text += "\\u00\([byte].hex)".utf8
        }
    }

    static func undo(_ text: ByteView) -> Bytes {
        var result: Bytes = []
        result.reserveCapacity(text.count)
        var rest = text.makeIterator()
        while let byte = rest.next() {
            guard byte == "\\", let letter = rest.next() else {
                result.append(byte)
                continue
            }
            result.append(
                meaning(of: letter) ?? (0..<4).reduce(0) { sum, _ in sum << 4 | (rest.next()?.hexValue ?? 0) })
        }
        return result
    }
}
