import Foundation

struct Command: Sendable {
    let name: String
    let operand: String
    let summary: String
    let flags: [Flag]
    var details = ""
    /// Each is what it does, and the words that follow the command's name.
    let examples: KeyValuePairs<String, String>
    let run: @Sendable (Arguments) throws -> Void

    var operandLimit: Int { operand.hasPrefix("[") ? 1 : operand.split(separator: " ").count }

    static let version = "2.0.0"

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
            "Examples:\n"
                + examples.map { "  # \($0)\n  seedbed \(name)\($1.isEmpty ? "" : " ")\($1)" }.joined(separator: "\n"),
        ]
        .filter { !$0.isEmpty }.joined(separator: "\n\n")
    }

    private static func table(_ rows: [(String, String)]) -> String {
        let width: Int = rows.map(\.0.count).max() ?? 0
        return rows.map { "  \($0.padding(toLength: width, withPad: " ", startingAt: 0))  \($1)" }.joined(
            separator: "\n")
    }
}
