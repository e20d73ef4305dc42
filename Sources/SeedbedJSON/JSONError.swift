import SeedbedBase

/// Text that is not JSON. The reason includes the remedy.
package struct JSONError: Error, Sendable, CustomStringConvertible {
    package let position: Position
    package let reason: String

    package init(_ position: Position, _ reason: String) {
        self.position = position
        self.reason = reason
    }

    package var description: String { "line \(position.line), column \(position.column): \(reason)" }

    /// Names the likely cause of finding `ahead` in place of what was `expected`.
    init(expected: String, at position: Position, ahead: ByteSlice) {
        let found: String = ahead.text.unicodeScalars.first.map { JSON(String($0)).description } ?? ""
        let known: String? = Self.causes.first { $0.starts.contains { ahead.starts(with: $0.utf8) } }?.reason
        let isGzipOrZip: Bool = ahead.starts(with: [0x1F, 0x8B]) || ahead.starts(with: "PK\u{3}\u{4}".utf8)
        let hasWideByteOrderMark: Bool = ahead.starts(with: [0xFF, 0xFE]) || ahead.starts(with: [0xFE, 0xFF])
        if ahead.isEmpty {
            self.init(position, "the text is cut short: expected \(expected). Check that all of it was saved or sent.")
        } else if isGzipOrZip {
            self.init(position, "this is a compressed file. Unpack it first.")
        } else if hasWideByteOrderMark || ahead.prefix(2).contains(0) {
            self.init(position, "the encoding looks like UTF-16 or UTF-32, or the data is not text. Save it as UTF-8.")
        } else if position.offset == 0, known == nil, ahead.contains(where: { $0 == "," || $0 == "\t" || $0 == ";" }) {
            self.init(position, "this looks like CSV or other text, not JSON. If it is CSV, end its name in .csv.")
        } else {
            self.init(position, known ?? "expected \(expected) but found \(found).")
        }
    }

    private static let causes: [(starts: [String], reason: String)] = [
        (["NaN", "nan", "Inf", "inf", "undefined"], "JSON has no NaN, Infinity or undefined. Write null or a string."),
        (["True", "False", "None", "TRUE", "FALSE", "NULL"], "JSON spells these true, false and null."),
        (["```"], "this is a Markdown code fence. Remove the lines that start with ```."),
        (["'", "“", "”", "‘"], "JSON strings and keys take straight double quotes (\"), not single or curly ones."),
        (["<<<<<<<", "=======", ">>>>>>>"], "this is a merge conflict marker. Resolve the conflict."),
        (["<"], "this looks like HTML or XML, not JSON. If it was downloaded, fetch the raw file."),
        (["version https://git-lfs"], "this is a Git LFS pointer, not the data. Run git lfs pull."),
        (
            ["\u{A0}", "\u{200B}", "\u{FEFF}"],
            "this is a no-break space, zero-width space or byte-order mark. Remove it."
        ),
        (["//", "/*"], "comments are accepted in files only. Remove it."),
        (["#"], "a comment starts with // and not with #."),
    ]
}
