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
        let told: [String: [Findings.Option]] = try readingsByFlags(of: finders, hasProblems: !seeds.problems.isEmpty)
        for path in paths {
            guard let finder = finders[path] else { continue }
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
    private func readingsByFlags(
        of finders: [String: ListFinder], hasProblems: Bool
    ) throws -> [String: [Findings.Option]] {
        guard options.from != nil || options.layout != nil else { return [:] }
        let doubtful: [String: ListFinder] = finders.filter { $0.value.top.options.count > 1 }
        let told: [String: [Findings.Option]] = try (doubtful.isEmpty ? finders : doubtful).mapValues {
            try $0.options(from: options.from, layout: options.layout)
        }.filter { !$0.value.isEmpty }
        guard told.isEmpty, !hasProblems else { return told }
        let what: String = options.layout.map { "nothing with the layout \($0)" } ?? "no array or object"
        let known: [String] = finders.values.flatMap { $0.top.options.flatMap(\.lists) }.map {
            $0.path.joined(separator: ".")
        }
        let advice: String =
            options.from.map { suggestion(for: $0, among: known.filter { !$0.isEmpty }.sorted()) } ?? "Choose another."
        throw SeedProblems([
            "\(folder.location): there is \(what) at \(options.from.map { JSON($0).brief } ?? "the top of a JSON file"). "
                + (advice == "There are none." ? "Leave out --from." : advice)
        ])
    }

    private func collections(in finder: ListFinder, told: [Findings.Option]?, notes: inout [String]) throws -> [Found] {
        let file: SeedFile = finder.file
        func found(_ list: RecordList, as name: String? = nil, asFormatOne: Bool = false) -> Found {
            Found(
                name: name ?? list.name ?? file.path.fileStem,
                source: finder.source(of: list, idKey: idKey, asFormatOne: asFormatOne), list: list,
                isSeeded: name != nil)
        }
        let readings: [Findings.Option] = told ?? finder.top.options
        var kept: [Found] = []
        if told == nil {
            let old: [RecordList] = finder.top.formatOneLists
            if old.contains(where: { earlier.formatOneNames.contains($0.name ?? file.path.fileStem) }) {
                return old.map { list in
                    let name: String = list.name ?? file.path.fileStem
                    return found(list, as: name, asFormatOne: earlier[name] == nil)
                }
            }
            kept = try earlier.readings(ofFile: file.path.fileName).compactMap { name, reading in
                try finder.list(for: reading).map { found($0, as: name) }
            }
        }
        guard readings.count == 1 else {
            guard !kept.isEmpty else { throw finder.doubt(among: readings, inManifest: false) }
            return kept
        }
        let lists: [RecordList] = readings[0].lists
        if options.from != nil, told != nil, lists.count == 1 { return [found(lists[0], as: file.path.fileStem)] }
        // A file that has been read as one list stays that. One of several collections may gain more.
        guard kept.allSatisfy({ $0.name == $0.list?.model ?? $0.list?.path.last }) else { return kept }
        notes += readings[0].skipped.prefix(20).map {
            "\(file.path): skipped \(JSON($0).brief). To serve it, name it in a manifest."
        }
        let keptPlaces = Set(kept.compactMap(\.list).map { $0.path + [$0.model ?? ""] })
        let added: [RecordList] = lists.filter { list in
            guard !keptPlaces.contains(list.path + [list.model ?? ""]), kept.isEmpty || list.name != nil else {
                return false
            }
            guard let reason = reasonToPassOver(list, in: file, isTold: told != nil) else { return true }
            let what: String = list.name.map { JSON($0).brief } ?? "this file"
            notes.append("\(file.path): skipped \(what), which \(reason). To serve it, name it in a manifest.")
            return false
        }
        for list in added where told == nil {
            try finder.check(
                list,
                mayReplace: earlier[list.name ?? file.path.fileStem].flatMap {
                    $0.file == file.path.fileName ? $0 : nil
                }, inManifest: false)
        }
        return kept + added.map { found($0) }
    }

    /// Settings are not served just for lying in the same folder or file as records.
    private func reasonToPassOver(_ list: RecordList, in file: SeedFile, isTold: Bool) -> String? {
        let isAskedFor: Bool = isTold || folder.onlyFile != nil && !list.isExtra
        guard !isAskedFor else { return nil }
        if list.hasSecret { return "may hold a secret" }
        return Self.toolFiles.contains(file.path.fileName) && list.name == nil && list.layout != .array
            ? "belongs to a tool" : nil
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
            guard var only = onlyArray(file), !only.isSeeded, counts[only.list?.path ?? []] ?? 0 > 1 else {
                return file
            }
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
