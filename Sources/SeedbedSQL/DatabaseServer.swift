import SeedbedBase

/// A database that several processes share over a network.
package protocol DatabaseServer: Sendable {
    /// What messages call it. It holds no password.
    var name: String { get }

    func connect(isWriter: Bool) throws -> any Database

    /// From now on, notices when the server stops answering, and until it is back makes every use of it fail at once.
    func watch(in threads: ThreadGroup)
}

package func postgres(at url: String, environment: Environment) throws -> any DatabaseServer {
    #if Postgres
    return try PostgresServer(url: url, environment: environment)
    #else
    throw Failure(
        "this build has no PostgreSQL support. Use the container image, or install libpq-dev and build with: "
            + "swift build --configuration release --traits Postgres")
    #endif
}
