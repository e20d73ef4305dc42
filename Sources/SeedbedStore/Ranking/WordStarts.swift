import SeedbedBase

/// A Bloom filter of the first five bytes of a column's words. Most ways to mend a typo give no word, and this tells so
/// without a search.
struct WordStarts {
    /// Up to five bytes.
    struct Start {
        fileprivate static let length = 5

        fileprivate var bytes: UInt64 = 0
        fileprivate var count = 0

        @inline(__always) func appending(_ text: ByteView) -> Start {
            var start: Start = self
            for byte in text.prefix(Self.length &- count) {
                start.bytes = start.bytes &<< 8 | UInt64(byte)
                start.count &+= 1
            }
            return start
        }

        /// Its two bits, and the place of the integer that has them among so many.
        @inline(__always) fileprivate func bits(among size: Int) -> (place: Int, mask: Int) {
            let hash: UInt64 = bytes &* 0x9E37_79B9_7F4A_7C15
            let place = Int(truncatingIfNeeded: hash.multipliedFullWidth(by: UInt64(truncatingIfNeeded: size)).high)
            return (place, 1 &<< Int(truncatingIfNeeded: hash &>> 28) | 1 &<< Int(truncatingIfNeeded: hash &>> 34))
        }
    }

    let stored: PackedIntegers<Int>

    /// Sixteen bits for each word let about one in a hundred through in vain.
    static func stored(for words: [ByteView]) -> [Int] {
        let starts: [Start] = words.lazy.filter { $0.count >= Start.length && $0.first != Words.wholeMark }.map(
            Start().appending)
        var stored = [Int](repeating: 0, count: starts.count / 4 + 1)
        for start in starts {
            let (place, mask) = start.bits(among: stored.count)
            stored[place] |= mask
        }
        return stored
    }

    /// False if no word begins so.
    @inline(__always) func mayHave(_ start: Start) -> Bool {
        guard start.count == Start.length else { return true }
        let (place, mask) = start.bits(among: stored.count)
        return stored[place] & mask == mask
    }
}
