import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

/// One POST, PUT, PATCH or DELETE.
struct Write {
    let request: Request
    let address: Address
    let spools: Spools
    let known: KnownDigest?
    /// While other writes wait, hashing its target may cost what a quick read does.
    let reads: ReadQueues

    /// Throws `WorkLimit.Exceeded` if its precondition needs a `KnownDigest`.
    func apply(to records: RecordScope) throws -> Response {
        if !request.query.isEmpty { _ = try request.parameters(among: []) }
        let editor = Editor(records, mayRemoveChildren: request[.ifMatch] != nil)
        guard let id = address.id else {
            try checkPreconditions(in: records, exists: true)
            let body: JSON = try body()
            let rows: [Row] = try editor.create(body)
            return try body.kind == .array ? answer(created: rows, in: records) : answer(201, rows[0], in: records)
        }
        let row: Row? = try request.method == .put ? records.row(id: id) : records.existingRow(id: id)
        try checkPreconditions(in: records, exists: row != nil)
        switch (request.method, row) {
        case (.delete, let row?):
            try records.delete(row)
            return Response(204, headers: ["Cache-Control": "private, no-store"])
        case (.patch, let row?): return try answer(200, editor.patch(row, with: body()), in: records)
        default: return try answer(row == nil ? 201 : 200, editor.put(body(), id: id, over: row), in: records)
        }
    }

    private func body() throws -> JSON {
        guard !request.body.isEmpty else { throw Problem(400, "malformed_json", "The request has no body. Send JSON.") }
        return try JSON(parsing: request.body)
    }

    /// RFC 9110 §13.1, inside the write's own transaction.
    private func checkPreconditions(in records: RecordScope, exists: Bool) throws {
        guard request.has(.ifMatch) || request.has(.ifNoneMatch) else { return }
        let preconditions = try Preconditions(of: request)
        var tags: [Bytes]? = exists ? [] : nil
        if exists, preconditions.namesTags {
            let digest: Bytes = try digest(in: records)
            tags = [false, true].map { Representation.tag(for: digest, isGzip: $0) }
        }
        guard !preconditions.failsIfMatch(tags: tags), !preconditions.failsIfNoneMatch(tags: tags) else {
            throw Problem.preconditionFailed
        }
    }

    private func digest(in records: RecordScope) throws -> Bytes {
        if let known, try known.version == records.version(id: address.id), !known.digest.isEmpty {
            return known.digest
        }
        guard known?.attempts ?? 0 < 3 else {
            throw Problem.busy("overloaded", "This keeps changing while its tag is worked out. Try again shortly.")
        }
        var limit: WorkLimit = reads.limit(at: .quick)
        limit.largestRow = .max
        records.transaction.limit = limit
        defer { records.transaction.limit = WorkLimit() }
        return try KnownDigest.digest(of: records, id: address.id)
    }

    private func answer(created rows: [Row], in records: RecordScope) throws -> Response {
        var spool = Spool(.disk(spools))
        try spool.appendArray(of: records) { append in
            for row in rows { try row.withView(append) }
        }
        return Self.response(201, try spool.finish().body, headers: [])
    }

    private func answer(_ status: Int, _ row: Row, in records: RecordScope) throws -> Response {
        var spool = Spool(.disk(spools))
        try records.expectChildren(of: [row.key])
        try row.withView { try spool.append($0, of: records) }
        let (body, hash) = try spool.finish()
        var wire: Bytes = []
        wire.reserveCapacity(256)
        wire.append(literal: "ETag: \"")
        wire += Representation.tag(for: hash.digest, isGzip: false)
        wire.append(literal: "\"\r\n")
        if status == 201 {
            wire.append(literal: "Location: ")
            wire += address.listPath.utf8
            wire.append(ascii: "/")
            wire.append(percentEncoding: records.id(of: row).utf8)
            wire.append(literal: "\r\n")
        }
        return Self.response(status, body, headers: wire)
    }

    private static func response(_ status: Int, _ body: Body, headers: consuming Bytes) -> Response {
        var wire: Bytes = headers
        wire.append(literal: "Content-Type: application/json\r\nCache-Control: private, no-store\r\n")
        return Response(status, headers: Headers(wire: wire), body: body)
    }
}
