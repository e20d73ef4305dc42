import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

/// One POST, PUT, PATCH or DELETE. It is planned, which only reads, and then applied.
struct Write {
    enum Plan {
        case edit(EditPlan)
        case delete(key: Int)
    }

    let request: Request
    let resource: Resource
    let spoolSpace: SpoolSpace

    /// `tagLimit` bounds the hashing of its target for a precondition, and `bodyLimit` the work on its body.
    func plan(in records: RecordScope, tagLimit: WorkLimit, bodyLimit: WorkLimit) throws -> Plan {
        let rule: EditPlanner.ConflictRule? = try conflictRule()
        let transaction: Transaction = records.transaction
        defer { transaction.budget.limit = WorkLimit() }
        let row: Row? = try resource.id.flatMap { id in
            try request.method == .put ? records.row(id: id) : records.existingRow(id: id)
        }
        transaction.budget.limit = tagLimit
        try request.checkPreconditions(exists: row != nil || resource.id == nil) { try digest(in: records) }

        transaction.budget.limit = bodyLimit
        try transaction.budget.spend(request.body.count)
        let planner = EditPlanner(records, mayRemoveChildren: request[.ifMatch] != nil)
        guard let id = resource.id else {
            return .edit(
                try rule.map { try planner.create(request.json(), onConflict: $0) } ?? planner.create(request.json()))
        }
        switch (request.method, row) {
        case (.delete, let row?): return .delete(key: row.key)
        case (.patch, let row?): return .edit(try planner.patch(row, with: request.json()))
        default: return .edit(try planner.put(request.json(), id: id, over: row))
        }
    }

    /// A number that changes whenever anything that a plan depends on does.
    func version(in records: RecordScope) throws -> Int {
        let readsList: Bool = try request.has(.ifMatch) || request.has(.ifNoneMatch) || conflictRule() != nil
        let readsRecords: Bool = try resource.id.map { try records.row(id: $0) != nil } ?? readsList
        return try readsRecords ? ChangeFeed(records).version(id: resource.id) : records.transaction.catalog.revision
    }

    func apply(_ plan: Plan, to records: RecordScope, beside others: ReferencedStores) throws -> Response {
        switch plan {
        case .delete(let key):
            try others.delete(keys: [key], from: records)
            return Response(204, headers: ["Cache-Control": Caching.needsToken.header])
        case .edit(let edit):
            let status: Int = edit.creates ? 201 : 200
            let rows: [Row] = try others.apply(edit, to: records)
            return try edit.isArray ? answer(status, array: rows, in: records) : answer(status, rows[0], in: records)
        }
    }

    /// A write takes no other parameter.
    private func conflictRule() throws -> EditPlanner.ConflictRule? {
        guard !request.query.isEmpty,
            let name = try request.parameters(among: request.method == .post ? ["on-conflict"] : [])["on-conflict"]
        else { return nil }
        if let rule = EditPlanner.ConflictRule(rawValue: name.text) { return rule }
        throw Refusal(.badQuery, "on-conflict takes merge, replace or skip, not \(JSON(utf8: name[...]).brief).")
    }

    /// The hash of what a GET of the same path would answer.
    private func digest(in records: RecordScope) throws -> Bytes {
        guard let id = resource.id else { return try Spool.digest(of: Query([], over: records), over: records) }
        var spool = Spool(.discard)
        try spool.append(id: id, of: records, as: .plain(of: records.level))
        return try spool.finish().hash.digest
    }

    private func answer(_ status: Int, array rows: [Row], in records: RecordScope) throws -> Response {
        var spool = Spool(.disk(spoolSpace))
        try spool.appendArray(of: records, as: .plain(of: records.level)) { append in
            for row in rows { try row.withView(append) }
        }
        return Self.response(status, try spool.finish().body, headers: [])
    }

    private func answer(_ status: Int, _ row: Row, in records: RecordScope) throws -> Response {
        var spool = Spool(.disk(spoolSpace))
        try records.prefetchChildren(of: [row.key])
        try row.withView { try spool.append($0, of: records, as: .plain(of: records.level)) }
        let (body, hash) = try spool.finish()
        var wire: Bytes = []
        wire.reserveCapacity(256)
        wire.append(literal: "ETag: \"")
        wire += Representation.tag(for: hash.digest, isGzip: false)
        wire.append(literal: "\"\r\n")
        if status == 201 {
            wire.append(literal: "Location: ")
            wire += resource.listPath.utf8
            wire.append(ascii: "/")
            wire.append(percentEncoding: records.id(of: row).utf8)
            wire.append(literal: "\r\n")
        }
        return Self.response(status, body, headers: wire)
    }

    static func response(_ status: Int, _ body: Body, headers: consuming Bytes) -> Response {
        var wire: Bytes = headers
        wire.append(literal: "Content-Type: application/json\r\nCache-Control: private, no-store\r\n")
        return Response(status, headers: Headers(wire: wire), body: body)
    }
}
