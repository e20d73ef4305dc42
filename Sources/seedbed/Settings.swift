import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedHosting
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

// What the flags of `serve` mean to each part.

extension ServerOptions {
    init(_ arguments: Arguments) throws {
        self.init()
        workers = try arguments.number(.workers, in: 1...256) ?? min(256, workers)
        corsOrigins = try arguments.list(.cors).map { origin in
            let parts: [Substring] = origin.split(separator: "/")
            guard origin == "*" || parts.count == 2 && origin.contains("://") else {
                throw UsageError("--cors takes * or an origin like https://app.example.com, not \"\(origin)\".")
            }
            return parts.joined(separator: "//").lowercased()
        }
        allowedHosts = arguments.list(.allowHost)
        if try arguments.isOn(.accessLog) { accessLog = log }
        if let seconds = try arguments.number(.idleTimeout, in: 1...86_400) { limits.idle = Double(seconds) }
        switch (arguments[.tlsCertificate], arguments[.tlsKey]) {
        case (let certificate?, let key?): tls = try TLSContext(certificatePath: certificate, keyPath: key)
        case (nil, nil): break
        default: throw UsageError("HTTPS needs both --tls-cert and --tls-key.")
        }
    }
}

extension JWTVerifier {
    /// Nil if people cannot sign in.
    convenience init?(_ arguments: Arguments) throws {
        let secret: Bytes? = try arguments.secret("SEEDBED_JWT_SECRET", minimum: 32)
        let keys: KeySource? = try arguments[.jwtKeys].map { location in
            guard location.contains("://") else { return .file(path: location) }
            if let url = URL(string: location), url.isHTTPS, url.user() == nil { return .url(url) }
            throw UsageError("--jwt-keys takes a file, or an https:// URL with no user name.")
        }
        let issuer: String? = arguments[.jwtIssuer]
        let audiences: [String] = arguments.list(.jwtAudience).filter { !$0.isEmpty }
        guard secret != nil || keys != nil else { return nil }
        // A provider's keys sign every other app's tokens too.
        guard keys == nil || issuer != nil && !audiences.isEmpty else {
            throw UsageError("--jwt-keys needs --jwt-issuer and --jwt-audience.")
        }
        try self.init(secret: secret, keys: keys, issuer: issuer, audiences: audiences)
    }
}

extension Arguments {
    var databaseURL: String? {
        get throws { try self[.databaseURL] ?? secret("SEEDBED_DATABASE_URL", minimum: 1)?.text }
    }

    var basePath: BasePath {
        get throws {
            do { return try self[.basePath].map(BasePath.init) ?? .none } catch {
                throw UsageError("--base-path \(error)")
            }
        }
    }

    /// For a command that works on one store. A variable that is still set must not turn it away from the folder that was typed.
    func remoteStoreInPlaceOfFolder(mayBeNew: Bool) throws -> Store? {
        if isTyped(.data), !isTyped(.databaseURL), try databaseURL != nil, let path = self[.data] {
            guard !DataFolder(path: path, environment: environment).hasStore else {
                throw UsageError(
                    "\(path) holds a store, and SEEDBED_DATABASE_URL names another. Unset that, or leave out --data.")
            }
            guard try !isOn(.reset) else {
                throw UsageError(
                    "this would reset the store that SEEDBED_DATABASE_URL names, and not \(path). Unset that, or leave out --data."
                )
            }
        }
        return try remoteStore(mayBeNew: mayBeNew)
    }

    /// The store in PostgreSQL, if one is named.
    func remoteStore(mayBeNew: Bool) throws -> Store? {
        try databaseURL.map { try Store.remote(at: $0, mayBeNew: mayBeNew, environment: environment) }
    }
}

extension Application.Configuration {
    /// All but its `stores`.
    init(_ arguments: Arguments, workers: Int) throws {
        self.init()
        self.workers = workers
        jwtVerifier = try JWTVerifier(arguments)
        basePath = try arguments.basePath
        writeTokens = try arguments.tokens("SEEDBED_TOKEN")
        readTokens = try arguments.tokens("SEEDBED_READ_TOKEN")
        let isEphemeral: Bool = try arguments.isOn(.ephemeral)
        guard !isEphemeral || !arguments.isTyped(.data) else {
            throw UsageError("--ephemeral makes its own data folder. Leave out --data.")
        }
        guard try writeTokens != nil || arguments.databaseURL == nil else {
            throw Failure(
                "--database-url needs SEEDBED_TOKEN, the same for every replica. openssl rand -hex 32 makes one.")
        }
        requiresFolder = arguments[.data] != nil
        watchesSeeds = try arguments.isOn(.watch)
        upgradesAtBoot = try arguments.isOn(.upgrade)
        allowsReset = try isEphemeral || arguments.isOn(.allowReset)
    }
}

extension StoreHost.Settings {
    init(_ arguments: Arguments, operand: Operand) throws {
        self.init()
        if let path = operand.storePath {
            guard !arguments.isTyped(.store) else { throw UsageError("two stores are named. Give one.") }
            prebuiltPath = path
        } else {
            seeds = try operand.seedFolder()
            prebuiltPath = arguments[.store]
        }
        dataset = arguments[.dataset]
        reading = try arguments.readingOptions
        isReadOnly = try arguments.isOn(.readOnly)
        isPrivate = try arguments.isOn(.isPrivate)
        isEphemeral = try arguments.isOn(.ephemeral)
        guard try arguments.databaseURL == nil || !isEphemeral else {
            throw UsageError("--database-url names a store that lasts. Leave it out, or --ephemeral.")
        }
        guard seeds != nil || !arguments.isTyped(.databaseURL) else {
            throw UsageError("a STORE is read-only. To serve it beside --database-url, give it as --store.")
        }
        if seeds != nil { remote = try arguments.remoteStore(mayBeNew: true) }
    }
}
