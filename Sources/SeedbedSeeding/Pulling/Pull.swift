import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Clients' edits, creations and deletions, ready to be written back into the seed files.
package struct Pull {
    /// One file, as it was read and as it is to be. The original is nil if there is no such file yet.
    private struct FileChange {
        let path: String
        let original: Bytes?
        let edited: Bytes
    }

    package private(set) var reports: [SeedReport] = []
    package private(set) var notes: [String] = []
    private var plans: [(seed: Seed, source: FileSource, plan: PullPlan)] = []
    private var files: [FileChange] = []

    package var paths: [String] { files.map(\.path) }

    /// Works out the files' new texts and checks them. It writes nothing.
    package init(into seeds: Seeds, in folder: SeedFolder, from transaction: Transaction) throws {
        guard seeds.problems.isEmpty else { throw SeedProblems(seeds.problems) }
        for seed in seeds.collections {
            guard let stored = transaction.catalog[seed.name], let records = try transaction.records(of: seed.name)
            else { continue }
            guard try stored.has(seed.schema(keepingIDsOf: stored.schema)) else {
                throw Failure(
                    "the schema of \(seed.name) is not the one that the store has. Upgrade the store first, or pull into the seeds as they were."
                )
            }
            guard let source = try seed.fileSource(in: folder, for: records) else {
                notes.append("\(seed.name) is generated, so there is no file to write its edits into.")
                continue
            }
            let report = SeedReport(seed.name, isWhole: seeds.reportsEverything)
            let plan = try PullPlan(seed, in: source, from: records, report: report)
            reports.append(plan.report)
            if !plan.edit.isEmpty {
                plans.append((Seed(schema: stored.schema, access: seed.access, source: source), source, plan))
            }
        }
        var seen: Set<String> = []
        for file in plans.map(\.source.file) where seen.insert(file.path).inserted {
            files.append(try change(to: file, environment: transaction.environment))
        }
    }

    /// To be done before the files are written. False if the store has changed so that the pull must be made again.
    package func noteWrittenRecords(in transaction: Transaction) throws -> Bool {
        try plans.allSatisfy { seed, _, plan in
            try transaction.records(of: seed.name).map(plan.noteWrittenRecords) ?? false
        }
    }

    /// Each file is replaced whole or not at all. False if one has changed since it was read, which is then left as it is.
    package func writeFiles() throws -> Bool {
        try files.allSatisfy { try replaceFile(at: $0.path, holding: $0.original, with: $0.edited) }
    }

    private func change(to file: SeedFile, environment: Environment) throws -> FileChange {
        let parts = plans.filter { $0.source.file.path == file.path }
        let original: Bytes = try file.content()
        var editor = TextEditor(original)
        for part in parts { try part.source.apply(part.plan.edit, with: &editor) }
        var edited: Bytes = try editor.finish()
        if ["jsonl", "ndjson"].contains(file.path.fileExtension), case .array = parts[0].source.summary.layout,
            parts[0].plan.recordCount == parts[0].plan.edit.added.count
        {
            edited = parts[0].plan.edit.added.flatMap { $0.bytes + "\n".utf8 }
        }
        // A file of records in a row cannot be empty, and holds [] until it has some again.
        if try SourceText(edited).isBlank {
            edited += "[]\n".utf8
        }

        for (seed, source, plan) in parts {
            var count = 0
            do {
                var pass = SeedPass(
                    seed.with(try source.reading(edited)), level: seed.schema.root, environment: environment)
                try pass.run("Checking") { _, _ in count += 1 }
                try pass.finish()
            } catch let problems as SeedProblems {
                throw Failure(
                    "\(file.path) would have problems with the edits in it, so nothing was written:\n\(problems)")
            }
            guard count == plan.recordCount else {
                let remedy: String =
                    source.model.map { "Each must have \(JSON($0)) as its \"model\", and \"fields\"." }
                    ?? "Put them in one array."
                throw Failure(
                    "with the edits in it, \(file.path) would give \(seed.name) \(counted(count, "record")) and not "
                        + "\(plan.recordCount), so nothing was written. \(remedy)")
            }
        }
        return FileChange(path: file.path, original: file.stamp.isEmpty ? nil : original, edited: edited)
    }
}

extension Seed {
    /// For a collection that has no seed file, an empty one under the usual name. Nil if its seeds are not in a file.
    fileprivate func fileSource(in folder: SeedFolder, for records: RecordScope) throws -> FileSource? {
        guard source == nil else { return source as? FileSource }
        guard records.stored?.seedDigest == nil else {
            throw Failure("\(name) has no seed file any more. Put it back.")
        }
        let file = SeedFile(path: folder.path(of: "\(name).json"), content: Bytes("[]\n".utf8))
        return FileSource(file: file, summary: try FileSummary(of: file), member: nil, idKey: records.level.idKey)
    }
}
