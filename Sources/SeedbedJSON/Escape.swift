import SeedbedBase

/// The one spelling that strings are held in: only what JSON demands is escaped, by the shortest escape.
enum Escape {
    private static let letters = Bytes(#""\bfnrt/"#.utf8)
    private static let meanings = Bytes("\"\\\u{8}\u{C}\n\r\t/".utf8)

    static func meaning(of letter: UInt8) -> UInt8? { letters.firstIndex(of: letter).map { meanings[$0] } }

    static func append(_ byte: UInt8, to text: inout Bytes) {
        if !byte.isControl && byte != "\"" && byte != "\\" {
            text.append(byte)
        } else if let index = meanings.firstIndex(of: byte) {
            text.append(ascii: "\\")
            text.append(letters[index])
        } else {
            text += "\\u00\([byte].hex)".utf8
        }
    }

    /// The text that the inside of a JSON string stands for.
    static func undo(_ text: ByteView) -> Bytes {
        var result: Bytes = []
        result.reserveCapacity(text.count)
        var rest = text.makeIterator()
        while let byte = rest.next() {
            guard byte == "\\", let letter = rest.next() else {
                result.append(byte)
                continue
            }
            if let byte = meaning(of: letter) {
                result.append(byte)
            } else {
                // Only control characters are written with \u, so the four digits make one byte.
                var byte: UInt8 = 0
                for _ in 0..<4 { byte = byte << 4 | (rest.next()?.hexValue ?? 0) }
                result.append(byte)
            }
        }
        return result
    }
}
