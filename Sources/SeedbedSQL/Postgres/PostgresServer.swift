#if Postgres
import Foundation
import SeedbedBase

/// Where a PostgreSQL database is, and whether it answers.
final class PostgresServer: DatabaseServer {
    /// How long a server may take over a connection or a heartbeat before it counts as away.
    static let timeout = 3

    /// For how many seconds a replica may be silent in a transaction, and so hold up the others' writes.
    static let longestSilence = 15

    /// PostgreSQL's own timeout runs only between statements, and a replica can also freeze in the middle of one.
    private static let endSilentWriter: SQL = """
        SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'advisory' AND granted AND classid = CAST(hashtext('seedbed') AS oid) AND objsubid = 2
        AND datname = current_database() AND wait_event IN ('ClientRead', 'ClientWrite')
        AND state_change < now() - interval '\(SQL(constant: longestSilence)) seconds'
        """

    let name: String
    private let address: PostgresAddress
    private let isAway = Locked(false)
    /// Why a connection was last refused, so that each reason is logged once. Nil until `watch`.
    private let lastRefusal = Locked<String?>(nil)

    init(url: String) throws {
        address = try PostgresAddress(url: url)
        name = "the PostgreSQL database" + (address.database.map { " \($0)" } ?? "")
    }

    func connect(isWriter: Bool) throws -> any Database {
        guard !isAway.current else { throw PostgresLink.silence }
        do { return try Postgres(PostgresLink(to: address) { [isAway] _ in isAway.current }, isWriter: isWriter) } catch
        {
            lastRefusal.withLock { last in
                guard last != nil, last != "\(error)" else { return }
                last = "\(error)"
                log("Cannot connect to \(name): \(error)")
            }
            throw error
        }
    }

    /// A statement may rightly take long, as when it waits for another replica's upgrade. So it is this connection
    /// of its own that tells a slow answer from none.
    func watch() {
        lastRefusal.withLock { $0 = "" }
        Thread.detachNewThread { [self] in
            var link: PostgresLink?
            for beat in 0... {
                var failure: (any Error)?
                do {
                    if link == nil { link = try PostgresLink(to: address) { $0 > Self.timeout * 1000 } }
                    _ = try link?.exchange([.init("SELECT 1")])
                    if beat % 8 == 7 { _ = try? link?.exchange([.init(Self.endSilentWriter)]) }
                } catch {
                    let isStale: Bool = link?.hasGivenUp == false
                    link = nil
                    if isStale { continue }
                    failure = error
                }
                if isAway.current != (failure != nil) {
                    isAway.withLock { $0 = failure != nil }
                    log(failure.map { "Lost \(name): \($0)" } ?? "Reached \(name) again.")
                }
                usleep(250_000)
            }
        }
    }
}
#endif
