import SeedbedBase

extension JSONReader {
    @inline(__always) mutating func passWord(_ word: StaticString) throws {
        let start: Position = position
        let letters = ByteView(word)
        for count in letters.indices where try !stream.take(Unicode.Scalar(letters[count])) {
            let ahead: ByteSlice = try stream.peek() == nil ? [] : Bytes(letters.prefix(count))[...] + stream.ahead
            throw JSONError(expected: "a value", at: start, ahead: ahead)
        }
    }

    mutating func passNumber() throws {
        _ = try stream.take("-")
        if try stream.take("0") {
            guard try stream.peek()?.isDigit != true else {
                throw JSONError(position, "a number cannot start with 0. To keep the zeros, put it in quotes.")
            }
        } else {
            try passDigits(expected: "a value")
        }
        if try stream.take(".") { try passDigits(expected: "a digit") }
        if try stream.take("e") || stream.take("E") {
            _ = try stream.take("+") || stream.take("-")
            try passDigits(expected: "a digit")
        }
    }

    private mutating func passDigits(expected: String) throws {
        guard try stream.peek()?.isDigit == true else { throw unexpected(expected) }
        while try stream.peek()?.isDigit == true { stream.advance { $0.isDigit } }
    }

    @inline(__always) mutating func passString() throws {
        stream.advance()
        stream.advanceOverPlainText()
        if try !stream.take("\"") { try passRestOfString() }
    }

    private mutating func passRestOfString() throws {
        while true {
            stream.advanceOverPlainText()
            guard let byte = try stream.peek(), byte != 0 else { throw unexpected("the closing quote") }
            switch byte {
            case "\"": return stream.advance()
            case "\\": try passEscape()
            case 0x80...: try passCharacter(startingWith: byte)
            case ..<UInt8(ascii: " "):
                let remedy = "Close the string, or write it as \(JSON(utf8: [byte]).bytes.dropFirst().dropLast().text)."
                throw JSONError(position, "a string holds a raw line break or control character. \(remedy)")
            default: continue
            }
        }
    }

    /// The well-formed sequences of the Unicode Standard's table 3-7.
    private mutating func passCharacter(startingWith lead: UInt8) throws {
        let start = position
        var allowed: ClosedRange<UInt8> =
            switch lead {
            case 0xE0: 0xA0...0xBF
            case 0xED: 0x80...0x9F
            case 0xF0: 0x90...0xBF
            case 0xF4: 0x80...0x8F
            default: 0x80...0xBF
            }
        let followingCount: Int = (~lead).leadingZeroBitCount - 1
        stream.advance()
        for _ in 0..<max(1, followingCount) {
            guard let byte = try stream.peek() else { throw unexpected("the closing quote") }
            guard (0xC2...0xF4).contains(lead), allowed.contains(byte) else {
                throw JSONError(start, "the encoding is not UTF-8 (it may be Windows-1252). Save it as UTF-8.")
            }
            stream.advance(over: byte)
            allowed = 0x80...0xBF
        }
    }

    private mutating func passEscape() throws {
        let start = position
        stream.keep(false)
        defer { stream.keep(true) }
        stream.advance()
        guard let letter = try stream.peek() else { throw unexpected("the closing quote") }
        stream.advance()
        if let byte = Escape.meaning(of: letter) { return Escape.append(byte, to: &stream.kept) }
        guard letter == "u" else { throw JSONError(start, #"this escape is unknown. For a backslash, write \\."#) }
        var code = try hexUnit()
        if UTF16.isLeadSurrogate(UInt16(code)), try stream.take("\\"), try stream.take("u") {
            let trail: UInt32 = try hexUnit()
            if UTF16.isTrailSurrogate(UInt16(trail)) { code = 0x10000 + (code & 0x3FF) << 10 + (trail & 0x3FF) }
        }
        guard let scalar = Unicode.Scalar(code) else {
            throw JSONError(start, "this escape is half of a surrogate pair. Write the whole character, or remove it.")
        }
        for byte in scalar.utf8 { Escape.append(byte, to: &stream.kept) }
    }

    private mutating func hexUnit() throws -> UInt32 {
        try (0..<4).reduce(0) { code, _ in
            guard let digit = try stream.peek()?.hexValue else { throw unexpected(#"four hex digits after \u"#) }
            stream.advance()
            return code << 4 | UInt32(digit)
        }
    }
}
