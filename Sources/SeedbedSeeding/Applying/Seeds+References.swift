import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seeds {
    package var hasReferences: Bool { collections.contains { $0.schema.root.hasReferences } }

    /// Throws, with their places, the ids that references hold and no record has. `isDue` is asked about each collection
    /// and one that it refers to.
    package func checkReferences(
        in records: @escaping (String) throws -> RecordScope?, where isDue: (_ from: String, _ to: String) -> Bool
    ) throws {
        guard !allowsDanglingIDs else { return }
        var check = ReferenceCheck(records: records)
        var problems: [String] = []
        for seed in collections where seed.schema.root.hasReferences {
            guard let stored = try records(seed.name) else { continue }
            let due = Set(
                stored.level.flattened.flatMap(\.references).map(\.collection).filter { isDue(seed.name, $0) })
            guard !due.isEmpty else { continue }
            var dangling = DanglingIDs()
            func isWanted(_ reference: Reference) -> Bool { due.contains(reference.collection) }
            try check.forEachDanglingID(in: stored, at: seed.name, where: isWanted) {
                dangling.add($0, of: $1, at: $2, path: $3)
            }
            problems += try dangling.problems(in: seed.source, of: stored.level)
        }
        guard problems.isEmpty else { throw SeedProblems(problems) }
    }
}

/// The dangling ids of a store, where clients' records are too, and their places in the seed files.
private struct DanglingIDs {
    private struct Finding: Hashable {
        let level: Int
        let key: JSON
        let id: JSON
    }

    /// For each, a line that names the first stored record that has it.
    private var found: [Finding: String] = [:]

    mutating func add(_ id: JSON, of reference: Reference, at level: Level, path: String) {
        let finding = Finding(level: level.number, key: reference.key, id: id)
        guard found.count < Violation.limit, found[finding] == nil else { return }
        found[finding] =
            "the stored record \(path): \(JSONPath([reference.key])): \(ReferenceCheck.reason(id: id, of: reference))"
    }

    func problems(in source: (any RecordSource)?, of root: Level) throws -> [String] {
        guard !found.isEmpty else { return [] }
        var lines: [String] = []
        var unplaced: [Finding: String] = found
        func place(in record: JSONView, of level: Level, at path: JSONPath, position: Position) {
            for reference in level.references {
                for (id, index) in reference.ids(in: record) {
                    let finding = Finding(level: level.number, key: reference.key, id: JSON(copying: id))
                    guard found[finding] != nil, let source else { continue }
                    unplaced[finding] = nil
                    guard lines.count < Violation.limit else { continue }
                    let field: JSONPath = index.map { path + reference.key + $0 } ?? path + reference.key
                    let reason: String = ReferenceCheck.reason(id: finding.id, of: reference)
                    lines.append("\(source.place(of: field, inRecordAt: position)): \(reason)")
                }
            }
            for child in level.children {
                for (index, element) in (record[child.key] ?? .null).elements.enumerated() {
                    place(in: element, of: child, at: path + child.key + index, position: position)
                }
            }
        }
        try source?.scan { record, position in
            record.withView { place(in: $0, of: root, at: JSONPath(), position: position) }
        }
        return lines + unplaced.values.sorted()
    }
}
