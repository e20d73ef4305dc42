import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Where one collection's seed records come from.
package protocol RecordSource: Sendable {
    /// Changes whenever the records do.
    var digest: String { get }
    /// What the `offset` of the positions runs up to.
    var extent: Int { get }

    /// The files that hold the records, for `--watch`.
    var filePaths: [String] { get }
    /// What to do about two records with one id.
    var remedyForRepeats: String { get }
    /// Where the records were found, as in `lamps.json, under "data.items"`.
    var whereabouts: String? { get }
    /// What may not be as its owner meant.
    var remarks: [String] { get }
    /// How they were found, for a store to remember.
    var reading: Reading { get }

    /// Streams the records. What stops it is thrown as `SeedProblems`.
    func scan(_ body: (JSON, Position) throws -> Void) throws

    /// Names a place in a record, as in `countries.json:4:12: [2].name`.
    func place(of path: JSONPath, inRecordAt position: Position) -> String

    /// The same records, where a format that has no types of its own gives each field the one that it had at a level of a store.
    func keepingTypes(of stored: StoredCollection, at level: Level) -> any RecordSource
}

extension RecordSource {
    package var filePaths: [String] { [] }
    package var remedyForRepeats: String { "Change one." }
    package var whereabouts: String? { nil }
    package var remarks: [String] { [] }
    package var reading: Reading { Reading() }
    package func keepingTypes(of stored: StoredCollection, at level: Level) -> any RecordSource { self }
}

/// Records in one seed file.
protocol FileSource: RecordSource {
    var file: SeedFile { get }

    /// The file's text with these changes made, and nothing else. Throws `CannotPull` if its form has no room for them.
    func content(after edit: ListEdit) throws -> Bytes

    /// The same records in another text of the file.
    func replacing(content: Bytes) throws -> any FileSource
}
