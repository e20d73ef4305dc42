import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

func serve(_ arguments: Arguments) throws {
    let operand = try Operand(arguments)
    var options = try ServerOptions(arguments)
    limitHeaps(workers: options.workers)
    let jwtVerifier: JWTVerifier? = try JWTVerifier(arguments)
    var writeToken: Bytes? = try arguments.secret("SEEDBED_TOKEN", minimum: 16)
    let readToken: Bytes? = try arguments.secret("SEEDBED_READ_TOKEN", minimum: 16)
    guard readToken == nil || readToken != writeToken else {
        throw Failure("SEEDBED_READ_TOKEN is the write token too. Change one.")
    }
    let (isEphemeral, watches) = (try arguments.isOn(.ephemeral), try arguments.isOn(.watch))
    guard !isEphemeral || !arguments.isTyped(.data) else {
        throw UsageError("--ephemeral makes its own data folder. Leave out --data.")
    }
    var settings = API.Settings()
    (settings.workers, settings.isRemote) = (options.workers, try arguments.databaseURL != nil)
    guard writeToken != nil || !settings.isRemote else {
        throw Failure("--database-url needs SEEDBED_TOKEN, the same for every replica. openssl rand -hex 32 makes one.")
    }
    (settings.allowsReset, settings.copiesAreReadOnly) = (
        try isEphemeral || arguments.isOn(.allowReset), try arguments.isOn(.readOnly)
    )
    let folder: DataFolder = try operand.dataFolder(arguments)
    let hostSettings = try StoreHost.Settings(arguments, operand: operand, folder: folder, readers: settings.readers)
    let listener = try Listener(
        host: arguments[.host] ?? "127.0.0.1", port: arguments.number(.port, in: 0...65535) ?? 8080)
    let drain: Int = try arguments.number(.drain, in: 0...3600) ?? (listener.isLoopback ? 0 : 2)

    let lifecycle = Lifecycle(cleanUp: folder.removeIfTemporary)
    defer { lifecycle.cleanUp() }
    let host = try StoreHost(hostSettings, folder: folder)
    let seedStamp: String = watches ? host.seedStamp : ""
    try host.boot(upgrades: watches || arguments.isOn(.upgrade))
    // A public pre-built store is served with no folder at all, unless one was asked for.
    if arguments[.data] != nil || writeToken == nil && host.served.entries.contains(where: \.access.isPrivate) {
        try folder.claim()
    }
    if folder.isClaimed { log("Data folder: \(folder.path)") }
    for entry in host.served.entries where entry.access.isPrivate && entry.access.isPersonal && jwtVerifier != nil {
        log("\(entry.name) is private and personal, so everyone who signs in gets a copy of its records.")
    }
    if host.isRemote {
        log("Writable store: \(host.place)\(folder.hasStore ? ", not the one in the data folder" : "")")
    }
    let usesTokenFile: Bool = writeToken == nil && folder.isClaimed
    if usesTokenFile {
        writeToken = try folder.token().trimmedLine
        guard writeToken?.count ?? 0 >= 16 else {
            throw Failure("\(folder.tokenPath) needs 16 characters or more. Delete it to get a new token.")
        }
        log("Write token: \(folder.tokenPath)")
    }
    settings.spoolFolder = folder.isClaimed ? folder.path : NSTemporaryDirectory()

    let api = API(
        host: host, authorizer: Authorizer(writeToken: writeToken, readToken: readToken, jwtVerifier: jwtVerifier),
        settings: settings)
    options.limits.disk = api.diskForUnreadAnswers
    let server = try Server(
        listener: listener, options: options, metrics: api.serverMetrics, responder: api.makeResponder)
    let reloads: [(String, @Sendable () throws -> Void)?] = [
        options.tls.map { ("the certificate", $0.reload) },
        arguments[.jwtKeys].map { _ in ("the JWT keys", { try jwtVerifier?.reloadKeys() }) },
        hostSettings.prebuilt.map { _ in ("the pre-built store", { try api.changingStores { try $0.reloadPrebuilt() } })
        },
    ]
    lifecycle.begin(reloads: reloads.compactMap { $0 })
    server.start()
    let address = "\(options.tls == nil ? "http" : "https")://\(listener.authority)"
    try output("Listening on \(address)")
    log(examples(at: address, served: host.served, tokenPath: usesTokenFile ? folder.tokenPath : nil))
    if watches { SeedWatcher(api: api, host: host, applied: seedStamp).start() }

    releaseBootMemory()
    lifecycle.waitForStop()
    api.beginStopping()
    // Kubernetes goes on sending requests for a moment after the signal; Docker kills after ten seconds.
    sleep(UInt32(drain))
    server.stop(grace: 7)
    host.close()
}

func healthcheck(_ arguments: Arguments) throws {
    let host: String = arguments[.host] ?? "127.0.0.1"
    let status: Int = try probe(
        "/readyz", host: ["0.0.0.0": "127.0.0.1", "::": "::1", "[::]": "::1"][host] ?? host,
        port: arguments.number(.port, in: 1...65535) ?? 8080, usesTLS: arguments[.tlsCertificate] != nil)
    guard status == 200 else { throw Failure("the server is not ready: /readyz answered \(status).") }
    try output("ready")
}

func token(_ arguments: Arguments) throws {
    guard let subject = arguments.operand, !subject.isEmpty else {
        throw UsageError("name the person that the token is for.")
    }
    let expiry = Timestamp(
        seconds: try Timestamp.now.seconds + (arguments.number(.lifetime, in: 1...(1 << 31)) ?? 86400))
    guard let token = try JWTVerifier(arguments)?.sign(subject: subject, expiring: expiry) else {
        throw Failure("set SEEDBED_JWT_SECRET to the server's secret.")
    }
    try output(token)
}

/// Lines to paste into a shell.
private func examples(at address: String, served: ServedCollections, tokenPath: String?) -> String {
    func quoted(_ text: String) -> String { "'\(text.replacingOccurrences(of: "'", with: #"'\''"#))'" }
    let token: String = tokenPath.map { "$(cat \(quoted(URL(filePath: $0).path)))" } ?? "$SEEDBED_TOKEN"
    let lines: [String] = served.entries.prefix(3).map { entry in
        let header: String = entry.access.isPrivate ? "-H \"Authorization: Bearer \(token)\" " : ""
        return header + quoted("\(address)/v1/\(ByteSlice(entry.name.utf8).percentEncoded)?limit=2")
    }
    return (["Try:", quoted("\(address)/v1")].joined(separator: "\n  curl ") + lines.map { "\n  curl \($0)" }.joined())
}
