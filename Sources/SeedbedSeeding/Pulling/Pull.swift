import Foundation
import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import SeedbedStore

/// Clients' edits, creations and deletions, ready to be written back into the seed files.
package struct Pull {
    /// One file, as it was read and as it is to be. The original is nil if there is no such file yet.
    private struct FileChange {
        let original: Bytes?
        var edited: Bytes
    }

    package private(set) var reports: [SeedReport] = []
    package private(set) var notes: [String] = []
    private var plans: [(seed: Seed, plan: PullPlan)] = []
    /// By their paths.
    private var files: [String: FileChange] = [:]

    package var paths: [String] { files.keys.sorted() }

    /// Works out the files' new texts and checks them. It writes nothing.
    package init(into seeds: Seeds, in folder: SeedFolder, from transaction: Transaction) throws {
        guard seeds.problems.isEmpty else { throw SeedProblems(seeds.problems) }
        for given in seeds.collections {
            guard let stored = transaction.catalog[given.name], let records = try transaction.records(of: given.name)
            else { continue }
            guard try stored.has(given.schema(keepingIDsOf: stored.schema)) else {
                throw Failure(
                    "the schema of \(given.name) is not the one that the store has. "
                        + "Upgrade the store first, or pull into the seeds as they were.")
            }
            var seed: Seed = try given.withFile(in: folder, for: records).continuing(stored)
            seed.schema = stored.schema
            guard !seed.files.isEmpty else {
                notes.append("\(seed.name) is generated, so there is no file to write its edits into.")
                continue
            }
            let plan = try PullPlan(
                seed, from: records, report: SeedReport(seed.name, isWhole: seeds.reportsEverything))
            do { try add(plan, for: seed) } catch let refusal as CannotPull {
                notes.append(
                    "The edits to \(seed.name) are not written, since \(refusal.reason). "
                        + "To get them, run seedbed export on the data folder or the database, not on the seeds.")
            }
        }
        for (seed, plan) in plans { try check(seed, has: plan.recordCount, environment: transaction.environment) }
    }

    /// To be done before the files are written. False if the store has changed so that the pull must be made again.
    package func noteWrittenRecords(in transaction: Transaction) throws -> Bool {
        try plans.allSatisfy { seed, plan in
            try transaction.records(of: seed.name).map(plan.noteWrittenRecords) ?? false
        }
    }

    /// Each file is replaced whole or not at all. False if one has changed since it was read, which is then left as it
    /// is.
    package func writeFiles() throws -> Bool {
        try files.sorted { $0.key < $1.key }.allSatisfy {
            try replaceFile(at: $0, holding: $1.original, with: $1.edited)
        }
    }

    /// Makes a collection's changes in the texts of all its files, or in none.
    private mutating func add(_ plan: PullPlan, for seed: Seed) throws {
        guard !plan.edit.isEmpty else { return reports.append(plan.report) }
        // The plan knows records by their places in the list as it was read.
        if let other = plans.first(where: { $0.seed.sharesList(with: seed) }) {
            throw CannotPull("those to \(other.seed.name) go into the same list")
        }
        var changes: [String: FileChange] = [:]
        var start = 0
        for (index, part) in seed.files.enumerated() {
            let isLast: Bool = index == seed.files.count - 1
            var end: Int = isLast ? .max : start
            if !isLast { try part.scan { _, _ in end += 1 } }
            let edit: ListEdit = plan.edit.part(start..<end, isLast: isLast)
            start = end
            guard !edit.isEmpty else { continue }
            let file: SeedFile = part.file
            let edited: Bytes = try Self.part(part, after: files).content(after: edit)
            let original: Bytes? = try files[file.path].map(\.original) ?? (file.stamp.isEmpty ? nil : file.content())
            changes[file.path] = FileChange(original: original, edited: edited)
        }
        try checkColumnTypes(of: seed, after: changes)
        files.merge(changes.filter { $1.edited != $1.original }) { _, later in later }
        reports.append(plan.report)
        plans.append((seed, plan))
    }

    /// What is written into one CSV file can change a column's type in all of a collection's files.
    private func checkColumnTypes(of seed: Seed, after changes: [String: FileChange]) throws {
        guard seed.files.count > 1, changes.keys.contains(where: { SeedFormat(fileName: $0) == .csv }) else { return }
        let parts: [any FileSource] = try seed.files.filter { $0 is CSVSource }.map {
            try Self.part($0, after: changes)
        }
        func hash(_ parts: [any FileSource]) throws -> Int {
            var hasher = Hasher()
            try JoinedSource(parts: parts).scan { record, _ in hasher.combine(record) }
            return hasher.finalize()
        }
        guard try hash(parts) != hash(parts.sharingColumnTypes) else { return }
        throw CannotPull("a column would have values of several types, unless the manifest declares them")
    }

    /// Its records in the file's text as that is to be.
    private static func part(_ part: any FileSource, after changes: [String: FileChange]) throws -> any FileSource {
        try changes[part.file.path].map { try part.replacing(content: $0.edited) } ?? part
    }

    private func check(_ seed: Seed, has expectedCount: Int, environment: Environment) throws {
        let place: String = seed.source?.whereabouts ?? seed.name
        var count = 0
        do {
            let edited = JoinedSource(parts: try seed.files.map { try Self.part($0, after: files) })
            var pass = SeedPass(seed.with(edited), level: seed.schema.root, environment: environment)
            try pass.run("Checking") { _, _ in count += 1 }
            try pass.finish()
        } catch let problems as SeedProblems {
            throw Failure("\(place) would have problems with the edits in it, so nothing was written:\n\(problems)")
        }
        guard count != expectedCount else { return }
        let remedy: String =
            seed.source?.reading.model.map(JSONSource.remedy(forModel:)) ?? "Put them in one array of objects."
        throw Failure(
            "with the edits in it, \(place) would give \(seed.name) \(counted(count, "record")) and not "
                + "\(expectedCount), so nothing was written. \(remedy)")
    }
}

extension Seed {
    fileprivate func sharesList(with other: Seed) -> Bool {
        files.contains { own in
            other.files.contains {
                $0.file.path == own.file.path && $0.reading.path == own.reading.path
                    && $0.reading.model == own.reading.model
            }
        }
    }

    /// A collection that has no seed file gets an empty one under the usual name.
    fileprivate func withFile(in folder: SeedFolder, for records: RecordScope) throws -> Seed {
        guard source == nil else { return self }
        guard records.stored?.seedDigest == nil else {
            throw Failure("\(name) has no seed file any more. Put it back.")
        }
        let file = SeedFile(path: folder.path(of: "\(name).json"), content: Bytes("[]\n".utf8))
        return with(
            JSONSource(file: file, fileDigest: "", list: RecordList(layout: .array), idKey: records.level.idKey))
    }
}
