import Foundation

/// Finds the ids of a local copy's records, and decodes them.
struct Reader<Record: Decodable & Sendable>: Sendable {
    let idField: String
    let decoder: @Sendable () -> JSONDecoder

    func entry(_ json: RawJSON) throws -> Entry {
        var id: RawJSON? = try json.value(named: idField)
        // MongoDB's exports wrap an id in an object.
        if id?.isObject == true { id = try id?.member("$oid") }
        return Entry(id: try id.map { Array(try $0.text().utf8) }, json: Array(json.bytes))
    }

    func entries(of page: Seedbed.Changes<RawJSON>) throws -> [Entry] {
        let entries: [Entry] = try page.upserts.map(entry)
        guard entries.allSatisfy({ $0.id != nil }) else {
            throw Seedbed.Failure.invalidData("A record has no \"\(idField)\". Name its id field in idField.")
        }
        return entries
    }

    /// A call of the decoder has a cost of its own, so records go in batches, and singly only to name a bad one.
    func records(_ entries: [Entry]) throws -> [Record] {
        let decoder: JSONDecoder = decoder()
        let size: Int = 100
        var records: [Record] = []
        records.reserveCapacity(entries.count)
        for start in stride(from: 0, to: entries.count, by: size) {
            let batch: ArraySlice<Entry> = entries[start...].prefix(size)
            let together: [Record]? = try? decoder.decode([Record].self, from: Data(array: batch))
            records += try together ?? batch.map { try record($0, with: decoder) }
        }
        return records
    }

    private func record(_ entry: Entry, with decoder: JSONDecoder) throws -> Record {
        do { return try decoder.decode(Record.self, from: Data(entry.json)) } catch {
            let id: String = entry.id.map { String(decoding: $0, as: UTF8.self) } ?? "with no id"
            throw Seedbed.Failure.invalidData("The record \(id) is not a \(Record.self): \(error)")
        }
    }
}
