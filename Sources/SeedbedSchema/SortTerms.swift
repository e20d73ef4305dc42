import SeedbedBase
import SeedbedJSON

// The key of several terms is their keys one after another, and sorts by its bytes. Where a term has a language, no
// bytes can do that. Then each key is that of the ascending term, after its length, and `compare` gives the order.
extension [SortTerm] {
    private var hasLanguage: Bool { contains { $0.language != nil } }

    package func key(of record: JSONView) -> Bytes {
        var key: Bytes = []
        key.reserveCapacity(24)
        appendKey(of: record, to: &key)
        return key
    }

    package func key(of record: JSON) -> Bytes { record.withView(key) }

    package func appendKey(of record: JSONView, to key: inout Bytes) {
        for index in indices { appendKey(of: self[index].value(in: record), forTerm: index, to: &key) }
    }

    package func appendKey(of value: JSONView?, forTerm index: Int, to key: inout Bytes) {
        guard hasLanguage else { return self[index].appendKey(of: value, to: &key) }
        let own: Bytes = self[index].ascending.key(of: value.map(JSON.init(copying:)))
        key.append(bigEndian: own.count)
        key += own
    }

    /// For one term: appends bytes that sort as its keys do, and differ for any two spellings.
    package func appendTotalKey(of value: JSONView, to key: inout Bytes) {
        appendKey(of: value, forTerm: 0, to: &key)
        key += value.bytes
    }

    /// The order of one term's key and of the one that some bytes begin with.
    package func compare(_ key: ByteView, withStartOf other: ByteView, forTerm index: Int) -> Int {
        guard hasLanguage else { return key.compare(other.prefix(key.count)) }
        return self[index].compare(
            ascendingKeys: key.dropFirst(8), other.dropFirst(8).prefix(other.prefix(8).bigEndian))
    }

    /// The order of bytes that begin with such keys, in which what follows breaks ties. Nil if it is that of the bytes.
    package var comparison: ((ByteView, ByteView) -> Int)? {
        guard hasLanguage else { return nil }
        return { leftKeys, rightKeys in
            var (left, right) = (leftKeys, rightKeys)
            for term in self {
                let lengths: (left: Int, right: Int) = (left.take(8).bigEndian, right.take(8).bigEndian)
                let order: Int = term.compare(ascendingKeys: left.take(lengths.left), right.take(lengths.right))
                if order != 0 { return order }
            }
            return left.compare(right)
        }
    }
}
