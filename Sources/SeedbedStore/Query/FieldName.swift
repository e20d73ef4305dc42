import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// A field as a query names it, with the types that the schema or the data give it.
struct FieldName {
    let path: [JSON]
    let types: Types
    let elementTypes: Types
}

/// Finds fields by name among what is declared and what was seen.
final class FieldFinder {
    let level: Level
    let shape: Shape
    /// People's copies may hold fields that the shared shape never saw.
    let isShapeComplete: Bool

    init(_ records: Siblings) { (level, shape, isShapeComplete) = (records.level, records.shape, records.owner == 0) }

    /// With `guessing`, a name may be that of a field which nothing lists, where there can be such.
    func find(_ name: ByteSlice, guessing: Bool) -> FieldName? {
        if let found = find(name, under: [], among: (level.fields, .object), shape: shape, guessing: guessing) {
            return found
        }
        return name == level.idKey.utf8 ? FieldName(path: [level.idKey], types: .any, elementTypes: .any) : nil
    }

    func unknown(_ name: ByteSlice, or others: [String] = []) -> Refusal {
        let isChild = level.children.contains { name.starts(with: $0.key.utf8) }
        let habits: [String: String] = [
            "page": "limit and offset", "per_page": "limit", "order": "sort", "search": "q",
        ]
        let hint: String? =
            habits[name.drop { $0 == "_" }.text].map { "Use \($0)." }
            ?? (others.contains(name.dropFirst().text) ? "Use \(name.dropFirst().text)." : nil)
        let advice =
            isChild ? "Query children at their own route." : hint ?? suggestion(for: name.text, among: names + others)
        return Refusal(.badQuery, "\(JSON(utf8: name).brief) is not a field of \(level.name). \(advice)")
    }

    /// A key may itself hold dots, so the longest one that leads somewhere wins.
    private func find(
        _ name: ByteSlice, under path: [JSON], among declared: (fields: Fields, parent: Types), shape: Shape?,
        guessing: Bool
    ) -> FieldName? {
        var next: Int? = name.endIndex
        while let end = next {
            next = name[..<end].lastIndex(of: 0x2E)
            let (key, rest) = (JSON(utf8: name[..<end]), name[end...].dropFirst())
            if let field = declared.fields[key] {
                guard end < name.endIndex else {
                    return FieldName(
                        path: path + [key], types: field.types, elementTypes: field.items.first?.types ?? .any)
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
        let isUnlisted: Bool = shape.map { $0.isPartial || !isShapeComplete } ?? declared.parent.contains(.object)
        guard guessing, isUnlisted, declared.fields.isOpen else { return nil }
        let rest: [JSON] = name.split(separator: 0x2E, omittingEmptySubsequences: false).map(JSON.init(utf8:))
        return FieldName(path: path + rest, types: .any, elementTypes: .any)
    }

    private func types(of shape: Shape) -> Types {
        let types: Types = isShapeComplete ? shape.types : shape.allowed
        return types == .null ? .any : types
    }

    private var names: [String] {
        func names(_ fields: Fields, _ shape: Shape, prefix: String) -> [String] {
            let members: [(JSON, Fields, Shape)] =
                fields.all.map { ($0.key, $0.fields, Shape()) }
                + zip(shape.keys, shape.members).map { ($0, Fields(), $1) }
            return members.map { prefix + $0.0.utf8.text }
                + members.flatMap { names($1, $2, prefix: "\(prefix)\($0.utf8.text).") }
        }
        return names(level.fields, shape, prefix: "")
    }
}
