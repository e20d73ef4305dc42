import SeedbedJSON

/// Why seeds that are fine in themselves cannot be applied to this store.
package struct UpgradeRefusal: Error, CustomStringConvertible {
    package let description: String

    package init(_ reason: String) { description = "the upgrade is refused, and nothing has changed: \(reason)" }

    init(misfit label: String, _ violation: Violation) {
        self.init(
            "the stored record \(label) does not fit the new schema: \(violation.path): \(violation.reason) "
                + "Change that record, or the manifest. To rename a field, declare both names for one release.")
    }
}
