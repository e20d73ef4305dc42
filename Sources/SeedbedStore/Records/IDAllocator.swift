import SeedbedJSON
import SeedbedSchema

/// Hands out the ids of records that come without one, and says which others a client may choose.
package struct IDAllocator {
    /// Where the seeds count for themselves, created records are numbered from here, out of the next release's way.
    private static let firstCreatedID = 1_000_000_001
    /// The same in a copy that follows the shared records, those created among them too. It fits in 32 bits.
    private static let firstIDInFollowingCopy = 2_000_000_001

    private let records: RecordScope

    package init(_ records: RecordScope) { self.records = records }

    /// Keeps an id that is about to be used from being handed out first.
    package func reserve(_ id: JSON?, from source: RecordBuilder.Source) throws {
        guard let id else { return }
        try records.updateTotals { $0.reserve(id.utf8.decimal, isFromSeeds: source == .seed && !records.isPersonal) }
    }

    /// Nothing is learned from what people write, so their lists are asked what they hold.
    var heldOrAllowedTypes: Types {
        get throws {
            let allowed: Types = records.fields.idTypes(named: records.level.idKey)
            guard records.isPersonal, allowed != .anyID else { return allowed }
            let other: KeyRange = .ids(of: allowed.contains(.integer) ? .string : .integer)
            return try StoredIndex([records.level.idTerm], of: records)?.count(in: other, limit: 1) == 1
                ? .anyID : allowed
        }
    }

    /// Refuses an id of another type than the level's, which an app that decodes the others could not decode.
    func checkType(of id: JSON, at path: JSONPath) throws {
        let allowed: Types = records.fields.idTypes(named: records.level.idKey)
        guard allowed.isDisjoint(with: Types(ofID: id)), try heldOrAllowedTypes == allowed else { return }
        let reason = "must be \(allowed.phrase), as the other ids are, not \(id.brief)."
        throw Refusal(invalid: [Violation(at: path + records.level.idKey, reason)])
    }

    /// A number that no record of this level has had, as a string if its ids cannot be integers.
    func next(of types: Types) throws -> JSON {
        let lowest: Int = lowestID
        var number = 0
        repeat {
            try records.updateTotals { totals in
                number = max(totals.nextID, lowest)
                totals.nextID = number + 1
            }
        } while try isTaken(number)
        return types.contains(.integer) ? JSON(number) : JSON(String(number))
    }

    /// A first seeding has seen no ids yet, and so counts on from the file's own.
    private var lowestID: Int {
        if records.isPersonal, records.stored?.access.copiesFollow == true { return Self.firstIDInFollowingCopy }
        return records.fields.ids.hasOwnNumbers ? Self.firstCreatedID : 1
    }

    /// Only the ids that the counter ignores can be. A bulk load cannot look, and finds a repeat when it ends.
    private func isTaken(_ number: Int) throws -> Bool {
        guard number >= LevelTotals.countedClientIDLimit, records.transaction.bulk == nil else { return false }
        return try records.row(id: JSON(number).bytes) != nil
    }
}

extension KeyRange {
    /// The keys of all the ids that are strings, or of all that are integers.
    static func ids(of type: Types) -> KeyRange {
        let (lowest, beyond) = SortTerm.typeRange(of: SortTerm.key(ofID: type == .string ? "a" : JSON(1)))
        return KeyRange(low: lowest, high: beyond)
    }
}
