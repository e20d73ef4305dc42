import SeedbedBase
import SeedbedCrypto

// A cursor holds a `SortPosition`. Its first byte is 1 if a long sort key was replaced by its hash, and else 0.
extension Query {
    /// A longer sort key would make a cursor too long for a URL.
    private static let cursorKeyLimit = 1024

    func cursor(after row: Row, in records: RecordScope) throws -> String {
        let key: Bytes = try sortKey(of: row)
        let isLong: Bool = key.count > Self.cursorKeyLimit
        let position = SortPosition(sortKey: isLong ? SHA256.of(key[...]) : key, row: row.key)
        return ([isLong ? 1 : 0] + position.bytes).sealed(context: fingerprint(over: records))
    }

    /// Groups have no position that lasts, so their cursor holds only how many came before.
    func cursor(afterGroups count: Int, in records: RecordScope) -> String {
        var bytes: Bytes = []
        bytes.append(bigEndian: count)
        return bytes.sealed(context: fingerprint(over: records))
    }

    func groupsBeforeCursor(in records: RecordScope) throws -> Int {
        guard let cursor else { return 0 }
        guard let count = Bytes(sealed: cursor, context: fingerprint(over: records))?.bigEndian,
            Self.offsets.contains(count)
        else { throw Self.foreignCursor }
        return count
    }

    private func sortKey(of row: Row) throws -> Bytes {
        var position: Bytes = []
        _ = try row.withView { try writePosition(of: $0, to: &position) }
        return position.dropLast(8)
    }

    private static var foreignCursor: Refusal {
        Refusal(
            .badCursor,
            "This cursor is not from this query, or its order has changed. Start from the first page, and follow each Link header as it is."
        )
    }

    /// The position that the page begins after, if it is not the first.
    func start(in records: RecordScope) throws -> SortPosition? {
        guard let cursor else { return nil }
        guard let bytes = Bytes(sealed: cursor, context: fingerprint(over: records)), bytes.count >= 9,
            bytes.suffix(8).bigEndian >= 0
        else { throw Self.foreignCursor }
        let sent = SortPosition(sortKey: Bytes(bytes.dropFirst().dropLast(8)), row: bytes.suffix(8).bigEndian)
        guard bytes[0] == 1 else { return sent }
        guard let key = try records.row(key: sent.row).map(sortKey),
            SHA256.of(key[...]) == sent.sortKey
        else {
            throw Refusal(.expiredCursor, "The record that this cursor follows has changed. Start from the first page.")
        }
        return SortPosition(sortKey: key, row: sent.row)
    }
}
