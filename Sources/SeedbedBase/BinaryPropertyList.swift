/// The table of objects in a binary property list. Objects refer to each other by number, and so may share parts or
/// form cycles.
package struct BinaryPropertyList {
    /// The high half of an object's first byte, its marker. The low half is mostly its size.
    package enum Tag: UInt8 {
        case nullOrBoolean = 0
        case integer, real, date, data, ascii, utf16
        case uid = 8
        case array = 10
        case set = 12
        case dictionary = 13
        case other = 15
    }

    package let referenceSize: Int
    private let bytes: Bytes
    private let offsets: ByteSlice
    private let offsetSize: Int

    package init?(_ bytes: Bytes) {
        guard bytes.count > 40, bytes.starts(with: "bplist00".utf8) else { return nil }
        let trailer = Bytes(bytes.suffix(32))
        let start: Int = trailer[24...].bigEndian
        offsetSize = Int(trailer[6])
        referenceSize = Int(trailer[7])
        guard (1...8).contains(offsetSize), (1...8).contains(referenceSize), (8...bytes.count - 32).contains(start)
        else { return nil }
        self.bytes = bytes
        offsets = bytes[start..<(bytes.count - 32)]
    }

    package var topNumber: Int { bytes.suffix(16).bigEndian }

    /// Nil if it is missing or malformed.
    package func object(_ number: Int) -> (tag: Tag, marker: UInt8, payload: ByteSlice)? {
        guard let offset = offsets.number(number, size: offsetSize), bytes.indices.contains(offset) else {
            return nil
        }
        let marker: UInt8 = bytes[offset]
        let tag: Tag = Tag(rawValue: marker >> 4) ?? .other
        var count = Int(marker & 0xF)
        var rest: ByteSlice = bytes[(offset + 1)...]
        if count == 15, [.data, .ascii, .utf16, .array, .set, .dictionary].contains(tag) {
            // The count follows as an integer object.
            guard let countMarker = rest.popFirst(), (0x10...0x13).contains(countMarker) else { return nil }
            let width: Int = 1 << Int(countMarker & 3)
            count = rest.prefix(width).bigEndian
            rest = rest.dropFirst(width)
            guard (0...rest.count).contains(count) else { return nil }
        }
        let size: Int =
            switch tag {
            case .integer, .real, .date: 1 << count
            case .data, .ascii: count
            case .utf16: count * 2
            case .uid: count + 1
            case .array, .set: count * referenceSize
            case .dictionary: count * referenceSize * 2
            case .nullOrBoolean, .other: 0
            }
        return size <= rest.count ? (tag, marker, rest.prefix(size)) : nil
    }

    /// Whether it is still within so many bytes once each shared object is repeated wherever it is used.
    package func expands(within limit: Int) -> Bool {
        var pending: [Int] = [topNumber]
        var size = 0
        while size <= limit, let number = pending.popLast() {
            guard let (tag, _, payload) = object(number) else { continue }
            size += payload.count
            guard tag == .array || tag == .set || tag == .dictionary else { continue }
            let count: Int = payload.count / referenceSize
            size += count * 8
            pending += (0..<count).compactMap { payload.number($0, size: referenceSize) }
        }
        return size <= limit
    }
}

extension ByteSlice {
    /// One of a run of big-endian numbers.
    package func number(_ index: Int, size: Int) -> Int? {
        (0..<count / size).contains(index) ? dropFirst(index * size).prefix(size).bigEndian : nil
    }
}
