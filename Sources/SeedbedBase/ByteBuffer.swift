/// Bytes that are written in many small parts, and emptied for use again. With one owner it need not ask, as an array
/// does for each part, whether it is shared.
@usableFromInline package struct ByteBuffer: ~Copyable {
    @usableFromInline var storage: UnsafeMutableRawBufferPointer = .allocate(byteCount: 1024, alignment: 16)
    @usableFromInline package var count: Int = 0

    package init() {}

    deinit { storage.deallocate() }

    @inlinable @inline(__always) package func withView<Result>(_ body: (ByteView) throws -> Result) rethrows -> Result {
        try body(ByteView(UnsafeRawBufferPointer(storage)).prefix(count))
    }

    @inlinable @inline(__always) package mutating func append(_ bytes: ByteView) {
        if bytes.count > storage.count - count { grow(by: bytes.count) }
        storage.baseAddress?.advanced(by: count).copyMemory(from: bytes.address, byteCount: bytes.count)
        count &+= bytes.count
    }

    @inlinable @inline(__always) package mutating func append(_ bytes: Bytes) { bytes.withView { append($0) } }
    @inlinable @inline(__always) package mutating func append(literal: StaticString) { append(ByteView(literal)) }
    @inlinable package mutating func removeAll() { count = 0 }

    @usableFromInline mutating func grow(by extra: Int) {
        let larger = UnsafeMutableRawBufferPointer.allocate(byteCount: (count + extra) * 2, alignment: 16)
        larger.copyMemory(from: UnsafeRawBufferPointer(rebasing: storage[..<count]))
        storage.deallocate()
        storage = larger
    }
}
