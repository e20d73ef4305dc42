import SeedbedBase
import SeedbedSQL

extension Store {
    /// Opens the store that replicas share in PostgreSQL. If it `mayBeNew`, a database that has none gets a blank one.
    package static func remote(at url: String, mayBeNew: Bool, environment: Environment) throws -> Store {
        let server: any DatabaseServer = try postgres(at: url, environment: environment)
        let store = Store(
            name: server.name, environment: environment, server: server,
            connectReader: { try server.connect(isWriter: false) },
            connectWriter: { try server.connect(isWriter: true) })
        do {
            let database: any Database = try server.connect(isWriter: true)
            if try database.integer("SELECT count(to_regclass('seedbed_store'))") == 0 {
                guard mayBeNew else { throw Failure("it holds no store. Name the database that the servers use.") }
                try database.begin(.write)
                try Catalog.createTables(in: database)
                try database.commit()
            }
            _ = try Catalog.load(from: database, known: Catalog())
        } catch {
            throw Failure("cannot use \(server.name): \(error)")
        }
        return store
    }

    /// Fills a blank store with all that a backup holds.
    package func load(_ backup: Store) throws {
        try backup.read { source in
            try Integrity.checkPages(in: source)
            try write { target in
                guard target.catalog.isBlank else {
                    throw Failure(
                        "\(name) already holds a store. Restore into a new database, before any server uses it.")
                }
                try StoreCopy.copyRows(from: source, to: target)
            }
        }
    }
}
