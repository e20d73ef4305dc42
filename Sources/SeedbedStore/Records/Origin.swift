import SeedbedBase
import SeedbedJSON
import SeedbedSQL

/// Where a record came from: all that a later upgrade needs to work out the seed that made it. In a person's copy, the
/// seed is the shared record.
package struct Origin: Sendable, Equatable {
    private enum Flag {
        static let seeded = 1
        static let assignedID = 2
        /// The bits between these hold `filledCount`.
        static let absent = 1 << 32
        static let hashed = 1 << 33
    }

    static let isSeededCondition: SQL = "origin & \(SQL(constant: Flag.seeded)) <> 0"

    package var isSeeded = false
    /// Whether the server chose its id, which in a seed is then its first member.
    package var hasAssignedID = false
    /// Whether it is a seed that the last release did not have.
    package var isAbsent = false
    /// Whether `pristine` holds only hashes of the seed's values, as it does once an upgrade has removed the record.
    package var isHashed = false
    /// How many of a seed's last members are defaults.
    package var filledCount = 0
    package var seedKey: JSON?
    /// A hash of a seed with all its children, so that an upgrade need not visit them if it is the same.
    package var treeHash = 0
    /// A seeded record as it was before anyone edited it; nil if nobody has.
    package var pristine: JSON?
    /// An object with what few records have. A seed that has one has a `pristine` too.
    private var notes: JSON?

    package init(isSeeded: Bool = false) { self.isSeeded = isSeeded }

    /// From the columns `origin, seed_key, pristine, tree_hash`.
    init(_ row: any SQLRow, at column: Int) {
        let flags: Int = row.integer(column)
        isSeeded = flags & Flag.seeded != 0
        hasAssignedID = flags & Flag.assignedID != 0
        isAbsent = flags & Flag.absent != 0
        isHashed = flags & Flag.hashed != 0
        filledCount = (flags & (Flag.absent - 1)) >> 2
        seedKey = row.json(column + 1)
        pristine = row.json(column + 2)
        treeHash = row.integer(column + 3)
        guard var parts = pristine?.elements, let first = parts.next() else { return }
        pristine = first == .null ? nil : first
        notes = parts.next()
    }

    /// The record as the last few runs of `pull` wrote it into a seed file, the oldest first. Any of them may be
    /// released.
    package var pulls: [JSON] {
        get { notes?["pulls"].map { Array($0.elements) } ?? [] }
        set { note("pulls", newValue.isEmpty ? nil : JSON(elements: Array(newValue.suffix(8)))) }
    }

    /// The defaults that a created record was given.
    package var createdDefaults: JSON? {
        get { notes?["defaults"] }
        set { note("defaults", newValue) }
    }

    /// A person's values in fields that the schema has lost. They come back if the fields do.
    package var setAside: JSON? {
        get { notes?["setAside"] }
        set { note("setAside", newValue) }
    }

    package var isUntouched: Bool { isSeeded && pristine == nil }

    /// What the seed said, if the record has since been edited or removed.
    package var seed: JSON? { pristine.map { parts(of: $0).seed } }

    /// Takes a pristine record apart into what the seed said and the defaults that it was given.
    package func parts(of pristine: JSON) -> (seed: JSON, defaults: JSON) {
        let withoutID: JSON = hasAssignedID ? pristine.droppingFirstMember() : pristine
        guard filledCount > 0 else { return (withoutID, .emptyObject) }
        let members = Array(withoutID.members)
        return (JSON(members: Array(members.dropLast(filledCount))), JSON(members: Array(members.suffix(filledCount))))
    }

    /// The same for a stored record, whether it has been edited or not.
    package func parts(of row: Row) -> (seed: JSON, defaults: JSON) { parts(of: pristine ?? row.body) }

    /// The same origin with another pristine record, or with none.
    package func keeping(_ pristine: JSON?) -> Origin {
        var origin = self
        origin.pristine = pristine
        return origin
    }

    /// The column `origin`.
    var flags: Int {
        (isSeeded ? Flag.seeded : 0) | (hasAssignedID ? Flag.assignedID : 0) | (isAbsent ? Flag.absent : 0)
            | (isHashed ? Flag.hashed : 0) | filledCount << 2
    }

    /// The column `pristine`: that record, or an array of it and the notes.
    var pristineColumn: JSON? { notes.map { [pristine ?? .null, $0] } ?? pristine }

    /// Sets the four columns in an UPDATE.
    var assignments: SQL {
        """
        origin = \(flags), seed_key = \(SQLValue(json: seedKey)), pristine = \(SQLValue(json: pristineColumn)),
        tree_hash = \(treeHash)
        """
    }

    private mutating func note(_ key: JSON, _ value: JSON?) {
        let changed: JSON = (notes ?? .emptyObject).setting(key, to: value)
        notes = changed.isEmpty ? nil : changed
    }
}

extension SQLValue {
    init(json: JSON?) { self = json.map { .text($0.bytes) } ?? .null }
}

extension SQLRow {
    /// Nil for NULL.
    fileprivate func json(_ column: Int) -> JSON? {
        let text: Bytes = bytes(column)
        return text.isEmpty ? nil : JSON(trusting: text[...])
    }
}
