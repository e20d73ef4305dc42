import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

/// One PATCH or DELETE of all the records of a list that match its filters.
struct BulkWrite {
    /// One with more matches has a transaction to itself, so that other writes are not answered late.
    private static let mostMatchesInBatch = 200
    /// For finding the matches, while other writes wait.
    private static let secondsForPerson: Double = 0.25

    let isDryRun: Bool
    private let request: Request
    private let filters: [Query.Parameter]
    /// Nil for a deletion.
    private let patch: JSON?

    init(_ request: Request) throws {
        self.request = request
        try request.refuseTrailingSlash()
        let parameters: [Query.Parameter] = try request.parameters()
        filters = parameters.filter { $0.name.text != "dry-run" }
        isDryRun = try Request.flag("dry-run", among: Request.once(parameters.filter { $0.name.text == "dry-run" }))
        guard !filters.isEmpty || request.has(.ifMatch) else {
            throw Problem(
                428, "precondition_required",
                "With no filter, this would change every record. Add a filter or an id, or send If-Match: * if that is meant."
            )
        }
        // The ids in such a body would look like a selection, and be none.
        guard request.method == .patch || request.body.isEmpty else {
            throw Refusal(
                .badQuery, "A DELETE of many records takes no body. Select them with filters, such as id__in=1,2.")
        }
        patch = request.method == .patch ? try request.json() : nil
        guard let patch, patch.kind != .object else { return }
        throw Refusal(
            .invalid,
            "A patch is one object, for all the matches. To change records each in its own way, POST them with on-conflict=merge."
        )
    }

    /// With a `brief` limit, it throws `WorkLimit.Exceeded` rather than take long.
    func apply(
        to records: RecordScope, beside others: ReferencedStores, columns: ColumnFolder?, brief: WorkLimit?
    ) throws -> Response {
        let count: Int = try others.following {
            guard !isDryRun else { return try select(from: records, columns: columns, limit: brief) { try $0.count() } }
            let keys: [Int] = try select(from: records, columns: columns, limit: brief) { try $0.keys() }
            if keys.count > Self.mostMatchesInBatch {
                guard brief == nil else { throw WorkLimit.Exceeded() }
                try records.transaction.expectScatteredWrites(cacheMiB: 12)
                // The `Checkpointer` sees to a large log, and the answer need not wait for that.
                try records.transaction.leaveLogAtCommit()
            }
            if let patch {
                try Editor(records).patch(keys: keys, with: patch, mayRemoveChildren: request.has(.ifMatch))
            } else {
                try others.delete(keys: keys, from: records)
            }
            return keys.count
        }
        return Response(200, json: ["count": JSON(count)], headers: ["Cache-Control": Caching.needsToken.header])
    }

    private func select<Result>(
        from records: RecordScope, columns: ColumnFolder?, limit: WorkLimit?, _ read: (QueryExecutor) throws -> Result
    ) throws -> Result {
        let transaction: Transaction = records.transaction
        transaction.budget.limit = limit ?? WorkLimit()
        // A reference can lead from a person's few records to any number of others.
        if records.isPersonal { transaction.budget.limit.deadline = .now() + Self.secondsForPerson }
        transaction.columnFolder = transaction.clock.hasTicked ? nil : columns
        defer {
            transaction.budget.limit = WorkLimit()
            transaction.columnFolder = nil
        }
        return try ColumnFile.readingAgainIfDamaged {
            let query: Query = try BulkFilter(filters, over: records).query
            try request.checkPreconditions(exists: true) { try Spool.digest(of: query, over: records) }
            return try read(QueryExecutor(query, over: records))
        }
    }
}
