import Foundation
import SeedbedBase

/// Where `-o` sends a command's file: to a path, or with `-` to standard output.
struct Destination {
    private let name: String
    /// Where a file for standard output is made, since SQLite cannot write to a pipe.
    private let scratchFolder: String

    var isStandardOutput: Bool { name == "-" }

    /// Text may be shown on a terminal, and a database may not.
    init(_ arguments: Arguments, isText: Bool = false) throws {
        name = try arguments.required(.output)
        // A container may have no folder to write to but that of its data.
        let temporary: String = arguments.environment.scratchFolder
        let dataFolder: String? = [arguments[.data], arguments.operand].compactMap(\.self).first {
            access("\($0)/lock", W_OK) == 0
        }
        scratchFolder = access(temporary, W_OK) == 0 ? temporary : dataFolder ?? temporary
        guard isStandardOutput, !isText, isatty(STDOUT_FILENO) == 1 else { return }
        throw UsageError(
            "-o - writes a database, which a terminal would spoil. Send it to a file or a pipe, and leave out -t in docker exec."
        )
    }

    /// The path at which to make the file. `check` gives that for a name.
    func path(checkedBy check: (String) throws -> String) rethrows -> String {
        try isStandardOutput ? partialPath(in: scratchFolder) : check(name)
    }

    /// Prints a line about the file, but never into it.
    func report(_ line: String) throws { if isStandardOutput { log(line) } else { try output(line) } }

    /// To be called once the file is whole.
    func finish(fileAt path: String) throws {
        guard isStandardOutput else { return try output("Wrote \(name)") }
        let file = try OpenFile(path)
        unlink(path)
        try file.forEachChunk { try FileHandle.standardOutput.write(contentsOf: Data($0)) }
    }
}
