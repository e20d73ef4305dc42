import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Works out which collections a folder's files make, with its manifest or without one.
package struct SeedReader {
    private let folder: SeedFolder
    private let idField: String?
    private let summaries: FileSummaries
    private let seededNames: Set<String>
    private var seeds = Seeds()
    /// Each file's name, and its path in the folder, which may lead into the dataset.
    private var files: [(name: String, path: String)] = []

    /// `lastManifest` stands in for a manifest whose file is missing. The collections of `seededNames` keep the records that they had.
    package static func read(
        _ folder: SeedFolder, dataset: String? = nil, idField: String? = nil,
        summaries: FileSummaries = FileSummaries(), lastManifest: JSON? = nil, seededNames: Set<String> = []
    ) throws -> Seeds {
        var reader = SeedReader(folder: folder, idField: idField, summaries: summaries, seededNames: seededNames)
        try reader.listFiles(dataset: dataset)
        let manifest: SeedFile? = try folder.file(Manifest.fileName) ?? lastManifest.map { try reader.recall($0) }
        let usesManifest: Bool = try manifest.map { try reader.readManifest($0) } ?? false
        if !usesManifest { try reader.readFiles() }
        guard reader.seeds.collections.isEmpty && reader.seeds.problems.isEmpty else { return reader.seeds }
        let place: String = folder.path(of: folder.onlyFile ?? "")
        throw SeedProblems(
            reader.seeds.notes + [
                "\(place): there are no records to serve. Add a .json file that holds an array of objects."
            ])
    }

    private init(folder: SeedFolder, idField: String?, summaries: FileSummaries, seededNames: Set<String>) {
        self.seededNames = seededNames
        self.folder = folder
        self.idField = idField
        self.summaries = summaries
        seeds.isBundled = folder.isBundled
        seeds.fileName = folder.onlyFile
    }

    /// Finds the seed files, with the dataset's in place of those of the same name, and notes the others.
    private mutating func listFiles(dataset: String?) throws {
        files = try (folder.onlyFile.map { [$0] } ?? folder.entries(in: "")).map { ($0, $0) }
        if let dataset {
            let datasets: [String] = (try? folder.entries(in: "datasets/")) ?? []
            guard datasets.contains(dataset) else {
                let advice = suggestion(for: dataset, among: datasets)
                throw SeedProblems([
                    "\(folder.path(of: "datasets")): there is no dataset \(JSON(dataset).brief). \(advice)"
                ])
            }
            for name in try folder.entries(in: "datasets/\(dataset)/")
            where folder.onlyFile == nil || name == folder.onlyFile {
                files = files.filter { $0.name != name } + [(name, "datasets/\(dataset)/\(name)")]
            }
            files.sort { $0.name < $1.name }
            seeds.dataset = dataset
        }
        guard folder.onlyFile == nil else { return }
        let expected: [String] = ["datasets", "seedbed-data", "readme", "license", "licence", "notice"]
        for (name, path) in files where !SeedFolder.isSeedFile(name) {
            if name.lowercased().split(separator: ".").contains(where: { expected.contains(String($0)) }) { continue }
            seeds.notes.append(
                "\(folder.path(of: path)): ignored, since it is not a .json, .jsonc, .jsonl or .ndjson file.")
        }
        files.removeAll { !SeedFolder.isSeedFile($0.name) || $0.name == Manifest.fileName }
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
        var unused: [(name: String, path: String)] = files
        for item in manifest.items {
            let name: String = item.schema.name
            let found = files.filter {
                item.seedFile == $0.name || item.seedFile == nil && $0.name.fileStem == name
            }
            guard folder.onlyFile == nil || !found.isEmpty else { continue }
            unused.removeAll { entry in found.contains { $0.name == entry.name } }
            try collectingProblems { reader in
                let source = try reader.source(for: item, among: found.map(\.path), in: file)
                var seed = Seed(schema: item.schema, access: item.access, source: source)
                seed.coreData = item.coreData
                seed.infersIDs = true
                reader.seeds.collections.append(seed)
            }
        }
        guard folder.onlyFile == nil || unused.isEmpty else { return false }
        guard idField == nil else { throw Failure("--id is for files with no manifest. Set \"id\" in \(file.path).") }
        seeds.version = manifest.version
        seeds.manifest = text
        seeds.privateNames = Set(manifest.items.filter(\.access.isPrivate).map(\.schema.name))
        seeds.notes += unused.map { "\(folder.path(of: $0.path)): ignored, since \(file.path) does not name it." }
        return true
    }

    /// Where the records of a collection that the manifest names come from. Nil if it has no seeds.
    private mutating func source(
        for item: Manifest.Item, among paths: [String], in manifest: SeedFile
    ) throws -> (any RecordSource)? {
        let name: String = item.schema.name
        let entry = JSONPath(["collections", JSON(name)])
        func problem(at key: JSON, _ reason: String) -> SeedProblems {
            SeedProblems(["\(manifest.place(of: entry + key)): \(reason)"])
        }
        if let (count, record) = item.generated, !paths.contains(where: { $0.hasPrefix("datasets/") }) {
            seeds.notes += paths.map { "\(folder.path(of: $0)): ignored, since the manifest generates \(name)." }
            return GeneratedSource(
                extent: count, template: record, manifest: manifest, path: entry + "generate" + "record")
        }
        guard paths.count < 2 else {
            throw problem(at: "seed", "could be \(paths.joined(separator: " or ")). Name one.")
        }
        guard let file = try (paths.first ?? item.seedFile).flatMap(folder.file) else {
            if let missing = item.seedFile {
                throw problem(
                    at: "seed",
                    "there is no file \(JSON(missing)). \(suggestion(for: missing, among: files.map(\.name)))")
            }
            seeds.notes.append("\(folder.path(of: name)).json: there is no such file, so \(name) has no seed records.")
            return nil
        }
        let summary = try summaries.summary(of: file)
        let idKey: JSON = item.schema.root.idKey
        switch summary.layout {
        case .other(let member): throw SeedProblems([Self.noRecords(in: file, because: member)])
        case .wrapper(let arrays, _):
            let wanted: String = item.seedMember ?? (arrays.count == 1 ? arrays[0].name : name)
            guard let member = arrays.first(where: { $0.name == wanted }) else {
                let advice = suggestion(for: wanted, among: arrays.map(\.name))
                throw problem(at: "from", "\(file.path) has no array \(JSON(wanted)). Name one in \"from\". \(advice)")
            }
            return FileSource(file: file, summary: summary, member: member, idKey: idKey)
        default:
            let wanted: String = item.seedMember ?? name
            if summary.models?.contains(wanted) == true {
                return FileSource(file: file, summary: summary, member: nil, idKey: idKey, model: wanted)
            }
            guard item.seedMember == nil else {
                throw problem(at: "from", "\(file.path) has no named arrays. Remove this.")
            }
            return FileSource(file: file, summary: summary, member: nil, idKey: idKey)
        }
    }

    /// With no manifest, every list of records in the files is a collection.
    private mutating func readFiles() throws {
        var origins: [String: String] = [:]
        for (_, path) in files {
            try collectingProblems { reader in
                guard let file = try reader.folder.file(path) else {
                    throw SeedProblems([
                        "\(reader.folder.path(of: path)): this is a folder or a broken link. Remove or rename it."
                    ])
                }
                for (name, source) in try reader.sources(in: file) {
                    let place: String = file.place(source.member?.position ?? Position())
                    if let reason = CollectionSchema.objection(toName: name) {
                        throw SeedProblems(["\(place): \(reason) Rename it."])
                    }
                    if let other = origins.updateValue(place, forKey: name) {
                        throw SeedProblems(["\(place): the collection \(JSON(name)) is also at \(other). Rename one."])
                    }
                    let schema = try CollectionSchema(
                        name: name, text: ["id": source.idKey == "id" ? nil : source.idKey])
                    var seed = Seed(schema: schema, access: Access(), source: source)
                    seed.infersIDs = reader.idField == nil
                    reader.seeds.collections.append(seed)
                }
            }
        }
    }

    private mutating func sources(in file: SeedFile) throws -> [(name: String, source: FileSource)] {
        let summary = try summaries.summary(of: file)
        let idKey = JSON(idField ?? "id")
        switch summary.layout {
        case .wrapper(let arrays, let skipped):
            seeds.notes += skipped.map { "\(file.path): skipped \($0), which is not an array of objects." }
            return arrays.map { ($0.name, FileSource(file: file, summary: summary, member: $0, idKey: idKey)) }
        case .other(let member):
            seeds.notes.append(Self.noRecords(in: file, because: member))
            return []
        default:
            let models: [String] = summary.models ?? []
            guard
                models.contains(where: seededNames.contains)
                    || models.count > 1 && !seededNames.contains(file.path.fileStem)
            else {
                return [(file.path.fileStem, FileSource(file: file, summary: summary, member: nil, idKey: idKey))]
            }
            return models.map { ($0, FileSource(file: file, summary: summary, member: nil, idKey: idKey, model: $0)) }
        }
    }

    private static func noRecords(in file: SeedFile, because member: Layout.Member) -> String {
        "\(file.place(member.position)): skipped this file: \(JSON(member.name).brief) "
            + "is neither a record nor an array of "
            + "records. If the whole object is one record, put it in [ ]."
    }

    private mutating func collectingProblems(_ body: (inout SeedReader) throws -> Void) throws {
        do { try body(&self) } catch let found as SeedProblems {
            seeds.problems += found.lines.filter { !seeds.problems.contains($0) }
        }
    }
}

/// The store had a manifest, whose file is missing and whose text it did not keep.
package struct MissingManifest: Error, CustomStringConvertible {
    let path: String

    package var description: String {
        "\(path) is missing, and the store was made with it. Put it back, or start a new store."
    }
}
