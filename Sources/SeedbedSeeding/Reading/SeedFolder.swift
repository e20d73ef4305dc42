import Foundation
import SeedbedBase
import SeedbedSchema

/// Where seed files are: a folder, one file in a folder, or the copy inside the executable.
package struct SeedFolder: Sendable {
    private let path: String
    private let bundled: [String: Bytes]?
    /// The one file to read, if not the whole folder.
    package let onlyFile: String?

    /// The keys are paths within the folder.
    package init(bundled files: [String: Bytes]) {
        path = "Seeds"
        bundled = files
        onlyFile = nil
    }

    package init(path given: String) throws {
        var isFolder: ObjCBool = false
        guard FileManager.default.fileExists(atPath: given, isDirectory: &isFolder) else {
            let remedy: String =
                given.contains("*")
                ? #"To make one collection of many files, put the glob in a manifest's "seed"."#
                : "Name a seed file, or a folder of them."
            throw Failure("\(given) does not exist. \(remedy)")
        }
        let name: String = given.fileName
        path = isFolder.boolValue ? given : given.folderPrefix
        onlyFile = isFolder.boolValue || name == Manifest.fileName ? nil : name
        bundled = nil
    }

    package var isBundled: Bool { bundled != nil }

    /// The path of the folder, or of its one file. That of the bundled seeds is where `seedbed init` copies them.
    package var location: String { onlyFile.map(path(of:)) ?? path }

    /// The last component of its path.
    package var name: String {
        onlyFile
            ?? (isBundled ? path : URL(filePath: path.isEmpty ? "." : path).resolvingSymlinksInPath().lastPathComponent)
    }

    /// Changes whenever one of the files that it may read does.
    package func stamp(dataset: String?, including named: [String]) -> String {
        let files: [String] = roots(dataset: dataset).flatMap { folder in
            ((try? entries(in: folder)) ?? []).filter { SeedFormat(fileName: $0) != nil }.map { path(of: folder + $0) }
        }
        return (files + named).map { "\($0) \(fileStamp(of: $0))" }.joined(separator: "\n")
    }

    package func path(of name: String) -> String {
        name.hasPrefix("/") || path.isEmpty ? name : path + (path.hasSuffix("/") ? "" : "/") + name
    }

    static func root(ofDataset name: String) -> String { "datasets/\(name)/" }
    static func isInDataset(_ path: String) -> Bool { path.hasPrefix("datasets/") }

    /// The subfolders that seed files are read from.
    func roots(dataset: String?) -> [String] { [""] + (dataset.map { [Self.root(ofDataset: $0)] } ?? []) }

    /// The names in a subfolder, which ends in a slash or is empty. Hidden ones are left out.
    func entries(in folder: String) throws -> [String] {
        if let bundled {
            let inside: [String] = bundled.keys.filter { $0.hasPrefix(folder) }
            return Set(inside.map { String($0.dropFirst(folder.count).prefix { $0 != "/" }) }).sorted()
        }
        let place: String = path(of: folder).isEmpty ? "." : path(of: folder)
        guard access(place, R_OK) == 0 else { throw Failure.system("read \(place)") }
        return try FileManager.default.contentsOfDirectory(atPath: place).filter { !$0.hasPrefix(".") }.sorted()
    }

    /// Nil if there is nothing at that path.
    func isFolder(_ name: String) -> Bool? {
        if let bundled {
            return bundled[name] != nil ? false : bundled.keys.contains { $0.hasPrefix(name + "/") } ? true : nil
        }
        var status = stat()
        return stat(path(of: name), &status) == 0 ? status.st_mode & S_IFMT == S_IFDIR : nil
    }

    /// Nil if there is no such file.
    func file(_ name: String) throws -> SeedFile? {
        if let bundled { return bundled[name].map { SeedFile(path: path(of: name), content: $0) } }
        var status = stat()
        guard stat(path(of: name), &status) == 0, status.st_mode & S_IFMT != S_IFDIR else { return nil }
        guard status.st_mode & S_IFMT == S_IFREG else {
            throw Failure("\(path(of: name)) is a pipe or a device. Save its content to a file first.")
        }
        return try SeedFile(path: path(of: name))
    }
}
