import Foundation
import SeedbedAPI
import SeedbedBase
import SeedbedHosting
import SeedbedJSON
import SeedbedSchema
import SeedbedSeeding
import SeedbedStore

// The commands that turn files into other files.

func build(_ arguments: Arguments) throws {
    let path: String = try outputFile(arguments.required(.output), arguments) {
        Store.catalog(ofFile: $0)?.wasWritable == false
    }
    let previous: Store? = try arguments[.previous].map {
        try Store.prebuilt(at: $0, environment: arguments.environment)
    }
    var seeds: Seeds = try Operand(arguments).seeds(
        arguments, published: true, replaces: Store.catalog(ofFile: path),
        continuing: EarlierReadings(in: previous?.read(\.catalog.collections) ?? []))
    if try arguments.isOn(.isPrivate) {
        for index in seeds.collections.indices { seeds.collections[index].access.isPrivate = true }
    }
    for report in try seeds.build(at: path, previous: previous, environment: arguments.environment) {
        try output("\(report)")
    }
    try output("Built \(arguments.required(.output))")
}

/// Here the problems are the result, and so go to standard output.
func check(_ arguments: Arguments) throws {
    let operand = try Operand(arguments)
    do {
        let reports: [SeedReport] = try operand.withCollections(arguments) { collections in
            var checked: Set<ObjectIdentifier> = []
            for records in collections {
                if operand.isStored {
                    if checked.insert(ObjectIdentifier(records.transaction)).inserted {
                        try Integrity.checkPages(in: records.transaction)
                    }
                    try Integrity.checkRecords(records)
                }
                try output("\(records.level.name): \(counted(records.totals.records, "record")), no problems")
            }
        }
        for origin in reports.compactMap(\.origin) { log(origin) }
    } catch let problems as SeedProblems {
        try output("\(problems)")
        throw Failure("found \(counted(problems.lines.count, "problem")).")
    }
}

func initialize(_ arguments: Arguments) throws {
    guard arguments.operand != nil else {
        try refuseToOverwrite("Seeds")
        try publish("Seeds") { folder in
            for (name, text) in embeddedFiles {
                let file: URL = URL(filePath: folder).appending(path: name)
                try FileManager.default.createDirectory(
                    at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
                try Data(text.utf8).write(to: file)
            }
        }
        return try output("Copied the bundled seeds to Seeds. Serve them with: seedbed serve Seeds")
    }
    let operand = try Operand(arguments)
    let path: String = try operand.seedFolder().path(of: Manifest.fileName)
    try refuseToOverwrite(path)
    let stored: [StoredCollection] = try DataFolder.catalogs(
        ofSource: operand.seedFolder().location, environment: arguments.environment
    )
    .flatMap(\.collections)
    let seeds: Seeds = try operand.seeds(arguments, continuing: EarlierReadings(in: stored))
    let manifest: JSON = try seeds.proposedManifest(beside: stored, environment: arguments.environment)
    try publish(ByteSlice((manifest.indented() + "\n").utf8), at: path)
    try output("Wrote \(path)")
}

func openAPI(_ arguments: Arguments) throws {
    try Operand(arguments).withCollections(arguments) { collections in
        let document: String = OpenAPI.document(
            for: collections.map { ($0, $0.stored?.access ?? Access()) }, under: try arguments.basePath)
        try output(String(document.dropLast()))
    }
}
