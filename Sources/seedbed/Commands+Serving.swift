import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedHosting
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

func serve(_ arguments: Arguments) throws {
    let operand = try Operand(arguments)
    let options = try ServerOptions(arguments)
    limitHeaps(workers: options.workers)
    var configuration = try Application.Configuration(arguments, workers: options.workers)
    let folder: DataFolder = try operand.dataFolder(arguments)
    configuration.stores = try StoreHost.Settings(arguments, operand: operand)
    let listener = try Listener(
        host: arguments[.host] ?? "127.0.0.1", port: arguments.number(.port, in: 0...65535) ?? 8080)
    let drain: Int = try arguments.number(.drain, in: 0...3600) ?? (listener.isLoopback ? 0 : 2)

    let lifecycle = Lifecycle(cleanUp: folder.removeIfTemporary)
    defer { lifecycle.cleanUp() }
    let application = try Application(starting: configuration, in: folder)
    var reloads: [Lifecycle.Reload] = []
    if application.hasTokenFiles { reloads.append(("the tokens", application.reloadTokens)) }
    if let tls = options.tls { reloads.append(("the certificate", tls.reload)) }
    if arguments[.jwtKeys] != nil, let verifier = configuration.jwtVerifier {
        reloads.append(("the JWT keys", verifier.reloadKeys))
    }
    if configuration.stores.prebuiltPath != nil {
        reloads.append(("the pre-built store", application.reloadPrebuiltStore))
    }
    lifecycle.begin(reloads: reloads)

    try application.listen(on: listener, options: options)
    let address = "\(options.tls == nil ? "http" : "https")://\(listener.authority)"
    try output("Listening on \(address)")
    log(examples(at: address, served: application.served, tokenPath: application.tokenPath))
    releaseBootMemory()

    lifecycle.waitForStop()
    application.beginStopping()
    // Kubernetes goes on sending requests for a moment after the signal; Docker kills after ten seconds.
    sleep(UInt32(drain))
    application.stop(grace: 7)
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
    let commands: [String] = ([quoted("\(address)/v1")] + lines).map { "  curl \($0)" }
    return (["Try:"] + commands).joined(separator: "\n")
}
