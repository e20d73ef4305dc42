import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedServer

/// A whole Seedbed: its stores, its threads and its API. It needs nothing of the process but an `Environment`, so a
/// test can start one, ask it directly, and stop it.
package final class Application: Sendable {
    package struct Configuration: Sendable {
        package var stores = StoreHost.Settings()
        /// Whether the data folder is made even if there is nothing to keep in it.
        package var requiresFolder = false
        package var upgradesAtBoot = false
        package var watchesSeeds = false
        package var allowsReset = false
        package var workers = 1
        package var basePath: BasePath = .none
        /// With none, those in the data folder are used.
        package var writeTokens: TokenSource?
        package var readTokens: TokenSource?
        package var jwtVerifier: JWTVerifier?

        package init() {}
    }

    /// Where the write token is kept, unless it was given.
    package let tokenPath: String?

    private let api: API
    private let host: StoreHost
    private let tokens: Tokens
    private let keyFetcher: KeyFetcher?
    private let threads = ThreadGroup()
    private let server = Locked<Server?>(nil)

    /// Opens the stores, seeds them where that is due, and starts the threads that answer requests.
    package init(starting configuration: Configuration, in folder: DataFolder) throws {
        let environment: Environment = folder.environment
        // A bad token is reported before the slow part.
        var tokens = try Tokens(write: configuration.writeTokens, read: configuration.readTokens)
        host = try StoreHost(configuration.stores, folder: folder)
        let stampBeforeBoot: String = configuration.watchesSeeds ? host.seedStamp : ""
        try host.boot(upgrades: configuration.upgradesAtBoot || configuration.watchesSeeds)

        // A public pre-built store is served with no folder at all. A private one needs a place for its token.
        let needsTokenFile: Bool =
            configuration.writeTokens == nil && host.served.entries.contains(where: \.access.isPrivate)
        if configuration.requiresFolder || needsTokenFile { try folder.claim() }
        Self.logStores(of: host, hasPeople: configuration.jwtVerifier != nil, in: environment)
        tokenPath = configuration.writeTokens == nil && folder.isClaimed ? folder.tokenPath : nil
        if let tokenPath {
            try folder.makeTokenIfMissing()
            tokens = try Tokens(write: .file(path: tokenPath), read: configuration.readTokens)
            environment.log("Write token: \(tokenPath)")
        }
        self.tokens = tokens
        keyFetcher = configuration.jwtVerifier?.fetcher
        keyFetcher?.start(in: threads, keepingKeysAt: folder.isClaimed ? folder.keysPath : nil, log: environment.log)

        let authorizer = Authorizer(tokens: tokens, jwtVerifier: configuration.jwtVerifier, now: environment.now)
        api = API(host: host, authorizer: authorizer, configuration: configuration, environment: environment)
        api.start(in: threads)
        if configuration.watchesSeeds { SeedWatcher(api: api, appliedStamp: stampBeforeBoot).start(in: threads) }
    }

    package var served: ServedCollections { host.served }

    /// Begins to answer the clients of a socket.
    package func listen(on listener: Listener, options: ServerOptions) throws {
        var options: ServerOptions = options
        options.unloggedPrefixes = ["/v1/me", "\(api.router.basePath.text)/v1/me"]
        options.limits.disk = api.spoolSpace.quota / 2
        let server = try Server(listener: listener, options: options, metrics: api.serverMetrics) { [api] in
            RequestDispatcher(api: api)
        }
        self.server.withLock { $0 = server }
        server.start()
    }

    /// Answers a request on the caller's thread, with no socket.
    package func respond(to request: Request) throws -> Response {
        try RequestDispatcher(api: api).awaitResponse(to: request)
    }

    /// Opens the pre-built store's path again. If what is there now is bad, the old store stays.
    package func reloadPrebuiltStore() throws { try api.changingStores { try $0.reloadPrebuilt() } }

    package var hasTokenFiles: Bool { tokens.areInFiles }

    /// Reads the tokens' files again. If either is bad, the old tokens stay.
    package func reloadTokens() throws { try tokens.reload() }

    /// Makes readiness fail, so that load balancers stop sending requests. They are still answered.
    package func beginStopping() { api.isStopping.withLock { $0 = true } }

    /// Gives the requests in flight up to `grace` seconds, ends the threads, and lets go of the stores.
    package func stop(grace: Double = 0) {
        beginStopping()
        server.withLock { $0.take() }?.stop(grace: grace)
        api.stop()
        keyFetcher?.stop()
        // A query whose client has gone may run for seconds yet, and is not worth waiting for.
        let haveEnded: Bool = threads.stop(within: 0.5)
        api.columns?.close(lasting: host.namesOutsideFolder)
        host.close()
        if haveEnded { host.folder.release() }
    }

    private static func logStores(of host: StoreHost, hasPeople: Bool, in environment: Environment) {
        if host.folder.isClaimed { environment.log("Data folder: \(host.folder.path)") }
        for entry in host.served.entries where hasPeople && entry.access.isPrivate && entry.access.isPersonal {
            environment.log(
                "\(entry.name) is private and personal, so everyone who signs in gets a copy of its records.")
        }
        if host.isRemote {
            environment.log(
                "Writable store: \(host.place)\(host.folder.hasStore ? ", not the one in the data folder" : "")")
        }
    }
}
