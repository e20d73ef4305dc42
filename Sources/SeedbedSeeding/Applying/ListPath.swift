import SeedbedBase
import SeedbedJSON
import SeedbedStore

/// The path under `/v1` of a list of records, by which reports and refusals name them.
struct ListPath: CustomStringConvertible {
    let description: String

    init(_ path: String) { description = path }

    /// For the last of some lists, each of which holds the parent of the next.
    init(of lists: [RecordScope]) throws {
        self.init(lists.first?.level.name ?? "")
        for (outer, inner) in zip(lists, lists.dropFirst()) {
            if let parent = try outer.row(key: inner.parent) { self = path(to: inner, of: parent, in: outer) }
        }
    }

    func label(of row: Row, in records: RecordScope) -> RecordLabel {
        RecordLabel(path: path(of: row, in: records), names: records.level.match.compactMap { row.body[$0]?.brief })
    }

    func path(to children: RecordScope, of row: Row, in records: RecordScope) -> ListPath {
        ListPath("\(path(of: row, in: records))/\(children.level.name)")
    }

    /// The id keeps its escapes, so that it cannot break a line of a report.
    private func path(of row: Row, in records: RecordScope) -> String {
        "\(description)/\(records.id(of: row).bytes.filter { $0 != "\"" }.text)"
    }
}

/// A record's path, and its `match` to know it by.
struct RecordLabel: Sendable, CustomStringConvertible {
    let path: String
    let names: [String]

    var description: String { path + (names.isEmpty ? "" : " (\(names.joined(separator: ", ")))") }
}

extension UniqueCheck {
    mutating func refuseUpgrade(ifConflictWith row: Row, label: @autoclosure () -> RecordLabel) throws {
        guard let conflict = try conflict(with: row) else { return }
        throw UpgradeRefusal(
            "\(label()) and the record \(conflict.id.brief) would both have \(conflict.value.brief) as their "
                + "\(conflict.path), which must be unique. Change one of them.", recordPath: label().path)
    }
}
