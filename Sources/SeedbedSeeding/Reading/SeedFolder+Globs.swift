import Foundation
import SeedbedBase
import SeedbedSchema

// A manifest's "seed" may have *, ? and [ ] as a shell does, and ** for any number of folders.
extension SeedFolder {
    /// `name`, or the path of the dataset's file that takes its place.
    func replaced(_ name: String, in dataset: String?) -> String {
        guard let other = dataset.map({ Self.root(ofDataset: $0) + name }), !name.hasPrefix("/"),
            isFolder(other) == false
        else { return name }
        return other
    }

    /// The seed files that a path or a glob names, those of the dataset among them.
    func paths(matching given: String, dataset: String?) -> [String] {
        let pattern: String = Self.withoutDots(given)
        guard isGlob(pattern) else { return [replaced(pattern, in: dataset)] }
        let names: [String] = roots(dataset: dataset).flatMap { root in
            expand(pattern, under: root).files.map { $0.utf8.dropFirst(root.utf8.count).text }
        }
        return Set(names).map { replaced($0, in: dataset) }
    }

    /// The folders in which a new file could match.
    func foldersSearched(for given: String, dataset: String?) -> [String] {
        let pattern: String = Self.withoutDots(given)
        guard isGlob(pattern) else { return [] }
        return roots(dataset: dataset).flatMap { expand(pattern, under: $0).folders }.filter { !$0.isEmpty }.map(
            path(of:))
    }

    /// Each once. A dataset's file stands where the one that it replaces would.
    static func inNameOrder(_ paths: some Sequence<String>) -> [String] {
        func name(_ path: String) -> [Bytes] {
            Array(path.utf8.split(at: "/").map(Bytes.init).dropFirst(isInDataset(path) ? 2 : 0))
        }
        return Set(paths).sorted().map { (name($0), $0) }.sorted {
            $0.0.lexicographicallyPrecedes($1.0) { $0.lexicographicallyPrecedes($1) }
        }.map(\.1)
    }

    /// So that `./a.csv` and `a.csv` are one file.
    private static func withoutDots(_ path: String) -> String {
        (path.hasPrefix("/") ? "/" : "")
            + path.utf8.split(at: "/").map(\.text).filter { $0 != "." }.joined(separator: "/")
    }

    private func isGlob(_ pattern: String) -> Bool {
        pattern.contains(where: "*?[".contains) && isFolder(pattern) == nil
    }

    private func expand(_ pattern: String, under root: String) -> (files: [String], folders: [String]) {
        var files: [String] = []
        var folders: Set<String> = []
        func visit(_ folder: String, _ steps: ArraySlice<String>) {
            guard let step = steps.first else { return }
            guard step.contains(where: "*?[".contains) || steps.count == 1 else {
                return visit("\(folder)\(step)/", steps.dropFirst())
            }
            folders.insert(folder)
            if step == "**" { visit(folder, steps.count == 1 ? ["*"] : steps.dropFirst()) }
            for name in (try? entries(in: folder)) ?? [] where fnmatch(step, name, 0) == 0 {
                let path: String = folder + name
                if isFolder(path) != true {
                    let isSeedFile: Bool = SeedFormat(fileName: name) != nil && name != Manifest.fileName
                    if steps.count == 1, step != "**", isSeedFile { files.append(path) }
                } else if path != "datasets", name != "seedbed-data", step != "**" || !isLink(path) {
                    visit(path + "/", step == "**" ? steps : steps.dropFirst())
                }
            }
        }
        let steps: [String] = pattern.utf8.split(at: "/").map(\.text)
        if !pattern.hasPrefix("/") || root.isEmpty { visit(pattern.hasPrefix("/") ? "/" : root, steps[...]) }
        return (files, folders.sorted())
    }

    /// Following one with ** could go round in a circle.
    private func isLink(_ name: String) -> Bool {
        (try? FileManager.default.destinationOfSymbolicLink(atPath: path(of: name))) != nil
    }
}
