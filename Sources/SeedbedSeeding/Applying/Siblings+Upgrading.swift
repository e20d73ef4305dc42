import SeedbedBase
import SeedbedJSON
import SeedbedStore

extension Siblings {
    /// A record's path under `/v1`, and its `match` to know it by.
    func label(_ row: Row, under trail: String) -> String {
        let names: [String] = level.match.compactMap { row.body[$0]?.brief }
        return path(of: row, under: trail) + (names.isEmpty ? "" : " (\(names.joined(separator: ", ")))")
    }

    func trail(to children: Siblings, of row: Row, under trail: String) -> String {
        "\(path(of: row, under: trail))/\(children.level.name)"
    }

    /// The id keeps its escapes, so that it cannot break a line of the plan.
    private func path(of row: Row, under trail: String) -> String {
        "\(trail)/\(id(of: row).bytes.filter { $0 != "\"" }.text)"
    }

    /// Whether a record and all below it are as they were seeded.
    func isUntouched(_ row: Row, _ origin: Origin) throws -> Bool {
        var isUntouched: Bool = origin.isUntouched
        for children in children(of: row.key) {
            try children.forEachEntry { isUntouched = try isUntouched && children.isUntouched($0, $1) }
        }
        return isUntouched
    }

    func refuseRival(of row: Row, under trail: String, with check: inout UniqueCheck) throws {
        guard let rival = try check.conflict(with: row) else { return }
        throw UpgradeRefusal(
            "\(label(row, under: trail)) and the record \(rival.id.brief) would both "
                + "have \(rival.value.brief) as their "
                + "\(rival.path), which must be unique. Change one of them.")
    }
}
