import Foundation
import SeedbedBase
import SeedbedSeeding
import SeedbedStore

// A default data folder belongs to one set of seeds. Its file "source" says which, by a path from the folder, so that
// the two can move together.
extension DataFolder {
    private static let parent = "seedbed-data"

    /// The default folder for the seeds or the store at `source`: `seedbed-data/NAME`, or `NAME.2` and so on if that
    /// belongs to others. `readSeeds` is called only to recognise a folder of version 1.0.0, which notes no source.
    package static func `default`(
        named name: String, for source: String, environment: Environment,
        readSeeds: (EarlierReadings) throws -> Seeds
    ) throws -> DataFolder {
        func folder(_ name: String) -> DataFolder {
            DataFolder(path: "\(parent)/\(name)", source: source, environment: environment)
        }
        let taken: [String] = defaultNames
        let numbered: [String] = taken.filter { $0.fileStem == name && $0.fileExtension.utf8.decimal != nil }.sorted()
        if let own = ([name] + numbered).map(folder).first(where: { $0.belongs(to: source) }) { return own }
        let usual: DataFolder = folder(name)
        if try usual.sourcePaths == nil && (!usual.exists || usual.holdsData(of: readSeeds, at: source)) {
            return usual
        }

        var number = 2
        while taken.contains("\(name).\(number)") { number += 1 }
        environment.log("\(usual.path) belongs to other seeds. If these are the same ones, moved, name it with --data.")
        return folder("\(name).\(number)")
    }

    /// What the stores in all the default folders of a source know. One that cannot be read is passed over.
    package static func catalogs(ofSource source: String, environment: Environment) -> [Catalog] {
        defaultNames.map { DataFolder(path: "\(parent)/\($0)", environment: environment) }.filter {
            $0.belongs(to: source)
        }.flatMap { folder in
            let writable: Catalog? = folder.hasStore ? try? folder.peek().read(\.catalog) : nil
            return [writable, Store.catalog(ofFile: folder.builtPath)].compactMap(\.self)
        }
    }

    /// The same for this folder's source, if it is a default folder.
    var catalogsOfSameSource: [Catalog] {
        guard path.folderPrefix == "\(Self.parent)/", let source else { return [] }
        return Self.catalogs(ofSource: source, environment: environment)
    }

    private static var defaultNames: [String] {
        ((try? FileManager.default.contentsOfDirectory(atPath: parent)) ?? []).sorted()
    }

    /// Nil if the folder notes no source.
    var sourcePaths: [String]? {
        FileManager.default.contents(atPath: "\(path)/source").flatMap {
            try? JSONDecoder().decode([String].self, from: $0)
        }
    }

    /// Links in `source` are not followed, so that `current/seeds` stays the same source when `current` leads to a new
    /// release.
    func noteSource(_ source: String) throws {
        let from: [String] = Self.components(of: path.realPath ?? path)
        let to: [String] = Self.components(of: source)
        let common: Int = zip(from, to).prefix { $0 == $1 }.count
        let steps: [String] = Array(repeating: "..", count: from.count - common) + to.dropFirst(common)
        // Seeds outside the working folder may stay where they are when that moves, so their absolute path is noted
        // too.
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
        return (sourcePaths ?? []).contains {
            resolved($0.hasPrefix("/") ? $0 : "\(path.realPath ?? path)/\($0)") == resolved(source)
        }
    }

    /// For a folder that notes no source: says by its collections whether these seeds made it, and throws if that is in
    /// doubt.
    private func holdsData(of readSeeds: (EarlierReadings) throws -> Seeds, at source: String) throws -> Bool {
        let stored: [StoredCollection] = try stores().flatMap { store in
            let catalog: Catalog = try store.read(\.catalog)
            return catalog.collections.filter { catalog.served.isEmpty || catalog.served.contains($0.name) }
        }
        let seeds: Seeds? = try? readSeeds(EarlierReadings(in: stored))
        let given: [Seed] = seeds?.collections ?? []
        let changed: [StoredCollection] = stored.filter { old in !given.contains { $0.hasRecords(of: old) } }
        let sharesRecords: Bool = changed.count < stored.count
        guard sharesRecords || stored.contains(where: { given.map(\.name).contains($0.name) }) else { return false }

        // Seeds that lie beside the data folders are by far the likeliest to have made the one of their name.
        let isBeside: Bool = Self.components(of: source).dropLast() == Self.components(of: ".")[...]
        let couldLeak: Bool = changed.contains { $0.access.isPrivate && seeds?.privateNames.contains($0.name) != true }
        if sharesRecords || isBeside, !couldLeak { return true }
        throw Failure(
            "\(path) was made by Seedbed 1.0.0, perhaps from other seeds. If it is from these, start once with "
                + "--data \(path). If not, give them another folder with --data.")
    }

    /// The names that lead to a path from the root, with no look at the disk.
    private static func components(of path: String) -> [String] {
        let whole: String = path.hasPrefix("/") ? path : "\(FileManager.default.currentDirectoryPath)/\(path)"
        return whole.utf8.split(separator: UInt8(ascii: "/")).map(\.text).reduce(into: []) { names, name in
            if name == ".." { _ = names.popLast() } else if name != "." { names.append(name) }
        }
    }
}
