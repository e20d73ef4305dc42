import SeedbedBase

/// One collection's columns, as the threads that answer queries and the one that builds them share them.
final class CollectionColumns: Sendable {
    /// What queries have missed.
    struct Demand {
        /// Whether one found no columns, or found them far behind.
        var isWaiting = false
        var fields: [FieldValues] = []
    }

    private struct State {
        var latest: ColumnSnapshot?
        /// That of the file which was last found to be of no use, so that it is not tried again.
        var rejected: FileStatus?
    }

    /// Fewer rows are as quick to read.
    static let leastRecords = 1000
    /// How many columns can be added for queries, to those that every collection gets.
    static let demandLimit = 16

    let path: String
    let demand = Locked(Demand())
    private let state = Locked(State())

    init(path: String) { self.path = path }

    /// From this many changes on, it pays to write the file anew.
    static func changeLimit(records: Int) -> Int { max(200, records / 500) }

    /// For a query. What it misses is noted, and will be built.
    func snapshot(of records: RecordScope, with fields: [FieldValues]) throws -> ColumnSnapshot? {
        let snapshot: ColumnSnapshot? = try snapshot(of: records)
        let missing: [FieldValues] = fields.filter { snapshot?.file.description.fields.contains($0) != true }
        let limit: Int = Self.changeLimit(records: try records.totals.records)
        guard !missing.isEmpty || snapshot?.changeCount ?? limit >= limit else { return snapshot }
        demand.withLock { demand in
            demand.isWaiting = true
            for field in missing where demand.fields.count < Self.demandLimit && !demand.fields.contains(field) {
                demand.fields.append(field)
            }
        }
        return snapshot
    }

    /// Nil if the file is missing, damaged, of other records, or too far behind them.
    func snapshot(of records: RecordScope) throws -> ColumnSnapshot? {
        let status = FileStatus(path: path)
        let known: State = state.current
        guard status.size > 0, status != known.rejected else { return nil }
        let version: Int = try records.totals.version
        do {
            var snapshot: ColumnSnapshot = try start(from: known.latest, status: status, for: records)
            // This read may have begun before the file was written, and then says nothing against it.
            guard snapshot.file.description.last.change <= version else { return nil }
            if snapshot.file.description.stamp == ColumnFile.stamp(of: records), try snapshot.advance(to: records) {
                try snapshot.file.checkUnchanged()
                state.withLock { state in
                    let isNewer: Bool =
                        state.latest?.file !== snapshot.file || state.latest?.moment.change ?? 0 < version
                    if isNewer { state.latest = snapshot }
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
