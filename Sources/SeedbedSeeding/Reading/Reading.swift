import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// How a collection's records were found in its file. A store remembers it, and reads later releases in the same way,
/// whatever would be guessed of them.
package struct Reading: Sendable, Equatable {
    /// Its name, without a folder. Empty if there is nothing to remember.
    var file = ""
    var path: [String] = []
    /// Nil for CSV, and where there were no records to show it.
    var layout: Layout?
    var model: String?
    /// Whether it goes back to a store of format 1. What was passed over then is not served unasked.
    var isOfFormatOne = false

    /// As the manifest's "from" would say it.
    var from: String? { model ?? (path.isEmpty ? nil : path.joined(separator: ".")) }

    var stored: JSON {
        [
            "file": JSON(file), "path": JSON(elements: path.map { JSON($0) }),
            "layout": layout.map { JSON($0.rawValue) },
            "model": model.map { JSON($0) }, "formatOne": isOfFormatOne ? JSON(true) : nil,
        ]
    }
}

extension Reading {
    init(stored: JSON) {
        self.init(
            file: stored["file"]?.string ?? "", path: (stored["path"] ?? []).elements.compactMap(\.string),
            layout: stored["layout"]?.string.flatMap(Layout.init), model: stored["model"]?.string,
            isOfFormatOne: stored["formatOne"] != nil)
    }
}

/// The readings of the collections that have been seeded.
package struct EarlierReadings: Sendable {
    private var byName: [String: Reading] = [:]
    private var namesByFile: [String: [String]] = [:]
    /// The collections of a store of format 1, which kept no readings.
    private(set) var formatOneNames: Set<String> = []
    /// Version 1.0.0 passed over some files. A plain boot on one of its stores neither serves them nor fails on them.
    private(set) var keepToFormatOne = false

    package init(in collections: [StoredCollection] = [], isUpgrade: Bool = true) {
        for stored in collections where stored.seedDigest != nil {
            if let reading = stored.reading {
                add(Reading(stored: reading), as: stored.name)
            } else {
                formatOneNames.insert(stored.name)
            }
        }
        keepToFormatOne = !isUpgrade && (!formatOneNames.isEmpty || byName.values.contains(where: \.isOfFormatOne))
    }

    /// Those of seeds that are compared with the next ones. If each is one file, `nextFile` is the later one's name.
    package init(of seeds: Seeds, nextFile: String?) {
        for seed in seeds.collections {
            guard var reading = seed.source?.reading else { continue }
            var name: String = seed.name
            if seeds.fileName != nil, let nextFile {
                if name == reading.file.fileStem { name = nextFile.fileStem }
                reading.file = nextFile
            }
            add(reading, as: name)
        }
    }

    static func waitsForUpgrade(_ path: String) -> String {
        "\(path): ignored, as it was by the version that made the store. To serve it, start with --upgrade."
    }

    subscript(name: String) -> Reading? { byName[name] }

    func readings(ofFile fileName: String) -> [(name: String, reading: Reading)] {
        (namesByFile[fileName] ?? []).compactMap { name in byName[name].map { (name, $0) } }
    }

    private mutating func add(_ reading: Reading, as name: String) {
        if byName.updateValue(reading, forKey: name) == nil { namesByFile[reading.file, default: []].append(name) }
    }
}
