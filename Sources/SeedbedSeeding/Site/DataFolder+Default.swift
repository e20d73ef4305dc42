import Foundation
import SeedbedBase
import SeedbedStore

// A default data folder belongs to one set of seeds. Its file "source" says which, by a path from the folder, so that
// the two can move together.
extension DataFolder {
    private static let parent = "seedbed-data"

    /// The default folder for the seeds or the store at `source`: `seedbed-data/NAME`, or `NAME.2` and so on if that
    /// belongs to others. `readSeeds` is called only to recognise a folder of version 1.0.0, which notes no source.
    package static func `default`(
        named name: String, for source: String, readSeeds: () throws -> Seeds
    ) throws -> DataFolder {
        func folder(_ name: String) -> DataFolder { DataFolder(path: "\(parent)/\(name)", source: source) }
        let taken: [String] = (try? FileManager.default.contentsOfDirectory(atPath: parent)) ?? []
        let numbered: [String] = taken.filter { $0.fileStem == name && $0.fileExtension.utf8.decimal != nil }.sorted()
        if let own = ([name] + numbered).map(folder).first(where: { $0.belongs(to: source) }) { return own }
        let usual: DataFolder = folder(name)
        if try usual.sourcePaths == nil && (!usual.exists || usual.holdsData(of: try? readSeeds())) { return usual }

        var number = 2
        while taken.contains("\(name).\(number)") { number += 1 }
        log("\(usual.path) belongs to other seeds. If these are the same ones, moved, name it with --data.")
        return folder("\(name).\(number)")
    }

    /// Nil if the folder notes no source.
    var sourcePaths: [String]? {
        FileManager.default.contents(atPath: "\(path)/source").flatMap {
            try? JSONDecoder().decode([String].self, from: $0)
        }
    }

    /// Links are not resolved, so that `current/seeds` stays the same source when `current` leads to a new release.
    func noteSource(_ source: String) throws {
        let (from, to) = (Self.components(of: path), Self.components(of: source))
        let common: Int = zip(from, to).prefix { $0 == $1 }.count
        let steps: [String] = Array(repeating: "..", count: from.count - common) + to.dropFirst(common)
        // Seeds outside the working folder may stay where they are when that moves.
        let mayStayBehind: Bool = source.hasPrefix("/") && !to.starts(with: Self.components(of: "."))
        let paths: [String] = [steps.joined(separator: "/")] + (mayStayBehind ? [source] : [])
        let encoder = JSONEncoder()
        encoder.outputFormatting = .withoutEscapingSlashes
        try publish(ByteSlice(encoder.encode(paths)), at: "\(path)/source")
    }

    private func belongs(to source: String) -> Bool {
        func resolved(_ path: String) -> String {
            let absolute: String = "/" + Self.components(of: path).joined(separator: "/")
            return absolute.realPath ?? absolute
        }
        return (sourcePaths ?? []).contains { resolved($0.hasPrefix("/") ? $0 : "\(path)/\($0)") == resolved(source) }
    }

    /// Judges a folder by its collections. It throws where a wrong guess could open a private one.
    private func holdsData(of seeds: Seeds?) throws -> Bool {
        let stored: [StoredCollection] = try stores().flatMap { store in
            let catalog: Catalog = try store.read(\.catalog)
            return catalog.collections.filter { catalog.served.isEmpty || catalog.served.contains($0.name) }
        }
        let given: [Seed] = seeds?.collections ?? []
        let unlike: [StoredCollection] = stored.filter { collection in
            !given.contains { $0.source != nil && $0.source?.digest == collection.seedDigest }
        }
        guard unlike.count < stored.count || stored.contains(where: { given.map(\.name).contains($0.name) }) else {
            return false
        }
        for collection in unlike
        where collection.access.isPrivate && seeds?.privateNames.contains(collection.name) != true {
            throw Failure(
                "\(path) holds the private collection \(collection.name), which may be from other seeds. Name the "
                    + "folder for these with --data, once: \(path) if it is theirs.")
        }
        return true
    }

    /// The names that lead to a path from the root, with no look at the disk.
    private static func components(of path: String) -> [String] {
        let whole: String = path.hasPrefix("/") ? path : "\(FileManager.default.currentDirectoryPath)/\(path)"
        return whole.utf8.split(separator: UInt8(ascii: "/")).map(\.text).reduce(into: []) { names, name in
            if name == ".." { _ = names.popLast() } else if name != "." { names.append(name) }
        }
    }
}
