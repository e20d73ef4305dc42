import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Makes collections of files that no manifest names: every list of records in them is one.
struct UnlistedFiles {
    private struct Found {
        var name: String
        let source: any FileSource
        /// Nil for CSV.
        var list: RecordList?
        /// Whether a store has it under this name.
        var isSeeded = false

        var isNamedByKey: Bool { name == list?.model || name == list?.path.last }
        var place: String { list.map { source.file.place($0.position) } ?? source.file.path }
    }

    /// Files of tools, which lie beside seeds without being any.
    private static let toolFiles: Set<String> = [
        "package.json", "package-lock.json", "tsconfig.json", "composer.json", "Contents.json", "Info.plist",
    ]

    let folder: SeedFolder
    let options: SeedReader.Options
    let summaries: FileSummaries
    let earlier: EarlierReadings

    private var idKey: JSON { JSON(options.idField ?? "id") }

    func read(_ paths: [String], into seeds: inout Seeds) throws {
        var finders: [String: ListFinder] = [:]
        var files: [String: [Found]] = [:]
        for path in paths {
            try seeds.collectingProblems { _ in
                guard let file = try folder.file(path) else {
                    throw SeedProblems([
                        "\(folder.path(of: path)): this is a folder or a broken link. Remove or rename it."
                    ])
                }
                guard file.format == .csv else {
                    finders[path] = try ListFinder(file, summaries: summaries)
                    return
                }
                files[path] = [Found(name: path.fileStem, source: try csv(file))]
            }
        }
        let told: [String: [Findings.Option]] = try optionsByFlags(of: finders, hasProblems: !seeds.problems.isEmpty)
        for path in paths {
            guard let finder = finders[path] else { continue }
            guard try !earlier.keepToFormatOne || !isNew(finder) else {
                seeds.notes.append(EarlierReadings.waitsForUpgrade(finder.file.path))
                continue
            }
            try seeds.collectingProblems {
                files[path] = try collections(in: finder, told: told[path], notes: &$0.notes)
            }
        }
        try add(Self.namingSharedKeysByFile(paths.compactMap { files[$0] }), to: &seeds)
    }

    private func csv(_ file: SeedFile) throws -> CSVSource {
        let level: Level = try CollectionSchema(name: "records", text: ["id": idKey]).root
        return try summaries.csvSource(of: file, level: level)
    }

    /// `--from` and `--layout` are for the files that are in doubt, or if there are none, for all that they fit.
    private func optionsByFlags(
        of finders: [String: ListFinder], hasProblems: Bool
    ) throws -> [String: [Findings.Option]] {
        guard options.from != nil || options.layout != nil else { return [:] }
        let doubtful: [String: ListFinder] = finders.filter { $0.value.top.options.count > 1 }
        let told: [String: [Findings.Option]] = try (doubtful.isEmpty ? finders : doubtful).mapValues {
            try $0.options(from: options.from, layout: options.layout)
        }.filter { !$0.value.isEmpty }
        guard told.isEmpty, !hasProblems else { return told }
        let what: String = options.layout.map { "nothing with the layout \($0)" } ?? "no array or object"
        guard let from = options.from else {
            throw SeedProblems(["\(folder.location): there is \(what) at the top of a JSON file. Choose another."])
        }
        let paths: [[String]] = finders.values.flatMap(\.top.options).flatMap(\.lists).map(\.path)
        let known: [String] = paths.filter { !$0.isEmpty }.map { $0.joined(separator: ".") }.sorted()
        let advice: String = known.isEmpty ? "Leave out --from." : suggestion(for: from, among: known)
        throw SeedProblems(["\(folder.location): there is \(what) at \(JSON(from).brief). \(advice)"])
    }

    /// `told` are the readings that the flags give, if they are for this file.
    private func collections(in finder: ListFinder, told: [Findings.Option]?, notes: inout [String]) throws -> [Found] {
        let file: SeedFile = finder.file
        let seeded: [Found] = try told == nil ? seededCollections(in: finder) : []
        let readings: [Findings.Option] = told ?? finder.top.options
        guard readings.count == 1 || !seeded.isEmpty else { throw finder.doubt(among: readings, inManifest: false) }
        // A file that has been read as one list stays that. One of several collections may gain more.
        guard readings.count == 1, seeded.allSatisfy(\.isNamedByKey) else { return seeded }
        let lists: [RecordList] = readings[0].lists
        if options.from != nil, told != nil, lists.count == 1 {
            return [found(lists[0], in: finder, seededAs: file.path.fileStem)]
        }

        let seededNames = Set(seeded.map(\.name))
        let isOfFormatOne: Bool = seeded.contains(where: \.source.reading.isOfFormatOne)
        var skipped: [(key: String?, reason: String?)] = readings[0].skipped.map { ($0, nil) }
        var added: [Found] = []
        for list in lists where seeded.isEmpty || list.name.map(seededNames.contains) == false {
            let reason: String? = reasonToPassOver(list, in: file)
            guard reason == nil, !isOfFormatOne || !list.isExtra else {
                skipped.append((list.name, reason))
                continue
            }
            let new: Found = found(list, in: finder)
            if told == nil, let reading = earlier[new.name], reading.file == file.path.fileName {
                try finder.check(list, mayReplace: reading, inManifest: false)
            }
            added.append(new)
        }
        for (key, reason) in skipped.prefix(20) {
            let what: String = (key.map { JSON($0).brief } ?? "this file") + (reason.map { ", which \($0)" } ?? "")
            notes.append("\(file.path): skipped \(what). To serve it, name it in a manifest.")
        }
        return seeded + added
    }

    /// The file's collections that a store has, read as they were then.
    private func seededCollections(in finder: ListFinder) throws -> [Found] {
        let path: String = finder.file.path
        let old: [RecordList] = finder.top.formatOneLists
        if old.contains(where: { earlier.formatOneNames.contains($0.name ?? path.fileStem) }) {
            return old.map { found($0, in: finder, seededAs: $0.name ?? path.fileStem, asFormatOne: true) }
        }
        return try earlier.readings(ofFile: path.fileName).compactMap { name, reading in
            try finder.list(for: reading).map {
                found($0, in: finder, seededAs: name, asFormatOne: reading.isOfFormatOne)
            }
        }
    }

    private func found(
        _ list: RecordList, in finder: ListFinder, seededAs name: String? = nil, asFormatOne: Bool = false
    ) -> Found {
        Found(
            name: name ?? list.name ?? finder.file.path.fileStem,
            source: finder.source(of: list, idKey: idKey, asFormatOne: asFormatOne), list: list, isSeeded: name != nil)
    }

    /// Settings are not served just for lying in the same folder or file as records.
    private func reasonToPassOver(_ list: RecordList, in file: SeedFile) -> String? {
        guard folder.onlyFile == nil || list.isExtra else { return nil }
        let isOneObject: Bool = list.layout == .record || list.layout == .values
        if list.hasSecret || isOneObject && KeyName.isSecret(list.name ?? file.path.fileStem) {
            return "may hold a secret"
        }
        let isOfTool: Bool = Self.toolFiles.contains(file.path.fileName) || file.path.hasSuffix("-Info.plist")
        return isOfTool && list.layout != .array ? "belongs to a tool" : nil
    }

    /// Whether version 1.0.0 may have passed the file over, and no store has taken it since.
    private func isNew(_ finder: ListFinder) throws -> Bool {
        try finder.top.formatOneLists[0].layout == .record && seededCollections(in: finder).isEmpty
    }

    /// Where several files each wrap their one array under the same key, the key cannot name the collections.
    private static func namingSharedKeysByFile(_ files: [[Found]]) -> [Found] {
        func onlyArray(_ file: [Found]) -> Found? {
            let main: [Found] = file.filter { $0.list?.isExtra != true }
            return main.count == 1 && main[0].list?.path.count == 1 ? main[0] : nil
        }
        let keys: [[String]] = files.compactMap { onlyArray($0)?.list?.path }
        let counts = Dictionary(keys.map { ($0, 1) }, uniquingKeysWith: +)
        return files.flatMap { file in
            guard var only = onlyArray(file), !only.isSeeded else { return file }
            let isKeyShared: Bool = counts[only.list?.path ?? [], default: 0] > 1
            guard isKeyShared else { return file }
            only.name = only.source.file.path.fileStem
            return [only]
        }
    }

    private func add(_ all: [Found], to seeds: inout Seeds) throws {
        var places: [String: String] = [:]
        let mainNames = Set(all.filter { $0.list?.isExtra != true }.map(\.name))
        for found in all {
            let objection: String? = CollectionSchema.objection(toName: found.name)
            let other: String? = places[found.name]
            if found.list?.isExtra == true, objection != nil || other != nil || mainNames.contains(found.name) {
                seeds.notes.append(
                    "\(found.source.file.path): skipped \(JSON(found.name).brief), since that name is not free.")
            } else if let objection {
                seeds.problems.append("\(found.place): \(objection) Rename it.")
            } else if let other {
                let remedy: String =
                    found.list?.path.last.map { ", or name each after its file with --from \(JSON($0).brief)" } ?? ""
                seeds.problems.append(
                    "\(found.place): the collection \(JSON(found.name)) is also at \(other). Rename one\(remedy).")
            } else {
                places[found.name] = found.place
                let schema = try CollectionSchema(name: found.name, text: ["id": idKey == "id" ? nil : idKey])
                var seed = Seed(schema: schema, access: Access(), source: found.source)
                seed.infersIDs = options.idField == nil
                seeds.collections.append(seed)
            }
        }
    }
}
