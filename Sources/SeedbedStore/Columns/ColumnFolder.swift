import Foundation
import SeedbedBase
import SeedbedCrypto

/// The folder with a file of columns for each large collection that a server serves. All in it can be made again.
package final class ColumnFolder: Sendable {
    package struct Counts: Sendable {
        /// The size of the files.
        package var bytes = 0
        /// The collections whose columns are still to be checked or built.
        package var pendingCollections: Int
        /// The records that the build in hand has yet to read.
        package var pendingRecords = 0
        package var builds = 0
        /// How often a query has read columns.
        package var scans = 0

        package init(pendingCollections: Int) { self.pendingCollections = pendingCollections }
    }

    /// Until the first look at them, it is not known that no collection is pending.
    package let counts = Locked(Counts(pendingCollections: 1))
    let path: String
    /// Keeps other processes out of a temporary one.
    private let lock: OpenFile?
    private let collections = Locked<[String: CollectionColumns]>([:])

    /// It is made when the first file is written.
    package init(path: String, lock: OpenFile? = nil) {
        self.path = path
        self.lock = lock
    }

    /// One among the temporary files, which the next server of the same `source` finds again. Servers that run at once
    /// get one each.
    package static func temporary(for source: String) -> ColumnFolder? {
        guard let parent = ownTemporaryFolder(for: "columns") else { return nil }
        removeUnused(in: parent)
        for number in 1...16 {
            let path = "\(parent)/\(SHA256.of(texts: source).prefix(16).hex)-\(number)"
            mkdir(path, 0o700)
            guard let lock = lock(path) else { continue }
            utimes(path, nil)
            return ColumnFolder(path: path, lock: lock)
        }
        return nil
    }

    /// For when the server stops. Of a temporary folder, nothing is left but the files of the `lasting` collections.
    package func close(lasting names: [String]) {
        guard lock != nil else { return }
        keepOnly(names)
        if rmdir(path) == 0 { rmdir(path.folderPrefix) }
    }

    subscript(name: String) -> CollectionColumns {
        collections.withLock { collections in
            if let known = collections[name] { return known }
            let new = CollectionColumns(path: "\(path)/\(SHA256.of(texts: name).prefix(16).hex).columns")
            collections[name] = new
            return new
        }
    }

    /// Whether a query has missed something.
    var hasDemand: Bool { collections.current.values.contains { $0.isWaitedFor } }

    /// Removes the files of all other collections, and what a build left when it was cut short.
    func keepOnly(_ names: [String]) {
        let kept: [String: CollectionColumns] = Dictionary(names.map { ($0, self[$0]) }) { first, _ in first }
        collections.withLock { $0 = kept }
        let paths = Set(kept.values.map(\.path))
        for name in (try? FileManager.default.contentsOfDirectory(atPath: path)) ?? [] {
            let isOurs: Bool = name.hasSuffix(".columns") || name.hasSuffix(".partial")
            if isOurs, !paths.contains("\(path)/\(name)") { unlink("\(path)/\(name)") }
        }
        let bytes: Int = paths.reduce(0) { $0 + FileStatus(path: $1).size }
        counts.withLock { $0.bytes = bytes }
    }

    private static func lock(_ folder: String) -> OpenFile? {
        guard let file = try? OpenFile(folder), flock(file.descriptor, LOCK_EX | LOCK_NB) == 0 else { return nil }
        return file
    }

    /// Removes the folders that no server is using, if they are empty or none has started on them for a week.
    private static func removeUnused(in parent: String) {
        for name in (try? FileManager.default.contentsOfDirectory(atPath: parent)) ?? [] {
            let path = "\(parent)/\(name)"
            withExtendedLifetime(lock(path)) { lock in
                guard let lock, rmdir(path) != 0, time(nil) - lock.status.modified.seconds > 7 * 86_400 else { return }
                try? FileManager.default.removeItem(atPath: path)
            }
        }
    }
}
