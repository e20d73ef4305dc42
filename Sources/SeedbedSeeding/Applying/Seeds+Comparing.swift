import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

extension Seeds {
    /// What an upgrade to a `later` release would do to a store that has only these seeds. The records of a collection
    /// that comes or goes count as added or deleted.
    package func changes(to later: Seeds, environment: Environment) throws -> [SeedReport] {
        var (before, after) = (self, later)
        // Two files are compared whatever they are called.
        if fileName != nil, later.fileName != nil, collections.count == 1, later.collections.count == 1 {
            before.collections[0].schema = try CollectionSchema(name: later.names[0], text: collections[0].schema.text)
        }
        let added: [Seed] = later.collections.filter { !before.names.contains($0.name) }
        let removed: [Seed] = before.collections.filter { !later.names.contains($0.name) }
        before.collections += added.map { $0.with(NoRecords()) }
        after.collections =
            after.collections.map { $0.with($0.source ?? NoRecords()) } + removed.map { $0.with(NoRecords()) }

        var reports: [SeedReport] = try Store.make(at: nil, environment: environment) { transaction in
            try before.apply(in: transaction)
            return try after.apply(in: transaction)
        }
        for (index, seed) in after.collections.enumerated() {
            let access: Access? = before.collections.first { $0.name == seed.name }?.access
            if added.contains(where: { $0.name == seed.name }) {
                reports[index].changesSchema = false
                reports[index].collectionChange = "new collection"
            } else if index >= later.collections.count {
                reports[index].collectionChange = "collection removed"
            } else if let access, access != seed.access {
                reports[index].collectionChange = "settings from \(access.declared) to \(seed.access.declared)"
            }
        }
        return reports
    }
}

private struct NoRecords: RecordSource {
    let digest = ""
    let extent = 0

    func scan(_ body: (JSON, Position) throws -> Void) {}
    func place(of path: JSONPath, inRecordAt position: Position) -> String { "" }
}
