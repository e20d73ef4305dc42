import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// What a column holds of each record.
enum ColumnSource: Equatable, Sendable {
    /// As JSON, in the order of their term.
    case field(FieldValues)
    /// The `Words` of those values, in the order of their bytes.
    case words(FieldValues)
    /// The record's `Point`.
    case points(Location)

    var field: FieldValues? { if case .field(let field) = self { field } else { nil } }
}

// Its entry in a `ColumnFile`.
extension ColumnSource {
    init?(stored: JSON, below root: Level) {
        if let choices = stored["points"] {
            self = .points(Location(choices: choices.elements.map { $0.elements.map { Array($0.elements) } }))
        } else if let field = FieldValues(stored: stored["words"] ?? stored, below: root) {
            self = stored["words"] == nil ? .field(field) : .words(field)
        } else {
            return nil
        }
    }

    var stored: JSON {
        switch self {
        case .field(let field): field.stored
        case .words(let field): ["words": field.stored]
        case .points(let location):
            ["points": JSON(elements: location.choices.map { JSON(elements: $0.map(JSON.init(elements:))) })]
        }
    }
}
