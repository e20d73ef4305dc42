import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Finds the lists of records in one JSON file: by a guess, as someone says, or as a store remembers.
struct ListFinder {
    let file: SeedFile
    /// What can be guessed of the whole file.
    let top: Findings
    private let summaries: FileSummaries
    private let digest: String
    /// The lists that `top` has. A file may hold thousands.
    private var byPath: [[String]: [RecordList]] = [:]
    private var byName: [String: RecordList] = [:]

    init(_ given: SeedFile, summaries: FileSummaries) throws {
        file = given.format == .propertyList ? try PropertyList.asJSON(given) : given
        self.summaries = summaries
        if SeedFormat(fileName: file.path) == nil, let advice = SeedFormat.advice(forOther: file.path),
            (try? summaries.findings(in: file)) == nil
        {
            throw SeedProblems(["\(file.path): this cannot be read, since \(advice)"])
        }
        guard let top = try summaries.findings(in: file) else {
            throw SeedProblems(["\(file.path): there are no records."])
        }
        self.top = top
        digest = try summaries.digest(of: file)
        for list in top.options.flatMap(\.lists) + top.models + top.formatOneLists {
            byPath[list.path, default: []].append(list)
            if let name = list.name, byName[name] == nil { byName[name] = list }
        }
    }

    func source(of list: RecordList, idKey: JSON, asFormatOne: Bool = false) -> JSONSource {
        JSONSource(file: file, fileDigest: digest, list: list, idKey: idKey, isReadAsFormatOne: asFormatOne)
    }

    /// One that is under this key, or is this model.
    func list(named name: String) -> RecordList? { byName[name] }

    /// The ways to read what `from` names. None if the file has no such thing, or the layout does not fit it.
    func options(from path: String?, layout: Layout?) throws -> [Findings.Option] {
        guard let path else { return try summaries.findings(in: file, layout: layout)?.options ?? [] }
        let known: RecordList? = top.models.first { $0.model == path } ?? byPath[[path]]?.first { $0.layout == .array }
        if let known, layout == nil || layout == known.layout {
            return [Findings.Option(path: known.path, layout: known.layout, lists: [known])]
        }
        guard top.options[0].layout != .lines else { return [] }
        return try summaries.findings(in: file, from: path, layout: layout)?.options ?? []
    }

    /// The list that a store was seeded from, if the file still has it in that form.
    func list(for reading: Reading) throws -> RecordList? {
        guard reading.model == nil else { return top.models.first { $0.model == reading.model } }
        if let known = byPath[reading.path]?.first(where: { $0.model == nil && $0.layout == reading.layout }) {
            return known
        }
        func onlyList(_ layout: Layout?) throws -> RecordList? {
            let lists: [RecordList] = try options(from: reading.from, layout: layout).flatMap(\.lists)
            return lists.count == 1 && lists[0].path == reading.path ? lists[0] : nil
        }
        // Plain values that have grown into objects are records now.
        if reading.layout == .values, let guessed = try onlyList(nil), [.array, .keyed].contains(guessed.layout) {
            return guessed
        }
        return try onlyList(reading.layout)
    }

    /// For a list that takes the place of one that a store was seeded from. An error that was saved over the file looks
    /// like a record too, so only an array is taken on trust.
    func check(_ list: RecordList, mayReplace reading: Reading?, inManifest: Bool) throws {
        guard let reading, reading.layout != nil, ![.array, .lines].contains(list.layout), !list.isEmpty else { return }
        let place: String = reading.from.map { " under \(JSON($0).brief)" } ?? ""
        throw SeedProblems([
            "\(file.path): the records\(place) that the store was seeded from are no longer there. "
                + "Put them back, or say:\n  " + Self.choice(list.path, list.layout, inManifest: inManifest)
        ])
    }

    /// Says how to choose among several readings.
    func doubt(among options: [Findings.Option], inManifest: Bool) -> SeedProblems {
        let cause: String =
            options.map(\.layout) == [.table, .values]
            ? "the rows are arrays, and nothing names their columns." : "this can be read in more than one way."
        let choices: [String] = options.flatMap { option in
            guard option.layout == .collections, option.lists.count > 1, !inManifest else {
                return option.lists.prefix(8).map { Self.choice($0.path, $0.layout, inManifest: inManifest) }
            }
            let names: String = option.lists.prefix(8).compactMap(\.name).map { JSON($0).brief }.joined(separator: ", ")
            return [Self.choice(option.path, option.layout, inManifest: inManifest, detail: ": \(names)")]
        }
        return SeedProblems([(["\(file.path): \(cause) Say which you mean:"] + choices).joined(separator: "\n  ")])
    }

    private static func choice(_ path: [String], _ layout: Layout, inManifest: Bool, detail: String = "") -> String {
        let from: String = path.joined(separator: ".")
        let isPlainWord: Bool = from.utf8.allSatisfy { $0.isAlphanumeric || $0 == "." || $0 == "_" }
        let word: String =
            isPlainWord ? from : "'\(JSON(from).utf8.filter { !$0.isControl }.text.replacing("'", with: #"'\''"#))'"
        let settings: [String?] =
            inManifest
            ? [path.isEmpty ? nil : #""from": \#(JSON(from)),"#, #""layout": "\#(layout)""#]
            : [path.isEmpty ? nil : "--from \(word)", layout == .array && !path.isEmpty ? nil : "--layout \(layout)"]
        return "\(settings.compactMap(\.self).joined(separator: " "))  (\(layout.meaning)\(detail))"
    }
}

extension Layout {
    fileprivate var meaning: String {
        switch self {
        case .array, .lines: "each object is a record"
        case .keyed: "each key is the id of a record"
        case .values: #"each item is a record with one "value""#
        case .record: "the whole object is one record"
        case .columns: #"each key is a field with a value for every record; orient="records" avoids this in pandas"#
        case .table: "the first row names the columns"
        case .collections: "each key is a collection"
        }
    }
}
