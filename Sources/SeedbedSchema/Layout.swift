/// How a JSON value holds records. The manifest's "layout" and `--layout` take these names.
package enum Layout: String, CaseIterable, Codable, Sendable {
    /// An array of records.
    case array
    /// Records in a row, as in JSON Lines.
    case lines
    /// An object whose values are the records and whose keys are their ids.
    case keyed
    /// An array or an object, each of whose values becomes the field `value` of a record.
    case values
    /// An object that is one record.
    case record
    /// An object with an array or an object for each field.
    case columns
    /// Rows that are arrays, with the names of their fields beside them or in the first row.
    case table
    /// An object whose members are collections.
    case collections

    package static var names: [String] { allCases.map(\.rawValue) }
}
