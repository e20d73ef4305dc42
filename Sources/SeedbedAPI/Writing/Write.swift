import SeedbedBase
import SeedbedCrypto
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

/// One POST, PUT, PATCH or DELETE.
struct Write {
    let request: Request
    let address: Address
    let spools: Spools

    func apply(to records: Siblings) throws -> Answer {
        if !request.query.isEmpty { _ = try request.parameters(among: []) }
        let editor = Editor(records, mayRemoveChildren: request[.ifMatch] != nil)
        guard let id = address.id else {
            try checkPreconditions(exists: true) { try listHash(of: records) }
            let body: JSON = try body()
            let rows: [Row] = try editor.create(body)
            guard body.kind == .array else { return try answer(201, rows[0], in: records) }
            return Self.answer(201, JSON(elements: try rows.map(records.rendered)), headers: [:])
        }
        let row: Row? = try request.method == .put ? records.row(id: id) : records.existingRow(id: id)
        try checkPreconditions(exists: row != nil) { try row.map { SHA256.of(try records.rendered($0).bytes) } }
        switch (request.method, row) {
        case (.delete, let row?):
            try records.delete(row)
            return Answer(status: 204, headers: Bytes("Cache-Control: private, no-store\r\n".utf8), body: [])
        case (.patch, let row?): return try answer(200, editor.patch(row, with: body()), in: records)
        default: return try answer(row == nil ? 201 : 200, editor.put(body(), id: id, over: row), in: records)
        }
    }

    private func body() throws -> JSON {
        guard !request.body.isEmpty else { throw Problem(400, "malformed_json", "The request has no body. Send JSON.") }
        return try JSON(parsing: request.body)
    }

    /// RFC 9110 §13.1, inside the write's own transaction. `digest` gives the hash of what a GET would answer.
    private func checkPreconditions(exists: Bool, digest: () throws -> Bytes?) throws {
        func matches(_ header: ByteSlice, weakly: Bool) throws -> Bool {
            let tags = EntityTags(header)
            guard !tags.isAny, let digest = try digest() else { return exists }
            return [false, true].contains {
                tags.contains(Representation.tag(for: digest, isGzip: $0)[...], weakly: weakly)
            }
        }
        guard try request[.ifMatch].map({ try matches($0, weakly: false) }) != false,
            try request[.ifNoneMatch].map({ try matches($0, weakly: true) }) != true
        else { throw Problem.preconditionFailed }
    }

    private func listHash(of records: Siblings) throws -> Bytes {
        var spool = Spool(in: spools)
        _ = try spool.appendArray(of: records, Selection(Query([], over: records), over: records).page)
        return try spool.finish().hash.digest
    }

    private func answer(_ status: Int, _ row: Row, in records: Siblings) throws -> Answer {
        let record: JSON = try records.rendered(row)
        var headers: Headers = ["ETag": "\"\(Representation.tag(for: SHA256.of(record.bytes), isGzip: false).text)\""]
        if status == 201 { headers.add("Location", "\(address.listPath)/\(records.id(of: row).utf8.percentEncoded)") }
        return Self.answer(status, record, headers: headers)
    }

    private static func answer(_ status: Int, _ body: JSON, headers: Headers) -> Answer {
        var wire: Bytes = headers.wire
        wire.append(literal: "Content-Type: application/json\r\nCache-Control: private, no-store\r\n")
        return Answer(status: status, headers: wire, body: Bytes(body.bytes))
    }
}
