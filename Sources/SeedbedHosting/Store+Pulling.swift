import SeedbedBase
import SeedbedSeeding
import SeedbedStore

extension Store {
    /// Thrown to roll a transaction back.
    private struct StoreHasChanged: Error {}

    /// Writes clients' changes into the seed files. A server may be using the store, and someone may be editing the
    /// files. If it `mayMigrate`, no server is, and a store of an earlier format can be brought up to date.
    package func pull(
        into folder: SeedFolder, options: SeedReader.Options, isDryRun: Bool, mayMigrate: Bool, reportsEverything: Bool,
        environment: Environment
    ) throws -> Pull {
        for _ in 0..<3 {
            let catalog: Catalog = try read(\.catalog)
            var seeds: Seeds = try SeedReader.read(
                folder, dataset: catalog.dataset, options: options, lastManifest: catalog.manifest,
                earlier: EarlierReadings(in: catalog.collections))
            seeds.reportsEverything = reportsEverything
            guard seeds.names.isEmpty || seeds.names.contains(where: { catalog[$0] != nil }) else {
                throw Failure("\(name) has none of these collections. Name the seeds that it was made from.")
            }
            let pull: Pull = try readInLatestFormat { try Pull(into: seeds, in: folder, from: $0) }
            guard !isDryRun, !pull.paths.isEmpty else { return pull }
            do {
                if catalog.isInLatestFormat || mayMigrate {
                    try write { if try !pull.noteWrittenRecords(in: $0) { throw StoreHasChanged() } }
                } else {
                    environment.log(
                        "Seedbed 1.0.0 may be serving this store, so it cannot note the pull. "
                            + "Upgrade it before clients edit these records again.")
                }
                if try pull.writeFiles() { return pull }
            } catch is StoreHasChanged {
                continue
            }
        }
        throw Failure("the seed files or the store keep changing. No change to a file was lost. Try again.")
    }
}
