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
    private let environment: Environment
    private let isAway = Locked(false)
    /// Why a connection was last refused, so that each reason is logged once. Nil until `watch`.
    private let lastRefusal = Locked<String?>(nil)

    init(url: String, environment: Environment) throws {
        address = try PostgresAddress(url: url)
        self.environment = environment
        name = "the PostgreSQL database" + (address.database.map { " \($0)" } ?? "")
    }

    func connect(isWriter: Bool) throws -> any Database {
        guard !isAway.current else { throw PostgresLink.silence }
        do {
            let link = try PostgresLink(to: address, shouldGiveUp: { [isAway] _ in isAway.current })
            return try Postgres(link, isWriter: isWriter)
        } catch {
            lastRefusal.withLock { last in
                guard last != nil, last != "\(error)" else { return }
                last = "\(error)"
                environment.log("Cannot connect to \(name): \(error)")
            }
            throw error
        }
    }

    /// A statement may rightly take long, as when it waits for another replica's upgrade. So it takes a connection of
    /// its own to tell a slow answer from none.
    func watch(in threads: ThreadGroup) {
        lastRefusal.withLock { $0 = "" }
        var link: PostgresLink?
        var beats = 0
        threads.repeating("heartbeat", every: 0.25) { [self] in
            beats += 1
            do {
                if try beat(on: &link, endsSilentWriter: beats % 8 == 0) { noteFailure(nil) }
            } catch {
                noteFailure(error)
            }
        }
    }

    /// Throws if the server is away. False if it only closed the connection, which the next beat makes again.
    private func beat(on link: inout PostgresLink?, endsSilentWriter: Bool) throws -> Bool {
        let timeoutInMilliseconds: Int = Self.timeout * 1000
        let current: PostgresLink =
            try link.take() ?? PostgresLink(to: address, shouldGiveUp: { $0 > timeoutInMilliseconds })
        do {
            _ = try current.exchange([.init("SELECT 1")])
        } catch  where !current.hasGivenUp {
            return false
        }
        if endsSilentWriter { _ = try? current.exchange([.init(Self.endSilentWriter)]) }
        link = current
        return true
    }

    /// Nil if the server has answered.
    private func noteFailure(_ failure: (any Error)?) {
        guard isAway.current != (failure != nil) else { return }
        isAway.withLock { $0 = failure != nil }
        environment.log(failure.map { "Lost \(name): \($0)" } ?? "Reached \(name) again.")
    }
}
#endif
