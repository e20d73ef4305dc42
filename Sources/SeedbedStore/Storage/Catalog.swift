import SeedbedBase
import SeedbedCrypto
import SeedbedJSON
import SeedbedSQL
import SeedbedSchema

/// A store's description of itself. Each transaction sees the one that belongs to its data.
package struct Catalog: Sendable {
    /// Raise it, and migrate older stores, with any change to the tables or to the encoding of keys.
    static let format = 2

    /// The format that the store is in. The first write brings it up to date.
    var storedFormat: Int = Self.format

    /// The `Folding.version` by which its keys were made. The first write brings that up to date too.
    var keyVersion: Int = Folding.version

    /// A hash of all the rest, so that a transaction can tell cheaply whether it has to load the catalog again.
    package private(set) var revision = 0
    package private(set) var collections: [StoredCollection] = []
    private var indexes: [String: Int] = [:]
    package var manifestVersion = 0
    /// The last manifest read, which stands in while its file is missing. Null if there was one, and it was not kept.
    package var manifest: JSON?
    /// Every collection that has been private and was not opened since, in whichever store it is or was.
    package var privateNames: Set<String> = []
    /// The name of the seed file, if the seeds are one file and not a folder.
    package var seedFile: String?
    package var dataset: String?
    package var isFromBundledSeeds = false
    /// Whether it is or was a writable store, and so may hold more than seeds.
    package var wasWritable = false
    /// Where replicas share the store: a hash of each set of seeds that they have brought, the current one last.
    package var editions: [String] = []
    /// The names of all the collections in the current seeds, in whichever store they are.
    package var served: [String] = []

    init() {}

    package var isInLatestFormat: Bool { storedFormat == Self.format }

    var hasCurrentKeys: Bool { keyVersion == Folding.version }

    /// Whether nothing was ever seeded.
    package var isBlank: Bool { revision == 0 }

    package subscript(name: String) -> StoredCollection? { index(of: name).map { collections[$0] } }

    package mutating func update(_ name: String, _ change: (inout StoredCollection) -> Void) {
        if let index = index(of: name) { change(&collections[index]) }
    }

    /// Most stores have a few collections, which are quicker to search than to hash.
    func index(of name: String) -> Int? {
        collections.count > 8
            ? indexes[name] : collections.indices.first { collections[$0].commonTable.level.name == name }
    }

    mutating func add(_ collection: StoredCollection) {
        indexes[collection.name] = collections.count
        collections.append(collection)
    }

    mutating func remove(_ name: String) {
        collections.removeAll { $0.name == name }
        indexes = Dictionary(zip(collections.map(\.name), collections.indices)) { first, _ in first }
    }

    static func createTables(in database: any Database) throws {
        let blob: SQL = database.dialect.blob
        let definitions: [SQL] = [
            """
            TABLE IF NOT EXISTS seedbed_store (format BIGINT NOT NULL, revision BIGINT NOT NULL, clock BIGINT NOT NULL)
            """,
            "TABLE IF NOT EXISTS seedbed_catalog (body TEXT NOT NULL)",
            "TABLE IF NOT EXISTS seedbed_epochs (first_change \(database.dialect.key) PRIMARY KEY, mark BIGINT NOT NULL)",
            """
            TABLE IF NOT EXISTS seedbed_tallies (owner BIGINT, level TEXT, records BIGINT, bytes BIGINT, next_id BIGINT,
            last_id BIGINT, born BIGINT, version BIGINT, PRIMARY KEY (owner, level))
            """,
            """
            TABLE IF NOT EXISTS seedbed_tombstones (level TEXT NOT NULL, parent BIGINT NOT NULL, changed BIGINT NOT NULL,
            id TEXT, key BIGINT NOT NULL, origin BIGINT NOT NULL, seed_key TEXT, pristine TEXT)
            """,
            "INDEX IF NOT EXISTS seedbed_tombstones_order ON seedbed_tombstones (level, parent, changed)",
            "INDEX IF NOT EXISTS seedbed_tallies_recent ON seedbed_tallies (version) WHERE owner <> 0",
            """
            TABLE IF NOT EXISTS seedbed_removed (key \(database.dialect.key) PRIMARY KEY, owner BIGINT NOT NULL,
            level TEXT NOT NULL, parent BIGINT NOT NULL, origin BIGINT NOT NULL, seed_key TEXT, pristine TEXT,
            tree_hash BIGINT NOT NULL)
            """,
            "INDEX IF NOT EXISTS seedbed_removed_list ON seedbed_removed (owner, level, parent\(database.dialect.tieBreak))",
            """
            TABLE IF NOT EXISTS seedbed_copies (owner BIGINT, level TEXT, generation BIGINT NOT NULL,
            followed BIGINT NOT NULL, PRIMARY KEY (owner, level))
            """,
            "INDEX IF NOT EXISTS seedbed_copies_generation ON seedbed_copies (level, generation)",
            """
            TABLE IF NOT EXISTS seedbed_people (owner \(database.dialect.key) PRIMARY KEY, identity \(blob) NOT NULL UNIQUE)
            """,
            """
            TABLE IF NOT EXISTS seedbed_answers (owner BIGINT, key \(blob), request \(blob), given BIGINT, status BIGINT,
            headers \(blob), body \(blob), PRIMARY KEY (owner, key))
            """,
            "INDEX IF NOT EXISTS seedbed_answers_age ON seedbed_answers (given)",
        ]
        for statement in definitions { try database.run("CREATE \(statement)") }
        guard try database.integer("SELECT count(*) FROM seedbed_store") == 0 else { return }
        try database.run("INSERT INTO seedbed_store VALUES (\(format), 0, 0)")
        try database.run("INSERT INTO seedbed_catalog VALUES ('{}')")
    }

    /// The store's catalog, which is `known` if that is still current, and the number of its latest change.
    static func load(from database: any Database, known: Catalog) throws -> (catalog: Catalog, clock: Int) {
        let state = try database.first(stateQuery) {
            (format: $0.integer(0), revision: $0.integer(1), clock: $0.integer(2))
        }
        guard let state, (1...format).contains(state.format) else { throw refusal(ofFormat: state?.format ?? 0) }
        guard state.revision != known.revision || state.format != known.storedFormat else {
            return (known, state.clock)
        }
        var text = JSON(trusting: try database.first("SELECT body FROM seedbed_catalog") { $0.bytes(0)[...] } ?? [])
        if state.format == 1 { text = FormatOne.migrated(catalog: text) }
        var catalog = Catalog()
        catalog.revision = state.revision
        catalog.storedFormat = state.format
        catalog.keyVersion = text["keys"]?.integer ?? (state.revision == 0 ? Folding.version : 1)
        catalog.manifestVersion = text["version"]?.integer ?? 0
        catalog.manifest = text["manifest"]
        catalog.privateNames = Set((text["private"] ?? []).elements.compactMap(\.string))
        catalog.seedFile = text["seedFile"]?.string
        catalog.dataset = text["dataset"]?.string
        catalog.isFromBundledSeeds = text["bundled"]?.boolean == true
        catalog.wasWritable = text["writable"]?.boolean == true
        catalog.editions = (text["editions"] ?? []).elements.compactMap(\.string)
        catalog.served = (text["served"] ?? []).elements.compactMap(\.string)
        for (name, entry) in (text["collections"] ?? [:]).members {
            catalog.add(try StoredCollection(name: name.utf8.text, stored: entry))
        }
        return (catalog, state.clock)
    }

    static var stateQuery: SQL { "SELECT format, revision, clock FROM seedbed_store" }

    static func refusal(ofFormat found: Int) -> Failure {
        Failure("the store has format \(found), and this Seedbed reads up to \(format). Upgrade Seedbed.")
    }

    mutating func save(in database: any Database) throws {
        let entries: [JSON.Member] = collections.map { (JSON($0.name), $0.stored) }
        let text: JSON = [
            "version": JSON(manifestVersion), "dataset": dataset.map { JSON($0) }, "bundled": JSON(isFromBundledSeeds),
            "writable": JSON(wasWritable), "collections": JSON(members: entries),
            "editions": JSON(elements: editions.map { JSON($0) }), "served": JSON(elements: served.map { JSON($0) }),
            "manifest": manifest, "private": JSON(elements: privateNames.sorted().map { JSON($0) }),
            "seedFile": seedFile.map { JSON($0) }, "keys": JSON(keyVersion),
        ]
        let hash: Int = SHA256.of(text.bytes).bigEndian
        guard hash != revision else { return }
        revision = hash
        try database.run("UPDATE seedbed_catalog SET body = \(.text(text.bytes))")
        try database.run("UPDATE seedbed_store SET revision = \(revision), format = \(Self.format)")
    }
}
