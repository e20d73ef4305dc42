import SeedbedJSON
import SeedbedSchema

/// Writes take turns, so what one of them may cost is bounded before any work on it begins.
package enum WriteLimits {
    private static let recordsInOneWrite = 100_000
    private static let valuesForPerson = 250_000
    private static let valuesInOnePush = 100_000
    /// Comparing and patching read a value once for each level that it is nested in.
    private static let sizeTimesDepthForPerson = 256 << 20

    /// Refuses a record, or an array of them, that is past a limit whatever else the store holds.
    static func check(_ body: JSON, for records: RecordScope) throws {
        let count: Int = body.withView { countRecords(in: $0, at: records.level) }
        if records.isPersonal, count > Person.recordLimit { throw Refusal.overQuota }
        guard count <= recordsInOneWrite else {
            throw Refusal(.tooLarge, "One write may hold 100,000 records, children included. Send them in parts.")
        }
        // The parser has checked the depth of a top-level record.
        guard !records.isTopLevel || records.isPersonal else { return }

        // A child comes back inside its ancestors, and they have to be fit to be sent again.
        let allowedDepth: Int = JSONReader.depthLimit - 2 * records.root.level.keys(to: records.level).count
        let (depth, values) = body.withView(\.extent)
        let depthOfRecords: Int = body.kind == .array ? depth - 1 : depth
        guard depthOfRecords <= allowedDepth else {
            throw Refusal(
                .tooDeep,
                "Inside its parents, this would be nested more than \(JSONReader.depthLimit) deep. Flatten it.")
        }
        guard records.isPersonal else { return }

        guard values <= valuesForPerson else {
            throw Refusal(.overQuota, "A person's write, and each record, may hold 250,000 values. Send it in parts.")
        }
        guard depth * body.bytes.count <= sizeTimesDepthForPerson else {
            throw Refusal(.overQuota, "A record's size times its depth of nesting may be 256 MiB. Flatten it.")
        }
    }

    /// For one patch to many records, which costs what sending it for each would.
    package static func check(_ patch: JSON, toBeApplied count: Int, in records: RecordScope) throws {
        let (bytes, values) = (patch.bytes.count * count, patch.withView(\.extent).values * count)
        guard records.isPersonal ? bytes > Person.byteLimit || values > valuesForPerson : bytes > 1 << 30 else {
            return
        }
        let limit: String = records.isPersonal ? "16 MiB and 250,000 values" : "1 GiB"
        throw Refusal(.tooLarge, "The patch, counted once for each match, may come to \(limit). Narrow the filter.")
    }

    /// For the body of a push, which holds each record twice. It is merged while other writes wait, whoever sends it.
    package static func check(push body: JSON) throws {
        let (depth, values) = body.withView(\.extent)
        guard values <= valuesInOnePush, depth * body.bytes.count <= sizeTimesDepthForPerson else {
            throw Refusal(
                .tooLarge,
                "One push may hold 100,000 values, and its size times its depth of nesting may be 256 MiB. Send fewer changes."
            )
        }
    }

    /// Counts a record, or those in an array, with their children.
    private static func countRecords(in value: JSONView, at level: Level) -> Int {
        var count = 0
        if value.kind == .object {
            count = 1
            for child in level.children {
                if let list = value[child.key] { count += countRecords(in: list, at: child) }
            }
        }
        for element in value.elements where element.kind == .object { count += countRecords(in: element, at: level) }
        return count
    }
}
