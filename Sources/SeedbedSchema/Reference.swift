import SeedbedBase
import SeedbedJSON

/// A field that holds the id of a record in some collection, or an array of such ids.
package struct Reference: Sendable {
    package let key: JSON
    package let collection: String
    /// The key under which `expand` puts the record. It is the field's own if there is no other.
    package let name: JSON

    init(key: JSON, collection: String, as given: JSON?) {
        self.key = key
        self.collection = collection
        name = given ?? Self.usualName(for: key)
    }

    package static func usualName(for key: JSON) -> JSON {
        let text: ByteSlice = key.utf8
        let suffix: String? = ["_id", "_ID", " id", " Id", " ID", "Id", "ID"].first {
            text.count > $0.count && text.suffix($0.count).elementsEqual($0.utf8)
        }
        return JSON(utf8: text.dropLast(suffix?.count ?? 0))
    }

    /// Those in a record, each with its place if it is in an array. Null refers to nothing.
    package func ids(in record: JSONView) -> [(id: JSONView, index: Int?)] {
        guard let value = record[key] else { return [] }
        let all: [(id: JSONView, index: Int?)] =
            value.kind == .array ? value.elements.enumerated().map { ($1, $0) } : [(value, nil)]
        return all.filter { $0.id.kind != .null }.map { ($0.id.unwrappedID, $0.index) }
    }
}
