import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedStore

/// A record on its way into a Core Data store: one from a store of ours, or an object nested in a field.
final class SourceRecord {
    /// It may have children, and members that Seedbed added.
    struct Stored {
        let records: RecordScope
        let row: Row
        let origin: Origin
    }

    let body: JSON
    let stored: Stored?
    let hasAssignedID: Bool
    /// Whether its row is one that an earlier record made.
    var sharesRow = false
    private let parent: SourceRecord?
    /// The field that holds it, and for a nested object its place there.
    private let step: (key: JSON, index: Int)

    init(_ row: Row, _ origin: Origin, in records: RecordScope, parent: SourceRecord? = nil) {
        body = row.body
        stored = Stored(records: records, row: row, origin: origin)
        hasAssignedID = origin.hasAssignedID
        self.parent = parent
        step = (records.level.key, 0)
    }

    init(_ body: JSON, at index: Int, under key: JSON, in parent: SourceRecord) {
        self.body = body
        stored = nil
        hasAssignedID = false
        self.parent = parent
        step = (key, index)
    }

    var isTopLevel: Bool { parent == nil }
    var id: JSON? { stored.map { $0.records.id(of: $0.row) } }

    /// As in `cocktails/7/garnish/0`.
    var place: String {
        let list: String = parent.map { "\($0.place)/\(step.key.utf8.text)" } ?? stored?.records.level.name ?? ""
        return "\(list)/\(id?.utf8.text ?? String(step.index))"
    }

    /// Without the id and the defaults that Seedbed added to a seed.
    var givenBody: JSON { stored.flatMap { $0.origin.isUntouched ? $0.origin.parts(of: $0.row).seed : nil } ?? body }

    /// The same for records that say the same, in their children too.
    var contentHash: Int { givenBody.identity.withView(\.seededHash) &+ (stored?.origin.treeHash ?? 0) }

    /// Whether a member can be left out with no loss: it is only a key, an empty list of children, a default, or a
    /// field that plain answers lack too.
    func canDoWithout(_ key: JSONView, _ given: JSONView, in mapping: EntityMapping) -> Bool {
        if key == mapping.idKey { return given.kind == .number || hasAssignedID }
        guard let stored else { return false }
        let (name, value) = (JSON(copying: key), JSON(copying: given))
        if stored.records.level.onRequestKeys.contains(name) { return true }
        if let child = stored.records.children(of: stored.row.key).first(where: { $0.level.key == name }) {
            return (try? child.totals.records) == 0
        }
        if stored.origin.parts(of: stored.row).defaults[name] == value { return true }
        // A record that a client made does not say which of its values were defaults.
        return switch stored.origin.isSeeded ? nil : mapping.level?.fields[name]?.fill {
        case .value(let fill): fill == value
        case .now, .last: true
        case nil: false
        }
    }
}

extension ByteSlice {
    /// A UUID that is the same for the same names. Version 8 is for those made in one's own way (RFC 9562 §5.8).
    static func uuid(named first: String, _ second: String) -> ByteSlice {
        var bytes: ByteSlice = SHA256.of(texts: first, second).prefix(16)
        bytes[6] = bytes[6] & 0x0F | 0x80
        bytes[8] = bytes[8] & 0x3F | 0x80
        return bytes
    }
}
