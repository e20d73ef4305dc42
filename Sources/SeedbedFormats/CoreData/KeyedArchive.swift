import SeedbedBase
import SeedbedSQL

/// Reads the objects of an `NSKeyedArchiver` binary property list, as they are asked for. Foundation's reader keeps
/// the references between them private. Whatever is missing or malformed reads as nil.
final class KeyedArchive {
    /// The high half of an object's first byte, its marker. The low half is mostly its size.
    fileprivate enum Tag: UInt8 {
        case nullOrBoolean = 0
        case integer, real, date, data, ascii, utf16
        case uid = 8
        case array = 10
        case dictionary = 13
        case other = 15
    }

    struct Object {
        fileprivate let archive: KeyedArchive
        fileprivate let tag: Tag
        fileprivate let marker: UInt8
        fileprivate let payload: ByteSlice
    }

    private let bytes: Bytes
    private let offsets: ByteSlice
    private let offsetSize: Int
    private let referenceSize: Int
    private var objects: ByteSlice = []
    /// Objects may share parts and form cycles, so a small file can describe any amount of work.
    private var work = 0

    var isExhausted: Bool { work > 4_000_000 }

    init?(_ bytes: Bytes) {
        guard bytes.count > 40, bytes.starts(with: "bplist00".utf8) else { return nil }
        let trailer = Bytes(bytes.suffix(32))
        let start: Int = trailer[24...].bigEndian
        offsetSize = Int(trailer[6])
        referenceSize = Int(trailer[7])
        guard (1...4).contains(offsetSize), (1...4).contains(referenceSize), (8...bytes.count - 32).contains(start)
        else { return nil }
        self.bytes = bytes
        offsets = bytes[start..<(bytes.count - 32)]
        objects = top?["$objects"]?.payload ?? []
    }

    var root: Object? { top?["$top"]?["root"] }

    private var top: Object? { object(bytes.suffix(16).bigEndian) }

    private func object(_ number: Int) -> Object? {
        work += 1
        guard !isExhausted, let offset = offsets.number(number, size: offsetSize), offset < bytes.count else {
            return nil
        }
        let marker: UInt8 = bytes[offset]
        let tag: Tag = Tag(rawValue: marker >> 4) ?? .other
        var count = Int(marker & 0xF)
        var rest: ByteSlice = bytes[(offset + 1)...]
        if count == 15, [.data, .ascii, .utf16, .array, .dictionary].contains(tag) {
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
            case .array: count * referenceSize
            case .dictionary: count * referenceSize * 2
            case .nullOrBoolean, .other: 0
            }
        if tag != .array, tag != .dictionary { work += size / 16 }
        return size <= rest.count ? Object(archive: self, tag: tag, marker: marker, payload: rest.prefix(size)) : nil
    }

    /// The object at a place in a list of references. A UID leads on into `$objects`, where 0 is nil.
    private func object(at index: Int, in references: ByteSlice) -> Object? {
        guard let found = references.number(index, size: referenceSize).flatMap(object) else { return nil }
        guard found.tag == .uid else { return found }
        let uid: Int = found.payload.bigEndian
        return uid == 0 ? nil : objects.number(uid, size: referenceSize).flatMap(object)
    }
}

extension KeyedArchive.Object {
    subscript(key: String) -> Self? {
        let count: Int = tag == .dictionary ? payload.count / archive.referenceSize / 2 : 0
        for index in 0..<count {
            guard let name = archive.object(at: index, in: payload) else { return nil }
            if name.tag == .ascii, name.payload.elementsEqual(key.utf8) {
                return archive.object(at: count + index, in: payload)
            }
        }
        return nil
    }

    /// The elements of an array or a set, or the values of a dictionary.
    var elements: [Self] {
        guard let list = tag == .array ? self : self["NS.objects"], list.tag == .array, !archive.isExhausted else {
            return []
        }
        return (0..<list.payload.count / archive.referenceSize).compactMap { archive.object(at: $0, in: list.payload) }
    }

    /// A number, a boolean, a string, data or a date, as SQLite would hold it.
    var value: SQLValue? {
        switch tag {
        // The markers of false and true are 8 and 9.
        case .nullOrBoolean: return marker == 8 || marker == 9 ? .integer(Int(marker & 1)) : nil
        case .integer: return .integer(payload.suffix(8).bigEndian)
        case .real where payload.count == 4: return .real(Double(Float(bitPattern: UInt32(payload.bigEndian))))
        case .real: return .real(Double(bitPattern: UInt64(truncatingIfNeeded: payload.bigEndian)))
        case .data: return .blob(payload)
        case .ascii: return .text(payload)
        case .utf16:
            let units: [UInt16] = (0..<payload.count / 2).map { UInt16(payload.number($0, size: 2) ?? 0) }
            return SQLValue(String(decoding: units, as: UTF16.self))
        default:
            let inner: Self? = self["NS.string"] ?? self["NS.data"] ?? self["NS.time"]
            return inner?.tag == .dictionary ? nil : inner?.value
        }
    }

    var string: String? { if case .text(let text) = value { text.text } else { nil } }
    var integer: Int? { if case .integer(let integer) = value { integer } else { nil } }

    func isSet(_ key: String) -> Bool { self[key]?.integer == 1 }
}

extension ByteSlice {
    /// One of a run of big-endian numbers.
    fileprivate func number(_ index: Int, size: Int) -> Int? {
        (0..<count / size).contains(index) ? dropFirst(index * size).prefix(size).bigEndian : nil
    }
}
