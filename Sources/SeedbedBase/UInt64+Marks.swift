// Tests of eight bytes at once. Each marks the first byte that passes, by setting its highest bit in the result. It may
// also mark later bytes that do not pass.
extension UInt64 {
    /// Multiplying a byte by this repeats it eight times.
    @inlinable static var ones: UInt64 { 0x0101_0101_0101_0101 }

    @inlinable package var marksBeyondASCII: UInt64 { self & (.ones &* 0x80) }
    @inlinable package func marks(below bound: Unicode.Scalar) -> UInt64 {
        ((self &- .ones &* UInt64(bound.value)) & ~self).marksBeyondASCII
    }

    @inlinable package var marksEscapedInJSON: UInt64 { marks(of: "\"") | marks(of: "\\") | marks(below: " ") }

    @inlinable package func marks(of byte: Unicode.Scalar) -> UInt64 {
        (self ^ (.ones &* UInt64(byte.value))).marks(below: "\u{1}")
    }
}
