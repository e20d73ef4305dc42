import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// Writes records as the rows of an empty store, and notes their links for a `Linker` to make.
final class EntityWriter {
    /// A failure that names its record already.
    private struct PlacedFailure: Error { let failure: Failure }

    /// Thrown for a fault whose message takes a writer that `notesPlaces`.
    struct PlacesNeeded: Error {}

    /// For each root entity, the last key handed out.
    private(set) var lastKeys: [Int]

    let model: Model
    private let bulk: BulkInsert
    let linker: Linker
    private let tables: [BulkInsert.Target]
    /// The entities that collections go into.
    let filledEntities: [Int]
    /// By root entity, for those whose rows records may share.
    let uniqueRows: [UniqueRows?]
    /// By root entity and key: the record that made each row. Nil unless it `notesPlaces`.
    private var places: [[Int: String]]?
    var heldKeys: [Holding: Int] = [:]
    var sharedValues: [Int: [JSON: Int]] = [:]

    /// One that `notesPlaces` takes more time and memory, and can say which record made any row.
    init(
        _ map: StoreMap, filledEntities: [Int], notesPlaces: Bool, in database: SQLite, bulk: BulkInsert,
        linker: Linker
    ) throws {
        model = map.model
        self.filledEntities = filledEntities
        self.bulk = bulk
        self.linker = linker
        lastKeys = map.columns.map { _ in 0 }
        places = notesPlaces ? map.columns.map { _ in [:] } : nil
        uniqueRows = try map.columns.indices.map { entity in
            try notesPlaces || map.model.isDestination(root: entity)
                ? UniqueRows(of: entity, in: map, database: database) : nil
        }
        tables = map.columns.indices.map { entity in
            bulk.target(
                SQL(name: map.table(of: entity)),
                columns: ["Z_PK", "Z_ENT", "Z_OPT"] + map.columns[entity].map { SQL(name: $0.name) })
        }
    }

    func fill(_ records: RecordScope, by mapping: EntityMapping) throws {
        let needsID: Bool = model.isDestination(root: mapping.root)
        let hasFilledAncestor: Bool = model.lineage(of: mapping.entity).dropLast().contains(
            where: filledEntities.contains)
        let progress = Progress(
            "Filling \(mapping.entityName)", total: try records.totals.records,
            environment: records.transaction.environment)
        var done = 0
        try records.forEachEntry { row, origin in
            let id: JSON = records.id(of: row)
            done += 1
            progress.step(reaching: done)
            // A store's subentity rows come twice: in their own collection, and in their parent entity's.
            if hasFilledAncestor, row.body[EntityConventions.entityKey] != nil {
                return linker.ids.note(id, of: row.body, entity: mapping.entity, isCopy: true)
            }
            do {
                let (key, entity) = try withAutoreleasePool {
                    try add(SourceRecord(row, origin, in: records), by: mapping, preferredKey: id.integer)
                }
                if needsID { linker.ids.note(id, entity: entity, key: key) }
                if mapping.hasRelatives { linker.ids.note(id, of: row.body, entity: entity, isCopy: false) }
            } catch let placed as PlacedFailure {
                throw placed.failure
            }
        }
    }

    /// To be called once the bulk insert has finished.
    func finish(in database: SQLite) throws { for rows in uniqueRows { try rows?.finish(in: database) } }

    /// As in `cocktails/7/garnish/0`.
    func place(ofKey key: Int, in entity: Int) throws -> String {
        guard let place = places?[model.root(of: entity)][key] else { throw PlacesNeeded() }
        return place
    }

    func add(
        _ record: SourceRecord, by general: EntityMapping, preferredKey: Int? = nil
    ) throws -> (key: Int, entity: Int) {
        do {
            let mapping: EntityMapping = try general.variant(for: record.body)
            return (try insert(record, by: mapping, preferredKey: preferredKey), mapping.entity)
        } catch let failure as Failure {
            throw PlacedFailure(failure: Failure("\(record.place): \(failure)"))
        }
    }

    /// Makes a record a row of its entity, with all that it holds, and gives the row's key.
    private func insert(_ record: SourceRecord, by mapping: EntityMapping, preferredKey: Int?) throws -> Int {
        var key: Int = max(lastKeys[mapping.root] + 1, preferredKey.flatMap { $0 < 1 << 48 ? $0 : nil } ?? 0)
        var row: [SQLValue] = mapping.defaults
        let links: [EntityMapping.Link] = try mapping.encode(record.body, of: record, key: key, into: &row)
        switch try match(record, row, newKey: key, by: mapping) {
        case .none:
            try mapping.complete(&row, of: record, key: key, among: uniqueRows[mapping.root])
            lastKeys[mapping.root] = key
            mapping.count += 1
            places?[mapping.root][key] = record.place
            try bulk.add(to: tables[mapping.root]) { batch in
                batch.append(key)
                batch.append(mapping.entityNumber)
                batch.append(1)
                batch.append(row)
            }
        case .shared(let sharedKey, let isAlike):
            key = sharedKey
            mapping.sharedCount += 1
            record.sharesRow = true
            if record.isTopLevel { places?[mapping.root][key] = record.place }
            if isAlike { return key }
        case .repeated(let otherKey, let slots):
            let values: [String] = mapping.attributes.flatMap(\.leaves).filter { slots.contains($0.slot) }.map {
                "\($0.name) \(ValueWriter.json(of: row[$0.slot], as: $0.kind).brief)"
            }
            throw Failure(
                "it has the same \(values.joined(separator: " and ")) as \(try place(ofKey: otherKey, in: mapping.root)), "
                    + "and the model says that must be unique. Change one.")
        }
        for link in links { try fill(link, ofKey: key, record, by: mapping) }
        return key
    }

    private func match(
        _ record: SourceRecord, _ row: [SQLValue], newKey: Int, by mapping: EntityMapping
    ) throws -> UniqueRows.Match {
        guard let rows = uniqueRows[mapping.root] else { return .none }
        var given: [SQLValue] = row.map { _ in .null }
        _ = try mapping.encode(record.givenBody, of: record, key: newKey, into: &given)
        return rows.match(record, row: row, given: given, newKey: newKey, by: mapping)
    }
}
