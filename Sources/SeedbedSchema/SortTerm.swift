import Foundation
import SeedbedBase
import SeedbedJSON

/// One field of an order. It turns values into keys: bytes that sort as the values do, none a prefix of another.
/// Stores hold these keys, so their encoding is part of the store format.
package struct SortTerm: Sendable, Equatable {
    package enum Collation: Int, Sendable {
        /// Strings are text.
        case text
        /// Strings that are timestamps are instants.
        case instants
        /// Like `text`, and no two values share a key.
        case id
    }

    /// A key's first byte, whose high half gives its type. Numbers have `Number.tags`.
    private enum Tag {
        static let boolean: UInt8 = 0x10
        static let instant: UInt8 = 0x30
        static let text: UInt8 = 0x40
        static let container: UInt8 = 0x50
        static let null: UInt8 = 0xFF
    }

    /// The key of null and of no value, which come last in both directions.
    package static let nullKey: Bytes = [Tag.null]

    package let path: [JSON]
    package var isDescending: Bool
    package let collation: Collation
    /// Whether text such as "4.50" has the key of its number. No stored index does this.
    package var readsNumerals = false
    /// If set, text is not folded, and its keys have to be compared by `compare`. No stored index does this either.
    package var language: Language?
    /// If set, the value is the best of the field's translations.
    package var translation: Translation?

    package struct Translation: Sendable, Equatable {
        package let source: Translations
        package let language: Language

        package init(from source: Translations, into language: Language) {
            self.source = source
            self.language = language
        }
    }

    init(_ path: [JSON], isDescending: Bool = false, in fields: Fields, idKey: JSON) {
        self.path = path
        self.isDescending = isDescending
        let types: Types = fields.types(at: path[...])
        let isDeclaredText: Bool = types != .any && types.contains(.text)
        let isID: Bool = path.count == 1 && (path[0] == idKey || path[0].dottedName == idKey)
        collation = if isID { .id } else if isDeclaredText { .text } else { .instants }
    }

    package var ascending: SortTerm {
        var term = self
        term.isDescending = false
        return term
    }

    @inline(__always) package func value(in record: JSONView) -> JSONView? {
        if let translation, let best = translation.source.best(in: record, for: translation.language) { return best }
        return collation == .id ? record[path: path]?.unwrappedID : record[path: path]
    }

    package func key(of value: JSON?) -> Bytes {
        var key: Bytes = []
        key.reserveCapacity(24)
        (value ?? .null).withView { appendKey(of: $0, to: &key) }
        return key
    }

    package func appendKey(of value: JSONView?, to key: inout Bytes) {
        let start = key.count
        guard let value, value.kind != .null else {
            return key.append(Tag.null)
        }
        switch value.kind {
        case .number: Number.appendKey(of: value, to: &key)
        case .boolean:
            key.append(Tag.boolean)
            key.append(value.boolean == true ? 1 : 0)
        case .string where readsNumerals && value.unquoted.isNumeral:
            Number.appendKey(of: JSONView(trusting: value.unquoted), to: &key)
        case .string:
            if collation == .instants, let instant = value.timestamp {
                key.append(Tag.instant)
                key.append(bigEndian: instant.seconds - Timestamp.range.lowerBound)
                key += instant.fraction
            } else if language != nil {
                key.append(Tag.text)
                value.withUTF8 { key += $0 }
            } else {
                value.withUTF8 { Self.appendPrefix($0, to: &key) }
            }
            key.append(0)
            // Ids that differ only in case or accents need different keys, so the text follows where folding changed
            // it.
            if collation == .id, language == nil {
                if key.withView({ $0[(start + 1)...].dropLast() != value.unquoted }) { key += value.unquoted }
                key.append(0)
            }
        default: key += [Tag.container] + Bytes(value.bytes) + [0]
        }
        if isDescending { Self.reverse(&key, from: start) }
    }

    /// The order of two values, given the keys that the ascending term has for them.
    package func compare(ascendingKeys left: ByteView, _ right: ByteView) -> Int {
        let areText: Bool = left.first == Tag.text && right.first == Tag.text
        let byLanguage: Int? =
            areText ? language?.compare(left.dropFirst().dropLast(), right.dropFirst().dropLast()) : nil
        let order: Int = byLanguage ?? left.compare(right)
        return isDescending && left.first != Tag.null && right.first != Tag.null ? -order : order
    }

    package static func key(ofID id: JSON) -> Bytes { SortTerm(["id"], in: Fields(), idKey: "id").key(of: id) }

    /// The descending key for an ascending one, and the other way round.
    package static func reversed(_ key: Bytes) -> Bytes {
        var key: Bytes = key
        reverse(&key, from: 0)
        return key
    }

    private static func reverse(_ key: inout Bytes, from start: Int) {
        guard start < key.count, key[start] != Tag.null else { return }
        for index in start..<key.count { key[index] = ~key[index] }
    }

    /// Appends what the key of every text that starts with `text` starts with.
    package static func appendPrefix(_ text: ByteView, to key: inout Bytes) {
        key.append(Tag.text)
        let start = key.count
        key.append(folding: text)
        // A zero ends a key.
        guard text.find("\0") != nil else { return }
        for index in start..<key.count where key[index] == 0 { key[index] = 1 }
    }

    /// The keys of all text.
    package static var textRange: (lowest: Bytes, beyond: Bytes) { typeRange(of: [Tag.text]) }

    /// The keys of all text and all instants.
    package static var stringRange: (lowest: Bytes, beyond: Bytes) { ([Tag.instant], textRange.beyond) }

    /// The keys of all values of the same type as the one with this key.
    package static func typeRange(of key: Bytes) -> (lowest: Bytes, beyond: Bytes) {
        let tag = (key.first ?? 0) & 0x70
        return ([tag], [tag + 0x10])
    }

    /// Bytes that are equal for exactly equal values: keys ignore case and accents, and these do not.
    /// Several can be joined, since each shows where it ends.
    package func identity(of value: JSON) -> Bytes {
        var identity: Bytes = []
        value.withView { appendIdentity(of: $0, to: &identity) }
        return identity
    }

    /// The same, but equal for composed and decomposed text, as the filter `=` has it.
    package func appendLooseIdentity(of value: JSONView, to bytes: inout Bytes) {
        guard value.kind == .string, !value.bytes.isASCII else { return appendIdentity(of: value, to: &bytes) }
        bytes.append(Tag.text)
        bytes += value.bytes.text.precomposedStringWithCanonicalMapping.utf8
    }

    package func looseIdentity(of value: JSONView) -> Bytes {
        var identity: Bytes = []
        appendLooseIdentity(of: value, to: &identity)
        return identity
    }

    private func appendIdentity(of value: JSONView, to bytes: inout Bytes) {
        if value.kind == .array || value.kind == .object {
            bytes += [Tag.container] + JSON(copying: value).identity
        } else if isText(value) {
            bytes.append(Tag.text)
            bytes += value.bytes
        } else {
            appendKey(of: value, to: &bytes)
        }
    }

    package func isText(_ value: JSON) -> Bool { value.withView(isText) }

    package func isText(_ value: JSONView) -> Bool {
        value.kind == .string && (collation != .instants || value.timestamp == nil)
    }
}
