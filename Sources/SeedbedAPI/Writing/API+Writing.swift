import Dispatch
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSQL
import SeedbedServer
import SeedbedStore

extension API {
    private enum WriteOutcome {
        case answered(Response)
        /// A person's records are gone from the store, but not yet from its log.
        case erased
        /// It needs a read: a person's first, now that their copy is made, or one that hashes a write's target.
        case toRead
    }

    /// Group commit: the waiting writes share one transaction and one sync, each under its own savepoint, and none is
    /// answered before that sync.
    func write(_ batch: WorkQueue.Batch) -> [(Reply, Response)] {
        // With no writable store there is no copy to erase, and no other write is let in.
        guard let store = host.served.writable else { return batch.takeRest().map { ($0.reply, Response(204)) } }
        var (requests, outcomes): ([RoutedRequest], [WriteOutcome]) = ([], [])
        var changed: Set<String> = []
        do {
            defer { if !changed.isEmpty { cache.invalidate(changed) } }
            try store.write { transaction in
                defer { changed = transaction.changedCollections }
                for routed in batch {
                    requests.append(routed)
                    outcomes.append(try outcome(of: routed, in: transaction))
                }
            }
        } catch {
            let response = Response(error)
            return (requests.isEmpty ? batch.takeRest() : requests).map { ($0.reply, response) }
        }

        var (answers, erasures, reads): ([(Reply, Response)], [(Reply, Response)], [RoutedRequest]) = ([], [], [])
        for (routed, outcome) in zip(requests, outcomes) {
            switch outcome {
            case .answered(let response): answers.append((routed.reply, response))
            case .erased: erasures.append((routed.reply, Response(204)))
            case .toRead: reads.append(routed)
            }
        }
        let stored: Int = erasures.count + answers.count { $0.1.status < 300 }
        writeCounts.withLock { $0 = ($0.writes + stored, $0.commits + min(stored, 1)) }
        (remoteReads ?? localReads)[.quick]?.submit(reads)
        if !erasures.isEmpty || store.logSize > Checkpointer.largeLog {
            checkpointer.emptyLog(of: store, thenSend: erasures)
        }
        return answers
    }

    /// Only an error of the database's ends the whole transaction.
    private func outcome(of routed: RoutedRequest, in transaction: Transaction) throws -> WriteOutcome {
        do { return try perform(routed, in: transaction) } catch let error where !(error is DatabaseError) {
            return error is WorkLimit.Exceeded ? .toRead : .answered(Response(error))
        }
    }

    private func perform(_ routed: RoutedRequest, in transaction: Transaction) throws -> WriteOutcome {
        let (request, person) = (routed.request, routed.caller.person)
        guard let address = routed.route.address else {
            _ = try request.parameters(among: [])
            guard try !Preconditions(of: request).failsIfMatch(tags: []) else { throw Problem.preconditionFailed }
            try transaction.savepoint { try person.map(transaction.erase) }
            return .erased
        }
        if let person { try transaction.savepoint { try transaction.ensureCopy(of: address.entry.name, for: person) } }
        guard !request.method.isRead else { return .toRead }
        let write = Write(
            request: request, address: address, spools: spools, known: routed.digest, reads: remoteReads ?? localReads)
        func apply() throws -> Response {
            try transaction.withinQuota(of: person) {
                try write.apply(to: address.siblings(in: transaction, for: person))
            }
        }
        return .answered(
            try transaction.savepoint {
                try request[.idempotencyKey].map { try idempotently(key: $0, for: routed, in: transaction, apply) }
                    ?? apply()
            })
    }

    /// The response first given under an idempotency key, or else that of `apply`.
    private func idempotently(
        key: ByteSlice, for routed: RoutedRequest, in transaction: Transaction, _ apply: () throws -> Response
    ) throws -> Response {
        guard !key.isEmpty else {
            throw Problem(400, "bad_idempotency_key", "The Idempotency-Key is empty. Send a UUID, or none.")
        }
        let request: Request = routed.request
        let identity: [ByteSlice] = [ByteSlice(request.method.name.utf8), request.target, request.body[...]]
        var fresh: Response?
        let kept: IdempotentResponse = try transaction.idempotently(
            key: key, request: identity, for: routed.caller.person
        ) {
            let response: Response = try apply()
            fresh = response
            return IdempotentResponse(
                status: response.status, headers: response.headers.wire, body: try response.body.bytes)
        }
        if let fresh { return fresh }
        var spool = Spool(.disk(spools))
        spool.text = kept.body
        return Response(kept.status, headers: Headers(wire: kept.headers), body: try spool.finish().body)
    }
}
