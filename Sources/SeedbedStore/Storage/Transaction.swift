import SeedbedBase
import SeedbedSQL
import SeedbedSchema

/// One view of a store, and for a writer the changes to it so far.
package final class Transaction {
    let database: any Database
    package var catalog: Catalog { didSet { isCatalogDirty = true } }
    /// The time that defaults are relative to.
    package lazy var now: Timestamp = .now
    /// What reading records may cost.
    package var limit = WorkLimit() {
        didSet { if limit.largestRow != oldValue.largestRow { database.limitValues(to: limit.largestRow) } }
    }
    /// That of the store's file, when a read began.
    var fileGeneration: Int?
    /// Only for a read: a writer's versions may yet be rolled back and used again.
    var learning: Learning?
    /// The collections whose shared records were changed.
    package private(set) var changedCollections: Set<String> = []

    /// Set while first seeding sends rows in batches.
    @exclusivity(unchecked) var bulk: BulkLoad?
    /// The table, key and number of the latest change.
    var lastTouched: [Int] = []
    /// The last key handed out in each table, so that a batch of inserts asks the database once.
    var createdKeys: [Int: Int] = [:]
    private(set) var clock: Int
    let firstChange: Int
    private var isCatalogDirty = false
    private var levelTotals: [LevelTotals.Key: LevelTotals] = [:]
    @exclusivity(unchecked) private var unclockedWork = 0

    init(_ database: any Database, known: Catalog) throws {
        self.database = database
        let state = try Catalog.load(from: database, known: known)
        catalog = state.catalog
        clock = state.clock
        firstChange = state.clock + 1
    }

    /// The way to all records: what is not `person`'s, or shared if there is none, cannot be reached from the result.
    /// Nil if there is no such collection, or the person has no copy of it yet.
    package func records(of name: String, for person: Person? = nil) throws -> RecordScope? {
        guard let index = catalog.index(of: name) else { return nil }
        guard let person else { return RecordScope(in: self, table: catalog.collections[index].commonTable, owner: 0) }
        guard catalog.collections[index].hasCopies, let owner = try owner(for: person) else { return nil }
        let copy = RecordScope(in: self, table: catalog.collections[index].copies, owner: owner)
        return try copy.totals.historyStart > 0 ? copy : nil
    }

    /// Has the commit bring a store of an earlier format up to date.
    func migrate() { if catalog.storedFormat < Catalog.format { isCatalogDirty = true } }

    /// Undoes what `body` did if it throws, and leaves the rest of the transaction standing.
    package func savepoint<Result>(_ body: () throws -> Result) throws -> Result {
        let before = (catalog, isCatalogDirty, levelTotals, clock)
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
            (catalog, isCatalogDirty, levelTotals, clock) = before
            lastTouched = []
            throw error
        }
    }

    /// A new epoch begins unless this writer made the change before: a store put back from a copy uses the same change
    /// numbers again, but under another mark.
    func commit(continuing lastChange: inout Int?) throws {
        try saveTotals()
        if isCatalogDirty { try catalog.save(in: database) }
        let previous = lastChange
        if clock >= firstChange {
            lastChange = nil
            if previous != firstChange - 1 { try beginEpoch(mark: .random(in: 0...Int.max)) }
            try database.run("UPDATE seedbed_store SET clock = \(clock)")
        }
        try database.commit()
        if clock >= firstChange { lastChange = clock }
    }

    /// Puts a mark on the changes made so far in this transaction and on those that follow. The first one stands.
    package func beginEpoch(mark: Int) throws {
        guard clock >= firstChange else { return }
        try database.run("INSERT INTO seedbed_epochs VALUES (\(firstChange), \(mark)) ON CONFLICT DO NOTHING")
    }

    /// The mark of the epoch that a change belongs to; of the latest change if none is given.
    package func mark(ofChange change: Int?) throws -> Int {
        try database.integer(
            "SELECT mark FROM seedbed_epochs WHERE first_change <= \(change ?? clock) ORDER BY first_change DESC LIMIT 1"
        )
    }

    /// The number for one more change to the top-level records in `table`.
    func tick(_ key: LevelTotals.Key) throws -> Int {
        clock += 1
        let change = clock
        try updateTotals(key) { $0.version = change }
        if key.owner == 0 { changedCollections.insert(key.table.level.name) }
        return change
    }

    /// Accounts for so many bytes that are about to be examined, and checks the limit now and then.
    @inline(__always) package func spend(_ bytes: Int) throws {
        unclockedWork &+= bytes &+ 128
        guard unclockedWork > 1 << 14 else { return }
        unclockedWork = 0
        try limit.check(step: bytes)
    }

    func totals(_ key: LevelTotals.Key) throws -> LevelTotals {
        if let totals = bulk?.levelTotals[key.table.level.number] ?? levelTotals[key] { return totals }
        let totals = try LevelTotals(key, in: database)
        levelTotals[key] = totals
        return totals
    }

    @inline(__always) func updateTotals(_ key: LevelTotals.Key, _ change: (inout LevelTotals) -> Void) throws {
        if let bulk { return change(&bulk.levelTotals[key.table.level.number]) }
        guard let index = levelTotals.index(forKey: key) else {
            var totals = try LevelTotals(key, in: database)
            change(&totals)
            totals.isDirty = true
            levelTotals[key] = totals
            return
        }
        change(&levelTotals.values[index])
        levelTotals.values[index].isDirty = true
    }

    /// Brings the table of totals up to date, for statements that read or change it directly.
    func saveTotals() throws {
        let dirty = levelTotals.filter(\.value.isDirty).sorted {
            ($0.key.owner, $0.key.table.name) < ($1.key.owner, $1.key.table.name)
        }
        for (key, totals) in dirty { try totals.save(key, in: database) }
        levelTotals.removeAll()
    }
}
