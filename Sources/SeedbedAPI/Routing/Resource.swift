import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore

/// What a path names: a list of records, or one of them.
final class Resource: Sendable {
    /// Thrown for a person who has no copy under the present schema, which only the writer can give them.
    struct NoCopy: Error {}

    let entry: ServedCollections.Entry
    let isPersonal: Bool
    /// What follows the collection's name: an id, the name of a child level, an id, and so on.
    let path: ArraySlice<Bytes>
    /// Whether the list's name was followed by ".csv".
    let isCSV: Bool
    private let basePath: BasePath

    init(
        entry: ServedCollections.Entry, isPersonal: Bool, path: ArraySlice<Bytes>, isCSV: Bool, under basePath: BasePath
    ) {
        self.basePath = basePath
        self.entry = entry
        self.isPersonal = isPersonal
        self.path = path
        self.isCSV = isCSV
    }

    /// Nil for a list.
    var id: ByteSlice? { path.count % 2 == 1 ? path.last?[...] : nil }

    var needsToken: Bool { isPersonal || entry.access.isPrivate }

    var caching: Caching { needsToken ? .needsToken : entry.access.lifetime.map(Caching.lifetime) ?? .revalidate }

    /// The URL path of the list, or of the list that the record is in.
    var listPath: String {
        var text: Bytes = []
        text.reserveCapacity(64)
        text += basePath.text.utf8
        text.append(literal: isPersonal ? "/v1/me/" : "/v1/")
        text.append(percentEncoding: ByteSlice(entry.name.utf8))
        for segment in path.dropLast(path.count % 2) {
            text.append(ascii: "/")
            text.append(percentEncoding: segment[...])
        }
        return text.text
    }

    /// The `Link` header for the next page of a list.
    func link(to cursor: String, following request: Request) -> String {
        let query: String = request.query(without: ["cursor", "offset"]).text
        return "<\(listPath)\(isCSV ? ".csv" : "")?\(query)cursor=\(cursor)>; rel=\"next\""
    }

    /// The list, or the list that the record is in.
    func records(in transaction: Transaction, for person: Person?) throws -> RecordScope {
        guard var records = try transaction.records(of: entry.name, for: person) else {
            if person != nil, transaction.catalog[entry.name] != nil { throw NoCopy() }
            throw Refusal(.notFound, "\(entry.name) is no longer served.")
        }
        for step in stride(from: path.startIndex, to: path.endIndex - 1, by: 2) {
            let parent: Row = try records.existingRow(id: path[step][...])
            let names: [String] = records.level.children.map(\.name)
            guard let index = names.firstIndex(where: { $0.utf8.elementsEqual(path[step + 1]) }) else {
                let name: String = path[step + 1].text
                let advice: String = suggestion(for: name, among: names)
                throw Refusal(.notFound, "\(records.level.name) has no children called \(JSON(name).brief). \(advice)")
            }
            records = records.children(index, of: parent.key)
        }
        return records
    }
}

extension RecordScope {
    func existingRow(id: ByteSlice) throws -> Row {
        if let row = try row(id: id) { return row }
        throw Refusal(.notFound, "There is no record with the id \(JSON(utf8: id).brief) among these \(level.name).")
    }
}
