import SeedbedBase

/// Copies, in files that live in memory, of the bodies that a loop sends again and again. The kernel sends a file's
/// pages as they are, where it must allocate, clear and fill new ones for bytes.
struct Mirrors {
    /// Below these sizes a second system call costs more than it saves; above them, too much would be held.
    static var sizes: ClosedRange<Int> { (6 << 10)...(256 << 10) }
    private static let sendsBeforeCopying: Int = 64

    private struct Mirror {
        /// Held so that no other body can come to have its address.
        let bytes: Bytes
        var sends: Int = 0
        var file: OpenFile?
    }

    private var slots: [Mirror?] = Array(repeating: nil, count: 7)

    mutating func file(for bytes: Bytes) -> OpenFile? {
        let slot: Int = bytes.count % slots.count
        if slots[slot].map({ Self.address(of: $0.bytes) }) != Self.address(of: bytes) {
            slots[slot] = Mirror(bytes: bytes)
        }
        slots[slot]?.sends += 1
        if slots[slot]?.sends == Self.sendsBeforeCopying { slots[slot]?.file = try? Self.copy(bytes) }
        return slots[slot]?.file
    }

    private static func address(of bytes: Bytes) -> Int { bytes.withUnsafeBytes { Int(bitPattern: $0.baseAddress) } }

    private static func copy(_ bytes: Bytes) throws -> OpenFile {
        let file: OpenFile = try OpenFile.unlinked(in: "/dev/shm")
        try file.append(bytes[...])
        return file
    }
}
