import SeedbedJSON

/// Changes to a list of records in a seed file, whatever its format. Records are known by their places in the list.
struct ListEdit {
    var changed: [Int: RecordEdit] = [:]
    var removed: Set<Int> = []
    /// Whole, with their children. They go last.
    var added: [JSON] = []

    var isEmpty: Bool { changed.isEmpty && removed.isEmpty && added.isEmpty }

    /// The changes to a range of the records, counted from its start. Additions go with the last range.
    func part(_ range: Range<Int>, isLast: Bool) -> ListEdit {
        let inside = changed.filter { range.contains($0.key) }.map { ($0.key - range.lowerBound, $0.value) }
        return ListEdit(
            changed: Dictionary(inside) { first, _ in first },
            removed: Set(removed.filter(range.contains).map { $0 - range.lowerBound }), added: isLast ? added : [])
    }
}

struct RecordEdit {
    /// A nil value removes the field.
    var fields: [(key: JSON, value: JSON?)] = []
    var children: [(key: JSON, edit: ListEdit)] = []

    var isEmpty: Bool { fields.isEmpty && children.isEmpty }
}

/// A file's form has no room for some changes.
struct CannotPull: Error {
    let reason: String

    init(_ reason: String) { self.reason = reason }
}
