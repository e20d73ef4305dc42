import SeedbedBase
import SeedbedCrypto

// Cursors and change tokens travel as text with a checksum, which catches accidents and not forgery.
extension Bytes {
    private static let checksumSize = 6

    /// Text for a URL. The checksum covers these bytes and their `context`.
    func sealed(context: Bytes) -> String {
        let checksum: ByteSlice = SHA256.of(parts: [self[...], context[...]]).prefix(Self.checksumSize)
        return (self + checksum).base64URL
    }

    /// Nil unless the text was sealed with this context.
    init?(sealed text: ByteSlice, context: Bytes) {
        guard let bytes = Bytes(base64URL: text) else { return nil }
        self.init(bytes.dropLast(Self.checksumSize))
        guard sealed(context: context).utf8.elementsEqual(text) else { return nil }
    }
}
