import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Checks that people's records can take a new schema, and changes none. The long part is done in reads, while writes
/// go on, and the upgrade itself looks only at the copies that have changed since.
package struct CopyCheck: Sendable {
    /// A change of schema that all the copies passed, as they were at a change's number or later.
    private struct Passed {
        let schemaTexts: [JSON]
        let change: Int
        let people: Int
    }

    /// One long read would keep the write-ahead log from being folded in.
    private static let ownersInOneRead = 100

    private var passed: [String: Passed] = [:]

    package init() {}

    /// Throws if any of these seeds has a new schema that people's records do not fit.
    package init(of seeds: Seeds, in store: Store) throws {
        let catalog: Catalog = try store.read(\.catalog)
        // An earlier format does not list the copies, until the upgrade's own transaction has migrated it.
        guard catalog.isInLatestFormat else { return }
        for seed in seeds.collections {
            guard let stored = catalog[seed.name], stored.hasCopies else { continue }
            let schema: CollectionSchema = try seed.schema(keepingIDsOf: stored.schema)
            guard !stored.has(schema) else { continue }
            let (change, people, highestOwner) = try store.read { transaction in
                let copies = AllCopies(of: seed.name, in: transaction)
                return try (transaction.clock.latest, copies?.count ?? 0, copies?.highestOwner ?? 0)
            }
            for first in stride(from: 1, through: highestOwner, by: Self.ownersInOneRead) {
                let logSize: Int = store.logSize
                try store.read {
                    try Self.check(.owners(first..<(first + Self.ownersInOneRead)), against: schema, in: $0)
                }
                // The log starts again only when a write finds a gap between reads.
                if store.logSize > logSize { usleep(10_000) }
            }
            passed[seed.name] = Passed(schemaTexts: [stored.schema.text, schema.text], change: change, people: people)
        }
    }

    /// Checks the copies that have not been checked as they are, and says how many there are in all.
    func checkRemainingCopies(against schema: CollectionSchema, in transaction: Transaction) throws -> Int {
        let texts: [JSON?] = [transaction.catalog[schema.name]?.schema.text, schema.text]
        let earlier: Passed? = passed[schema.name].flatMap { $0.schemaTexts == texts ? $0 : nil }
        try Self.check(.changed(after: earlier?.change ?? 0), against: schema, in: transaction)
        return try earlier?.people ?? AllCopies(of: schema.name, in: transaction)?.count ?? 0
    }

    private static func check(
        _ selection: AllCopies.Owners, against schema: CollectionSchema, in transaction: Transaction
    ) throws {
        guard let copies = AllCopies(of: schema.name, in: transaction) else { return }
        for group in try copies.groups {
            for step in SchemaChange(from: group.schemas, to: schema).root.flattened {
                var level = LevelCheck(
                    step, levelCount: schema.root.flattened.count,
                    copiesFollow: transaction.catalog[schema.name]?.access.copiesFollow == true)
                try copies.forEachEntry(of: group, at: step.old, in: selection) { try level.check($1, $2, inList: $0) }
            }
        }
    }
}

/// No refusal of its own may show a person's text, nor the keys inside their fields.
private struct LevelCheck {
    private let step: SchemaChange.Step
    private let copiesFollow: Bool
    private var validator: RecordValidator
    private var list = 0
    private var distinctValues: Set<Bytes> = []

    init(_ step: SchemaChange.Step, levelCount: Int, copiesFollow: Bool) {
        self.copiesFollow = copiesFollow
        self.step = step
        validator = RecordValidator(
            shapes: Array(repeating: InferredShape(), count: levelCount), source: .store, learns: false)
    }

    mutating func check(_ row: Row, _ origin: Origin, inList list: Int) throws {
        if step.new == nil, copiesFollow, origin.isUntouched { return }
        guard let level = step.new else { throw UpgradeRefusal(loss: "people have their own \(step.old.name)") }
        var setAside: JSON = origin.setAside ?? .emptyObject
        var body: JSON = step.conformed(row.body, setAside: &setAside)
        for field in level.filledFields where field.isUnique && body[field.key] == nil {
            // Only "last" gives each record a value of its own.
            if case .last? = field.fill { continue }
            // The records that are given "now" all get one time, so any time shows a clash.
            body = body.setting(field.key, to: field.fill?.constant ?? "1970-01-01T00:00:00Z")
        }
        var violations: [Violation] = []
        let checked: CheckedRecord = validator.check(body, at: level, violations: &violations)
        if let violation = violations.first {
            throw refusal(field: violation.path.steps.first, "does not fit", at: level)
        }

        guard !level.uniqueTerms.isEmpty else { return }
        if list != self.list { distinctValues.removeAll() }
        self.list = list
        for (path, _, identity) in level.distinctValues(of: checked) where !distinctValues.insert(identity).inserted {
            throw refusal(field: path.steps.first, "is not unique, as it must be in", at: level)
        }
    }

    private func refusal(field: JSON?, _ fault: String, at level: Level) -> UpgradeRefusal {
        let isDeclared: Bool =
            field.map { key in level.fields[key] != nil || level.children.contains { $0.key == key } } ?? false
        return UpgradeRefusal(
            "in a person's \(level.name), \(isDeclared ? field?.description ?? "" : "a field") \(fault) the new schema. People's "
                + "records are not shown. Loosen the rules for that field, or give it a default if it is new.")
    }
}
