import SeedbedBase
import SeedbedJSON
import SeedbedStore

/// The path under `/v1` of a list of records, by which reports and refusals name them.
struct ListPath: CustomStringConvertible {
    let description: String

    init(_ path: String) { description = path }

    /// A record's path, and its `match` to know it by.
    func label(of row: Row, in records: RecordScope) -> String {
        let names: [String] = records.level.match.compactMap { row.body[$0]?.brief }
        return path(of: row, in: records) + (names.isEmpty ? "" : " (\(names.joined(separator: ", ")))")
    }

    func path(to children: RecordScope, of row: Row, in records: RecordScope) -> ListPath {
        ListPath("\(path(of: row, in: records))/\(children.level.name)")
    }

    /// The id keeps its escapes, so that it cannot break a line of a report.
    private func path(of row: Row, in records: RecordScope) -> String {
        "\(description)/\(records.id(of: row).bytes.filter { $0 != "\"" }.text)"
    }
}

extension UniqueCheck {
    mutating func refuseUpgrade(ifConflictWith row: Row, label: @autoclosure () -> String) throws {
        guard let conflict = try conflict(with: row) else { return }
        throw UpgradeRefusal(
            "\(label()) and the record \(conflict.id.brief) would both have \(conflict.value.brief) as their "
                + "\(conflict.path), which must be unique. Change one of them.")
    }
}
