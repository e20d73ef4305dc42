import SeedbedBase

/// One collection's columns, as the threads that answer queries and the one that builds them share them.
final class CollectionColumns: Sendable {
    /// What queries have missed.
    struct Demand {
        /// Whether one found no columns, or found them far behind.
        var isWaiting = false
        var sources: [ColumnSource] = []
    }

    private struct State {
        var latest: ColumnSnapshot?
        /// That of the file which was last found to be of no use, so that it is not tried again.
        var rejected: FileStatus?
    }

    /// Fewer rows are as quick to read.
    static let leastRecords = 1000
    let path: String
    private let demand = Locked(Demand())
    private let state = Locked(State())

    init(path: String) { self.path = path }

    var isWaitedFor: Bool { demand.withLock(\.isWaiting) }

    /// What queries have missed since it was last called.
    func takeDemand() -> Demand {
        demand.withLock { demand in
            defer { demand = Demand() }
            return demand
        }
    }

    /// Takes note of what a query that needs these fields misses in a snapshot, so that it will be built.
    func noteUse(of snapshot: ColumnSnapshot?, for sources: [ColumnSource]) {
        let missing: [ColumnSource] = ColumnChoice.worthAdding(sources, to: snapshot?.file.description)
        guard !missing.isEmpty || snapshot?.isFarBehind != false else { return }
        demand.withLock { demand in
            demand.isWaiting = true
            for source in missing
            where demand.sources.count < ColumnChoice.demandLimit && !demand.sources.contains(source) {
                demand.sources.append(source)
            }
        }
    }

    /// Nil if the file is missing, damaged, of other records, or too far behind them.
    func snapshot(of records: RecordScope) throws -> ColumnSnapshot? {
        let status = FileStatus(path: path)
        let known: State = state.current
        guard status.size > 0, status != known.rejected else { return nil }
        let version: Int = try records.totals.version
        do {
            var snapshot: ColumnSnapshot = try start(from: known.latest, status: status, for: records)
            // This read may be older than the file, or of a store that has been replaced, and says nothing against it.
            let description: ColumnFile.Description = snapshot.file.description
            guard description.last.change <= version, description.stamp == ColumnFile.stamp(of: records) else {
                return nil
            }
            if try snapshot.advance(to: records) {
                try snapshot.file.checkUnchanged()
                state.withLock { state in
                    if let latest = state.latest, latest.file === snapshot.file, latest.moment.change >= version {
                        return
                    }
                    state.latest = snapshot
                }
                return snapshot
            }
        } catch is ColumnFile.Damaged {
            // It is rejected like any other that cannot be used.
        }
        state.withLock { $0 = State(latest: nil, rejected: status) }
        return nil
    }

    /// Lets go of the file, so that its space is freed once it has no name.
    func forget() { state.withLock { $0 = State() } }

    private func start(
        from latest: ColumnSnapshot?, status: FileStatus, for records: RecordScope
    ) throws -> ColumnSnapshot {
        guard let latest, latest.file.status == status else {
            guard let file = try? ColumnFile(at: path, of: records) else { throw ColumnFile.Damaged() }
            return try ColumnSnapshot(file)
        }
        guard !latest.file.isKnownToBeDamaged else { throw ColumnFile.Damaged() }
        return try latest.moment.change <= records.totals.version ? latest : ColumnSnapshot(latest.file)
    }
}
