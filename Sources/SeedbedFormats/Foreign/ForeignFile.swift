import Foundation
import SeedbedBase
import SeedbedSQL
import SeedbedStore

/// A SQLite file made elsewhere, opened so that neither it nor its folder is written to.
final class ForeignFile {
    let path: String
    let database: SQLite
    /// The main file, with all that its sidecars held.
    let content: OpenFile
    private let stamp: String
    private var scratchTables = 0

    /// Changes whenever the file or a sidecar does.
    static func stamp(of path: String) -> String {
        let real: String = resolved(path)
        return ([real] + sidecars(of: real).map { real + $0 }).map(fileStamp).joined(separator: " ")
    }

    init(_ path: String, scratchFolder: String) throws {
        self.path = path
        stamp = Self.stamp(of: path)
        guard !ForeignStore.modelExtensions.contains(path.fileExtension) else {
            throw Failure(
                "\(path) is a model, and this takes a store that the app has made with it. Run the app once in the simulator. "
                    + "The command xcrun simctl get_app_container booted BUNDLE_ID data then names its folder, and the store "
                    + "is under Library/Application Support there. Take its -wal file along.")
        }
        _ = try OpenFile(path)
        guard Store.kind(ofFile: path) != .other else {
            throw Failure("\(path) is not a Seedbed store or any other SQLite file. Copy it or make it again.")
        }
        var readable: String = Self.resolved(path)
        let copy = partialPath(in: scratchFolder)
        defer { for suffix in ["", "-shm"] + SQLite.sidecars { unlink(copy + suffix) } }
        if !Self.sidecars(of: readable).isEmpty {
            try Self.recover(readable, into: copy)
            readable = copy
        }
        content = try OpenFile(readable)
        let header: Bytes = try content.read(at: 0, count: 100)
        guard Self.hasAllPages(size: content.size, header: header) else {
            throw Failure("\(path) is cut short. Copy it again.")
        }
        database =
            try readable == copy
            ? SQLite(.mapped(MappedFile(content)), shownAs: path) : SQLite(readable, .immutable, shownAs: path)
        try database.limitForUntrustedFile()
        // Only damaged pages matter. The check also fails for want of one of the app's own collations, or on a value
        // that breaks its declaration.
        do { try database.checkIntegrity(thoroughly: false) } catch let error as DatabaseError {
            if ![.other, .tooLarge, .constraint].contains(error.kind) {
                throw Failure("\(error) Copy it again, with its -wal file if it has one.")
            }
        }
    }

    /// Throws if the file was written to since it was opened, when what was read may be a mix of two states.
    func checkUnchanged() throws {
        guard Self.stamp(of: path) != stamp else { return }
        throw Failure("\(path) changed while it was being read. Stop the app that writes to it, or use a copy.")
    }

    /// Makes an untyped table that lasts as long as the connection, and fills it.
    func scratchTable(columns: [SQL], from query: SQL) throws -> SQL {
        scratchTables += 1
        let table = SQL(name: "seedbed scratch \(scratchTables)")
        try database.run("CREATE TEMP TABLE \(table) (\(SQL(list: columns)))")
        try database.run("INSERT INTO temp.\(table) \(query)")
        return table
    }

    private static func hasAllPages(size: Int, header: Bytes) -> Bool {
        guard header.count == 100 else { return false }
        // A page size of 1 stands for 65,536.
        let statedPageSize: Int = header[16..<18].bigEndian
        let pageSize: Int = statedPageSize < 2 ? 1 << 16 : statedPageSize
        guard size % pageSize == 0 else { return false }
        // Old writers left the page count stale, which shows in these two counters.
        let isCountCurrent: Bool = header[24..<28] == header[92..<96]
        return !isCountCurrent || size >= pageSize * header[28..<32].bigEndian
    }

    /// Sidecars lie beside the file itself, and not beside a link to it.
    private static func resolved(_ path: String) -> String { path.realPath ?? path }

    private static func sidecars(of path: String) -> [String] {
        SQLite.sidecars.filter { suffix in
            var status = stat()
            return stat(path + suffix, &status) == 0 && status.st_size > 0
        }
    }

    /// SQLite can take in a WAL, or undo a half-made write, only by writing. So it does that to a copy.
    private static func recover(_ path: String, into copy: String) throws {
        for suffix in [""] + sidecars(of: path) {
            let target = try OpenFile(copy + suffix, flags: O_RDWR | O_CREAT | O_EXCL)
            try OpenFile(path + suffix).forEachChunk(target.append)
            // Such an ending names another file, anywhere, which SQLite deletes after the rollback.
            guard suffix != "-journal" || (try? target.read(at: target.size - 8, count: 8))?.hex != "d9d505f920a163d7"
            else {
                throw Failure("\(path)-journal is part of a write to several databases. Let their app finish it.")
            }
        }
        let database = try SQLite(copy, .readWrite, shownAs: path)
        try database.run("PRAGMA synchronous = OFF")
        try database.run("PRAGMA journal_mode = DELETE")
    }
}
