import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A field as a query names it, with the types that the schema or the data give it.
struct QueryField {
    let path: [JSON]
    var types: Types = .any
    var elementTypes: Types = .any
    /// Whether a time that a client wrote to it, or to its elements, was cut to whole seconds.
    var keepsWholeSeconds = false
}

/// Finds the fields that a query's parameters name.
final class FieldFinder {
    /// What other servers call some of our parameters.
    private static let foreignParameters: [String: String] = [
        "page": "limit and offset", "per_page": "limit", "order": "sort", "search": "q",
    ]

    let level: Level
    private let fields: KnownFields
    /// People's copies may hold fields and types that were never seen, since nothing is inferred from them.
    private let isPersonal: Bool
    /// Whether there are no records. It is seldom needed, and may cost a statement.
    private let isEmpty: () -> Bool

    private let idTypes: () -> Types
    private let textKind: (SortTerm) throws -> TextKind

    init(
        level: Level, fields: KnownFields, isPersonal: Bool, isEmpty: @escaping () -> Bool,
        idTypes: @escaping () -> Types, textKind: @escaping (SortTerm) throws -> TextKind
    ) {
        self.level = level
        self.fields = fields
        self.isPersonal = isPersonal
        self.isEmpty = isEmpty
        self.idTypes = idTypes
        self.textKind = textKind
    }

    convenience init(_ records: RecordScope) {
        self.init(
            level: records.level, fields: records.fields, isPersonal: records.isPersonal,
            isEmpty: { (try? records.totals.records) == 0 },
            idTypes: { (try? IDAllocator(records).heldOrAllowedTypes) ?? .anyID },
            textKind: { try (records.transaction.textKinds ?? TextKinds()).kind(of: $0, in: records) })
    }

    /// With `guessing`, a name may be that of a field which nothing lists, where there can be such.
    func find(_ name: ByteSlice, guessing: Bool) -> QueryField? {
        guard name == level.idKey.utf8 else { return find(name, inside: nil, at: [], guessing: guessing) }
        // An id that looks like a time is text all the same.
        let types: Types = idTypes()
        return QueryField(path: level.idPath, types: types.contains(.text) ? types.subtracting(.timestamp) : types)
    }

    func textKind(of field: QueryField) throws -> TextKind {
        try field.types.contains(.text) ? textKind(level.sortTerm(at: field.path)) : .words
    }

    func sortTerm(for field: QueryField, isDescending: Bool) throws -> SortTerm {
        var term: SortTerm = level.sortTerm(at: field.path, isDescending: isDescending)
        term.readsNumerals = try textKind(of: field) == .numerals
        return term
    }

    /// The manifest's order. Children keep the one that they have inside their parents, which is that of their index.
    func defaultSort() throws -> [SortTerm] {
        guard level.number == 0 else { return level.sort }
        return try level.sort.map { term in
            let types: Types = term.path == level.idPath ? idTypes() : fields[path: term.path].map(types) ?? .any
            return try sortTerm(for: QueryField(path: term.path, types: types), isDescending: term.isDescending)
        }
    }

    /// Splits a list of names at its commas, unless the whole is one field's name.
    func names(in list: ByteSlice, limit: Int = 256) throws -> [ByteSlice] {
        guard list.contains(ascii: ",") else { return [list] }
        let withoutSign: ByteSlice = list.dropFirst(list.starts(with: "-".utf8) ? 1 : 0)
        guard find(withoutSign, guessing: false) == nil else { return [list] }
        let names: [ByteSlice] = list.split(separator: UInt8(ascii: ","), omittingEmptySubsequences: false)
        guard names.count <= limit else { throw Refusal(.badQuery, "This list may name at most \(limit) fields.") }
        return names
    }

    /// The refusal of a name that is neither a field nor one of `parameters`.
    func unknown(_ name: ByteSlice, or parameters: [String] = []) -> Refusal {
        let advice: String =
            if level.children.contains(where: { name.starts(with: $0.key.utf8) }) {
                "Query children at their own route."
            } else {
                hint(for: name, among: parameters) ?? suggestion(for: name.text, among: names(in: fields) + parameters)
            }
        return Refusal(.badQuery, "\(JSON(utf8: name).brief) is not a field of \(level.name). \(advice)")
    }

    /// What to write in place of a parameter that other servers take, or of one of ours with an underscore before it.
    func hint(for name: ByteSlice, among parameters: [String]) -> String? {
        let word: String = name.drop { $0 == "_" }.text
        let ours: String? = Self.foreignParameters[word] ?? parameters.first { $0 == word }
        return ours.map { "Use \($0)." }
    }

    /// `parent` is nil for the record itself. A key may hold dots, so the longest one that leads somewhere wins.
    private func find(_ name: ByteSlice, inside parent: KnownField?, at path: [JSON], guessing: Bool) -> QueryField? {
        let members: KnownFields = parent?.members ?? fields
        if let field = members[JSON(utf8: name)] { return queryField(field, at: path + [field.key]) }
        for dot in name.indices.reversed() where name[dot] == "." {
            guard let field = members[JSON(utf8: name[..<dot])] else { continue }
            if let found = find(name[(dot + 1)...], inside: field, at: path + [field.key], guessing: guessing) {
                return found
            }
        }
        guard guessing, mayHaveUnlistedKeys(parent) else { return nil }
        return QueryField(path: path + [name.contains(ascii: ".") ? .dottedStep(name) : JSON(utf8: name)])
    }

    private func queryField(_ field: KnownField, at path: [JSON]) -> QueryField {
        let element: KnownField? = field.element
        return QueryField(
            path: path, types: types(of: field), elementTypes: element.map(types) ?? .any,
            keepsWholeSeconds: field.declaration?.keepsWholeSeconds == true
                || element?.declaration?.keepsWholeSeconds == true)
    }

    private func types(of field: KnownField) -> Types {
        guard case .inferred = field.source else { return field.types }
        let types: Types = isPersonal ? field.writableTypes : field.types
        return types.isSubset(of: .null) ? .any : types
    }

    private func mayHaveUnlistedKeys(_ parent: KnownField?) -> Bool {
        let members: KnownFields = parent?.members ?? fields
        guard members.declared.isOpen else { return false }
        if let declaration = parent?.declaration { return declaration.types.contains(.object) }
        if members.isPartial || isPersonal { return true }
        // Where the seeds showed no fields, any may come, and a query may ask for one before the first record has it.
        guard !members.hasSeededFields else { return false }
        guard let parent else { return fields.declared.all.isEmpty || isEmpty() }
        return parent.writableTypes.contains(.object) && !parent.types.contains(.array)
    }

    /// What a misspelt name may have meant, outer fields first.
    private func names(in fields: KnownFields, prefix: String = "") -> [String] {
        guard prefix.utf8.count < 64 else { return [] }
        let shown: [KnownField] = fields.shown
        return shown.map { prefix + $0.key.utf8.text }
            + shown.flatMap { names(in: $0.members, prefix: "\(prefix)\($0.key.utf8.text).") }
    }
}
