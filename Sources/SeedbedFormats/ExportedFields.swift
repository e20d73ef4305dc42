import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// The fields that an export makes columns for: all that are known, less those that clients added and that no record
/// holds any more. A deleted record's keys must not be shown.
struct ExportedFields {
    /// One for each level.
    private let known: [KnownFields]
    /// For each level, the keys that clients added and that no record has been seen to hold.
    private var absent: [Set<JSON>]

    init(of records: RecordScope) throws {
        let shapes: [InferredShape] = records.shapes
        known = records.level.flattened.map { $0.knownFields(among: shapes) }
        absent = known.map { Set($0.all.filter(\.isOnlyFromClients).map(\.key)) }
        try look(through: records)
    }

    func fields(at level: Level) -> [KnownField] {
        known[level.number].all.filter { $0.key == level.idKey || !absent[level.number].contains($0.key) }
    }

    func isPartial(at level: Level) -> Bool { known[level.number].isPartial }

    private mutating func look(through records: RecordScope) throws {
        let level: Level = records.level
        guard level.flattened.contains(where: { !absent[$0.number].isEmpty }) else { return }
        try records.forEachRow { row in
            if !absent[level.number].isEmpty {
                for (key, _) in row.body.members { absent[level.number].remove(JSON(copying: key)) }
            }
            for children in records.children(of: row.key) { try look(through: children) }
        }
    }
}
