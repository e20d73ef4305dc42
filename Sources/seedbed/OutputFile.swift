import Foundation
import SeedbedBase
import SeedbedHosting
import SeedbedSQL
import SeedbedSeeding

/// The path at which to write the database that `-o` names: for a link, where that leads. Only an empty file or one
/// that `isEarlierOutput` is replaced, and never an input or a database in use.
func outputFile(_ name: String, _ arguments: Arguments, isEarlierOutput: (String) -> Bool) throws -> String {
    guard name != "-" else { throw UsageError("only backup and export write to standard output. Give -o a path.") }
    let path: String = try replaceablePath(name, arguments, isEarlierOutput: isEarlierOutput)
    // SQLite would lay such a file over the new store, and show the old one's data.
    for sidecar in SQLite.sidecars.map({ path + $0 }) where FileStatus(path: sidecar).size > 0 {
        throw Failure("\(sidecar) belongs to another store of that name. Choose another path, or remove it.")
    }
    return path
}

private func replaceablePath(_ name: String, _ arguments: Arguments, isEarlierOutput: (String) -> Bool) throws -> String
{
    var status = stat()
    guard lstat(name, &status) == 0 else { return name }
    guard let path = name.realPath, stat(path, &status) == 0, status.st_mode & S_IFMT == S_IFREG else {
        throw Failure("\(name) is not a plain file, and is left as it is. Choose another path.")
    }
    guard status.st_size > 0 else { return path }
    let isInput: Bool = [arguments.operand, arguments[.template]].compactMap(\.self).contains {
        fileStamp(of: $0) == fileStamp(of: path)
    }
    let hasWAL: Bool = try OpenFile(path).read(at: 18, count: 1) == [2]
    let isLiveStore: Bool = DataFolder(path: path.folderPrefix + ".", environment: arguments.environment).holds(path)
    guard isInput || hasWAL || isLiveStore || !isEarlierOutput(path) else { return path }
    throw Failure("\(name) exists, and is not an earlier output of this command. Choose another path, or remove it.")
}

func refuseToOverwrite(_ path: String) throws {
    var status = stat()
    if lstat(path, &status) == 0 { throw Failure("\(path) already exists, and is left as it is. Move it away first.") }
}
