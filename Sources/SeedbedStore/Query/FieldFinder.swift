import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds the fields that a query's parameters name.
final class FieldFinder {
    let level: Level
    let fields: KnownFields
    /// The one that the query asks for.
    var language: Language?
    /// How many references were followed to get to these records.
    var referenceDepth = 0
    /// Whether the filters select what a write changes.
    var isForWrite = false
    /// People's copies may hold fields and types that were never seen, since nothing is inferred from them.
    let isPersonal: Bool
    /// Nil where only the schema is known. It is asked only what it must be, since that may cost a statement.
    let records: RecordScope?

    init(level: Level, fields: KnownFields, records: RecordScope? = nil) {
        self.level = level
        self.fields = fields
        self.records = records
        isPersonal = records?.isPersonal == true
    }

    convenience init(_ records: RecordScope) {
        self.init(level: records.level, fields: records.fields, records: records)
    }

    var hasNoRecords: Bool { (try? records?.totals.records) == 0 }

    /// With `guessing`, a name may be that of a field which nothing lists, where there can be such.
    func find(_ name: ByteSlice, guessing: Bool) -> QueryField? {
        if name == level.idKey.utf8 {
            // An id that looks like a time is text all the same.
            let types: Types = idTypes
            return QueryField(
                values: FieldValues(term: level.idTerm),
                types: types.contains(.text) ? types.subtracting(.timestamp) : types)
        }
        guard let (index, rest) = name.firstStep(among: level.children.map(\.key)) else {
            // What goes through a reference is no unlisted member of its field.
            let isOwn: Bool = name.firstStep(among: level.references.map(\.name)) == nil
            return find(name, inside: nil, at: [], guessing: guessing && isOwn)
        }
        if let listed = find(name, inside: nil, at: [], guessing: false) { return listed }
        var field: QueryField? = finder(ofChildren: index).find(rest, guessing: guessing)
        field?.values.children.insert(level.children[index].key, at: 0)
        field?.isAlwaysPlural = true
        return field
    }

    func textKind(of values: FieldValues, types: Types) throws -> TextKind {
        guard types.contains(.text), let records else { return .words }
        return try (records.transaction.textKinds ?? TextKinds()).kind(of: values, in: records)
    }

    func sortTerm(for field: QueryField, isDescending: Bool, inLanguage: Bool = true) throws -> SortTerm {
        let values = FieldValues(term: field.values.term)
        let kind: TextKind = try textKind(of: values, types: field.types)
        var term: SortTerm = values.reading(kind, in: inLanguage && field.types.contains(.text) ? language : nil).term
        term.isDescending = isDescending
        return term
    }

    /// The manifest's order. Children keep the one that they have inside their parents, which is that of their index.
    func defaultSort() throws -> [SortTerm] {
        guard level.number == 0 || language != nil else { return level.sort }
        return try level.sort.map { term in
            let types: Types = term.path == level.idPath ? idTypes : fields[path: term.path].map(types) ?? .any
            return try sortTerm(
                for: QueryField(values: FieldValues(term: level.sortTerm(at: term.path, in: language)), types: types),
                isDescending: term.isDescending)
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
            if let child = level.children.first(where: { name == $0.key.utf8 }) {
                "Name one of their fields, as in \(name.text).\(child.idKey.utf8.text), or query children at their own route."
            } else if let found = reference(atStartOf: name) {
                "Filters can go through \(found.reference.name.utf8.text), and so can fields if it is expanded and "
                    + "not in children. Sorts and groups cannot. Use \(found.reference.key.utf8.text), "
                    + "or query \(found.reference.collection)."
            } else if let reference = level.references.first(where: { name == $0.name.utf8 }) {
                "Its id is in \(reference.key.utf8.text), and expand=\(name.text) gives the record."
            } else {
                (parameters.isEmpty ? nil : ForeignSpelling.advice(for: name, finder: self))
                    ?? suggestion(for: name.text, among: names(limit: 2000, onlyShown: true) + parameters)
            }
        return Refusal(.badQuery, "\(JSON(utf8: name).brief) is not a field of \(level.name). \(advice)")
    }

    /// The same for a name in one of the manifest's settings.
    func unknown(_ name: ByteSlice, inSetting setting: String) -> Refusal {
        let advice: String = suggestion(for: name.text, among: names(limit: 2000, onlyShown: true))
        return Refusal(
            .badQuery, "The manifest's \"\(setting)\" names \(JSON(utf8: name).brief), which no record has. \(advice)")
    }

    /// The names that lead to listed fields, outer ones first.
    func names(limit: Int, onlyShown: Bool = false) -> [String] {
        var names: [String] = []
        var queue: ArraySlice<(prefix: String, fields: KnownFields, finder: FieldFinder?)> = [("", fields, self)]
        while names.count < limit, let (prefix, fields, finder) = queue.popFirst() {
            let listed: [KnownField] = onlyShown ? fields.shown : fields.all
            if let key = finder?.level.idKey, !listed.contains(where: { $0.key == key }) {
                names.append(prefix + key.utf8.text)
            }
            for field in listed where prefix.utf8.count < 64 {
                let name: String = prefix + field.key.utf8.text
                names.append(name)
                queue += [field, field.element].compactMap { $0.map { ("\(name).", $0.members, nil) } }
            }
            guard let finder else { continue }
            for (index, child) in finder.level.children.enumerated() {
                let inner: FieldFinder = finder.finder(ofChildren: index)
                queue.append(("\(prefix)\(child.key.utf8.text).", inner.fields, inner))
            }
        }
        return Array(names.prefix(limit))
    }

    private var idTypes: Types {
        // What a person's children hold is known only under a real parent.
        guard let records, !isPersonal || records.parent != 0 else { return .anyID }
        return (try? IDAllocator(records).heldOrAllowedTypes) ?? .anyID
    }

    /// For the fields of a child level. Its scope has the parent 0, and so totals but no rows.
    func finder(ofChildren index: Int) -> FieldFinder {
        let child: Level = level.children[index]
        let finder = FieldFinder(
            level: child, fields: child.knownFields(among: records?.shapes ?? []),
            records: records?.children(index, of: 0))
        finder.language = language
        finder.referenceDepth = referenceDepth
        return finder
    }

    /// `parent` is nil for the record itself. Where it may be an array, the name is looked for in its elements too.
    private func find(_ name: ByteSlice, inside parent: KnownField?, at path: [JSON], guessing: Bool) -> QueryField? {
        var field: QueryField? = findMember(name, of: parent, at: path, guessing: guessing)
        guard let parent, types(of: parent).contains(.array) else { return field }
        // What declares fields and no type is meant as an object, and its fields may have indexes.
        if let declared = parent.declaration, declared.types == .any, !declared.fields.all.isEmpty { return field }
        let inElements: QueryField? =
            if let element = parent.element {
                find(name, inside: element, at: path, guessing: guessing)
            } else {
                guessing ? guess(name, at: path) : nil
            }
        if let inElements {
            field?.types.formUnion(inElements.types)
            field?.elementTypes.formUnion(inElements.elementTypes)
        }
        let isOnlyInElements: Bool = field == nil
        field = field ?? inElements
        field?.values.reach = .throughArrays
        if isOnlyInElements { field?.isAlwaysPlural = true }
        return field
    }

    /// A key may hold dots, so the longest one that leads somewhere wins.
    private func findMember(_ name: ByteSlice, of parent: KnownField?, at path: [JSON], guessing: Bool) -> QueryField? {
        let members: KnownFields = parent?.members ?? fields
        if let field = members[JSON(utf8: name)] { return queryField(field, at: path + [field.key]) }
        for dot in name.indices.reversed() where name[dot] == "." {
            guard let field = members[JSON(utf8: name[..<dot])] else { continue }
            if let found = find(name[(dot + 1)...], inside: field, at: path + [field.key], guessing: guessing) {
                return found
            }
        }
        return guessing && mayHaveUnlistedKeys(parent) ? guess(name, at: path) : nil
    }

    private func guess(_ name: ByteSlice, at path: [JSON]) -> QueryField {
        let isDotted: Bool = name.contains(ascii: ".")
        let term: SortTerm = level.sortTerm(at: path + [isDotted ? .dottedStep(name) : JSON(utf8: name)])
        return QueryField(values: FieldValues(term: term, reach: isDotted ? .throughArrays : .one))
    }

    private func queryField(_ field: KnownField, at path: [JSON]) -> QueryField {
        let element: KnownField? = field.element
        let term: SortTerm = level.sortTerm(at: path, in: language)
        return QueryField(
            values: FieldValues(term: term), types: types(of: field).union(term.translation == nil ? [] : .text),
            elementTypes: element.map(types) ?? .any,
            keepsWholeSeconds: field.declaration?.keepsWholeSeconds == true
                || element?.declaration?.keepsWholeSeconds == true,
            mayBeList: field.declaration.map { $0.types == .any && (!$0.isIndexed || $0.reference != nil) } == true)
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
        guard let parent else { return fields.declared.all.isEmpty || hasNoRecords }
        return parent.writableTypes.contains(.object) && !parent.types.contains(.array)
    }
}
