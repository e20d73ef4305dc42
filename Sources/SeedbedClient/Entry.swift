import Foundation

/// A record's id, and its JSON as it came, so that a later version of the app finds the fields that this one ignores.
struct Entry {
    /// Bytes, since `String` takes two spellings of an accented letter as equal, and the server does not.
    let id: [UInt8]?
    let json: [UInt8]
}

extension Data {
    /// A JSON array of the entries between two other texts, in one allocation: it may hold a whole collection.
    init(_ head: [UInt8] = [], array entries: ArraySlice<Entry>, _ tail: [UInt8] = []) {
        self.init(capacity: entries.reduce(head.count + tail.count + 2) { $0 + $1.json.count + 1 })
        append(contentsOf: head + "[".utf8)
        for (index, entry) in entries.enumerated() {
            if index > 0 { append(UInt8(ascii: ",")) }
            append(contentsOf: entry.json)
        }
        append(contentsOf: Array("]".utf8) + tail)
    }
}
