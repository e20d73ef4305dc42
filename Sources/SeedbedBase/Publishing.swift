import Foundation

/// Has `write` make a file or folder under a temporary name, then syncs it and renames it to `path`. A failure or a
/// crash leaves what was at `path` as it was. A file that is `ownerOnly` is already there, empty, when `write` begins.
package func publish<Result>(
    _ path: String, ownerOnly: Bool = false, _ write: (_ partial: String) throws -> Result
) throws -> Result {
    let folder: String = path.folderPrefix.isEmpty ? "./" : path.folderPrefix
    guard access(folder, W_OK) == 0 else { throw Failure.system("write to \(folder)", remedy: "Choose another place.") }
    let partial = "\(folder).\(UUID().uuidString).partial"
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
