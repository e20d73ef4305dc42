import Foundation
import SeedbedHTTP
import SeedbedHosting
import SeedbedSQL
import SeedbedServer
import SeedbedStore

/// A write that takes long to plan. It is planned in a read, so that other writes wait only while it is stored.
struct LargeWrite {
    /// How often it is planned ahead, if what it is about keeps changing meanwhile.
    private static let attempts = 3

    let routed: RoutedRequest
    let api: API

    func commit() -> [(Reply, Response)] {
        do {
            let attempts: Int = routed.route.kind == .bulkWrite ? 0 : Self.attempts
            for _ in 0..<attempts {
                if let responses = commit(try api.checkpointer.asLongRead(planAhead)) { return responses }
            }
            if let responses = commit(.lastResort) { return responses }
            throw Problem.busy("overloaded", "This keeps changing while its tag is worked out. Try again shortly.")
        } catch {
            return [(routed.reply, api.response(for: error))]
        }
    }

    /// Nil if nothing was done.
    private func commit(_ planning: WriteBatch.Planning) -> [(Reply, Response)]? {
        let (responses, unplanned) = WriteBatch.commit(WorkQueue.Batch([routed]), planning: planning, api: api)
        // The store's lock is not fair, so the writes that have waited for it need a moment to take it.
        usleep(1000)
        return unplanned.isEmpty ? responses : nil
    }

    /// A refusal is not sent from here, since the write may be a repeat whose first answer is owed.
    private func planAhead() throws -> WriteBatch.Planning {
        let resource: Resource = try routed.target
        let write = Write(request: routed.request, resource: resource, spoolSpace: api.spoolSpace)
        return try resource.entry.store.read { transaction in
            do {
                let records: RecordScope = try resource.records(in: transaction, for: routed.caller.person)
                let plan: Write.Plan = try write.plan(in: records, tagLimit: WorkLimit(), bodyLimit: WorkLimit())
                return .ahead(plan, version: try write.version(in: records))
            } catch is Resource.NoCopy {
                // The person was erased meanwhile, and the writer gives them a new copy.
                return .quick
            } catch let error where !(error is DatabaseError) {
                return .refused(error)
            }
        }
    }
}
