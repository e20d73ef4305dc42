import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What a query reads from each record: the values of one field, with the order that they have. A value that is absent
/// is null.
struct FieldValues: Equatable, Sendable {
    enum Reach: Int {
        /// The one value at the path.
        case one
        /// Where the path meets an array, it goes on in each element.
        case throughArrays
        /// The same, and an array at its end stands for its elements.
        case elements
        /// The same, and `{"$oid":"..."}` stands for its string.
        case ids
    }

    /// The keys of the child levels that lead to the records which have the field.
    var children: [JSON] = []
    /// Ascending, with the path inside those records.
    var term: SortTerm
    var reach: Reach = .one

    /// Whether each record has exactly one.
    var isSingle: Bool { reach == .one && children.isEmpty }

    var elements: FieldValues { FieldValues(children: children, term: term, reach: .elements) }

    /// The same values, in the order for text of this kind and language.
    func reading(_ kind: TextKind, in language: Language? = nil) -> FieldValues {
        var values: FieldValues = self
        values.term.readsNumerals = kind == .numerals
        values.term.language = kind == .words ? language?.forOrder : nil
        return values
    }

    /// The text of a value as a number, if it counts as one.
    @inline(__always) func number(in value: JSONView) -> ByteView? {
        let isNumeral: Bool = value.kind == .string && term.readsNumerals && value.unquoted.isNumeral
        return value.kind == .number || isNumeral ? value.unquoted : nil
    }

    /// Whether any value of a stored record passes the test.
    func contains(in row: RowView, of records: RecordScope, where test: (JSONView) throws -> Bool) throws -> Bool {
        try RecordTree(in: records).contains(under: row, along: children[...]) { try contains(inOwn: $0, where: test) }
    }

    /// The same for a record that has its children in its text.
    func contains(inWhole record: JSONView, below depth: Int = 0, where test: (JSONView) -> Bool) -> Bool {
        guard depth < children.count else { return contains(inOwn: record, where: test) }
        return record[children[depth]]?.elements.contains { contains(inWhole: $0, below: depth + 1, where: test) }
            == true
    }

    @inline(__always) private func contains(
        inOwn record: JSONView, where test: (JSONView) throws -> Bool
    ) rethrows
        -> Bool
    {
        func testEach(_ value: JSONView) throws -> Bool {
            guard reach == .elements || reach == .ids else { return try test(value) }
            func testOne(_ element: JSONView) throws -> Bool { try test(reach == .ids ? element.unwrappedID : element) }
            return try value.kind == .array ? value.elements.contains(where: testOne) : testOne(value)
        }
        // A translated field is one of the record's own members.
        guard reach != .one, term.translation == nil else { return try testEach(term.value(in: record) ?? .null) }
        return try record.contains(at: term.path[...], where: testEach)
    }
}

// Its entry in a `ColumnFile`.
extension FieldValues {
    init?(stored: JSON, below root: Level) {
        var level: Level = root
        children = Array((stored["children"] ?? []).elements)
        for key in children {
            guard let index = key.withView(level.childIndex) else { return nil }
            level = level.children[index]
        }
        guard let path = stored["path"], let reach = stored["reach"]?.integer.flatMap(Reach.init) else { return nil }
        term = level.sortTerm(at: Array(path.elements))
        term.readsNumerals = stored["numerals"]?.boolean == true
        term.language = stored["order"].flatMap { Language(tag: $0.utf8) }
        if let language = stored["translation"].flatMap({ Language(tag: $0.utf8) }) {
            guard let source = term.path.first.flatMap({ level.fields[$0]?.translations }) else { return nil }
            term.translation = SortTerm.Translation(from: source, into: language)
        }
        self.reach = reach
    }

    var stored: JSON {
        [
            "children": children.isEmpty ? nil : JSON(elements: children), "path": JSON(elements: term.path),
            "reach": JSON(reach.rawValue), "numerals": term.readsNumerals ? JSON(true) : nil,
            "order": term.language.map { JSON(utf8: $0.tag[...]) },
            "translation": term.translation.map { JSON(utf8: $0.language.tag[...]) },
        ]
    }
}
