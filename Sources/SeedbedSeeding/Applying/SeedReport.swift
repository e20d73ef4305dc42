import SeedbedBase
import SeedbedJSON

/// What applying seeds does, or would do, to one collection; or what `pull` does to its seeds. The counts take in all
/// its levels.
package struct SeedReport: Sendable, CustomStringConvertible {
    package enum Change: String, CaseIterable, Sendable { case added, updated, deleted, moved, kept, paired }

    /// What happens to one record.
    struct Line: Sendable {
        let label: RecordLabel
        var fields: [FieldChange] = []
        var remark: String?
        /// One that is added or deleted.
        var record: JSON?
    }

    /// For each kind of change, and for the fields in one line.
    private static let limits: (lines: Int, fields: Int) = (50, 5)

    package let collection: String
    /// Whether the collection was filled from nothing.
    var isFirst = false
    /// At a first seeding, where the records were found and which field is the id.
    package internal(set) var origin: String?
    var changesSchema = false
    /// In a comparison of releases: that the collection comes, goes or has other settings.
    var collectionChange: String?
    /// How many people have a copy that the new schema reaches.
    var people = 0
    package private(set) var counts: [Change: Int] = [:]

    private let isWhole: Bool
    private var lines: [Change: [Line]] = [:]
    private var advice: [String] = []

    /// One that `isWhole` leaves out no line.
    init(_ collection: String, isWhole: Bool = false) {
        self.collection = collection
        self.isWhole = isWhole
    }

    mutating func count(_ change: Change, _ count: Int) { counts[change, default: 0] += count }

    /// Counts one change, and keeps a line about it if it is among the first of its kind.
    mutating func note(_ change: Change, _ line: @autoclosure () throws -> Line?) rethrows {
        count(change, 1)
        guard isWhole || counts[change] ?? 0 <= Self.limits.lines, let line = try line() else { return }
        lines[change, default: []].append(line)
    }

    mutating func advise(_ text: String) { if !advice.contains(text) { advice.append(text) } }

    package var isEmpty: Bool {
        !isFirst && !changesSchema && collectionChange == nil && counts.values.allSatisfy { $0 == 0 }
    }

    package var description: String {
        guard !isFirst else { return "\(collection): seeded with \(counted(counts[.added] ?? 0, "record"))" }
        var parts: [String] = [collectionChange, changesSchema ? "new schema" : nil].compactMap(\.self)
        for change in Change.allCases {
            if let count = counts[change], count > 0 { parts.append("\(count) \(change.rawValue)") }
        }
        let summary = "\(collection): \(parts.isEmpty ? "no changes" : parts.joined(separator: ", "))"
        return ([summary] + details).joined(separator: "\n  ")
    }

    package func log(to environment: Environment) {
        if let origin { environment.log(origin) }
        if !isEmpty { environment.log(description) }
    }

    package var json: JSON {
        let counts: [JSON.Member] = Change.allCases.map { (JSON($0.rawValue), JSON(self.counts[$0] ?? 0)) }
        let rest: JSON = [
            "schemaChanged": JSON(changesSchema), "collectionChange": collectionChange.map { JSON($0) },
            "people": JSON(people), "details": JSON(elements: details.map { JSON($0) }),
            "changes": JSON(
                elements: Change.allCases.flatMap { change in (lines[change] ?? []).map { $0.json(change) } }),
        ]
        return JSON(members: [("name", JSON(collection))] + counts).joined(with: rest)
    }

    private var details: [String] {
        let copies: [String] =
            people == 0
            ? []
            : [people == 1 ? "1 person's copy takes the new schema" : "\(people) people's copies take the new schema"]
        return Change.allCases.flatMap { change in
            let shown: [String] = (lines[change] ?? []).map {
                "\(change.rawValue) \($0.text(fieldLimit: isWhole ? .max : Self.limits.fields))"
            }
            let rest: Int = (counts[change] ?? 0) - shown.count
            return shown + (rest > 0 && !shown.isEmpty ? ["\(change.rawValue) \(rest) more"] : [])
        } + copies + advice
    }
}

extension SeedReport.Line {
    /// For a record whose text has changed.
    init(label: RecordLabel, changes: [FieldChange]) {
        self.init(label: label, fields: changes, remark: changes.isEmpty ? "the order of its keys" : nil)
    }
    fileprivate func text(fieldLimit: Int) -> String {
        var parts: [String] = fields.prefix(fieldLimit).map(\.text)
        if fields.count > fieldLimit { parts.append("and \(fields.count - fieldLimit) more") }
        let explanation: String = remark ?? parts.joined(separator: ", ")
        return explanation.isEmpty ? "\(label)" : "\(label): \(explanation)"
    }

    fileprivate func json(_ change: SeedReport.Change) -> JSON {
        let changes: [JSON] = fields.map { ["pointer": JSON($0.path.pointer), "from": $0.from, "to": $0.to] }
        return [
            "change": JSON(change.rawValue), "path": JSON(label.path),
            "fields": changes.isEmpty ? nil : JSON(elements: changes),
            "remark": remark.map { JSON($0) }, "record": record,
        ]
    }
}
