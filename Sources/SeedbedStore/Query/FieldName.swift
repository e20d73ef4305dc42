import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A field as a query names it, with the types that the schema or the data give it.
struct FieldName {
    let path: [JSON]
    let types: Types
    let elementTypes: Types
    /// Whether a time that a client wrote to it, or to its elements, was cut to whole seconds.
    var keepsWholeSeconds = false
}

/// Finds fields by name among what is declared and what was seen.
final class FieldFinder {
    let level: Level
    let shape: InferredShape
    /// People's copies may hold fields that the shared shape never saw.
    let isShapeComplete: Bool
    /// Whether there are no records. It is seldom needed, and may cost a statement.
    private let isEmpty: () -> Bool

    init(level: Level, shape: InferredShape, isShapeComplete: Bool, isEmpty: @escaping () -> Bool) {
        self.level = level
        self.shape = shape
        self.isShapeComplete = isShapeComplete
        self.isEmpty = isEmpty
    }

    convenience init(_ records: RecordScope) {
        self.init(level: records.level, shape: records.shape, isShapeComplete: !records.isPersonal) {
            (try? records.totals.records) == 0
        }
    }

    /// With `guessing`, a name may be that of a field which nothing lists, where there can be such.
    func find(_ name: ByteSlice, guessing: Bool) -> FieldName? {
        if let found = find(name, under: [], among: (level.fields, .object), shape: shape, guessing: guessing) {
            return found
        }
        return name == level.idKey.utf8 ? FieldName(path: [level.idKey], types: .any, elementTypes: .any) : nil
    }

    func unknown(_ name: ByteSlice, or others: [String] = []) -> Refusal {
        let isChild = level.children.contains { name.starts(with: $0.key.utf8) }
        let advice =
            isChild
            ? "Query children at their own route."
            : hint(for: name, among: others) ?? suggestion(for: name.text, among: names + others)
        return Refusal(.badQuery, "\(JSON(utf8: name).brief) is not a field of \(level.name). \(advice)")
    }

    /// What to write in place of a parameter that other servers take, or of one of ours with an underscore before it.
    func hint(for name: ByteSlice, among parameters: [String]) -> String? {
        let habits: [String: String] = [
            "page": "limit and offset", "per_page": "limit", "order": "sort", "search": "q",
        ]
        let word: String = name.drop { $0 == "_" }.text
        return (habits[word] ?? parameters.first { $0 == word }).map { "Use \($0)." }
    }

    /// A key may itself hold dots, so the longest one that leads somewhere wins.
    private func find(
        _ name: ByteSlice, under path: [JSON], among declared: (fields: Fields, parent: Types), shape: InferredShape?,
        guessing: Bool
    ) -> FieldName? {
        var next: Int? = name.endIndex
        while let end = next {
            next = name[..<end].lastIndex(of: 0x2E)
            let (key, rest) = (JSON(utf8: name[..<end]), name[end...].dropFirst())
            if let field = declared.fields[key] {
                guard end < name.endIndex else {
                    return FieldName(
                        path: path + [key], types: field.types, elementTypes: field.items.first?.types ?? .any,
                        keepsWholeSeconds: ([field] + field.items).contains(where: \.keepsWholeSeconds))
                }
                let inside: FieldName? = find(
                    rest, under: path + [key], among: (field.fields, field.types), shape: nil, guessing: guessing)
                if let inside { return inside }
            } else if let seen = shape?[key] {
                guard end < name.endIndex else {
                    return FieldName(
                        path: path + [key], types: types(of: seen), elementTypes: seen.items.first.map(types) ?? .any)
                }
                let inside: FieldName? = find(
                    rest, under: path + [key], among: (Fields(), []), shape: seen, guessing: guessing)
                if let inside { return inside }
            }
        }
        guard guessing, declared.fields.isOpen else { return nil }
        guard shape.map({ mayHaveUnlistedKeys($0, isRecord: path.isEmpty) }) ?? declared.parent.contains(.object) else {
            return nil
        }
        let step: JSON = name.contains { $0 == "." } ? .dottedStep(name) : JSON(utf8: name)
        return FieldName(path: path + [step], types: .any, elementTypes: .any)
    }

    /// Where the seeds showed no fields, any may come, and a query may ask for one before the first record has it.
    private func mayHaveUnlistedKeys(_ shape: InferredShape, isRecord: Bool) -> Bool {
        if shape.isPartial || !isShapeComplete { return true }
        guard !shape.hasSeededMembers else { return false }
        guard isRecord else { return shape.allowed.contains(.object) && shape.types.isDisjoint(with: .array) }
        return level.fields.all.isEmpty || isEmpty()
    }

    private func types(of shape: InferredShape) -> Types {
        let types: Types = isShapeComplete ? shape.types : shape.allowed
        return types.isSubset(of: .null) ? .any : types
    }

    /// What a misspelt name may have meant.
    private var names: [String] {
        func names(_ fields: Fields, _ shape: InferredShape, prefix: String) -> [String] {
            guard prefix.utf8.count < 64 else { return [] }
            let members: [(JSON, Fields, InferredShape)] =
                fields.all.map { ($0.key, $0.fields, InferredShape()) } + shape.seededMembers.map { ($0, Fields(), $1) }
            return members.map { prefix + $0.0.utf8.text }
                + members.flatMap { names($1, $2, prefix: "\(prefix)\($0.utf8.text).") }
        }
        return names(level.fields, shape, prefix: "")
    }
}
