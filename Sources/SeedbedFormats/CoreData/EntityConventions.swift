import SeedbedJSON
import SeedbedSchema

/// How records that were read from a Core Data store say what JSON has no place for. They have to survive an export to
/// seed files, so they are in the records and the manifest, where `EntityWriter` finds them again.
enum EntityConventions {
    /// Names a record's own entity where there is inheritance. Core Data lets no property have this name.
    static let entityKey: JSON = "entity"
    /// Holds an entity's own `id` attribute where `id` is taken by the store's key. `FreeNames` makes this name.
    static let displacedIDKey: JSON = "id_2"

    private static let toManyPrefix = "Ids of "

    /// The manifest's entry for a to-many relationship.
    static func toManyField(of collection: String) -> JSON {
        ["type": "array", "references": JSON(collection), "description": JSON("\(toManyPrefix)\(collection).")]
    }

    /// Whether a field's elements are ids of other records, and not plain values.
    static func holdsIDs(_ field: Field?) -> Bool {
        field?.reference != nil || field?.summary?.hasPrefix(toManyPrefix) == true
    }
}
