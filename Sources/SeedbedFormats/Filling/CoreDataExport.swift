import SeedbedBase
import SeedbedJSON
import SeedbedSQL
import SeedbedStore

/// Fills an emptied copy of a store that an app made.
package struct CoreDataExport {
    /// The lines that say what went where, and the collections that went anywhere.
    package typealias Outcome = (report: [String], filled: [(records: RecordScope, keepsIDs: Bool)])

    private typealias Source = (records: RecordScope, mapping: EntityMapping)

    private let template: ForeignFile
    private let map: StoreMap

    /// Throws if the template cannot be filled with certainty.
    package init(template path: String, scratchFolder: String) throws {
        template = try ForeignFile(path, scratchFolder: scratchFolder)
        map = try StoreMap(Model(in: template), in: template)
        for entity in map.model.entities {
            guard let derived = entity.attributes.first(where: \.isDerived) else { continue }
            throw Failure(
                "\(path): \(entity.name).\(derived.name) is a derived attribute, which only Core Data can compute. "
                    + "Use a model without it.")
        }
        let trigger: String? = try template.database.first("SELECT name FROM sqlite_master WHERE type = 'trigger'") {
            "the trigger \($0.string(0))"
        }
        if let unknown = map.unexplainedColumns.first.map({ "the column \($0)" }) ?? trigger {
            throw Failure("\(path): its model does not explain \(unknown), so it cannot be filled with certainty.")
        }
    }

    /// Makes the store at `path`, or nowhere if that is empty, and says what went where. `overrides` holds the
    /// manifest's `coreData` objects by collection.
    package func write(_ collections: [RecordScope], overrides: [String: JSON], to path: String) throws -> Outcome {
        var report: [String] = []
        var sources: [Source] = []
        for records in collections {
            if let mapping = try mapping(for: records, overrides: overrides[records.level.name]) {
                sources.append((records, mapping))
            } else {
                report.append("\(records.level.name): skipped, since the template has no entity for it")
            }
        }
        guard !sources.isEmpty else {
            throw Failure(
                "no collection matches an entity of \(template.path), which has "
                    + "\(map.model.entities.map(\.name).sorted().joined(separator: ", ")). "
                    + #"Name one in the manifest: "coreData": {"entity": "..."}."#)
        }
        do {
            try fill(emptiedCopy(at: path), with: sources, notesPlaces: false)
        } catch  where error is EntityWriter.PlacesNeeded || (error as? DatabaseError)?.kind == .constraint {
            try failNamingRecords(sources)
        }
        return (sources.flatMap(\.mapping.report) + report, sources.map { ($0.records, $0.mapping.keepsIDs) })
    }

    /// Meets the fault of a filling again, this time knowing which record made each row.
    private func failNamingRecords(_ sources: [Source]) throws -> Never {
        do {
            try fill(emptiedCopy(at: ""), with: sources, notesPlaces: true)
        } catch let error as DatabaseError where error.kind == .constraint {
            throw Failure("two records share links that the model says are unique: \(error.reason) Change one.")
        }
        throw Failure("the records do not fit the model of \(template.path).")
    }

    /// It keeps no row, no history, and no free page that held them. History's counters stay, as when an app deletes history.
    private func emptiedCopy(at path: String) throws -> SQLite {
        let database = try SQLite.unjournaled(path)
        try template.database.copy(to: database)
        try template.checkUnchanged()
        // The copy says WAL in its header if the template did.
        try database.run("PRAGMA journal_mode = MEMORY")
        let kept: [String] = ["Z_PRIMARYKEY", "Z_METADATA", "Z_MODELCACHE"]
        for table in try database.tables()
        where !kept.contains(table.name) && ["table", "virtual"].contains(table.kind) {
            try database.run("DELETE FROM \(SQL(name: table.name))")
        }
        try database.run("VACUUM")
        return database
    }

    private func mapping(for records: RecordScope, overrides text: JSON?) throws -> EntityMapping? {
        let name: String = records.level.name
        let entities: [Model.Entity] = map.model.entities
        let overrides = try Overrides(text, at: "\(name).coreData")
        let entity: Int? =
            try overrides.entity.map { try map.model.entity(named: $0, among: Array(entities.indices)) }
            ?? entities.map(\.collectionName).match(for: name) ?? entities.map(\.name).match(for: name)
            ?? entities.map { $0.name + "s" }.match(for: name)
        let keys: [JSON] = records.fields.all.map(\.key)
        return try entity.map {
            try EntityMapping(name, entity: $0, level: records.level, keys: keys, overrides: overrides, map: map)
        }
    }

    private func fill(
        _ database: SQLite, with sources: [Source], notesPlaces: Bool
    ) throws {
        try database.begin(.write)
        let bulk = BulkInsert(database)
        defer { bulk.waitForSentBatches() }
        let linker = Linker(map, in: database, bulk: bulk)
        let writer = try EntityWriter(
            map, filledEntities: sources.map(\.mapping.entity), notesPlaces: notesPlaces, in: database, bulk: bulk,
            linker: linker)
        try database.makingIndexesLast {
            for (records, mapping) in sources { try writer.fill(records, by: mapping) }
            try bulk.finish()
            try writer.finish(in: database)
            try linker.finish(naming: writer.place)
        }
        for (number, key) in zip(map.numbers, writer.lastKeys) {
            try database.run("UPDATE Z_PRIMARYKEY SET Z_MAX = \(key) WHERE Z_ENT = \(number)")
        }
        try database.commit()
    }
}
