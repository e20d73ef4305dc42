import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedSQL
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

/// A Core Data, SwiftData or plain SQLite store, as a source of records like any other.
package enum ForeignStore {
    /// Raise it with any change to the records that a file gives, so that older conversions are made again.
    package static let revision = "5"
    /// Those of the files that people take for a store, and that only describe one.
    package static let modelExtensions: [String] = ["xcdatamodeld", "xcdatamodel", "momd", "mom", "swift"]

    /// Changes whenever the store's file does, or one of those beside it.
    package static func stamp(of path: String) -> String { ForeignFile.stamp(of: path) }

    /// Dates are whole seconds unless `keepsFractions`.
    package static func seeds(
        at path: String, keepsFractions: Bool = false, environment: Environment
    ) throws -> Seeds {
        let file = try ForeignFile(path, scratchFolder: environment.scratchFolder)
        var seeds = Seeds()
        // SQLite checks foreign keys only when asked, and such a file is served as it is.
        seeds.allowsDanglingIDs = true
        var model: Model?
        if try file.database.tables().contains(where: { $0.name == "Z_PRIMARYKEY" }) {
            do { model = try Model(in: file) } catch let failure as Failure {
                seeds.notes.append("\(failure) Its tables are read as they are, under their SQL names.")
            }
        }
        let writer = ValueWriter(path: path, keepsFractions: keepsFractions, log: environment.log)
        let mappings: [RowMapping] =
            try model.map {
                try EntityReader(StoreMap($0, in: file), in: file, writer: writer).all(notes: &seeds.notes)
            }
            ?? TableReader(file: file, writer: writer).all(notes: &seeds.notes)
        guard !mappings.isEmpty else {
            throw SeedProblems(seeds.notes + ["\(path): there are no tables to read. Is its -wal file missing?"])
        }
        let digest: String = try SHA256.of(texts: revision, SHA256.of(file.content).hex).hex
        for (mapping, name) in zip(mappings, servedNames(for: mappings.map(\.name))) {
            if name != mapping.name { seeds.notes.append("\(path): \(mapping.origin) is served as \(name).") }
            seeds.collections.append(try mapping.seed(named: name, in: file, digest: digest))
        }
        return seeds
    }

    /// The same names, in order, but for those that repeat one before them or cannot be a collection's.
    static func servedNames(for wanted: [String]) -> [String] {
        var free = FreeNames(besides: wanted)
        var seen: Set<Bytes> = []
        return wanted.map { name in
            guard CollectionSchema.objection(toName: name) != nil else {
                return seen.insert(Bytes(name.utf8)).inserted ? name : free.spare(name)
            }
            let usable: Bytes = name.utf8.map { $0.isControl || $0 == "/" ? UInt8(ascii: "-") : $0 }
            return free.spare("table-" + usable.prefix(60).text)
        }
    }
}
