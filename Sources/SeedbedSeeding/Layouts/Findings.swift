import SeedbedBase
import SeedbedJSON
import SeedbedSchema

/// Where a JSON file has one collection's records.
struct RecordList: Codable, Sendable {
    var path: [String] = []
    var position = Position()
    var layout: Layout
    /// In a Django fixture, the model whose records these are.
    var model: String?
    /// What the collection is called, if not after its file.
    var name: String?
    /// Whether it is an object beside the file's arrays, which is passed over where it cannot be served.
    var isExtra = false
    /// Whether it is one object with a key like "password".
    var hasSecret = false
    /// Whether it has a layout that the top of a file or an array has had since format 1, and that digests leave out.
    var isPlain = false
    var isEmpty = false
    /// Of a keyed list, the first members that are not records.
    var skipped: [String] = []
}

/// The ways in which a value in a JSON file can be read. There is one, unless that is in doubt.
struct Findings: Codable, Sendable {
    struct Option: Codable, Sendable {
        let path: [String]
        let layout: Layout
        var lists: [RecordList]
        /// The members that are in no list.
        var skipped: [String] = []
    }

    private(set) var options: [Option]
    /// The lists that a store of format 1 was seeded from.
    private(set) var formatOneLists: [RecordList] = []
    /// If it is a Django fixture, a list for each model.
    private(set) var models: [RecordList] = []
    /// Whether it is an object with an id or a name of its own.
    let mayBeRecord: Bool

    private struct NotAFixture: Error {}

    /// Nil if the dotted path leads to no array or object, or the layout does not fit what is there.
    init?(in file: SeedFile, from path: String?, layout: Layout?) throws {
        guard let (outline, isLines) = try Self.outline(of: file, at: path ?? "") else { return nil }
        mayBeRecord = outline.hasUsualField
        let plain: Layout = isLines ? .lines : outline.plainLayout
        let guesses: [Outline.Guess]
        if let layout {
            guard isLines ? layout == .lines : outline.fits(layout) else { return nil }
            guesses = [(outline, layout)]
        } else {
            guesses = isLines ? [(outline, .lines)] : outline.guesses(inFile: file.path.fileStem)
        }
        options = guesses.map { $0.outline.option($0.layout, inFile: file.path) }
        // Some APIs answer with an object about the page, and then the records.
        if layout == nil, outline.kind == .array, outline.count == 2, outline.count(of: .object) == 1,
            outline.count(of: .array) == 1,
            let second = try Findings(in: file, from: (outline.path + ["1"]).joined(separator: "."), layout: .array)
        {
            options = second.options
        }
        guard outline.path.isEmpty else { return }
        let arrays: [RecordList] =
            isLines ? [] : outline.members.filter(\.isArrayOfRecords).map { $0.namedList(.array) }
        formatOneLists = arrays.isEmpty ? [outline.list(plain)] : arrays
        if plain == .array || plain == .lines, let names = try? Self.models(in: formatOneLists[0], of: file) {
            models = names.map { RecordList(layout: plain, model: $0, name: $0, isPlain: true) }
            if models.count > 1, layout == nil { options[0].lists = models }
        }
    }

    private static func outline(of file: SeedFile, at path: String) throws -> (outline: Outline, isLines: Bool)? {
        try file.read { reader in
            guard path.isEmpty else {
                guard let keys = try reader.follow(ByteSlice(path.utf8)) else { return nil }
                let outline = try Outline(from: &reader, path: keys)
                return outline.isContainer ? (outline, false) : nil
            }
            try refuseScalar(&reader, in: file)
            let outline = try Outline(from: &reader, path: [])
            guard outline.kind == .object else { return (outline, false) }
            if let next = try reader.peek(), next == "{" || next == "," { return (outline, true) }
            try reader.expectEnd()
            return (outline, file.isNamedAsLines)
        }
    }

    private static func refuseScalar(_ reader: inout JSONReader, in file: SeedFile) throws {
        guard let first = try reader.peek() else {
            throw JSONError(reader.position, "the file is empty. For no records, write [].")
        }
        guard first != "[", first != "{" else { return }
        let start: Position = reader.position
        let value: JSON = try reader.value()
        try reader.expectEnd()
        throw JSONError(start, "the file holds \(value.brief) and no records. Write an array of objects.")
    }

    private static func models(in list: RecordList, of file: SeedFile) throws -> [String] {
        var models: [String] = []
        var seen: Set<JSON> = []
        try JSONSource(file: file, fileDigest: "", list: list, idKey: "id").scan { record, _ in
            guard let model = record["model"], let name = model.string, record["fields"]?.kind == .object,
                record["id"] == nil
            else { throw NotAFixture() }
            if seen.insert(model).inserted { models.append(name) }
        }
        return models
    }
}

extension Outline {
    fileprivate var plainLayout: Layout { kind == .array ? .array : holdsOnlyObjects ? .keyed : .record }

    fileprivate func list(_ layout: Layout) -> RecordList {
        RecordList(
            path: path, position: position, layout: layout,
            hasSecret: (layout == .record || layout == .values && count <= 40) && holdsSecret,
            isPlain: layout == .lines || layout == plainLayout, isEmpty: count == 0,
            skipped: layout == .keyed ? dataMembers.filter { $0.kind != .object }.map(\.key) : [])
    }

    private var holdsSecret: Bool { members.contains { KeyName.isSecret($0.key) || $0.holdsSecret } }

    fileprivate func namedList(_ layout: Layout) -> RecordList {
        var list: RecordList = list(layout)
        list.name = key
        return list
    }

    fileprivate func option(_ layout: Layout, inFile fileName: String) -> Findings.Option {
        let lists: [RecordList] = layout == .collections ? collections(inFile: fileName) : [list(layout)]
        let read = Set(lists.map(\.path))
        let skipped: [Outline] = layout == .collections ? dataMembers.filter { !read.contains($0.path) } : []
        return Findings.Option(path: path, layout: layout, lists: lists, skipped: skipped.map(\.key))
    }

    private func collections(inFile fileName: String) -> [RecordList] {
        let arrays: [Outline] = members.filter(\.isArrayOfRecords)
        let filled: [Outline] = arrays.filter { $0.count > 0 }
        let isWrapped: Bool = !path.isEmpty || fileName.fileExtension == "geojson"
        let candidates: [Outline] = isWrapped && arrays.count > 1 ? filled : arrays
        if candidates.count == 1, let only = candidates.first {
            let hasUsableName: Bool = CollectionSchema.objection(toName: only.key) == nil
            // What stands beside "data" or "items" describes the answer, and is no collection.
            if isWrapped && (arrays.count == 1 || KeyName.isEnvelope(only.key)) || !hasUsableName {
                return [only.list(.array)]
            }
            if KeyName.isEnvelope(only.key) { return [only.namedList(.array)] }
        }
        return members.compactMap { member in
            guard member.isContainer else { return nil }
            if member.isArrayOfRecords { return member.namedList(.array) }
            guard member.kind == .object else { return arrays.isEmpty ? member.namedList(.values) : nil }
            let isKeyed: Bool = member.isMapOfRecords || arrays.isEmpty && member.holdsOnlyObjects
            var list: RecordList = member.namedList(isKeyed ? .keyed : member.isMapOfValues ? .values : .record)
            list.isExtra = !arrays.isEmpty || !isKeyed
            let hasOddID: Bool = !isKeyed && member["id"].map { $0.kind != .string && $0.kind != .number } == true
            return hasOddID ? nil : list
        }
    }
}

extension JSONReader {
    /// Moves to the value that a dotted path leads to, and gives the keys on the way. A key may itself hold dots, and a
    /// number is an index into an array.
    fileprivate mutating func follow(_ path: ByteSlice) throws -> [String]? {
        let bracket: UInt8? = try peek()
        guard bracket == "{" || bracket == "[" else { return nil }
        enter()
        var index = 0
        func nextStep() throws -> ByteSlice? {
            if bracket == "{" { return try nextKey()?.utf8 }
            return try nextElement() ? JSON(index).bytes : nil
        }
        while let key = try nextStep() {
            if key == path { return [key.text] }
            if path.starts(with: key + ".".utf8) {
                var inner: JSONReader = self
                if let keys = try inner.follow(path.dropFirst(key.count + 1)) {
                    self = inner
                    return [key.text] + keys
                }
            }
            try skip()
            index += 1
        }
        return nil
    }
}
