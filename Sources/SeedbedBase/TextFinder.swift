/// Looks for a few bytes in a long text, at 32 places at once. It tests three of the bytes first, and the rest only
/// where those fit.
package struct TextFinder {
    private typealias Lanes = SIMD16<UInt8>

    /// Of longer text only the start is looked for, which keeps the time linear.
    package static let longest = 32

    private let sought: Bytes
    /// The places in `sought` of the bytes that are tested first.
    private let probes: (Int, Int, Int)

    package init(for text: Bytes) {
        let sought = Bytes(text.prefix(Self.longest))
        // A byte that is frequent in what is sought is likely to be frequent in the text.
        let frequencies: [Int] = sought.map { byte in sought.count { $0 == byte } }
        let places: [Int] = sought.indices.sorted { (frequencies[$0], $1) < (frequencies[$1], $0) } + [0, 0, 0]
        self.sought = sought
        probes = (places[0], places[1], places[2])
    }

    /// The first index, from `start` on, at which the text has the sought bytes.
    @inline(__always) package func firstIndex(in text: ByteView, from start: Int) -> Int? {
        sought.withView { sought in
            guard !sought.isEmpty else { return start }
            let lastStart: Int = text.endIndex - sought.count
            var index: Int = max(start, text.startIndex)
            while index <= lastStart {
                index = skipMisses(of: sought, in: text, from: index, lastStart: lastStart)
                if text.dropFirst(index - text.startIndex).prefix(sought.count) == sought { return index }
                index += 1
            }
            return nil
        }
    }

    /// The first index at which the probes fit, or from which too few bytes are left to test many at once.
    @inline(__always) private func skipMisses(
        of sought: ByteView, in text: ByteView, from start: Int, lastStart: Int
    )
        -> Int
    {
        let (first, second, third) = probes
        let wanted = (
            Lanes(repeating: sought[first]), Lanes(repeating: sought[second]), Lanes(repeating: sought[third])
        )
        /// A byte that is not 0 for each of the sixteen places from `index` at which the probes fit.
        @inline(__always) func fits(at index: Int) -> SIMD2<UInt64> {
            @inline(__always) func lanes(_ probe: Int) -> Lanes {
                text.origin.loadUnaligned(fromByteOffset: index &+ probe, as: Lanes.self)
            }
            let differences: Lanes = (lanes(first) ^ wanted.0) | (lanes(second) ^ wanted.1) | (lanes(third) ^ wanted.2)
            return unsafeBitCast(differences .== Lanes.zero, to: SIMD2<UInt64>.self)
        }
        func place(in marks: SIMD2<UInt64>) -> Int {
            marks.x != 0 ? marks.x.trailingZeroBitCount >> 3 : 8 &+ marks.y.trailingZeroBitCount >> 3
        }
        var index: Int = start
        while index &+ 32 <= lastStart {
            let (near, far) = (fits(at: index), fits(at: index &+ 16))
            let either: SIMD2<UInt64> = near | far
            if either.x | either.y != 0 {
                return index &+ (near.x | near.y != 0 ? place(in: near) : 16 &+ place(in: far))
            }
            index &+= 32
        }
        return index
    }
}
