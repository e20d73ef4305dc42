import CSeedbedSystem
import Foundation

/// A new name for a file that is not whole yet. A data folder is cleared of such files when it is claimed.
package func partialPath(in folder: String) -> String {
    "\(folder)\(folder.hasSuffix("/") ? "" : "/").\(UUID().uuidString).partial"
}

package func isPartial(name: String) -> Bool { name.hasPrefix(".") && name.hasSuffix(".partial") }

/// Has `write` make a file or folder under a temporary name, then syncs it and renames it to `path`. A failure or a
/// crash leaves what was at `path` as it was. A file that is `ownerOnly` is already there, empty, when `write` begins.
package func publish<Result>(
    _ path: String, ownerOnly: Bool = false, _ write: (_ partial: String) throws -> Result
) throws -> Result {
    let folder: String = path.folderPrefix.isEmpty ? "./" : path.folderPrefix
    guard access(folder, W_OK) == 0 else { throw Failure.system("write to \(folder)", remedy: "Choose another place.") }
    let partial = partialPath(in: folder)
    defer { try? FileManager.default.removeItem(atPath: partial) }
    if ownerOnly { _ = try OpenFile(partial, flags: O_WRONLY | O_CREAT | O_EXCL, mode: 0o600) }
    let result = try write(partial)
    try OpenFile(partial).sync()
    guard rename(partial, path) == 0 else { throw Failure.system("write \(path)") }
    try OpenFile(folder).sync()
    return result
}

/// Publishes a file with this content.
package func publish(_ bytes: ByteSlice, at path: String, mode: mode_t = 0o644) throws {
    try publish(path) { try OpenFile($0, flags: O_WRONLY | O_CREAT | O_EXCL, mode: mode).append(bytes) }
}

/// Replaces a file that someone else may be saving, or makes it if `original` is nil. It keeps its permissions, and a
/// link to it stays a link. If it does not hold `original`, it is left as it is and the result is false.
package func replaceFile(at name: String, holding original: Bytes?, with bytes: Bytes) throws -> Bool {
    let path: String = name.realPath ?? name
    let partial = partialPath(in: path.folderPrefix + ".")
    defer { unlink(partial) }
    var status = stat()
    guard (stat(path, &status) == 0) == (original != nil) else { return false }
    guard original == nil || access(path, W_OK) == 0 else { throw Failure.system("write \(name)") }
    let file = try OpenFile(partial, flags: O_WRONLY | O_CREAT | O_EXCL, mode: original == nil ? 0o666 : 0o600)
    try file.append(bytes[...])
    if original != nil {
        // Only root may give a file away, and anyone else who may replace it becomes its owner.
        fchown(file.descriptor, status.st_uid, status.st_gid)
        fchmod(file.descriptor, status.st_mode & 0o7777)
    }
    try file.sync()

    func holdsOriginal(_ path: String) -> Bool {
        guard let original else { return access(path, F_OK) != 0 }
        return (try? OpenFile(path).holds(original)) == true
    }
    guard holdsOriginal(path) else { return false }
    // A change can still come between that look and a rename. After an exchange, it can be seen and put back.
    if original != nil, exchange(partial, path) {
        guard holdsOriginal(partial) else {
            guard rename(partial, path) == 0 else { throw Failure.system("put back \(name)") }
            return false
        }
    } else if rename(partial, path) != 0 {
        throw Failure.system("write \(name)")
    }
    try OpenFile(path.folderPrefix + ".").sync()
    return true
}

/// Swaps two names in one step, where the file system can.
private func exchange(_ first: String, _ second: String) -> Bool {
    #if os(Linux)
    let exchangeFlag: UInt32 = 2
    return renameat2(AT_FDCWD, first, AT_FDCWD, second, exchangeFlag) == 0
    #else
    return renamex_np(first, second, UInt32(RENAME_SWAP)) == 0
    #endif
}
