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
        guard let store = site.lineup.writable else { return batch.takeRest().map { ($0.reply, Response(204)) } }
        var (calls, outcomes): ([Call], [WriteOutcome]) = ([], [])
        var changed: Set<String> = []
        do {
            defer { if !changed.isEmpty { cache.invalidate(changed) } }
            try store.write { transaction in
                defer { changed = transaction.changedCollections }
                for call in batch {
                    calls.append(call)
                    outcomes.append(try outcome(of: call, in: transaction))
                }
            }
        } catch {
            let response = Response(error)
            return (calls.isEmpty ? batch.takeRest() : calls).map { ($0.reply, response) }
        }

        var (answers, erasures, reads): ([(Reply, Response)], [(Reply, Response)], [Call]) = ([], [], [])
        for (call, outcome) in zip(calls, outcomes) {
            switch outcome {
            case .answered(let response): answers.append((call.reply, response))
            case .erased: erasures.append((call.reply, Response(204)))
            case .toRead: reads.append(call)
            }
        }
        let stored: Int = erasures.count + answers.count { $0.1.status < 300 }
        writeCounts.withLock { $0 = ($0.writes + stored, $0.commits + min(stored, 1)) }
        (sharedReads ?? localReads)[.quick]?.submit(reads)
        if !erasures.isEmpty || store.logSize > Checkpointer.largeLog {
            checkpointer.emptyLog(of: store, thenSend: erasures)
        }
        return answers
    }

    /// Only an error of the database's ends the whole transaction.
    private func outcome(of call: Call, in transaction: Transaction) throws -> WriteOutcome {
        do { return try perform(call, in: transaction) } catch let error where !(error is DatabaseError) {
            return error is WorkLimit.Exceeded ? .toRead : .answered(Response(error))
        }
    }

    private func perform(_ call: Call, in transaction: Transaction) throws -> WriteOutcome {
        let (request, person) = (call.request, call.caller.person)
        guard let address = call.route.address else {
            _ = try request.parameters(among: [])
            guard try !Preconditions(of: request).failsIfMatch(tags: []) else { throw Problem.preconditionFailed }
            try transaction.savepoint { try person.map(transaction.erase) }
            return .erased
        }
        if let person { try transaction.savepoint { try transaction.ensureCopy(of: address.entry.name, for: person) } }
        guard !request.method.isRead else { return .toRead }
        let write = Write(
            request: request, address: address, spools: spools, known: call.digest, reads: sharedReads ?? localReads)
        func apply() throws -> Response {
            try transaction.withinQuota(of: person) {
                try write.apply(to: address.siblings(in: transaction, for: person))
            }
        }
        return .answered(
            try transaction.savepoint {
                try request[.idempotencyKey].map { try once(key: $0, for: call, in: transaction, apply) } ?? apply()
            })
    }

    /// The response first given under an idempotency key, or else that of `apply`.
    private func once(
        key: ByteSlice, for call: Call, in transaction: Transaction, _ apply: () throws -> Response
    ) throws -> Response {
        guard !key.isEmpty else {
            throw Problem(400, "bad_idempotency_key", "The Idempotency-Key is empty. Send a UUID, or none.")
        }
        let request: Request = call.request
        let identity: [ByteSlice] = [ByteSlice(request.method.name.utf8), request.target, request.body[...]]
        var fresh: Response?
        let kept: Answer = try transaction.once(key: key, request: identity, for: call.caller.person) {
            let response: Response = try apply()
            fresh = response
            return Answer(status: response.status, headers: response.headers.wire, body: try response.body.bytes)
        }
        if let fresh { return fresh }
        var spool = Spool(.disk(spools))
        spool.text = kept.body
        return Response(kept.status, headers: Headers(wire: kept.headers), body: try spool.finish().body)
    }
}
