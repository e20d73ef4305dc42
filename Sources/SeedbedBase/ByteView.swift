import CSeedbedSystem
import Foundation

/// Bytes that something else owns. Each copy of a slice counts references atomically, which costs more than most work
/// on a field; a copy of a view costs nothing. A view is good only inside the closure that lent it.
@usableFromInline package struct ByteView: RandomAccessCollection, Equatable {
    /// Where index 0 would be, so that a view has the indexes of its owner.
    @usableFromInline let origin: UnsafeRawPointer
    @usableFromInline package let startIndex: Int
    @usableFromInline package let endIndex: Int

    @inlinable package init(_ buffer: UnsafeRawBufferPointer, startIndex: Int = 0) {
        origin = (buffer.baseAddress ?? UnsafeRawPointer(("" as StaticString).utf8Start)) - startIndex
        self.startIndex = startIndex
        endIndex = startIndex &+ buffer.count
    }

    @inlinable package init(_ text: StaticString) {
        self.init(UnsafeRawBufferPointer(start: text.utf8Start, count: text.utf8CodeUnitCount))
    }

    @inlinable init(_ origin: UnsafeRawPointer, _ start: Int, _ end: Int) {
        self.origin = origin
        startIndex = start
        endIndex = end
    }

    // Collection's own versions of these check their indexes several times over.
    @inlinable package var count: Int { endIndex &- startIndex }
    @inlinable package var isEmpty: Bool { startIndex == endIndex }
    @inlinable package var first: UInt8? { isEmpty ? nil : self[startIndex] }
    @inlinable package var indices: Range<Int> { Range(uncheckedBounds: (startIndex, endIndex)) }
    @inlinable package func index(after index: Int) -> Int { index &+ 1 }
    @inlinable package func index(before index: Int) -> Int { index &- 1 }
    @inlinable package func prefix(_ count: Int) -> ByteView {
        ByteView(origin, startIndex, startIndex &+ clamped(count))
    }
    @inlinable package func dropFirst(_ count: Int = 1) -> ByteView {
        ByteView(origin, startIndex &+ clamped(count), endIndex)
    }
    @inlinable package func dropLast(_ count: Int = 1) -> ByteView {
        ByteView(origin, startIndex, endIndex &- clamped(count))
    }
    /// `wanted`, or the count if that is less.
    @inlinable func clamped(_ wanted: Int) -> Int {
        Int(bitPattern: Swift.min(UInt(bitPattern: wanted), UInt(bitPattern: count)))
    }

    @inlinable package func makeIterator() -> UnsafeRawBufferPointer.Iterator {
        UnsafeRawBufferPointer(start: address, count: count).makeIterator()
    }

    /// The same bytes, counted from 0.
    @inlinable package var rebased: ByteView { ByteView(address, 0, count) }

    /// For C.
    @inlinable package var address: UnsafeRawPointer { origin + startIndex }

    @inlinable package subscript(index: Int) -> UInt8 {
        precondition(index >= startIndex && index < endIndex)
        return origin.load(fromByteOffset: index, as: UInt8.self)
    }

    @inlinable package subscript(range: Range<Int>) -> ByteView {
        precondition(range.lowerBound >= startIndex && range.upperBound <= endIndex)
        return ByteView(origin, range.lowerBound, range.upperBound)
    }

    /// The eight bytes from `index`, the first of them lowest; nil if there are fewer.
    @inlinable package func word(at index: Int) -> UInt64? {
        guard index >= startIndex, index <= endIndex &- 8 else { return nil }
        return origin.loadUnaligned(fromByteOffset: index, as: UInt64.self).littleEndian
    }

    /// The index of the first byte from `start` that does not pass a test. `marks` makes that quicker: it looks at
    /// eight bytes at once, and must mark the first one that fails, or one before it.
    @inlinable @inline(__always) package func end(
        from start: Int, marks: (UInt64) -> UInt64, while passes: (UInt8) -> Bool
    ) -> Int {
        var index: Int = start
        while let word = word(at: index) {
            let found: UInt64 = marks(word)
            index &+= found.trailingZeroBitCount >> 3
            if found != 0 { break }
        }
        return end(from: index, while: passes)
    }

    @inlinable @inline(__always) package func end(from start: Int, while passes: (UInt8) -> Bool) -> Int {
        precondition(start >= startIndex)
        var index: Int = start
        while index < endIndex, passes(origin.load(fromByteOffset: index, as: UInt8.self)) { index &+= 1 }
        return index
    }

    /// Removes and returns up to `count` bytes from the front.
    @inlinable package mutating func take(_ count: Int) -> ByteView {
        defer { self = dropFirst(count) }
        return prefix(count)
    }

    @inlinable @inline(__always) package mutating func takeDigits() -> ByteView {
        take(end(from: startIndex) { $0.isDigit } &- startIndex)
    }

    /// Removes the UTF-8 character that it starts with. One that is broken gives U+FFFD.
    @inlinable @inline(__always) package mutating func takeScalar() -> Unicode.Scalar? {
        guard let lead = first else { return nil }
        let length: Int = lead.lengthOfCharacter
        var code = UInt32(lead.isASCII ? lead : lead & (0x7F &>> UInt8(truncatingIfNeeded: length)))
        for byte in take(length).dropFirst() { code = code &<< 6 | UInt32(byte & 0x3F) }
        return Unicode.Scalar(code) ?? "\u{FFFD}"
    }

    package var isASCII: Bool {
        end(from: startIndex, marks: { $0.marksBeyondASCII }, while: { $0.isASCII }) == endIndex
    }

    /// Negative, zero or positive, as `memcmp` orders the two.
    @inlinable package func compare(_ other: ByteView) -> Int {
        let order = Int(memcmp(address, other.address, Swift.min(count, other.count)))
        return order != 0 ? order : count &- other.count
    }

    @inlinable @inline(__always) package static func == (left: ByteView, right: ByteView) -> Bool {
        left.count == right.count && left.compare(right) == 0
    }

    /// Whether `part` occurs anywhere, in linear time.
    package func holds(_ part: ByteView) -> Bool {
        part.isEmpty || memmem(address, count, part.address, part.count) != nil
    }

    @inlinable package func find(_ byte: Unicode.Scalar) -> Int? {
        memchr(address, Int32(byte.value), count).map { origin.distance(to: UnsafeRawPointer($0)) }
    }

    /// Differs from process to process, so no input can be chosen to collide.
    package var seededHash: Int {
        var hasher = Hasher()
        hasher.combine(bytes: UnsafeRawBufferPointer(start: address, count: count))
        return hasher.finalize()
    }

    /// For tables where a collision only costs a miss: it is no defence against chosen input.
    @inlinable package var quickHash: Int {
        var hash = UInt64(count)
        var index: Int = startIndex
        while index < endIndex {
            // The last word may overlap the one before, and fewer than eight bytes in all make no word.
            let next: UInt64 = word(at: Swift.min(index, endIndex &- 8)) ?? UInt64(truncatingIfNeeded: bigEndian)
            let product = (hash ^ next).multipliedFullWidth(by: 0x9E37_79B9_7F4A_7C15)
            hash = product.high ^ product.low
            index &+= 8
        }
        return Int(truncatingIfNeeded: hash)
    }

    /// Shows damage, as a CRC does, at several times its speed: four hashes run side by side.
    package var checksum: Int {
        func mix(_ hash: inout UInt64, at index: Int) {
            hash = (hash ^ origin.loadUnaligned(fromByteOffset: index, as: UInt64.self)) &* 0x9E37_79B9_7F4A_7C15
            hash = hash << 29 | hash >> 35
        }
        var lanes: (UInt64, UInt64, UInt64, UInt64) = (1, 2, 3, 4)
        var index: Int = startIndex
        while index &+ 32 <= endIndex {
            mix(&lanes.0, at: index)
            mix(&lanes.1, at: index &+ 8)
            mix(&lanes.2, at: index &+ 16)
            mix(&lanes.3, at: index &+ 24)
            index &+= 32
        }
        let parts: Int = withUnsafeBytes(of: lanes) { ByteView($0).quickHash }
        return parts ^ self[index..<endIndex].quickHash &+ count
    }
}

extension ByteSlice {
    @inlinable @inline(__always) package func withView<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
        try withUnsafeBytes { try body(ByteView($0, startIndex: startIndex)) }
    }

    @inlinable package func compare(_ other: ByteSlice) -> Int { withView { left in other.withView(left.compare) } }

    package func holds(_ part: ByteSlice) -> Bool { withView { whole in part.withView(whole.holds) } }
}

extension Bytes {
    @inlinable package init(_ view: ByteView) {
        self.init(UnsafeBufferPointer(start: view.address.assumingMemoryBound(to: UInt8.self), count: view.count))
    }

    @inlinable @inline(__always) package func withView<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
        try withUnsafeBytes { try body(ByteView($0)) }
    }

    @inlinable package static func += (bytes: inout Bytes, view: ByteView) {
        bytes += UnsafeBufferPointer(start: view.address.assumingMemoryBound(to: UInt8.self), count: view.count)
    }

    @inlinable package mutating func append(literal: StaticString) { self += ByteView(literal) }

    /// Turns the capitals A to Z into small letters, from `start` to the end, eight bytes at a time.
    @inlinable package mutating func lowercaseASCII(from start: Int) {
        withUnsafeMutableBytes { bytes in
            var index: Int = start
            while let word = ByteView(UnsafeRawBufferPointer(bytes)).word(at: index) {
                // The first sum carries into a byte's highest bit from "A" on, and the second from just after "Z" on.
                let low: UInt64 = word & (.ones &* 0x7F)
                let capitals: UInt64 = (low &+ .ones &* 0x3F) & ~(low &+ .ones &* 0x25) & ~word
                // A small letter has the bit 0x20, two below the highest.
                let lowered: UInt64 = word | capitals.marksBeyondASCII >> 2
                bytes.storeBytes(of: lowered.littleEndian, toByteOffset: index, as: UInt64.self)
                index += 8
            }
            for index in index..<bytes.count { bytes[index] = bytes[index].lowercased }
        }
    }
}
