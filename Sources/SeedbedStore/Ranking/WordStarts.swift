import SeedbedBase

/// A Bloom filter of the first four and five bytes of a column's words. Most ways to mend a typo give no word, and this
/// tells so without a search.
struct WordStarts {
    static let longest = 5

    let stored: PackedIntegers<Int>

    /// Sixteen bits for each word let about one in a hundred through in vain.
    static func stored(for all: [ByteView]) -> [Int] {
        let words: [ByteView] = all.filter { $0.count >= longest - 1 && $0.first != Words.wholeMark }
        var stored = [Int](repeating: 0, count: words.count / 4 + 1)
        for word in words {
            for hash in [hash(of: word), hash(of: word.prefix(longest - 1))] {
                stored[place(of: hash, among: stored.count)] |= mask(of: hash)
            }
        }
        return stored
    }

    /// For text of at least four bytes.
    @inline(__always) static func hash(of text: ByteView) -> UInt64 {
        UInt64(truncatingIfNeeded: text.prefix(longest).bigEndian) &* 0x9E37_79B9_7F4A_7C15
    }

    /// False if no word begins with the text that has this hash.
    @inline(__always) func mayHave(_ hash: UInt64) -> Bool {
        ~stored[Self.place(of: hash, among: stored.count)] & Self.mask(of: hash) == 0
    }

    @inline(__always) private static func place(of hash: UInt64, among count: Int) -> Int {
        Int(truncatingIfNeeded: hash.multipliedFullWidth(by: UInt64(truncatingIfNeeded: count)).high)
    }

    @inline(__always) private static func mask(of hash: UInt64) -> Int {
        1 &<< Int(truncatingIfNeeded: hash &>> 28) | 1 &<< Int(truncatingIfNeeded: hash &>> 34)
    }
}
