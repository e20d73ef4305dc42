import Dispatch
import SeedbedBase

/// Inserts rows on a thread of its own while the caller prepares more. The caller leaves the database alone from the
/// first `add` until `finish` or `waitForSentBatches` has returned.
package final class BulkInsert {
    package struct Target: Sendable {
        fileprivate let index: Int
    }

    private struct Pending {
        let table: SQL
        let columns: [SQL]
        var rows = RowBatch()
    }

    nonisolated(unsafe) private let database: any Database
    private let queue = DispatchQueue(label: "seedbed.bulk")
    /// Bounds the batches that wait, and with them memory.
    private let room = DispatchSemaphore(value: 16)
    private let failure = Locked<(any Error)?>(nil)
    private var pending: [Pending] = []

    package init(_ database: any Database) { self.database = database }

    package func target(_ table: SQL, columns: [SQL]) -> Target {
        pending.append(Pending(table: table, columns: columns))
        return Target(index: pending.count - 1)
    }

    /// `fill` appends one value for each column.
    package func add(to target: Target, _ fill: (inout RowBatch) throws -> Void) throws {
        try fill(&pending[target.index].rows)
        if pending[target.index].rows.isFull { try send(target.index) }
    }

    package func finish() throws {
        for index in pending.indices { try send(index) }
        waitForSentBatches()
        if let error = failure.current { throw error }
    }

    package func waitForSentBatches() { queue.sync {} }

    private func send(_ index: Int) throws {
        if let error = failure.current { throw error }
        let batch = pending[index]
        pending[index].rows = batch.rows.emptied
        nonisolated(unsafe) let database = database
        room.wait()
        queue.async { [room, failure] in
            defer { room.signal() }
            guard failure.current == nil else { return }
            do {
                try database.insert(batch.rows, into: batch.table, columns: batch.columns)
            } catch {
                failure.withLock { $0 = error }
            }
        }
        // Sixteen batches that each hold a very large row would take too much memory.
        if batch.rows.bytes.count > 1 << 20 { queue.sync {} }
    }
}
