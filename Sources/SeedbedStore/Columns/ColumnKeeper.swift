import Dispatch
import Foundation
import SeedbedBase

/// Keeps the files of a `ColumnFolder` up with their collections, on a thread of its own.
package final class ColumnKeeper {
    package typealias Served = @Sendable () -> [(name: String, store: Store)]

    /// What it remembers of a collection from one round to the next.
    private struct Notes {
        /// The latest change in the round before.
        var version: Int?
        var lastCheck: DispatchTime = .now()
        /// The columns were good for this change, in a file with this status.
        var checked: (version: Int, revision: Int, file: FileStatus)?
        /// Since when there have been changes that the file lacks.
        var behindSince: DispatchTime?
        var nextBuild: DispatchTime = .now()
        var lastFailure: String?
    }

    // In seconds.
    private static let round: Double = 0.25
    /// While writes go on and no query waits, the columns are looked at this seldom.
    private static let longestUnchecked: Double = 30
    /// Even one change is taken in after this long, so that what was deleted leaves the disk.
    private static let longestBehind: Double = 3600

    private let folder: ColumnFolder
    private let served: Served
    private let threads: ThreadGroup
    private let log: @Sendable (String) -> Void
    private var notes: [String: Notes] = [:]
    /// The collections that are large enough for columns, as of a store's latest change.
    private var large: [ObjectIdentifier: (change: Int, revision: Int, names: Set<String>)] = [:]

    private init(folder: ColumnFolder, served: @escaping Served, threads: ThreadGroup, environment: Environment) {
        self.folder = folder
        self.served = served
        self.threads = threads
        log = environment.log
    }

    /// It waits one round first, which leaves the start to the first requests.
    package static func start(
        for folder: ColumnFolder, in threads: ThreadGroup, environment: Environment, served: @escaping Served
    ) {
        threads.start("columns") {
            let keeper = ColumnKeeper(folder: folder, served: served, threads: threads, environment: environment)
            // A store that cannot be read is reported by the requests that meet it.
            while threads.sleep(round) { try? keeper.makeRound() }
        }
    }

    private func makeRound() throws {
        let collections: [(name: String, store: Store)] = try largeCollections()
        var pending: Int = collections.count
        for (name, store) in collections where try keep(name, in: store) { pending -= 1 }
        let names = Set(collections.map(\.name))
        notes = notes.filter { names.contains($0.key) }
        let isDiskFull: Bool = freeSpace(in: folder.path) < ColumnBuild.diskReserve / 2
        folder.keepOnly(isDiskFull ? [] : Array(names))
        folder.counts.withLock { $0.pendingCollections = pending }
    }

    private func largeCollections() throws -> [(name: String, store: Store)] {
        let all: [(name: String, store: Store)] = served()
        let stores = Dictionary(all.map { (ObjectIdentifier($0.store), $0.store) }) { first, _ in first }
        large = large.filter { stores[$0.key] != nil }
        for (id, store) in stores {
            try store.read { transaction in
                let (change, revision) = (transaction.clock.latest, transaction.catalog.revision)
                guard large[id]?.change != change || large[id]?.revision != revision else { return }
                let names: [String] = try transaction.catalog.collections.map(\.name).filter {
                    try transaction.records(of: $0)?.totals.records ?? 0 >= CollectionColumns.leastRecords
                }
                large[id] = (change, revision, Set(names))
            }
        }
        return all.filter { large[ObjectIdentifier($0.store)]?.names.contains($0.name) == true }
    }

    /// Builds a collection's columns if that is due, and says whether they are then good.
    private func keep(_ name: String, in store: Store) throws -> Bool {
        let columns: CollectionColumns = folder[name]
        var own: Notes = notes[name] ?? Notes()
        defer { notes[name] = own }
        guard .now() >= own.nextBuild else { return false }
        var isGood = false
        let due: ColumnBuild? = try store.read { transaction in
            guard let records = try transaction.records(of: name) else { return nil }
            let now = (
                version: try records.totals.version, revision: transaction.catalog.revision,
                file: FileStatus(path: columns.path)
            )
            let isQuiet: Bool = own.version ?? now.version == now.version
            own.version = now.version
            let demand = columns.demand.withLock { demand in
                defer { demand = CollectionColumns.Demand() }
                return demand
            }
            let isOverdue: Bool = own.behindSince.map { .now() > $0 + Self.longestBehind } == true
            isGood = own.checked.map { $0 == now } == true && !demand.isWaiting && !isOverdue
            guard !isGood, isQuiet || demand.isWaiting || .now() > own.lastCheck + Self.longestUnchecked else {
                return nil
            }

            own.lastCheck = .now()
            let snapshot: ColumnSnapshot? = try columns.snapshot(of: records)
            own.behindSince = snapshot?.changeCount ?? 0 > 0 ? own.behindSince ?? .now() : nil
            if let snapshot, !isOverdue, demand.fields.allSatisfy(snapshot.file.description.fields.contains),
                try snapshot.changeCount < CollectionColumns.changeLimit(records: records.totals.records)
            {
                own.checked = now
                isGood = true
                return nil
            }
            return try ColumnBuild(of: records, in: store, from: snapshot, demanded: demand.fields)
        }
        if let due { carryOut(due, of: name, notes: &own) }
        return isGood
    }

    private func carryOut(_ due: ColumnBuild, of name: String, notes: inout Notes) {
        var build: ColumnBuild = due
        let columns: CollectionColumns = folder[name]
        let start: DispatchTime = .now()
        var progress = ColumnProgress(
            name: name, build: build, folder: folder, isRetry: notes.lastFailure != nil, log: log)
        var othersBefore: Double = processorTimeOfOtherThreads()
        do {
            try build.write(to: columns.path) { recordsRead in
                progress.advance(by: recordsRead)
                // Unless a query is waiting for it, the build takes a small share of a busy server.
                let othersTime: Double = processorTimeOfOtherThreads() - othersBefore
                let goesOn: Bool = threads.sleep(folder.hasDemand ? 0 : min(1, max(0, othersTime - 0.005) * 10))
                othersBefore = processorTimeOfOtherThreads()
                return goesOn
            }
            columns.forget()
            progress.finish(size: FileStatus(path: columns.path).size)
            notes.lastFailure = nil
            notes.behindSince = nil
            // Under steady writes, updates take a fifth of the time at most.
            notes.nextBuild = .now() + (build.isUpdate ? 4 * start.secondsAgo : 0)
        } catch is ColumnBuild.Abandoned, is ColumnFile.Damaged {
            // The next round starts again.
        } catch {
            let failure = "\(name): its columns cannot be built, so queries read every record: \(error)"
            if notes.lastFailure == nil { log(failure) }
            notes.lastFailure = failure
            notes.nextBuild = .now() + max(2, 10 * start.secondsAgo)
        }
        folder.counts.withLock { $0.pendingRecords = 0 }
    }
}
