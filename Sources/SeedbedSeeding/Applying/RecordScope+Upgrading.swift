import SeedbedBase
import SeedbedJSON
import SeedbedStore

extension RecordScope {
    /// A record's path under `/v1`, and its `match` to know it by.
    func label(_ row: Row, under listPath: String) -> String {
        let names: [String] = level.match.compactMap { row.body[$0]?.brief }
        return path(of: row, under: listPath) + (names.isEmpty ? "" : " (\(names.joined(separator: ", ")))")
    }

    func childListPath(to children: RecordScope, of row: Row, under listPath: String) -> String {
        "\(path(of: row, under: listPath))/\(children.level.name)"
    }

    /// The id keeps its escapes, so that it cannot break a line of the plan.
    private func path(of row: Row, under listPath: String) -> String {
        "\(listPath)/\(id(of: row).bytes.filter { $0 != "\"" }.text)"
    }

    /// Whether a record and all below it are as they were seeded.
    func isUntouched(_ row: Row, _ origin: Origin) throws -> Bool {
        var isUntouched: Bool = origin.isUntouched
        for children in children(of: row.key) {
            try children.forEachEntry { isUntouched = try isUntouched && children.isUntouched($0, $1) }
        }
        return isUntouched
    }

    func refuseUniqueConflict(of row: Row, under listPath: String, with check: inout UniqueCheck) throws {
        guard let conflict = try check.conflict(with: row) else { return }
        throw UpgradeRefusal(
            "\(label(row, under: listPath)) and the record \(conflict.id.brief) would both "
                + "have \(conflict.value.brief) as their "
                + "\(conflict.path), which must be unique. Change one of them.")
    }
}
