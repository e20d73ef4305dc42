import SeedbedJSON

/// Changes to a list of records in a seed file, whatever its format. Records are known by their places in the list.
struct ListEdit {
    var changed: [Int: RecordEdit] = [:]
    var removed: Set<Int> = []
    /// Whole, with their children. They go last.
    var added: [JSON] = []

    var isEmpty: Bool { changed.isEmpty && removed.isEmpty && added.isEmpty }
}

struct RecordEdit {
    /// A nil value removes the field.
    var fields: [(key: JSON, value: JSON?)] = []
    var children: [(key: JSON, edit: ListEdit)] = []

    var isEmpty: Bool { fields.isEmpty && children.isEmpty }
}
