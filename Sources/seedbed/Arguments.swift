import Foundation
import SeedbedAPI
import SeedbedBase

/// A mistake on the command line, as opposed to a failure to do what it said.
struct UsageError: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) { self.description = description }
}

/// A command's operand and flags, with the environment behind them.
struct Arguments: Sendable {
    private(set) var operands: [String] = []
    private var values: [String: [String]] = [:]
    private let flags: [Flag]
    let environment: Environment
    /// An empty one counts as not set.
    private let variables: [String: String]

    init(_ words: [String], for command: Command, environment: Environment) throws {
        self.environment = environment
        variables = environment.variables.filter { !$0.value.isEmpty }
        flags = command.flags
        var rest: ArraySlice<String> = words[...]
        var takesFlags = true
        while let word = rest.popFirst() {
            if takesFlags && word == "--" {
                takesFlags = false
            } else if takesFlags && word.hasPrefix("-") && word.count > 1 {
                try take(word == "-o" ? "--output" : word, from: &rest)
            } else {
                guard operands.count < command.operandLimit else {
                    throw UsageError(
                        "\(command.name) does not expect \"\(word)\". For several seed files, name their folder.")
                }
                operands.append(word)
            }
        }
    }

    var operand: String? { operands.first }

    /// Reads one flag, whose value is after its `=` or is the next word.
    private mutating func take(_ word: String, from rest: inout ArraySlice<String>) throws {
        let parts: [String] = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(
            String.init)
        guard let flag = flags.first(where: { "--\($0.name)" == parts[0] }) else {
            throw UsageError(
                "there is no flag \(parts[0]) here. \(suggestion(for: parts[0], among: flags.map { "--\($0.name)" }))")
        }
        let next: String? =
            if parts.count == 2 { parts[1] } else if flag.value == nil { "true" } else { rest.popFirst() }
        guard let value = next, !value.isEmpty, parts.count == 2 || !value.hasPrefix("--") else {
            throw UsageError("--\(flag.name) needs a value: --\(flag.name) \(flag.value ?? "true").")
        }
        guard value != "-" || flag.name == Flag.output.name else {
            throw UsageError("--\(flag.name) takes a path or a value, and not standard input or output.")
        }
        values[flag.name, default: []].append(value)
    }

    /// The last value given.
    subscript(flag: Flag) -> String? {
        if let value = values[flag.name]?.last { return value }
        guard flags.contains(where: { $0.name == flag.name }) else { return nil }
        let value: String? = flag.variable.flatMap { variables[$0] }
        // Kubernetes sets SEEDBED_PORT=tcp://... in every pod near a service called seedbed.
        let isUsable: Bool = value?.contains("://") == false
        return flag.name == Flag.port.name && !isUsable ? variables["PORT"] : value
    }

    /// Whether it is on the command line, and not merely in the environment.
    func isTyped(_ flag: Flag) -> Bool { values[flag.name] != nil }

    /// The flag or its variable, whichever gave its value.
    private func source(of flag: Flag) -> String {
        flag.variable.flatMap { !isTyped(flag) && variables[$0] != nil ? $0 : nil } ?? "--\(flag.name)"
    }

    func required(_ flag: Flag) throws -> String {
        guard let value = self[flag] else { throw UsageError("--\(flag.name) \(flag.value ?? "") is needed.") }
        return value
    }

    /// All the values given, split at commas.
    func list(_ flag: Flag) -> [String] {
        (values[flag.name] ?? self[flag].map { [$0] } ?? []).flatMap { $0.split(separator: ",") }.map {
            $0.trimmingCharacters(in: .whitespaces)
        }
    }

    func isOn(_ flag: Flag) throws -> Bool {
        let value: String = self[flag]?.lowercased() ?? "false"
        guard ["true", "1", "yes", "on", "false", "0", "no", "off"].contains(value) else {
            throw UsageError("\(source(of: flag)) takes true or false, not \"\(value)\".")
        }
        return ["true", "1", "yes", "on"].contains(value)
    }

    func number(_ flag: Flag, in range: ClosedRange<Int>) throws -> Int? {
        guard let text = self[flag] else { return nil }
        if let number = text.utf8.decimal, range.contains(number) { return number }
        throw UsageError(
            "\(source(of: flag)) takes a whole number from \(range.lowerBound) to \(range.upperBound), not \"\(text)\"."
        )
    }

    /// A token from the variable `name`, or else the file of them that `name_FILE` names.
    func tokens(_ name: String) throws -> TokenSource? {
        guard variables[name] == nil else {
            return try secret(name, minimum: TokenSource.leastLength).map(TokenSource.given)
        }
        return variables["\(name)_FILE"].map { .file(path: $0) }
    }

    /// A secret from the variable `name`, or from the file that `name_FILE` names.
    func secret(_ name: String, minimum: Int) throws -> Bytes? {
        let given: Bytes? =
            try variables[name].map { Bytes($0.utf8) }
            ?? variables["\(name)_FILE"].map { path in
                Bytes(
                    try OpenFile(path).read(at: 0, count: 4096).text.trimmingCharacters(in: .whitespacesAndNewlines)
                        .utf8)
            }
        guard let given, given.count < minimum else { return given }
        throw Failure(
            "\(name) is too short: it needs \(minimum) characters or more. openssl rand -hex 32 makes a good one.")
    }
}
