import SeedbedJSON

/// Why seeds that are fine in themselves cannot be applied to this store.
package struct UpgradeRefusal: Error, CustomStringConvertible {
    package let description: String

    /// The record whose change is the cause, where leaving that out would do.
    let recordPath: String?

    /// Whether a store that holds no edits may start afresh instead.
    var yieldsToFreshStart = true

    package init(_ reason: String, recordPath: String? = nil) {
        description = "the upgrade is refused, and nothing has changed: \(reason)"
        self.recordPath = recordPath
    }

    init(misfit label: RecordLabel, _ violation: Violation) {
        self.init(
            "the stored record \(label) does not fit the new schema: \(violation.path): \(violation.reason) "
                + "Change that record, or the manifest. To rename a field, give it \"renamedFrom\".")
    }
}
