import SeedbedSQL

/// Numbers the changes to top-level records.
///
/// Changes fall into epochs, each with a random mark. A store that is put back from a copy uses the same numbers again,
/// but under another mark, so a number and its mark together name one state of the store.
package final class ChangeClock {
    /// A top-level row that has been given a change's number.
    struct StampedRow: Equatable {
        let table: Int
        let key: Int
        let change: Int
    }

    /// The collections whose shared records this transaction has changed.
    package private(set) var changedCollections: Set<String> = []
    package private(set) var latest: Int
    var lastStamped: StampedRow?

    /// The number of this transaction's first change.
    private let first: Int
    private let database: any Database
    private let totals: TotalsCache

    init(at latest: Int, in database: any Database, totals: TotalsCache) {
        self.latest = latest
        self.database = database
        self.totals = totals
        first = latest + 1
    }

    package var hasTicked: Bool { latest >= first }

    /// Gives the number for one more change to these top-level records.
    @discardableResult
    func tick(_ key: LevelTotals.Key) throws -> Int {
        latest += 1
        let change: Int = latest
        try totals.update(key) { $0.version = change }
        if key.owner == 0 { changedCollections.insert(key.table.level.name) }
        return change
    }

    /// For when the later changes have been rolled back.
    func rewind(to change: Int) {
        latest = change
        lastStamped = nil
    }

    /// Puts a mark on the changes made so far in this transaction and on those that follow. The first mark stands.
    package func beginEpoch(mark: Int) throws {
        guard hasTicked else { return }
        try database.run("INSERT INTO seedbed_epochs VALUES (\(first), \(mark)) ON CONFLICT DO NOTHING")
    }

    /// The mark of the epoch that a change belongs to; of the latest change if none is given.
    package func mark(ofChange change: Int? = nil) throws -> Int {
        try database.integer(Self.markQuery(ofChange: change ?? latest))
    }

    static func markQuery(ofChange change: Int) -> SQL {
        "SELECT mark FROM seedbed_epochs WHERE first_change <= \(change) ORDER BY first_change DESC LIMIT 1"
    }

    /// Stores the latest number. A new epoch begins unless the change before was this writer's `lastChange`.
    func save(continuing lastChange: Int?) throws {
        if lastChange != first - 1 { try beginEpoch(mark: .random(in: 0...Int.max)) }
        try database.run("UPDATE seedbed_store SET clock = \(latest)")
    }
}
