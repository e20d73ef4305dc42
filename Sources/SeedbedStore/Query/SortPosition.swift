import SeedbedBase
import SeedbedSchema

/// A record's position in an order: its sort key, and for ties the key of its row.
struct SortPosition {
    var sortKey: Bytes
    var row: Int

    var bytes: Bytes {
        var bytes = sortKey
        bytes.append(bigEndian: row)
        return bytes
    }
}

extension [SortTerm] {
    /// Replaces `bytes` with those of the row's `SortPosition`, keeping their storage.
    func writePosition(of row: RowView, to bytes: inout Bytes) {
        bytes.removeAll(keepingCapacity: true)
        appendKey(of: row.body, to: &bytes)
        bytes.append(bigEndian: row.key)
    }
}

extension Sorter {
    /// Where its keys are positions: the keys of their rows, in order.
    mutating func rowKeys(skipping offset: Int, limit: Int) throws -> [Int] {
        var toSkip: Int = offset
        var keys: [Int] = []
        try scan { position, _ in
            if toSkip > 0 { toSkip -= 1 } else { keys.append(position.suffix(8).bigEndian) }
            return keys.count < limit
        }
        return keys
    }
}
