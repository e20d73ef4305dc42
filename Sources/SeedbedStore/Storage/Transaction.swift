import Dispatch
import SeedbedBase
import SeedbedSQL
import SeedbedSchema

/// One view of a store, and for a writer the changes to it so far.
package final class Transaction {
    let database: any Database
    package let environment: Environment
    package var catalog: Catalog {
        get { currentCatalog }
        // In place: a setter would copy the list of collections for each change to one of them.
        _modify {
            isCatalogDirty = true
            yield &currentCatalog
        }
    }
    package let budget: WorkBudget
    package let clock: ChangeClock
    let totals: TotalsCache
    /// The time that defaults are relative to.
    package lazy var now: Timestamp = environment.now()

    /// The revision of the store's file when a read began.
    var fileRevision: Int?
    /// Where queries find columns. It must be nil once this transaction has changed anything, since its change numbers may
    /// yet be rolled back and used again.
    package var columnFolder: ColumnFolder?
    /// The store's remembered verdicts. Nil in a write, which counts afresh.
    var textKinds: TextKinds?
    /// Gives the records of a collection that a reference leads to, in whichever store they are, if the caller may read them.
    package var referencedRecords: (String) throws -> RecordScope? = { _ in nil }
    /// That of a pre-built store, and else 0.
    var storeChecksum = 0
    /// Set while first seeding sends rows in batches.
    var bulk: BulkLoad?
    /// The last key handed out in each table, so that a batch of inserts asks the database once.
    var createdKeys: [Int: Int] = [:]

    /// The last key given to a removed seed, for the same reason.
    var lowestRemovedKey: Int?

    private var currentCatalog: Catalog
    private var isCatalogDirty = false

    /// `known` is used in place of the stored catalog if it is still current.
    init(_ database: any Database, known: Catalog, environment: Environment) throws {
        let state = try Catalog.load(from: database, known: known)
        self.database = database
        self.environment = environment
        currentCatalog = state.catalog
        budget = WorkBudget(database)
        totals = TotalsCache(database)
        clock = ChangeClock(at: state.clock, in: database, totals: totals)
    }

    /// The way to all records: what is not `person`'s, or shared if there is none, cannot be reached from the result.
    /// Nil if there is no such collection, or the person has no copy of it under its present schema.
    package func records(of name: String, for person: Person? = nil) throws -> RecordScope? {
        guard let index = catalog.index(of: name) else { return nil }
        guard let person else { return RecordScope(in: self, table: catalog.collections[index].commonTable, owner: 0) }
        guard catalog.collections[index].hasCopies, let owner = try People(self).owner(for: person) else { return nil }
        if catalog.collections[index].generation > 0, try Copy(of: name, owner: owner, in: self)?.isOutdated != false {
            return nil
        }
        let copy = RecordScope(in: self, table: catalog.collections[index].copies, owner: owner)
        return try copy.totals.historyStart > 0 ? copy : nil
    }

    /// For a reference: a person's copy if they have one, and else the shared records. The copy must be prepared.
    package func records(of name: String, asSeenBy person: Person?) throws -> RecordScope? {
        try person.flatMap { try records(of: name, for: $0) } ?? records(of: name)
    }

    /// Brings a store of an earlier format, or with keys by earlier rules, up to date.
    package func migrate() throws {
        if !catalog.hasCurrentKeys {
            catalog.keyVersion = Folding.version
            for table in catalog.collections.flatMap(\.tables) { try table.renewKeys(in: database) }
        }
        guard catalog.storedFormat < Catalog.format else { return }
        catalog.storedFormat = Catalog.format
        try FormatOne.migrateTables(in: self)
    }

    /// See `Database.interleave`.
    package func interleave<Value>(
        _ reads: [() throws -> Value], until end: DispatchTime
    ) throws -> [Result<Value, any Error>?] {
        try database.interleave(reads, until: end)
    }

    /// A hint that this transaction will change rows all over a table.
    package func expectScatteredWrites(cacheMiB: Int) throws {
        try database.enlargeCacheUntilTransactionEnds(toMiB: cacheMiB)
    }

    /// See `Database.leaveLogAtCommit`.
    package func leaveLogAtCommit() throws { try database.leaveLogAtCommit() }

    /// Undoes what `body` did if it throws, and leaves the rest of the transaction standing.
    package func savepoint<Result>(_ body: () throws -> Result) throws -> Result {
        let before = (catalog: catalog, isCatalogDirty: isCatalogDirty, totals: totals.state, change: clock.latest)
        try database.beginSavepoint()
        do {
            let result = try body()
            try database.releaseSavepoint()
            return result
        } catch let error as DatabaseError where error.kind != .constraint {
            // The database may have ended the whole transaction.
            throw error
        } catch {
            try database.rollBackSavepoint()
            catalog = before.catalog
            isCatalogDirty = before.isCatalogDirty
            totals.state = before.totals
            clock.rewind(to: before.change)
            throw error
        }
    }

    /// `lastChange` is the latest change that this writer is known to have made. It is brought up to date.
    func commit(continuing lastChange: inout Int?) throws {
        if isCatalogDirty {
            try migrate()
            try catalog.save(in: database)
        }
        try totals.save()
        guard clock.hasTicked else { return try database.commit() }
        // If the commit fails, nobody knows whether it took effect.
        try clock.save(continuing: lastChange.take())
        try database.commit()
        lastChange = clock.latest
    }
}
