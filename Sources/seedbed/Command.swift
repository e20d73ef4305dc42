import Foundation
import SeedbedBase
import SeedbedSeeding

struct Command: Sendable {
    let name: String
    let operand: String
    let summary: String
    let flags: [Flag]
    var details = ""
    let run: @Sendable (Arguments) throws -> Void

    var operandLimit: Int { operand.hasPrefix("[") ? 1 : operand.split(separator: " ").count }

    static let version = "2.0.0"

    static let all: [Command] = [
        Command(
            name: "serve", operand: "[SEEDS or STORE]", summary: "Serve seed files or a store as a JSON API.",
            flags: Flag.serving,
            details: """
                Each flag is also a variable: --tls-cert is SEEDBED_TLS_CERT. Secrets come only from variables, or from
                the files that the same names with _FILE give:
                  SEEDBED_TOKEN       The write token (default: made at first boot, in the data folder).
                  SEEDBED_READ_TOKEN  A token that only reads private collections and /metrics.
                  SEEDBED_JWT_SECRET  The HS256 secret of people's tokens.
                A file of tokens has one a line.
                SIGHUP reloads those files, the certificate, the JWT keys and the pre-built store.
                """, run: serve),
        Command(
            name: "build", operand: "[SEEDS or STORE]", summary: "Make a read-only store.",
            flags: [.output, .only, .previous, .dataset, .id, .from, .layout, .isPrivate], run: build),
        Command(
            name: "seed", operand: "[SEEDS]", summary: "Seed, upgrade or reset the writable store.",
            flags: [.data, .databaseURL, .dryRun, .reset, .yes, .dataset, .id, .from, .layout, .json, .all], run: seed),
        Command(
            name: "diff", operand: "OLD NEW", summary: "Show what a release of the seeds changes, record by record.",
            flags: [.exitCode, .dataset, .id, .from, .layout, .json, .all],
            details: "OLD and NEW are each a seed file or a folder of them.", run: diff),
        Command(
            name: "pull", operand: "SEEDS",
            summary: "Write clients' edits back into the seed files, also while they are served.",
            flags: [.data, .databaseURL, .dryRun, .dataset, .id, .from, .layout, .json, .all], run: pull),
        Command(
            name: "check", operand: "[SEEDS or STORE]",
            summary: "List what is wrong with seeds or a store, writing nothing.",
            flags: [.dataset, .id, .from, .layout], run: check),
        Command(
            name: "init", operand: "[SEEDS]",
            summary: "Write a manifest for your files, or copy the bundled seeds to ./Seeds.",
            flags: [.id, .from, .layout], run: initialize),
        Command(
            name: "export", operand: "[SEEDS or STORE or DIR]", summary: "Write collections out in another format.",
            flags: [
                .format, .output, .withPrivate, .template, .dryRun, .databaseURL, .only, .dataset, .id, .from, .layout,
            ],
            details: """
                DIR is a data folder. JSON and CSV go into a new folder, or into one file if PATH ends in .json or .csv.
                -o - writes one file to standard output.
                """,
            run: export),
        Command(
            name: "backup", operand: "", summary: "Copy the writable store, also while it is served.",
            flags: [.data, .databaseURL, .output], details: "-o - writes it to standard output.", run: backup),
        Command(
            name: "restore", operand: "FILE", summary: "Put a backup back, after saving what it replaces.",
            flags: [.data, .databaseURL], run: restore),
        Command(
            name: "openapi", operand: "[SEEDS or STORE]", summary: "Print the OpenAPI document.",
            flags: [.basePath, .dataset, .id, .from, .layout], run: openAPI),
        Command(
            name: "healthcheck", operand: "", summary: "Exit with 0 if the server on this machine is ready.",
            flags: [.host, .port, .tlsCertificate], run: healthcheck),
        Command(
            name: "token", operand: "SUBJECT",
            summary: "Sign a person's token with SEEDBED_JWT_SECRET, for development.",
            flags: [.lifetime, .jwtIssuer, .jwtAudience], run: token),
    ]

    static var overview: String {
        """
        Seedbed turns seed files into a JSON API.

        Usage: seedbed COMMAND [flags]

        \(table(all.map { ($0.name, $0.summary) } + [("--version", "Print the version.")]))

        SEEDS is a seed file or a folder of them; left out, it is the bundled seeds.
        STORE is a Seedbed, Core Data or SwiftData store, or any SQLite file. Every command has --help.
        """
    }

    var help: String {
        let rows: [(String, String)] = flags.map { ("--\($0.name) \($0.value ?? "")", $0.help) }
        return [
            "Usage: seedbed \(name) \(operand.isEmpty ? "" : operand + " ")[flags]", summary, Self.table(rows), details,
        ]
        .filter { !$0.isEmpty }.joined(separator: "\n\n")
    }

    private static func table(_ rows: [(String, String)]) -> String {
        let width: Int = rows.map(\.0.count).max() ?? 0
        return rows.map { "  \($0.padding(toLength: width, withPad: " ", startingAt: 0))  \($1)" }.joined(
            separator: "\n")
    }
}

@main
enum Seedbed {
    static func main() {
        let words = Array(CommandLine.arguments.dropFirst())
        let isHelp: Bool = words.first == "help" || words.contains("--help") || words.contains("-h")
        let name: String? = words.dropFirst(words.first == "help" ? 1 : 0).first
        let command: Command? = Command.all.first { $0.name == name }
        do {
            if isHelp { return try output(command?.help ?? Command.overview) }
            if name == "--version" { return try output("seedbed \(Command.version)") }
            guard let command else {
                guard let name else { throw UsageError("a command is needed.\n\n\(Command.overview)") }
                throw UsageError(
                    "there is no command \"\(name)\". \(suggestion(for: name, among: Command.all.map(\.name)))")
            }
            // A write past a file size limit should fail like any other, and not end the process.
            signal(SIGXFSZ, SIG_IGN)
            try command.run(Arguments(Array(words.dropFirst()), for: command, environment: .process()))
        } catch is ReleasesDiffer {
            exit(1)
        } catch let error as UsageError {
            log("seedbed: \(error)\(command.map { " See seedbed \($0.name) --help." } ?? "")")
            exit(2)
        } catch {
            // Foundation's errors describe themselves as a dump of their fields.
            let reason: String = error is CocoaError ? error.localizedDescription : "\(error)"
            log(error is SeedProblems ? reason : "seedbed: \(reason)")
            exit(1)
        }
    }
}
