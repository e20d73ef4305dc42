struct Flag: Sendable {
    let name: String
    /// What stands for its value in the help; nil for a switch.
    let value: String?
    let help: String

    init(_ name: String, _ value: String? = nil, _ help: String) {
        self.name = name
        self.value = value
        self.help = help
    }

    /// The same flag, for a command in which it means something else.
    func meaning(_ help: String) -> Flag { Flag(name, value, help) }

    /// The environment variable that may stand in for it, if `serve` has it.
    var variable: String? {
        guard Self.serving.contains(where: { $0.name == name }) else { return nil }
        return "SEEDBED_" + String(name.uppercased().map { $0 == "-" ? "_" : $0 })
    }

    static let host = Flag("host", "ADDRESS", "The address to listen on (default: 127.0.0.1).")
    static let port = Flag("port", "N", "The port (default: 8080, or PORT). 0 picks a free one.")
    static let data = Flag(
        "data", "DIR", "The folder of the writable store (default: ./seedbed-data/NAME, after the seeds).")
    static let databaseURL = Flag(
        "database-url", "URL", "Keep the writable store in PostgreSQL, for replicas to share.")
    static let databaseToUse: Flag = databaseURL.meaning("Use the writable store in this PostgreSQL database.")
    static let ephemeral = Flag("ephemeral", nil, "Use a temporary data folder, gone at exit, and allow resets.")
    static let store = Flag(
        "store", "FILE", "A pre-built, SQLite or Core Data store, which replaces seeds of the same name.")
    static let dataset = Flag("dataset", "NAME", "Use the files in datasets/NAME in place of those of the same name.")
    static let id = Flag("id", "FIELD", "The field that holds ids, such as meta.code, in files with no manifest.")
    static let from = Flag("from", "PATH", "Where the records are, such as data.items, in files with no manifest.")
    static let layout = Flag("layout", "NAME", "How those files hold records, such as keyed, in place of a guess.")
    static let readOnly = Flag("read-only", nil, "Make every collection read-only.")
    static let isPrivate = Flag("private", nil, "Make every collection need a token to be read.")
    static let upgrade = Flag("upgrade", nil, "Apply changed seeds at boot.")
    static let watch = Flag("watch", nil, "Apply changed seeds at boot and while running.")
    static let allowReset = Flag("allow-reset", nil, "Permit POST /v1/_seed?reset=true.")
    static let tlsCertificate = Flag("tls-cert", "FILE", "Serve HTTPS with this PEM certificate chain.")
    static let tlsKey = Flag("tls-key", "FILE", "The certificate's PEM private key.")
    static let cors = Flag("cors", "ORIGIN", "Let pages from this origin, or *, use the API. May be repeated.")
    static let allowHost = Flag(
        "allow-host", "NAME", "Accept this Host, and check Host on any address. May be repeated.")
    static let jwtKeys = Flag(
        "jwt-keys", "FILE or URL", "A JWKS of the RS256 and ES256 keys that sign people's tokens. A URL must be HTTPS.")
    static let jwtIssuer = Flag("jwt-issuer", "ISS", "The iss that people's tokens must have.")
    static let jwtAudience = Flag(
        "jwt-audience", "AUD", "The aud, or else client_id, that people's tokens must have. May be repeated.")
    static let basePath = Flag("base-path", "PATH", "The path under which a proxy offers the API, such as /api.")
    static let idleTimeout = Flag("idle-timeout", "SECONDS", "How long an idle connection stays open (default: 75).")
    static let workers = Flag("workers", "N", "The number of event loops (default: the usable cores).")
    static let accessLog = Flag("access-log", nil, "Log a JSON line for each request.")
    static let drain = Flag("drain", "SECONDS", "How long to go on serving after SIGTERM (default: 2; on loopback 0).")

    static let serving: [Flag] = [
        host, port, data, databaseURL, ephemeral, store, dataset, id, from, layout, readOnly, isPrivate, upgrade, watch,
        allowReset, tlsCertificate, tlsKey, cors, allowHost, basePath, idleTimeout, jwtKeys, jwtIssuer, jwtAudience,
        workers, accessLog, drain,
    ]

    static let output = Flag("output", "PATH", "Where to write. -o is short for it.")
    static let only = Flag("only", "A,B", "Only these collections.")
    static let previous = Flag("previous", "FILE", "The release before, whose ids and change history go on.")
    static let dryRun = Flag("dry-run", nil, "Say what would be done, and do nothing.")
    static let json = Flag("json", nil, "Print the whole plan as JSON.")
    static let all = Flag("all", nil, "Print every change, and not just the first 50 of each kind.")
    static let exitCode = Flag("exit-code", nil, "Exit with 1 if the releases differ.")
    static let reset = Flag("reset", nil, "Discard all edits and seed afresh, after saving a backup.")
    static let yes = Flag("yes", nil, "Confirm a reset.")
    static let format = Flag(
        "format", "FORMAT", "json or csv for seed files; sqlite or coredata for a file that an app can bundle.")
    static let template = Flag("template", "FILE", "For coredata: a store that the app made, empty or not.")
    static let withPrivate = Flag(
        "with-private", nil, "Put private collections into a one-file export too, which only its owner can then read.")
    static let lifetime = Flag("lifetime", "SECONDS", "How long the token is good for (default: 86400).")
}
