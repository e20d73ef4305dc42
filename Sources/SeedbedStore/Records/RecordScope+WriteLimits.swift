import SeedbedJSON
import SeedbedSchema

// Writes take turns, so what one of them may cost is bounded before any work on it begins.
extension RecordScope {
    private static let recordsInOneWrite = 100_000
    private static let valuesForPerson = 250_000
    /// Comparing and patching read a value once for each level that it is nested in.
    private static let sizeTimesDepthForPerson = 256 << 20

    /// Refuses a record, or an array of them, that is past a limit whatever else the store holds.
    func refuseOversized(_ body: JSON) throws {
        let count: Int = body.withView { level.count(recordsIn: $0) }
        if owner != 0, count > Person.recordLimit { throw Refusal.overQuota }
        guard count <= Self.recordsInOneWrite else {
            throw Refusal(.tooLarge, "One write may hold 100,000 records, children included. Send them in parts.")
        }

        guard level.number > 0 || owner != 0 else { return }
        // Its ancestors come back with it inside, and have to be fit to be sent again.
        let allowedDepth: Int = JSONReader.depthLimit - 2 * root.level.depth(of: level)
        let (depth, values) = body.withView(\.extent)
        guard depth <= allowedDepth + (body.kind == .array ? 1 : 0) else {
            throw Refusal(
                .tooDeep,
                "Inside its parents, this would be nested more than \(JSONReader.depthLimit) deep. Flatten it.")
        }
        guard owner != 0 else { return }
        guard values <= Self.valuesForPerson else {
            throw Refusal(.overQuota, "A person's write, and each record, may hold 250,000 values. Send it in parts.")
        }
        guard depth * body.bytes.count <= Self.sizeTimesDepthForPerson else {
            throw Refusal(.overQuota, "A record's size times its depth of nesting may be 256 MiB. Flatten it.")
        }
    }
}

extension Level {
    /// Of a record or an array of them, children included.
    fileprivate func count(recordsIn value: JSONView) -> Int {
        guard value.kind == .object else {
            return value.elements.reduce(0) { $0 + ($1.kind == .object ? count(recordsIn: $1) : 0) }
        }
        return children.reduce(1) { total, child in total + (value[child.key].map(child.count) ?? 0) }
    }

    /// How many levels lie above one that is this or below it.
    fileprivate func depth(of level: Level) -> Int {
        children.last { $0.number <= level.number }.map { 1 + $0.depth(of: level) } ?? 0
    }
}
