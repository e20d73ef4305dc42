import Foundation
import SeedbedBase
import SeedbedSeeding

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
