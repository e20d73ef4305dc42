import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// One collection, as the seeds give it.
package struct Seed: Sendable {
    package internal(set) var schema: CollectionSchema
    package var access: Access
    /// Nil for a collection that starts empty.
    package private(set) var source: (any RecordSource)?
    /// The manifest's overrides for filling a Core Data store.
    package var coreData: JSON?
    /// Whether a level with no "id" setting may have its ids in another field than `id`.
    var infersIDs = false

    package init(schema: CollectionSchema, access: Access, source: (any RecordSource)?) {
        self.schema = schema
        self.access = access
        self.source = source
    }

    package var name: String { schema.name }

    /// Whether it is a file of so few records that it does not matter how they are inserted.
    var isSmall: Bool { !files.isEmpty && source?.extent ?? 0 <= 64 << 10 }

    /// Its records, file by file.
    var files: [any FileSource] { (source as? JoinedSource)?.parts ?? (source as? any FileSource).map { [$0] } ?? [] }

    /// The seed as the next release of a stored collection.
    func continuing(_ stored: StoredCollection?) -> Seed {
        guard let stored else { return self }
        return with(source?.keepingTypes(of: stored, at: stored.schema.root))
    }

    func with(_ source: (any RecordSource)?) -> Seed {
        var seed: Seed = self
        seed.source = source
        return seed
    }
}

/// A set of collections to seed a store with.
package struct Seeds: Sendable {
    package var collections: [Seed] = []
    package var version = 0
    package var dataset: String?
    package var isBundled = false
    /// The name of the file, if they are one file and not a folder.
    package var fileName: String?
    /// The manifest's text, for a server's own stores to remember.
    package var manifest: JSON?
    /// Whether the manifest's file is missing, and `manifest` is what a store remembered.
    package var isManifestRecalled = false
    /// Collections that have been private, and that these seeds do not open. They need not be among `collections`.
    package var privateNames: Set<String> = []
    /// Whether references may lead nowhere, as they may in another program's database.
    package var allowsDanglingIDs = false
    /// Whether the reports of applying them leave out no line.
    package var reportsEverything = false
    /// What was passed over, and why.
    package var notes: [String] = []
    /// Files that could not be read. Applying the seeds reports these, along with what it finds in the others.
    package var problems: [String] = []

    package init() {}

    package var names: [String] { collections.map(\.name) }

    /// The files that hold the records, which a manifest may name outside its own folder.
    package var filePaths: [String] { collections.flatMap { $0.source?.filePaths ?? [] } }

    package func filter(_ isIncluded: (Seed) throws -> Bool) rethrows -> Seeds {
        var seeds = self
        seeds.collections = try collections.filter(isIncluded)
        return seeds
    }

    mutating func collectingProblems(_ body: (inout Seeds) throws -> Void) throws {
        do { try body(&self) } catch let found as SeedProblems {
            problems += found.lines.filter { !problems.contains($0) }
        }
    }
}
