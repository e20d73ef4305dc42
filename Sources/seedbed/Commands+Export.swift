import Foundation
import SeedbedBase
import SeedbedFormats
import SeedbedJSON
import SeedbedSQL
import SeedbedStore

private enum ExportFormat: String, CaseIterable { case json, csv, sqlite, coredata }

func export(_ arguments: Arguments) throws {
    let formatName: String = try arguments.required(.format)
    let format = ExportFormat(rawValue: formatName)
    if format == .coredata { return try fillTemplate(arguments) }
    guard !arguments.isTyped(.template), !arguments.isTyped(.dryRun) else {
        throw UsageError("--template and --dry-run go with --format coredata.")
    }
    let name: String = try arguments.required(.output)
    guard name.fileExtension != "tsv" else { throw UsageError("export writes CSV with commas. End the name in .csv.") }
    let isText: Bool = format == .json || format == .csv
    let destination = try Destination(arguments, isText: isText)
    let isFolder: Bool = isText && name.fileExtension != formatName && !destination.isStandardOutput
    let path: String
    let write: ([RecordScope], String) throws -> Void
    switch format {
    case .json, .csv:
        path = try destination.path { name in
            // An empty folder is fine to fill, and renaming onto it does that.
            if !isFolder || (try? FileManager.default.contentsOfDirectory(atPath: name).isEmpty) != true {
                try refuseToOverwrite(name)
            }
            return name.realPath ?? name
        }
        write =
            switch (format, isFolder) {
            case (.csv, true): CSVExport.write(_:toFolder:)
            case (.csv, false): writeOneCSVFile
            case (_, true): JSONExport.write(_:toFolder:)
            case (_, false): JSONExport.write(_:toFile:)
            }
    case .sqlite:
        path = try destination.path { try outputFile($0, arguments, isEarlierOutput: hasTable("seedbed_sync")) }
        write = SQLiteExport.write
    case .coredata, nil:
        let advice: String = suggestion(for: formatName, among: ExportFormat.allCases.map(\.rawValue))
        throw UsageError("\"\(formatName)\" is not a format. \(advice)")
    }
    try source(of: arguments).withCollections(arguments, published: true) { all in
        // A folder has a manifest, which keeps a private collection private.
        let collections: [RecordScope] =
            try isFolder ? all : bundled(from: all, arguments, reportingTo: destination.report)
        try publish(path, ownerOnly: !isFolder && collections.contains(where: \.isPrivate)) {
            try write(collections, $0)
        }
        for records in collections {
            try destination.report("\(records.level.name): \(counted(records.totals.records, "record"))")
        }
    }
    try destination.finish(fileAt: path)
}

private func writeOneCSVFile(_ collections: [RecordScope], to path: String) throws {
    guard collections.count == 1 else {
        throw UsageError("a CSV file holds one collection. Choose it with --only, or name a folder with -o.")
    }
    try CSVExport.write(collections[0], toFile: path)
}

private func fillTemplate(_ arguments: Arguments) throws {
    let template: String = try arguments.required(.template)
    let destination: Destination? = try arguments.isOn(.dryRun) ? nil : Destination(arguments)
    let path: String? = try destination?.path {
        try outputFile($0, arguments, isEarlierOutput: hasTable("Z_PRIMARYKEY"))
    }
    func say(_ line: String) throws { try destination?.report(line) ?? output(line) }
    let export = try CoreDataExport(template: template, scratchFolder: arguments.environment.scratchFolder)
    let operand: Operand = try source(of: arguments)
    try operand.withCollections(arguments, published: true) { all in
        let collections: [RecordScope] = try bundled(from: all, arguments, reportingTo: say)
        var overrides: [String: JSON] = [:]
        for records in collections { overrides[records.level.name] = records.stored?.coreData }
        func write(to file: String) throws -> CoreDataExport.Outcome {
            try export.write(collections, overrides: overrides, to: file)
        }
        let ownerOnly: Bool = collections.contains(where: \.isPrivate)
        let (report, filled) = if let path { try publish(path, ownerOnly: ownerOnly, write) } else { try write(to: "") }
        for line in report { try say(line) }
        // No server knows the history of a store that was made just for this.
        for (records, keepsIDs) in filled where operand.isStored {
            try say("Change token for \(records.level.name): \(ChangeFeed(records).currentToken())")
            if !keepsIDs {
                try say("  Its rows lack the server's ids, so an app cannot tell which row a change is for.")
            }
        }
    }
    guard let destination, let path else { return try output("Nothing was written.") }
    try destination.finish(fileAt: path)
}

private func source(of arguments: Arguments) throws -> Operand {
    guard arguments.operand == nil || !arguments.isTyped(.databaseURL) else {
        throw UsageError("two sources are named. Give one.")
    }
    let remote: Store? = arguments.operand == nil ? try arguments.remoteStore(mayBeNew: false) : nil
    return try remote.map(Operand.remote) ?? Operand(arguments)
}

/// The collections for a file that an app may bundle, where nothing says that one of them is private.
private func bundled(
    from collections: [RecordScope], _ arguments: Arguments, reportingTo say: (String) throws -> Void
) throws -> [RecordScope] {
    guard try !arguments.isOn(.withPrivate) else { return collections }
    for records in collections where records.isPrivate {
        try say("\(records.level.name): left out, since it is private. --with-private includes it.")
    }
    let kept: [RecordScope] = collections.filter { !$0.isPrivate }
    guard !kept.isEmpty || collections.isEmpty else {
        throw Failure("there is nothing to export but private collections. Add --with-private to include them.")
    }
    return kept
}

private func hasTable(_ name: String) -> (String) -> Bool {
    { (try? SQLite($0, .immutable).integer("SELECT count(*) FROM sqlite_schema WHERE name = \(text: name)")) == 1 }
}
