import Dispatch
import SeedbedBase

/// Tells the metrics and the log how far a `ColumnBuild` has got. An update, which is routine, is not logged.
struct ColumnProgress {
    /// In seconds.
    private static let timeBetweenLines: Double = 5

    private let name: String
    private let total: Int
    private let isUpdate: Bool
    private let folder: ColumnFolder
    private let log: (String) -> Void
    private let start: DispatchTime = .now()
    private var lastLine: DispatchTime = .now()
    private var done = 0

    /// One that `isRetry`, or will be over in a moment, says nothing at its start.
    init(name: String, build: ColumnBuild, folder: ColumnFolder, isRetry: Bool, log: @escaping (String) -> Void) {
        self.name = name
        self.folder = folder
        self.log = log
        total = build.recordCount
        isUpdate = build.replacesGoodFile
        folder.counts.withLock { counts in
            counts.pendingCollections = max(1, counts.pendingCollections)
            counts.pendingRecords = build.recordCount
        }
        if !isUpdate, !isRetry, total > 50_000 { log("\(name): building columns for \(total) records") }
    }

    mutating func advance(by records: Int) {
        done = min(total, done + records)
        folder.counts.withLock { $0.pendingRecords = total - done }
        guard !isUpdate, lastLine.secondsAgo > Self.timeBetweenLines else { return }
        lastLine = .now()
        log("\(name): building columns, \(done * 100 / max(1, total))%")
    }

    /// `size` is the file's.
    func finish(size: Int) {
        folder.counts.withLock { $0.builds += 1 }
        guard !isUpdate else { return }
        log(
            "\(name): columns built for \(total) records in \(Int(start.secondsAgo * 1000)) ms, \((size >> 20) + 1) MiB"
        )
    }
}
