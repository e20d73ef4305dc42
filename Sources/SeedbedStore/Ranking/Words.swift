import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// The folded words of some strings, as suggestions match them.
struct Words {
    /// Begins and ends a word that stands for a whole string. It sorts before every letter.
    static let wholeMark: UInt8 = 1
    /// In bytes. The rest of a longer word is not looked at.
    private static let longest = 48

    /// Beyond ASCII: punctuation, spaces and symbols.
    private static let separators: [ClosedRange<UInt32>] = [
        0x80...0xBF, 0xD7...0xD7, 0xF7...0xF7, 0x2B9...0x2BF, 0x5BE...0x5BE, 0x60C...0x60C, 0x61B...0x61F,
        0x964...0x965,
        0x2000...0x2BFF, 0x3000...0x3004, 0x3008...0x3020, 0x30FB...0x30FB,
    ]
    /// Thai, Lao, Tibetan, Burmese, Khmer, kana, Han and Hangul, in which no space need come before a word.
    private static let unspaced: [ClosedRange<UInt32>] = [
        0xE00...0x109F, 0x1780...0x17FF, 0x3040...0x30FF, 0x3400...0x9FFF, 0xAC00...0xD7A3, 0x20000...0x3FFFF,
    ]

    private(set) var text: Bytes = []
    /// In `text`.
    private(set) var ranges: [Range<Int>] = []

    mutating func removeAll() {
        text.removeAll(keepingCapacity: true)
        ranges.removeAll(keepingCapacity: true)
    }

    /// For a record's value. In text without spaces, a word may begin at any letter. A number counts as its digits.
    mutating func add(_ value: JSONView) {
        guard value.kind == .string || value.kind == .number else { return }
        value.withUTF8 { add($0, findingInnerWords: true) }
    }

    /// Adds the words, and then one for the whole: between two marks, each word with a space after it.
    mutating func add(_ string: ByteView, findingInnerWords: Bool) {
        let start: Int = text.count
        text.append(folding: string)
        let firstNew: Int = ranges.count
        var inner: [Range<Int>] = []
        text.withView { text in
            Self.forEachWord(in: text[start...]) { word in
                ranges.append(word.indices)
                if findingInnerWords, !word.isASCII { inner += Self.innerWords(of: word) }
            }
        }
        guard ranges.count > firstNew else { return }
        let wholeStart: Int = text.count
        text.append(Self.wholeMark)
        for range in ranges[firstNew...] where text.count - wholeStart < Self.longest * 2 {
            for place in range.prefix(Self.longest * 2) { text.append(text[place]) }
            text.append(ascii: " ")
        }
        text.append(Self.wholeMark)
        ranges += inner
        for index in firstNew..<ranges.count { ranges[index] = ranges[index].prefix(Self.longest) }
        ranges.append((wholeStart..<text.count).prefix(Self.longest * 2))
    }

    @inline(__always) private static func forEachWord(in text: ByteView, _ body: (ByteView) -> Void) {
        var rest: ByteView = text
        var start: Int = rest.startIndex
        while !rest.isEmpty {
            let end: Int = rest.startIndex
            guard let scalar = rest.takeScalar(), isSeparator(scalar) else { continue }
            if start < end { body(text[start..<end]) }
            start = rest.startIndex
        }
        if start < text.endIndex { body(text[start...]) }
    }

    @inline(__always) private static func isSeparator(_ scalar: Unicode.Scalar) -> Bool {
        scalar.isASCII ? !UInt8(scalar.value).isAlphanumeric : separators.contains { $0.contains(scalar.value) }
    }

    /// The ends of a word that begin at, or just after, a letter of a script without spaces.
    private static func innerWords(of word: ByteView) -> [Range<Int>] {
        var found: [Range<Int>] = []
        var rest: ByteView = word
        var followsUnspaced = false
        while !rest.isEmpty {
            let start: Int = rest.startIndex
            let code: UInt32 = rest.takeScalar()?.value ?? 0
            let isUnspaced: Bool = code >= 0xE00 && unspaced.contains { $0.contains(code) }
            if start > word.startIndex, isUnspaced || followsUnspaced { found.append(start..<word.endIndex) }
            followsUnspaced = isUnspaced
        }
        return found
    }
}
