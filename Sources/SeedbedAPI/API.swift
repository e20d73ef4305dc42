import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// The HTTP API over a site. Loops answer what needs no database, and pass the rest to work queues.
package final class API: Sendable {
    package struct Settings: Sendable {
        package var workers = 1
        package var allowsReset = false
        /// Whether people's copies are read-only too.
        package var isFrozen = false
        /// Where large answers and snapshots wait for their clients.
        package var spoolFolder = "/tmp"

        /// Whether the writable store is on another machine.
        package var isRemote = false

        package init() {}

        /// How many threads may read a store at once.
        package var readers: Int { ReadQueues(workers: workers, isRemote: false).threads + 2 + (isRemote ? 8 : 0) }
    }

    package let metrics = Metrics()
    let host: StoreHost
    let authorizer: Authorizer
    let settings: Settings
    let cache: Cache
    let spools: Spools
    let snapshots: Snapshots
    let isStopping = Locked(false)
    let writeCounts = Locked((writes: 0, commits: 0))
    let checkpointer = Checkpointer()

    let localReads: ReadQueues
    /// A shared store has queues of its own, so that waiting for it holds up no other.
    let remoteReads: ReadQueues?
    let writes = WorkQueue("writes", threads: 1, batchSize: 512, capacity: 10_000)
    let reseedings = WorkQueue("seeds", threads: 1, capacity: 64)

    package init(host: StoreHost, authorizer: Authorizer, settings: Settings) {
        self.host = host
        self.authorizer = authorizer
        self.settings = settings
        spools = Spools(folder: settings.spoolFolder)
        cache = Cache(diskLimit: min(2 << 30, spools.quota / 4))
        snapshots = Snapshots(spools: spools)
        localReads = ReadQueues(workers: settings.workers, isRemote: false)
        remoteReads = host.isRemote ? ReadQueues(workers: settings.workers, isRemote: true) : nil
        for queues in [localReads, remoteReads].compactMap(\.self) { start(queues) }
        host.follow { self.cache.invalidateAll() }
        writes.start { self.write($0) }
        reseedings.start { $0.map { ($0.reply, self.reseed(for: $0.request)) } }
        // The last process may have ended between an erasure and its checkpoint.
        if let store = host.served.writable { checkpointer.emptyLog(of: store) }
    }

    /// How much disk space clients may hold in answers that they have not read.
    package var diskForUnreadAnswers: Int { spools.quota / 2 }

    package func makeResponder() -> any Responder { RequestDispatcher(api: self) }

    /// Makes readiness fail, so that load balancers stop sending requests.
    package func beginStopping() { isStopping.withLock { $0 = true } }

    /// Runs something that may change any collection, and then forgets the answers from before it.
    package func changingStores<Result>(_ change: (StoreHost) throws -> Result) rethrows -> Result {
        defer { cache.invalidateAll() }
        return try change(host)
    }

    /// Finds a request's route and checks that its caller may use it so.
    func admit(_ request: Request) throws -> (route: Route, caller: Caller) {
        let (segments, served) = (try request.segments(), host.served)
        guard let route = Route(segments, in: served) else {
            if segments.prefix(2).map(\.text) == ["v1", "me"] { _ = try authorizer.admit(request, as: .person) }
            throw Route.notFound(
                segments, visible: served.visible(to: (try? authorizer.admit(request, as: .known)) ?? .nobody))
        }
        let isAllowed: Bool =
            request.method.isRead && route.address != nil
            || route.methods(isFrozen: settings.isFrozen).contains(request.method)
        // Whoever may read a route may hear which methods it takes.
        let caller: Caller = try authorizer.admit(
            request, as: route.role(toWrite: isAllowed && !request.method.isRead && request.method != .options))
        guard !isAllowed else { return (route, caller) }
        let isReadOnly: Bool =
            if case .records = route {
                !route.methods(isFrozen: settings.isFrozen).contains { !$0.isRead && $0 != .options }
            } else { false }
        throw Problem(
            405, "method_not_allowed",
            isReadOnly ? "This collection is read-only." : "Use one of the methods in Allow.",
            headers: route.allow(isFrozen: settings.isFrozen))
    }

    private func start(_ queues: ReadQueues) {
        for stage in ReadQueues.Stage.allCases {
            queues[stage]?.start { [self] batch in
                func read() -> [(Reply, Response)] { ReadBatch(api: self, queues: queues, stage: stage).answer(batch) }
                return stage == .quick || stage == .modest ? read() : checkpointer.asLongRead(read)
            }
        }
        queues.snapshots.start { [self] batch in checkpointer.asLongRead { snapshots.answer(batch.takeRest()) } }
    }

    private func reseed(for request: Request) -> Response {
        do {
            let parameters: [String: Bytes] = try request.parameters(among: ["dry-run", "reset", "dataset"])
            func flag(_ name: String) throws -> Bool {
                guard let flag = Bool(parameters[name]?.text ?? "false") else {
                    throw Refusal(.badQuery, "\(name) takes true or false.")
                }
                return flag
            }
            guard (try? JSON(parsing: request.body.isEmpty ? Bytes("{}".utf8) : request.body)) == [:] else {
                throw Refusal(.badQuery, "This takes no body. Put dry-run, reset and dataset in the query.")
            }
            var reseeding = StoreHost.Reseeding()
            (reseeding.isDryRun, reseeding.isReset) = (try flag("dry-run"), try flag("reset"))
            reseeding.dataset = parameters["dataset"]?.text
            guard !reseeding.isReset || settings.allowsReset && !host.isRemote else {
                let remedy: String =
                    host.isRemote
                    ? "A store in PostgreSQL is reset only with seedbed seed --reset --yes."
                    : "Start the server with --allow-reset or --ephemeral to reset over HTTP."
                throw Problem(403, "reset_not_allowed", remedy)
            }
            let outcome = try changingStores { try $0.reseed(reseeding) }
            let body: JSON = [
                "dryRun": JSON(reseeding.isDryRun), "reset": JSON(reseeding.isReset),
                "collections": JSON(elements: outcome.plans.map(\.json)),
                "notes": JSON(elements: outcome.notes.map { JSON($0) }), "backup": outcome.backup.map { JSON($0) },
            ]
            return Response(200, json: body, headers: ["Cache-Control": "private, no-store"])
        } catch let failure as Failure where !failure.isOutOfSpace {
            return Response(SeedProblems([failure.description]))
        } catch {
            return Response(error)
        }
    }
}

extension ServedCollections {
    func visible(to caller: Caller) -> [Entry] { entries.filter { !$0.access.isPrivate || caller.mayReadPrivate } }
}
