import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedSQL
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// Writes that share one transaction and one sync, each under its own savepoint. None is answered before that sync.
struct WriteBatch {
    enum Outcome {
        case response(Response)
        /// A person's records are gone from the store, but not yet from its log.
        case erased
        /// It is a person's read, and their copy is now ready for it.
        case needsRead
        /// Planning it would hold up the other writes, or its plan from beforehand no longer holds.
        case needsPlanning
    }

    /// Where a write's plan comes from.
    enum Planning {
        /// It is made in the transaction, if that is quick.
        case quick
        /// It was made in a read, as of this `Write.version`.
        case ahead(Write.Plan, version: Int)
        /// Making it in a read showed that the write is to be refused.
        case refused(any Error)
        /// It is made in the transaction, however large the body is.
        case lastResort
    }

    private let api: API
    private let transaction: Transaction
    private let planning: Planning

    /// Gives the responses that can be sent now. The others come from the checkpointer or from another queue.
    static func commit(_ batch: WorkQueue.Batch, api: API) -> [(Reply, Response)] {
        let (responses, unplanned) = commit(batch, planning: .quick, api: api)
        api.largeWrites.submit(unplanned)
        return responses
    }

    /// Also gives the writes that were left undone for want of a plan.
    static func commit(
        _ batch: WorkQueue.Batch, planning: Planning, api: API
    ) -> (responses: [(Reply, Response)], unplanned: [RoutedRequest]) {
        // With no writable store there is no copy to erase, and no other write is let in.
        guard let store = api.host.served.writable else {
            return (batch.takeRest().map { ($0.reply, Response(204)) }, [])
        }
        var requests: [RoutedRequest] = []
        var outcomes: [Outcome] = []
        var changed: Set<String> = []
        do {
            defer { if !changed.isEmpty { api.cache.invalidate(changed) } }
            try store.write { transaction in
                defer { changed = transaction.clock.changedCollections }
                let writes = WriteBatch(api: api, transaction: transaction, planning: planning)
                for routed in batch {
                    requests.append(routed)
                    outcomes.append(try writes.outcome(of: routed))
                }
            }
        } catch {
            let response = api.response(for: error)
            return ((requests.isEmpty ? batch.takeRest() : requests).map { ($0.reply, response) }, [])
        }

        var responses: [(Reply, Response)] = []
        var erasures: [(Reply, Response)] = []
        var erasedPeople: [Person] = []
        var reads: [RoutedRequest] = []
        var unplanned: [RoutedRequest] = []
        for (routed, outcome) in zip(requests, outcomes) {
            switch outcome {
            case .response(let response): responses.append((routed.reply, response))
            case .erased:
                erasures.append((routed.reply, Response(204)))
                if let person = routed.caller.person { erasedPeople.append(person) }
            case .needsRead: reads.append(routed.withCopyPrepared)
            case .needsPlanning: unplanned.append(routed)
            }
        }
        api.polls.noteChange(erasing: erasedPeople)
        let stored: Int = erasures.count + responses.count { $0.1.status < 300 }
        api.writeCounts.withLock { $0 = ($0.writes + stored, $0.commits + min(stored, 1)) }
        api.readsOfWritableStore[.quick]?.submit(reads)
        if !erasures.isEmpty || store.logSize > Checkpointer.largeLog {
            api.checkpointer.emptyLog(of: store, thenSend: erasures)
        }
        return (responses, unplanned)
    }

    /// A `LargeWrite` has a transaction to itself. It needs no savepoint, for which each page would be saved first.
    private var isAlone: Bool { if case .quick = planning { false } else { true } }

    /// Unless the write `isAlone`, only an error of the database's ends the whole transaction.
    private func outcome(of routed: RoutedRequest) throws -> Outcome {
        do {
            if let person = routed.caller.person, let entry = routed.resource?.entry {
                try transaction.savepoint { try prepareCopies(of: entry, for: person) }
            }
            guard case .write(let handle) = routed.route.handler else { return .needsRead }
            return try isAlone ? handle(self, routed) : transaction.savepoint { try handle(self, routed) }
        } catch is WorkLimit.Exceeded {
            return .needsPlanning
        } catch let error where !(error is DatabaseError) && !isAlone {
            return .response(api.response(for: error))
        }
    }

    /// Of the collections that it refers to, only the copies that the person has already.
    private func prepareCopies(of entry: ServedCollections.Entry, for person: Person) throws {
        let people = People(transaction)
        try people.prepareCopy(of: entry.name, for: person)
        for other in api.host.served.entries(reachedFrom: entry) where other.access.isPersonal {
            if try people.copy(of: other.name, for: person) != nil {
                try people.prepareCopy(of: other.name, for: person)
            }
        }
    }

    /// The handler of `DELETE /v1/me`.
    func erasePerson(_ routed: RoutedRequest) throws -> Outcome {
        _ = try routed.request.parameters(among: [])
        try routed.request.refuseTrailingSlash()
        guard try !Preconditions(of: routed.request).violatesIfMatch(tags: []) else { throw Problem.preconditionFailed }
        try routed.caller.person.map(People(transaction).erase)
        return .erased
    }

    /// The handler of POST on a list, and of PUT, PATCH and DELETE on a record.
    func edit(_ routed: RoutedRequest) throws -> Outcome {
        let write = Write(request: routed.request, resource: try routed.target, spoolSpace: api.spoolSpace)
        let response: Response = try idempotently(routed) {
            try withinQuota(routed) { records, others in
                try write.apply(plan(write, in: records), to: records, beside: others)
            }
        }
        return .response(response)
    }

    /// The handler of PATCH and DELETE on a list.
    func editMatches(_ routed: RoutedRequest) throws -> Outcome {
        let write = try BulkWrite(routed.request)
        let limit: WorkLimit? = isAlone ? nil : Self.brief
        func apply() throws -> Response {
            try withinQuota(routed) { try write.apply(to: $0, beside: $1, columns: api.columns, brief: limit) }
        }
        // A dry run leaves its key for the real one.
        return .response(try write.isDryRun ? apply() : idempotently(routed, apply))
    }

    /// The handler of POST on a change feed.
    func push(_ routed: RoutedRequest) throws -> Outcome {
        let person: Person? = routed.caller.person
        let previousKey: Bytes? = try routed.request.parameters(among: ["fields", "translate", "after"])["after"]
        let response: Response = try idempotently(routed, following: previousKey) {
            let records: RecordScope = try routed.target.records(in: transaction, for: person)
            let others = ReferencedStores(served: api.host.served, writingIn: transaction, for: person)
            var push = try Push(routed.request, to: records, from: person, beside: others)
            return try push.apply(answeringIn: api.spoolSpace)
        }
        return .response(response)
    }

    /// For work that starts now, and holds up the other writes.
    private static var brief: WorkLimit {
        var limit = WorkLimit()
        limit.endOfTurn = .now() + 0.02
        return limit
    }

    /// Lends the records that a request names, and those that they may refer to.
    private func withinQuota(
        _ routed: RoutedRequest, _ write: (RecordScope, ReferencedStores) throws -> Response
    ) throws -> Response {
        let person: Person? = routed.caller.person
        return try People(transaction).withinQuota(of: person) {
            try write(
                routed.target.records(in: transaction, for: person),
                ReferencedStores(served: api.host.served, writingIn: transaction, for: person))
        }
    }

    private func plan(_ write: Write, in records: RecordScope) throws -> Write.Plan {
        var brief: WorkLimit = Self.brief
        switch planning {
        case .quick:
            brief.largestStep = WorkQueue.Batch.largeBody
            return try write.plan(in: records, tagLimit: brief, bodyLimit: brief)
        case .ahead(let plan, let version):
            guard try write.version(in: records) == version else { throw WorkLimit.Exceeded() }
            return plan
        case .refused(let error): throw error
        case .lastResort: return try write.plan(in: records, tagLimit: brief, bodyLimit: WorkLimit())
        }
    }

    /// The response first given under the request's idempotency key, or else that of `apply`.
    private func idempotently(
        _ routed: RoutedRequest, following previousKey: Bytes? = nil, _ apply: () throws -> Response
    ) throws -> Response {
        guard let key = routed.request[.idempotencyKey] else { return try apply() }
        guard !key.isEmpty else {
            throw Problem(400, "bad_idempotency_key", "The Idempotency-Key is empty. Send a UUID, or none.")
        }
        let request: Request = routed.request
        let identity: [ByteSlice] = [ByteSlice(request.method.name.utf8), request.target, request.body[...]]
        var fresh: Response?
        let kept: IdempotentResponse = try IdempotencyLog(transaction).response(
            forKey: key, following: previousKey, request: identity, from: routed.caller.person
        ) {
            let response: Response = try apply()
            fresh = response
            return IdempotentResponse(
                status: response.status, headers: response.headers.wire, body: try response.body.bytes)
        }
        if let fresh { return fresh }
        var spool = Spool(.disk(api.spoolSpace))
        spool.text = kept.body
        return Response(kept.status, headers: Headers(wire: kept.headers), body: try spool.finish().body)
    }
}
