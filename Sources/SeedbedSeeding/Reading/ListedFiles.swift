import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds the records of the collections that a manifest names.
struct ListedFiles {
    private let folder: SeedFolder
    private let manifest: SeedFile
    private let dataset: String?
    private let summaries: FileSummaries
    private let earlier: EarlierReadings
    /// By their files' paths, since many collections may share one.
    private var finders: [String: ListFinder] = [:]

    init(
        in folder: SeedFolder, manifest: SeedFile, dataset: String?, summaries: FileSummaries, earlier: EarlierReadings
    ) {
        self.folder = folder
        self.manifest = manifest
        self.dataset = dataset
        self.summaries = summaries
        self.earlier = earlier
    }

    /// Those that its "seed" names. A glob that matches nothing stands for itself, and is then found missing.
    func paths(for item: Manifest.Item) -> [String] {
        SeedFolder.inNameOrder(
            item.seedFiles.flatMap { pattern in
                let matches: [String] = folder.paths(matching: pattern, dataset: dataset)
                return matches.isEmpty ? [pattern] : matches
            })
    }

    /// `paths` are those of its files, in the folder. Nil if it has no seeds.
    mutating func source(
        for item: Manifest.Item, in paths: [String], notes: inout [String]
    ) throws -> (any RecordSource)? {
        let name: String = item.schema.name
        if let (count, record) = item.generated, !paths.contains(where: SeedFolder.isInDataset) {
            notes += paths.map { "\(folder.path(of: $0)): ignored, since the manifest generates \(name)." }
            let path = JSONPath(["collections", JSON(name), "generate", "record"])
            return GeneratedSource(extent: count, template: record, manifest: manifest, path: path)
        }
        guard !item.seedFiles.isEmpty || paths.count < 2 else {
            throw problem(in: item, at: "seed", "could be \(paths.joined(separator: " or ")). Name one.")
        }
        guard paths.isEmpty else { return try source(for: item, in: paths) }
        notes.append("\(folder.path(of: name)).json: there is no such file, so \(name) has no seed records.")
        return nil
    }

    private mutating func source(for item: Manifest.Item, in paths: [String]) throws -> any RecordSource {
        let parts: [any FileSource] = try paths.map { path in
            let file: SeedFile = try file(path, for: item)
            guard file.format != .csv else { return try csv(file, for: item) }
            let finder: ListFinder = try finders[path] ?? ListFinder(file, summaries: summaries)
            finders[path] = finder
            var source: JSONSource = try json(in: finder, for: item, isOneOfMany: paths.count > 1)
            source.isOneOfMany = paths.count > 1
            return source
        }
        let folders: [String] = item.seedFiles.flatMap { folder.foldersSearched(for: $0, dataset: dataset) }
        return parts.count == 1 && folders.isEmpty
            ? parts[0] : JoinedSource(parts: parts.sharingColumnTypes, folders: folders)
    }

    private func problem(in item: Manifest.Item, at key: JSON, _ reason: String) -> SeedProblems {
        SeedProblems(["\(manifest.place(of: JSONPath(["collections", JSON(item.schema.name), key]))): \(reason)"])
    }

    private func missing(_ name: String, for item: Manifest.Item) -> SeedProblems {
        if folder.isFolder(name) == true {
            return problem(in: item, at: "seed", "is a folder. For its files, write \(JSON(name + "/*")).")
        }
        let siblings: [String] = ((try? folder.entries(in: name.folderPrefix)) ?? []).filter { $0 != Manifest.fileName }
        let advice: String = suggestion(for: name, among: siblings.map { name.folderPrefix + $0 })
        return problem(in: item, at: "seed", "there is no file \(JSON(name)). \(advice)")
    }

    private func file(_ path: String, for item: Manifest.Item) throws -> SeedFile {
        guard let file = try folder.file(path) else { throw missing(path, for: item) }
        return file
    }

    private func csv(_ file: SeedFile, for item: Manifest.Item) throws -> CSVSource {
        guard item.from == nil, item.layout == nil else {
            throw problem(
                in: item, at: item.from == nil ? "layout" : "from", "is not for CSV, which \(file.path) is. Remove it.")
        }
        func source(_ file: SeedFile, level: Level, settings: CSVSettings) throws -> CSVSource {
            var parent: CSVSource = try summaries.csvSource(of: file, level: level, settings: settings)
            for child in settings.children {
                guard let inner = level.children.first(where: { $0.key == child.key }) else { continue }
                let childFile: SeedFile = try self.file(folder.replaced(child.seedFile, in: dataset), for: item)
                let rows: CSVSource = try source(childFile, level: inner, settings: child.settings)
                parent.children.append(CSVSource.Children(source: rows, parentHeadings: child.parentHeadings))
            }
            return parent
        }
        return try source(file, level: item.schema.root, settings: item.csv)
    }

    private func json(in finder: ListFinder, for item: Manifest.Item, isOneOfMany: Bool) throws -> JSONSource {
        let name: String = item.schema.name
        let idKey: JSON = item.schema.root.idKey
        if item.layout == nil, earlier.formatOneNames.contains(name), !isOneOfMany {
            let lists: [RecordList] = finder.top.formatOneLists
            let named: RecordList? = lists.first { $0.name == item.from ?? name }
            if let list = named ?? (item.from == nil && lists.count == 1 ? lists[0] : nil) {
                return finder.source(of: list, idKey: idKey, asFormatOne: true)
            }
        }
        if item.layout == nil, let reading = earlier[name], item.from == nil || item.from == reading.from,
            isOneOfMany ? reading.layout != nil : reading.file == finder.file.path.fileName,
            let list = try finder.list(for: reading)
        {
            return finder.source(of: list, idKey: idKey, asFormatOne: reading.isOfFormatOne)
        }
        let list: RecordList = try guess(in: finder, for: item, isOneOfMany: isOneOfMany)
        if item.layout == nil, item.from == nil, earlier[name]?.file == finder.file.path.fileName {
            try finder.check(list, mayReplace: earlier[name], inManifest: true)
        }
        return finder.source(of: list, idKey: idKey)
    }

    /// The list that has the collection's name, or else the only one.
    private func guess(in finder: ListFinder, for item: Manifest.Item, isOneOfMany: Bool) throws -> RecordList {
        let name: String = item.schema.name
        let options: [Findings.Option] = try finder.options(from: item.from, layout: item.layout)
        let mayChooseByName: Bool = item.from == nil && item.layout == nil
        if mayChooseByName, let list = finder.list(named: name) { return list }
        guard options.count < 2 else { throw finder.doubt(among: options, inManifest: true) }
        let lists: [RecordList] = options.first?.lists.filter { !$0.isExtra } ?? []
        if lists.count == 1 {
            // Each of many files may well be one record, and its one array only a field.
            guard isOneOfMany, mayChooseByName, finder.top.mayBeRecord, lists[0].layout != .record,
                !lists[0].path.contains(where: KeyName.isEnvelope)
            else { return lists[0] }
            throw try finder.doubt(among: options + finder.options(from: nil, layout: .record), inManifest: true)
        }
        // With a manifest, several models have always been one collection unless it says otherwise.
        if item.from == nil, lists.first?.model != nil { return finder.top.formatOneLists[0] }
        if mayChooseByName, let named = try finder.options(from: name, layout: nil).first, named.lists.count == 1 {
            return named.lists[0]
        }
        if let layout = item.layout, options.isEmpty, try !finder.options(from: item.from, layout: nil).isEmpty {
            throw problem(
                in: item, at: "layout",
                "\(finder.file.path) does not have the layout \(layout). Choose another, or remove this.")
        }
        let wanted: String = item.from ?? name
        let paths: [String] = (finder.top.options.flatMap(\.lists) + finder.top.models).map {
            $0.model ?? $0.path.joined(separator: ".")
        }
        let named: [String] = paths.filter { !$0.isEmpty }
        let advice: String =
            named.isEmpty ? "Remove this." : "Name one in \"from\". \(suggestion(for: wanted, among: named))"
        throw problem(in: item, at: "from", "\(finder.file.path) has no array \(JSON(wanted)). \(advice)")
    }
}
