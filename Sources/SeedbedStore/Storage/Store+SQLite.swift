import Foundation
import SeedbedBase
import SeedbedSQL

extension Store {
    /// "SEED", in the header of every store file.
    private static let applicationID = 0x5345_4544

    package enum FileKind { case store, otherDatabase, other }

    /// Tells by the header. Not for a file that this process has open in SQLite: closing it would drop the locks.
    package static func kind(ofFile path: String) -> FileKind {
        guard let header = try? OpenFile(path).read(at: 0, count: 100), header.starts(with: "SQLite format 3\0".utf8)
        else { return .other }
        return header.dropFirst(68).prefix(4).bigEndian == applicationID ? .store : .otherDatabase
    }

    /// A store file's catalog, with no check of the rest. Nil if it is no store. Not for a file that is in use.
    package static func catalog(ofFile path: String) -> Catalog? {
        guard kind(ofFile: path) == .store else { return nil }
        return try? Catalog.load(from: SQLite(path, .immutable), known: Catalog()).catalog
    }

    /// Opens a store that `make` made.
    package static func live(at path: String, isWritable: Bool = true, environment: Environment) throws -> Store {
        let connectWriter: Connect = {
            let database = try SQLite(path, .readWrite)
            try database.run("PRAGMA journal_mode = WAL")
            try database.run("PRAGMA synchronous = FULL")
            try database.run("PRAGMA fullfsync = ON")
            try database.run("PRAGMA secure_delete = ON")
            try database.run("PRAGMA journal_size_limit = 16777216")
            // The WAL is opened by its path at the first read, which must not wait until the folder may have moved.
            try database.run("SELECT 1 FROM seedbed_store")
            return database
        }
        let store = try Store(
            name: path, environment: environment, file: LiveFile(path: path, log: environment.log),
            connectReader: { try reader(SQLite(path, .readWrite)) },
            connectWriter: isWritable ? connectWriter : nil
        ).checked()
        guard isWritable else { return store }
        // This turns the WAL on, and leaves the format as it is until something is written.
        try store.connectForWriting()
        if try !store.read(\.catalog.wasWritable) { try store.write { $0.catalog.wasWritable = true } }
        return store
    }

    /// Makes a store file, empty or as a copy of `original`, in one transaction that `fill` completes. The file takes
    /// its place only when it is whole, so there is no journal to write as well. With no `path`, nothing is kept.
    /// One that `isWritable`, or is a copy of such, may hold people's records, and so is for its owner only.
    /// One that is about to be written to has no use for a checksum, and need not be sealed. With `checksOriginal`,
    /// no file is made from a damaged one.
    package static func make<Result>(
        at path: String?, from original: Store? = nil, isWritable: Bool = false, isSealed: Bool = true,
        checksOriginal: Bool = false,
        environment: Environment,
        _ fill: (Transaction) throws -> Result
    ) throws -> Result {
        func make(_ partial: String) throws -> Result {
            // Larger pages are quicker to fill, scan and check, but past 8 KiB each commit gets slower.
            let database = try SQLite.unjournaled(partial, pageSize: isWritable ? 8192 : 16_384)
            if let original { try original.read { try StoreCopy.copyPages(from: $0, to: database) } }
            // The copy of a live store says WAL in its header.
            try database.run("PRAGMA journal_mode = MEMORY")
            // What a new release drops must not stay in its free pages.
            if original != nil { try database.run("PRAGMA secure_delete = ON") }
            try database.run("PRAGMA application_id = \(SQL(constant: applicationID))")
            try database.begin(.write)
            try Catalog.createTables(in: database)
            let transaction = try Transaction(database, known: Catalog(), environment: environment)
            let result = try fill(transaction)
            var lastChange: Int?
            try transaction.commit(continuing: &lastChange)
            return result
        }
        guard let path else { return try make("") }
        func makeAndSeal(_ partial: String) throws -> Result {
            let result: Result = try make(partial)
            // The disk takes most of it while the checksum is worked out.
            if isSealed { try running({ try OpenFile(partial).sync() }, beside: { try PrebuiltFile.seal(partial) }) }
            return result
        }
        return try publish(path, ownerOnly: isWritable) { partial in
            guard checksOriginal, let original else { return try makeAndSeal(partial) }
            return try running(
                { try original.read { try Integrity.checkPages(in: $0, thoroughly: false) } },
                beside: { try makeAndSeal(partial) })
        }
    }

    /// A store of an earlier format is copied for this, since an earlier Seedbed may be serving it.
    package func readInLatestFormat<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        try read(\.catalog.isInLatestFormat) ? read(body) : withCopy(body)
    }

    /// Lends a copy in the latest format, which is gone afterwards.
    package func withCopy<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
        try Store.make(at: nil, from: isRemote ? nil : self, environment: environment) { blank in
            if isRemote { try read { try StoreCopy.copyRows(from: $0, to: blank) } }
            let copy = try Transaction(blank.database, known: Catalog(), environment: environment)
            try copy.migrate()
            return try body(copy)
        }
    }

    /// Checks the store, and writes a copy of one moment, whatever is being written meanwhile. The copy stays in its format
    /// unless it takes the place of a `replaced` store, whose manifest and private collections it inherits.
    package func backUp(to path: String, inheriting replaced: Catalog? = nil) throws {
        try Store.make(
            at: path, from: isRemote ? nil : self, isWritable: true, checksOriginal: true, environment: environment
        ) { copy in
            if isRemote { try read { try StoreCopy.copyRows(from: $0, to: copy) } }
            if let replaced {
                copy.catalog.privateNames.formUnion(replaced.privateNames)
                copy.catalog.manifest = replaced.manifest ?? copy.catalog.manifest
            }
        }
    }

    static func reader(_ database: SQLite) throws -> SQLite {
        try database.run("PRAGMA query_only = ON")
        try database.run("PRAGMA mmap_size = 1099511627776")
        try database.run("PRAGMA cache_size = -512")
        return database
    }

    /// Reads the catalog, so that a damaged or newer store is refused before anything writes to it.
    func checked() throws -> Store {
        do {
            return try read { _ in self }
        } catch let failure as Failure {
            throw Failure("\(name): \(failure)")
        } catch let error as DatabaseError where error.kind != .unavailable {
            throw Failure("\(error) It is damaged or not a Seedbed store. Restore a backup, or make it again.")
        }
    }
}
