import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Works out which collections a folder's files make, with its manifest or without one.
package struct SeedReader {
    /// What the command line says about files that have no manifest.
    package struct Options: Sendable {
        let idField: String?
        let from: String?
        let layout: Layout?

        package init(idField: String? = nil, from: String? = nil, layout: Layout? = nil) {
            self.idField = idField
            self.from = from
            self.layout = layout
        }
    }

    private let folder: SeedFolder
    private let options: Options
    private let summaries: FileSummaries
    private let earlier: EarlierReadings
    private var seeds = Seeds()
    /// The paths in the folder of its seed files, which may lead into the dataset.
    private var paths: [String] = []
    private var otherPaths: [String] = []

    /// `lastManifest` stands in for a manifest whose file is missing.
    package static func read(
        _ folder: SeedFolder, dataset: String? = nil, options: Options = Options(),
        summaries: FileSummaries = FileSummaries(), lastManifest: JSON? = nil,
        earlier: EarlierReadings = EarlierReadings()
    ) throws -> Seeds {
        var reader = SeedReader(folder: folder, options: options, summaries: summaries, earlier: earlier)
        try reader.listFiles(dataset: dataset)
        let manifest: SeedFile? = try folder.file(Manifest.fileName) ?? lastManifest.map { try reader.recall($0) }
        let usesManifest: Bool = try manifest.map { try reader.readManifest($0) } ?? false
        if !usesManifest { try reader.readFiles() }
        reader.noteOtherFiles()
        guard reader.seeds.collections.isEmpty && reader.seeds.problems.isEmpty else { return reader.seeds }
        let place: String = folder.path(of: folder.onlyFile ?? "")
        throw SeedProblems(
            reader.seeds.notes + [
                "\(place): there are no records to serve. Add a .json file that holds an array of objects, or a .csv file."
            ])
    }

    private init(folder: SeedFolder, options: Options, summaries: FileSummaries, earlier: EarlierReadings) {
        self.folder = folder
        self.options = options
        self.summaries = summaries
        self.earlier = earlier
        seeds.isBundled = folder.isBundled
        seeds.fileName = folder.onlyFile
    }

    /// Finds the files, with the dataset's in place of those of the same name.
    private mutating func listFiles(dataset: String?) throws {
        var names: [String] = try folder.onlyFile.map { [$0] } ?? folder.entries(in: "")
        if let dataset {
            let datasets: [String] = (try? folder.entries(in: "datasets/")) ?? []
            guard datasets.contains(dataset) else {
                let advice = suggestion(for: dataset, among: datasets)
                throw SeedProblems([
                    "\(folder.path(of: "datasets")): there is no dataset \(JSON(dataset).brief). \(advice)"
                ])
            }
            if folder.onlyFile == nil {
                names = Set(try names + folder.entries(in: SeedFolder.root(ofDataset: dataset))).sorted()
            }
            seeds.dataset = dataset
        }
        for name in names where name != Manifest.fileName {
            let path: String = folder.replaced(name, in: dataset)
            let isSeedFile: Bool = SeedFormat(fileName: name) != nil
            let waits: Bool = earlier.keepToFormatOne && !Self.isJSON(name) && earlier.readings(ofFile: name).isEmpty
            if folder.onlyFile != nil || isSeedFile && !waits { paths.append(path) } else { otherPaths.append(path) }
        }
    }

    private mutating func noteOtherFiles() {
        let expected: Set<String> = ["datasets", "seedbed-data", "readme", "license", "licence", "notice"]
        let used = Set(seeds.filePaths.flatMap { [$0, String($0.folderPrefix.dropLast())] })
        for path in otherPaths where !used.contains(folder.path(of: path)) {
            guard expected.isDisjoint(with: path.fileName.lowercased().split(separator: ".").map(String.init)) else {
                continue
            }
            let reason: String = SeedFormat.advice(forOther: path) ?? "it is not a \(SeedFormat.extensions) file."
            let place: String = folder.path(of: path)
            seeds.notes.append(
                SeedFormat(fileName: path) == nil
                    ? "\(place): ignored, since \(reason)" : EarlierReadings.waitsForUpgrade(place))
        }
    }

    private mutating func recall(_ manifest: JSON) throws -> SeedFile {
        let path: String = folder.path(of: Manifest.fileName)
        guard manifest != .null else { throw MissingManifest(path: path) }
        seeds.isManifestRecalled = true
        seeds.notes.append(
            "\(path) is missing, so the store goes on as that manifest last said. To do without one, start a new store."
        )
        return SeedFile(path: "\(path) (as last read)", content: Bytes(manifest.bytes))
    }

    /// Says whether the manifest applies. Beside a single file, only the entries that use it do.
    private mutating func readManifest(_ file: SeedFile) throws -> Bool {
        let text: JSON = try file.read { reader in
            let text = try reader.value()
            try reader.expectEnd()
            return text
        }
        let manifest = Manifest(text)
        guard manifest.violations.isEmpty else {
            throw SeedProblems(manifest.violations.map { "\(file.place(of: $0.path)): \($0.reason)" })
        }
        var listed = ListedFiles(
            in: folder, manifest: file, dataset: seeds.dataset, summaries: summaries, earlier: earlier)
        let pathsByStem: [String: [String]] = Dictionary(grouping: preferredPaths, by: \.fileStem)
        var unused = Set(paths)
        for item in manifest.items {
            let found: [String] = item.seedFiles.isEmpty ? pathsByStem[item.schema.name] ?? [] : listed.paths(for: item)
            guard folder.onlyFile == nil || found.contains(where: paths.contains) else { continue }
            unused.subtract(found)
            try seeds.collectingProblems { seeds in
                var seed = Seed(
                    schema: item.schema, access: item.access,
                    source: try listed.source(for: item, in: found, notes: &seeds.notes))
                seed.coreData = item.coreData
                seed.infersIDs = true
                seeds.collections.append(seed)
            }
        }
        guard folder.onlyFile == nil || unused.isEmpty else { return false }
        try refuseOptions(beside: file)
        seeds.version = manifest.version
        seeds.manifest = text
        seeds.privateNames = Set(manifest.items.filter(\.access.isPrivate).map(\.schema.name))
        let used = Set(seeds.filePaths)
        for path in unused.sorted().map(folder.path) where !used.contains(path) {
            seeds.notes.append("\(path): ignored, since \(file.path) does not name it.")
        }
        return true
    }

    private func refuseOptions(beside manifest: SeedFile) throws {
        let given: [(name: String, isGiven: Bool)] = [
            ("id", options.idField != nil), ("from", options.from != nil), ("layout", options.layout != nil),
        ]
        guard let name = given.first(where: \.isGiven)?.name else { return }
        throw Failure("--\(name) is for files with no manifest. Set \"\(name)\" in \(manifest.path).")
    }

    /// A JSON file is often made from a CSV file or a property list beside it. Of files with one stem, a dataset's
    /// counts first, then one that a store was seeded from, and then JSON.
    private var preferredPaths: [String] {
        func rank(_ path: String) -> Int {
            let formatRank: Int = Self.isJSON(path) ? 1 : earlier.readings(ofFile: path.fileName).isEmpty ? 0 : 2
            return (SeedFolder.isInDataset(path) ? 3 : 0) + formatRank
        }
        let best = Dictionary(paths.map { ($0.fileStem, rank($0)) }, uniquingKeysWith: max)
        return paths.filter { rank($0) == best[$0.fileStem] }
    }

    private static func isJSON(_ path: String) -> Bool {
        SeedFormat(fileName: path) == .json && path.fileExtension != "geojson"
    }

    private mutating func readFiles() throws {
        let chosen: [String] = preferredPaths
        for path in Set(paths).subtracting(chosen).sorted() {
            seeds.notes.append("\(folder.path(of: path)): ignored, since another seed file has the same name.")
        }
        let files = UnlistedFiles(folder: folder, options: options, summaries: summaries, earlier: earlier)
        try files.read(chosen, into: &seeds)
    }
}

/// The store had a manifest, whose file is missing and whose text it did not keep.
package struct MissingManifest: Error, CustomStringConvertible {
    let path: String

    package var description: String {
        "\(path) is missing, and the store was made with it. Put it back, or start a new store."
    }
}
