import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Finds which of the fields that clients added are still in some record. A deleted record's keys must not be shown.
struct WrittenKeys {
    private let shapes: [InferredShape]
    /// For each level, the keys that clients added and that no record has been seen to hold.
    private var absent: [Set<JSON>]

    init(of records: RecordScope) throws {
        shapes = records.shapes
        absent = shapes.map { Set($0.keys).subtracting($0.seededMembers.map(\.key)) }
        try look(through: records)
    }

    func inferredFields(at level: Level) -> [(JSON, Types)] {
        let shape: InferredShape = shapes[level.number]
        return zip(shape.keys, shape.members.map(\.types)).filter { key, _ in
            key == level.idKey || !absent[level.number].contains(key)
        }
    }

    func mayBeUnlisted(at level: Level) -> Bool { shapes[level.number].isPartial }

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
