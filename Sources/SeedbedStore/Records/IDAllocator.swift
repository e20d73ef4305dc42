import SeedbedJSON
import SeedbedSchema

/// Hands out the ids of records that come without one.
package struct IDAllocator {
    private let records: RecordScope

    package init(_ records: RecordScope) { self.records = records }

    /// Keeps an id that is about to be used from being handed out first.
    package func reserve(_ id: JSON?) throws {
        guard let id else { return }
        try records.updateTotals { $0.reserve(id.utf8.decimal) }
    }

    /// A number that no record of this level has had, as a string if its ids cannot be integers.
    func next(of types: Types) throws -> JSON {
        var number = 0
        repeat {
            try records.updateTotals { totals in
                number = totals.nextID
                totals.nextID += 1
            }
        } while try isTaken(number)
        return types.contains(.integer) ? JSON(number) : JSON(String(number))
    }

    /// Only the ids that the counter ignores can be. A bulk load cannot look, and finds a repeat when it ends.
    private func isTaken(_ number: Int) throws -> Bool {
        guard number >= LevelTotals.countedIDLimit, records.transaction.bulk == nil else { return false }
        return try records.row(id: JSON(number).bytes) != nil
    }
}
