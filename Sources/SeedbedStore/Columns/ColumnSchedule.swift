import Dispatch
import SeedbedBase

/// Decides when one collection's columns are looked at, and when they are built.
struct ColumnSchedule {
    enum Verdict {
        case good
        /// They may not be good, and nothing is to be done yet.
        case unknown
        case due(ColumnBuild)
    }

    /// All that can make good columns bad.
    private struct Situation: Equatable {
        let change: Int
        let catalogRevision: Int
        let file: FileStatus
    }

    // In seconds.
    /// While writes go on and no query waits, the columns are looked at this seldom.
    private static let longestUnchecked: Double = 30
    /// Even one change is taken in after this long, so that what was deleted leaves the disk.
    private static let longestBehind: Double = 3600

    private(set) var hasFailed = false
    private var hasBuilt = false
    private var changeInLastRound: Int?
    private var lastCheck: DispatchTime = .now()
    private var lastFoundGood: Situation?
    /// Since when there have been changes that the file lacks.
    private var behindSince: DispatchTime?
    private var endOfPause: DispatchTime = .now()

    /// To be called in each round.
    mutating func judge(_ columns: CollectionColumns, of records: RecordScope, in store: Store) throws -> Verdict {
        guard .now() >= endOfPause else { return .unknown }
        let situation = Situation(
            change: try records.totals.version, catalogRevision: records.transaction.catalog.revision,
            file: FileStatus(path: columns.path))
        let isBeingWritten: Bool = changeInLastRound != nil && changeInLastRound != situation.change
        changeInLastRound = situation.change
        let demand: CollectionColumns.Demand = columns.takeDemand()
        let isOverdue: Bool = behindSince.map { $0.secondsAgo > Self.longestBehind } == true
        if !demand.isWaiting {
            if situation == lastFoundGood, !isOverdue { return .good }
            if isBeingWritten, lastCheck.secondsAgo < Self.longestUnchecked { return .unknown }
        }

        lastCheck = .now()
        let snapshot: ColumnSnapshot? = try columns.snapshot(of: records)
        guard let snapshot, !snapshot.isFarBehind, !isOverdue,
            demand.sources.allSatisfy(snapshot.file.description.sources.contains)
        else { return .due(try ColumnBuild(of: records, in: store, from: snapshot, demanded: demand.sources)) }
        if snapshot.changeCount > 0, behindSince == nil { behindSince = .now() }
        lastFoundGood = situation
        return .good
    }

    /// The pause keeps writes and queries from making it build all the time. Where there was no file to use, it comes
    /// only if the build before gave none either, since queries are slow meanwhile.
    mutating func noteBuild(_ build: ColumnBuild, took seconds: Double) {
        hasFailed = false
        behindSince = nil
        let wasInVain: Bool = lastFoundGood == nil && hasBuilt
        endOfPause = .now() + seconds * (build.replacesGoodFile ? 4 : wasInVain ? 1 : 0)
        hasBuilt = true
        lastFoundGood = nil
    }

    mutating func noteFailure(after seconds: Double) {
        hasFailed = true
        endOfPause = .now() + max(2, seconds * 10)
    }
}
