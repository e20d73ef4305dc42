import SeedbedJSON
import SeedbedSchema

/// A field as a query names it, with the types that the schema or the data give it.
struct QueryField {
    var values: FieldValues
    var types: Types = .any
    var elementTypes: Types = .any
    /// Whether a time that a client wrote to it, or to its elements, was cut to whole seconds.
    var keepsWholeSeconds = false
    /// Whether the manifest gives it no type, and no `indexed` that would suggest lone values.
    var mayBeList = false
    /// Whether it is known only inside arrays or children.
    var isAlwaysPlural = false

    var path: [JSON] { values.term.path }
    var holdsOnlyArrays: Bool { types.subtracting(.null) == .array }

    /// The same, where an array stands for its elements.
    var flattened: QueryField {
        guard types.contains(.array) else { return self }
        var field: QueryField = self
        field.values = values.elements
        field.types = types.subtracting(.array).union(elementTypes)
        field.isAlwaysPlural = isAlwaysPlural || holdsOnlyArrays
        return field
    }
}
