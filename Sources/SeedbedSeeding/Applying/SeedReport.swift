import SeedbedBase
import SeedbedJSON

/// What applying seeds does, or would do, to one collection. The counts take in all its levels.
package struct SeedReport: Sendable, CustomStringConvertible {
    package enum Change: String, CaseIterable, Sendable { case added, updated, deleted, moved, kept }

    private static let lineLimit = 50

    package let collection: String
    /// Whether the collection was filled from nothing.
    var isFirst = false
    var changesSchema = false
    package private(set) var counts: [Change: Int] = [:]
    private var lines: [(change: Change, text: String)] = []

    private var advice: [String] = []

    init(_ collection: String) { self.collection = collection }

    mutating func count(_ change: Change, _ count: Int) { counts[change, default: 0] += count }

    /// Counts one change, and keeps a line about it if it is among the first of its kind.
    mutating func note(_ change: Change, _ text: @autoclosure () -> String) {
        count(change, 1)
        if counts[change] ?? 0 <= Self.lineLimit { lines.append((change, text())) }
    }

    mutating func advise(_ text: String) { if !advice.contains(text) { advice.append(text) } }

    package var isEmpty: Bool { !isFirst && !changesSchema && counts.values.allSatisfy { $0 == 0 } }

    private var details: [String] {
        Change.allCases.flatMap { change in
            let shown: [String] = lines.filter { $0.change == change }.map { "\(change.rawValue) \($0.text)" }
            let rest: Int = (counts[change] ?? 0) - shown.count
            return shown + (rest > 0 && !shown.isEmpty ? ["\(change.rawValue) \(rest) more"] : [])
        } + advice
    }

    package var description: String {
        guard !isFirst else { return "\(collection): seeded with \(counted(counts[.added] ?? 0, "record"))" }
        var parts: [String] = changesSchema ? ["new schema"] : []
        for change in Change.allCases {
            if let count = counts[change], count > 0 { parts.append("\(count) \(change.rawValue)") }
        }
        let summary = "\(collection): \(parts.isEmpty ? "no changes" : parts.joined(separator: ", "))"
        return ([summary] + details).joined(separator: "\n  ")
    }

    package var json: JSON {
        let counts: [JSON.Member] = Change.allCases.map { (JSON($0.rawValue), JSON(self.counts[$0] ?? 0)) }
        let rest: JSON = ["schemaChanged": JSON(changesSchema), "details": JSON(elements: details.map { JSON($0) })]
        return JSON(members: [("name", JSON(collection))] + counts).joined(with: rest)
    }
}
