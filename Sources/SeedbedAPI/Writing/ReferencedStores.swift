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

    /// Nil for a private collection that a person has no copy of: a refusal would tell them which ids it has.
    func records(of name: String) throws -> RecordScope? {
        guard let entry = served[ArraySlice(name.utf8)] else { return nil }
        guard person == nil || !entry.access.isPrivate || entry.access.isPersonal else { return nil }
        return try transaction(on: entry.store).records(of: name, asSeenBy: entry.access.isPersonal ? person : nil)
    }

    /// For a shared record that has just been deleted. People's records stand in the way of nothing.
    func refuseIfReferredTo(id: JSON, of collection: String) throws {
        for entry in served.entries where entry.referencedNames.contains(collection) {
            guard let referring = try transaction(on: entry.store).records(of: entry.name) else { continue }
            try ReferenceCheck.refuseDeletion(of: id, from: collection, ifReferredToIn: referring)
        }
    }

    private func transaction(on store: Store) throws -> Transaction {
        guard store !== served.writable else { return transaction }
        if let open = reads.first(where: { $0.store === store }) { return open.transaction }
        let read: Transaction = try store.beginRead()
        reads.append((store, read))
        return read
    }
}
