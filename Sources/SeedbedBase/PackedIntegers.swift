/// Integers of one width in this machine's byte order, in bytes that something else owns. The bytes may be damaged, so
/// no index is an error: outside them is 0.
@usableFromInline package struct PackedIntegers<Stored: FixedWidthInteger & BitwiseCopyable>: RandomAccessCollection {
    @usableFromInline let bytes: ByteView
    @usableFromInline package let endIndex: Int

    @inlinable package init(_ bytes: ByteView) {
        self.bytes = bytes
        endIndex = bytes.count / MemoryLayout<Stored>.size
    }

    @inlinable package var startIndex: Int { 0 }

    @inlinable @inline(__always) package subscript(index: Int) -> Int {
        guard UInt(bitPattern: index) < UInt(bitPattern: endIndex) else { return 0 }
        let offset: Int = index &* MemoryLayout<Stored>.size
        return Int(truncatingIfNeeded: bytes.address.loadUnaligned(fromByteOffset: offset, as: Stored.self))
    }

    /// Those from `start` up to `end`, counted from 0 again.
    @inlinable @inline(__always) package func part(from start: Int, to end: Int) -> Self {
        let width: Int = MemoryLayout<Stored>.size
        return Self(bytes.prefix(end &* width).dropFirst(start &* width))
    }
}

extension Bytes {
    /// The bytes that `PackedIntegers` reads.
    @inlinable package init<Stored: FixedWidthInteger & BitwiseCopyable>(packing integers: [Stored]) {
        self = integers.withUnsafeBytes(Bytes.init)
    }
}
