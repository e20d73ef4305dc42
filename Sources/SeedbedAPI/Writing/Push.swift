import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore

/// One POST to a change feed. Each change is merged with its record, and then stored as any write is.
struct Push {
    static let mostChanges = 1000
    /// In bytes: for the records that it reads and the results that it makes, since other writes wait meanwhile. A
    /// record counts as both, so this allows about 8 MiB of them.
    private static let workLimit = 16 << 20

    private let records: RecordScope
    private let person: Person?
    private let others: ReferencedStores
    private let view: Rendering
    private let changes: [JSON]
    private var work = 0

    init(_ request: Request, to records: RecordScope, from person: Person?, beside others: ReferencedStores) throws {
        self.records = records
        self.person = person
        self.others = others
        let shaping: [Query.Parameter] = try request.parameters().filter { $0.name.text != "after" }
        view = try Selection(shaping, over: records).rendering ?? Rendering(of: records.level)
        let body: JSON = try request.json()
        guard let list = body["changes"], list.kind == .array else {
            throw Problem(400, "malformed_json", #"Send {"changes": [{"id": 7, "base": {...}, "record": {...}}]}."#)
        }
        changes = Array(list.elements.prefix(Self.mostChanges + 1))
        guard changes.count <= Self.mostChanges else {
            throw Refusal(.tooLarge, "One push may hold 1,000 changes. Send them in parts.")
        }
        try WriteLimits.check(push: body)
    }

    mutating func apply(answeringIn spoolSpace: SpoolSpace) throws -> Response {
        var results: [JSON] = try changes.map { try result(of: $0) }
        // A device sends one change for each record, so one may need a later one: to free a unique value, or to add a
        // record that it refers to.
        let ids: [ByteKey] = changes.map { ByteKey(($0["id"] ?? .null).utf8) }
        let lastStored: Int = results.lastIndex { $0["problem"] == nil } ?? 0
        for index in (0..<lastStored).reversed()
        where results[index]["problem"] != nil && ids.lastIndex(of: ids[index]) == index {
            results[index] = try result(of: changes[index])
        }
        var spool = Spool(.disk(spoolSpace))
        spool.text = Bytes((["results": JSON(elements: results)] as JSON).bytes)
        return Write.response(200, try spool.finish().body, headers: [])
    }

    private mutating func result(of change: JSON) throws -> JSON {
        guard work <= Self.workLimit else {
            throw Refusal(.tooLarge, "The records of this push hold more than 8 MiB. Send fewer changes at a time.")
        }
        var conflicts: [JSON] = []
        var problem: JSON?
        do {
            conflicts = try records.transaction.savepoint {
                try People(records.transaction).withinQuota(of: person) { try store(PushedChange(change)) }
            }
        } catch let refusal as Refusal {
            problem = try JSON(parsing: Problem(refusal).response.body.bytes)
        }
        let id: JSON = change["id"] ?? .null
        let row: Row? = try id.kind == .string || id.kind == .number ? records.row(id: id.utf8) : nil
        let record: JSON = try row.map { try whole($0, as: view) } ?? .null
        let result: JSON = ["id": id, "record": record, "conflicts": JSON(elements: conflicts), "problem": problem]
        work += result.bytes.count
        return result
    }

    /// Gives the conflicts.
    private mutating func store(_ change: PushedChange) throws -> [JSON] {
        let row: Row? = try records.row(id: change.id.utf8)
        let stored: JSON? = try row.map { try whole($0, as: nil) }
        work += stored?.bytes.count ?? 0
        let (merged, conflicts) = try change.merged(with: stored, in: records, view: view)
        if let merged, merged != stored {
            let planner = EditPlanner(records, mayRemoveChildren: true)
            let plan: EditPlan = try planner.put(merged, id: change.id.utf8, over: row, isWhole: true)
            _ = try others.apply(plan, to: records)
        } else if let row, merged == nil {
            try others.delete(keys: [row.key], from: records)
        }
        return conflicts
    }

    /// With its children.
    private func whole(_ row: Row, as rendering: Rendering?) throws -> JSON {
        var text: Bytes = []
        try records.prefetchChildren(of: [row.key])
        try row.withView { try RecordRenderer(records, as: rendering).append($0, to: &text) { _ in } }
        return JSON(trusting: text[...])
    }
}
