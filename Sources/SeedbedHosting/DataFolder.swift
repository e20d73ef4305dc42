import Foundation
import SeedbedBase
import SeedbedSeeding
import SeedbedStore

/// The folder that holds the writable store, the token and what is built from read-only seeds.
package final class DataFolder: Sendable {
    package struct InUse: Error, CustomStringConvertible {
        let path: String

        package var description: String {
            "another Seedbed process is using \(path). Stop it, or choose another folder with --data. To apply "
                + "seeds to a running server, use POST /v1/_seed."
        }
    }

    package let path: String
    package let environment: Environment
    private let lock = Locked<OpenFile?>(nil)
    let isTemporary: Bool
    /// The path of the seeds or the store that it is being used for.
    let source: String?

    package init(path: String, source: String? = nil, isTemporary: Bool = false, environment: Environment) {
        self.environment = environment
        self.path = path
        self.source = source
        self.isTemporary = isTemporary
    }

    package static func temporary(environment: Environment) -> DataFolder {
        DataFolder(
            path: NSTemporaryDirectory() + "seedbed-\(UUID().uuidString)", isTemporary: true, environment: environment)
    }

    package func removeIfTemporary() { if isTemporary { try? FileManager.default.removeItem(atPath: path) } }

    package var storePath: String { "\(path)/store.db" }
    package var builtPath: String { "\(path)/readonly.db" }
    package var tokenPath: String { "\(path)/token" }
    package var keysPath: String { "\(path)/jwt-keys.json" }
    var summariesPath: String { "\(path)/surveys.cache" }

    package var hasStore: Bool { access(storePath, F_OK) == 0 }
    package var exists: Bool { hasStore || access(builtPath, F_OK) == 0 && access("\(path)/lock", F_OK) == 0 }
    /// Whether a file in it is the writable store.
    package func holds(_ file: String) -> Bool {
        access("\(path)/lock", F_OK) == 0 && file.fileName == storePath.fileName
    }
    package var isClaimed: Bool { lock.current != nil }

    /// Makes the folder if need be, and takes it for this process until `release`.
    package func claim() throws {
        try lock.withLock { lock in
            guard lock == nil else { return }
            let remedy = "Choose another folder with --data, or use --ephemeral."
            try? FileManager.default.createDirectory(
                atPath: path.folderPrefix, withIntermediateDirectories: true)
            guard mkdir(path, 0o700) == 0 || errno == EEXIST, access("\(path)/.", W_OK) == 0 else {
                throw Failure.system("write to the data folder \(path)", remedy: remedy)
            }
            let entries: [String] = try FileManager.default.contentsOfDirectory(atPath: path)
            let file = try OpenFile("\(path)/lock", flags: O_RDWR | O_CREAT)
            guard flock(file.descriptor, LOCK_EX | LOCK_NB) == 0 else {
                throw InUse(path: path)
            }
            lock = file
            // A folder that has other things in it keeps its permissions, and is not hidden from git.
            if entries.isEmpty {
                chmod(path, 0o700)
                try OpenFile("\(path)/.gitignore", flags: O_WRONLY | O_CREAT, mode: 0o644).append(ByteSlice("*\n".utf8))
            }
            for name in entries where isPartial(name: name) { unlink("\(path)/\(name)") }
            environment.useScratchFolder(path)
            if let source, sourcePaths == nil { try noteSource(source) }
        }
    }

    package func release() { lock.withLock { $0 = nil } }

    package func makeTokenIfMissing() throws {
        guard access(tokenPath, F_OK) != 0 else { return }
        let token: String = (0..<24).map { _ in UInt8.random(in: .min ... .max) }.hex
        try publish(ByteSlice("\(token)\n".utf8), at: tokenPath, mode: 0o600)
    }

    /// Opens the writable store beside whichever process owns it.
    package func peek(mayWrite: Bool = false) throws -> Store {
        guard hasStore else {
            throw Failure("\(path) holds no writable store. Name the server's data folder with --data.")
        }
        return try Store.live(at: storePath, isWritable: mayWrite, environment: environment)
    }

    /// The writable store and then the built one, where they exist.
    package func stores() throws -> [Store] {
        try (hasStore ? [peek()] : [])
            + (access(builtPath, F_OK) == 0 ? [Store.prebuilt(at: builtPath, environment: environment)] : [])
    }

    /// Makes the first writable store, which appears only once `fill` has succeeded.
    func makeStore<Result>(_ fill: (Transaction) throws -> Result) throws -> Result {
        try claim()
        guard !hasStore else { throw Failure("another process has just seeded \(path). Try again.") }
        removeSidecars()
        return try Store.make(at: storePath, isWritable: true, isSealed: false, environment: environment, fill)
    }

    /// Copies a store into `backups` and says where.
    func save(_ store: Store, before event: String) throws -> String {
        let file: String = try backupPath(before: event)
        try store.backUp(to: file)
        return file
    }

    /// Replaces the writable store with a backup, and says where it saved the one that was there.
    package func restore(from file: String) throws -> String? {
        let backup = try Store.prebuilt(at: file, environment: environment)
        try backup.read { try Integrity.checkPages(in: $0) }
        try claim()
        var saved: String?
        var replaced: Catalog?
        if hasStore {
            let place: String = try backupPath(before: "restore")
            do {
                let current = try Store.live(at: storePath, environment: environment)
                defer { current.close() }
                replaced = try current.read(\.catalog)
                try current.backUp(to: place)
            } catch {
                // It is too damaged to copy, so it moves aside as it is, with the WAL that holds its last writes.
                for suffix in ["", "-wal"] where rename(storePath + suffix, place + suffix) != 0 && errno != ENOENT {
                    throw Failure.system("save \(storePath + suffix)")
                }
            }
            saved = place
        }
        removeSidecars()
        try backup.backUp(to: storePath, inheriting: replaced)
        return saved
    }

    /// A WAL left by an earlier store would be played into the next one.
    private func removeSidecars() { for suffix in ["-wal", "-shm"] { unlink(storePath + suffix) } }

    private func backupPath(before event: String) throws -> String {
        guard mkdir("\(path)/backups", 0o700) == 0 || errno == EEXIST else {
            throw Failure.system("make \(path)/backups")
        }
        let stem = "\(path)/backups/before-\(event)-\(environment.now().text.filter { $0 != ":" && $0 != "-" })"
        var file = "\(stem).db"
        var number = 1
        while access(file, F_OK) == 0 {
            number += 1
            file = "\(stem)-\(number).db"
        }
        return file
    }
}
