import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Turns an array of a stored record into the rows of a new child level.
struct ArrayConversion {
    let inserter: SeedInserter

    /// `seeded` is the array as the seed had it, and `stored` as it is now. A person's record has no label.
    func convert(seeded: JSON, stored: JSON, into children: RecordScope, parentLabel: RecordLabel?) throws {
        try insert(seeded, in: children)
        if !seeded.means(stored) { try edit(children, toHold: stored, parentLabel: parentLabel) }
    }

    /// Stores the old seed's array as children. The new seed will replace whatever breaks the new rules, so only what
    /// cannot be a row is left out.
    private func insert(_ array: JSON, in children: RecordScope) throws {
        var validator = RecordValidator(shapes: children.shapes, source: .store)
        var ignored: [Violation] = []
        var ids: Set<ByteSlice> = []
        let usable: [CheckedRecord] = validator.checkAll(array, at: children.level, violations: &ignored).filter {
            guard $0.body.kind == .object else { return false }
            return $0.id.map { ids.insert($0.utf8).inserted } ?? true
        }
        try inserter.insert(usable, in: children)
    }

    /// Repeats a client's edits to an array on the children that it has become.
    private func edit(_ children: RecordScope, toHold array: JSON, parentLabel: RecordLabel?) throws {
        let key: JSON = children.level.key
        var validator = RecordValidator(shapes: children.shapes, source: .store)
        var violations: [Violation] = []
        var edited: [CheckedRecord] = validator.checkAll(array, at: children.level, violations: &violations)
        if let violation = violations.first {
            guard let parentLabel else {
                throw UpgradeRefusal("a person's \(key) do not fit the new children. Loosen the manifest.")
            }
            throw UpgradeRefusal(misfit: parentLabel, violation.inside(key))
        }
        try assignIDs(of: children, to: &edited)
        try Editor(children).replaceAll(with: edited, at: JSONPath([key]))
    }

    /// Gives each record that has no id that of a stored one with the same content, or else the same `match`, so that
    /// an edit to one element of an array does not count as the replacement of them all.
    private func assignIDs(of records: RecordScope, to edited: inout [CheckedRecord]) throws {
        let likeness = Likeness(at: records.level, ignoring: records.level.filledFields.map(\.key))
        var rows: [Row] = []
        try records.forEachEntry { row, origin in
            if origin.hasAssignedID { rows.append(row) }
        }
        // Elements that have no value in any field of the `match` are like one another.
        func match(of body: Likeness.Version) -> Int? {
            records.level.match.isEmpty ? nil : likeness.match(of: body) ?? 0
        }
        for hash in [likeness.content, match] as [(Likeness.Version) -> Int?] {
            let takenIDs = Set(edited.compactMap(\.id))
            let freeRows: [Row] = rows.filter { !takenIDs.contains(records.id(of: $0)) }
            var candidates: [Int?: [Row]] = Dictionary(grouping: freeRows.reversed()) {
                hash(Likeness.Version(body: $0.body))
            }
            for index in edited.indices where edited[index].id == nil {
                guard let wanted = hash(Likeness.Version(body: edited[index].body)),
                    let row = candidates[wanted]?.popLast()
                else { continue }
                edited[index].id = records.id(of: row)
                edited[index].body = edited[index].body.prepending(records.level.idKey, records.id(of: row))
            }
        }
    }
}
