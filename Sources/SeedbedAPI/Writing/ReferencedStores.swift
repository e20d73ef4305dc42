import SeedbedBase
import SeedbedHosting
import SeedbedJSON
import SeedbedStore

/// The collections at the other ends of a write's references. Those in the writable store are seen through the write's
/// own transaction.
final class ReferencedStores {
    private let served: ServedCollections
    private let transaction: Transaction
    private let person: Person?
    private var reads: [(store: Store, transaction: Transaction)] = []

    init(served: ServedCollections, writingIn transaction: Transaction, for person: Person?) {
        self.served = served
        self.transaction = transaction
        self.person = person
    }

    deinit { for (store, read) in reads { try? store.endRead(read) } }

    /// Lets `body` follow references, to check them or to filter through them.
    func following<Result>(_ body: () throws -> Result) rethrows -> Result {
        transaction.referencedRecords = records
        defer { transaction.referencedRecords = { _ in nil } }
        return try body()
    }

    /// Carries out a plan, unless that leaves a reference dangling. Gives the records as they are now stored.
    func apply(_ plan: EditPlan, to scope: RecordScope) throws -> [Row] {
        try following { try Editor(scope).apply(plan) }
    }

    /// Deletes records, unless shared ones refer to them. People's records stand in the way of nothing.
    func delete(keys: [Int], from scope: RecordScope) throws {
        let before: Int = transaction.clock.latest
        try RowWriter(scope).delete(keys: keys)
        guard !scope.isPersonal, scope.level.number == 0 else { return }
        for entry in served.entries where entry.referencedNames.contains(scope.level.name) {
            let holder: Transaction = try transaction(on: entry.store)
            holder.budget.limit = WorkLimit()
            guard let referring = try holder.records(of: entry.name) else { continue }
            try ReferenceCheck.refuseDeletions(from: scope, after: before, ifReferredToIn: referring)
        }
    }

    /// Nil for a private collection that a person has no copy of: a refusal would tell them which ids it has.
    private func records(of name: String) throws -> RecordScope? {
        guard let entry = served[ArraySlice(name.utf8)] else { return nil }
        guard person == nil || !entry.access.isPrivate || entry.access.isPersonal else { return nil }
        let holder: Transaction = try transaction(on: entry.store)
        holder.budget.limit = transaction.budget.limit
        return try holder.records(of: name, asSeenBy: entry.access.isPersonal ? person : nil)
    }

    private func transaction(on store: Store) throws -> Transaction {
        guard store !== served.writable else { return transaction }
        if let open = reads.first(where: { $0.store === store }) { return open.transaction }
        let read: Transaction = try store.beginRead()
        read.referencedRecords = { [unowned self] in try records(of: $0) }
        reads.append((store, read))
        return read
    }
}
