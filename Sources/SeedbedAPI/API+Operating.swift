import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedJSON
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

// The handlers of the routes that operators use.
extension API {
    func health(_ request: Request) -> Response {
        Response(200, json: ["status": "ok"], headers: ["Cache-Control": "no-store"])
    }

    func reseed(_ request: Request) -> Response {
        do {
            let parameters: [String: Bytes] = try request.parameters(among: ["dry-run", "reset", "dataset"])
            guard request.body.isEmpty || (try? JSON(parsing: request.body)) == [:] else {
                throw Refusal(.badQuery, "This takes no body. Put dry-run, reset and dataset in the query.")
            }
            var reseeding = StoreHost.Reseeding()
            reseeding.isDryRun = try Request.flag("dry-run", among: parameters)
            reseeding.isReset = try Request.flag("reset", among: parameters)
            reseeding.dataset = parameters["dataset"]?.text
            guard !reseeding.isReset || allowsReset && !host.isRemote else {
                let remedy: String =
                    host.isRemote
                    ? "A store in PostgreSQL is reset only with seedbed seed --reset --yes."
                    : "Start the server with --allow-reset or --ephemeral to reset over HTTP."
                throw Problem(403, "reset_not_allowed", remedy)
            }
            let outcome = try changingStores { try $0.reseed(reseeding) }
            if !reseeding.isDryRun {
                environment.log(
                    "\(reseeding.isReset ? "Reset" : "Upgraded") over HTTP\(outcome.backup.map { ", after saving \($0)" } ?? "")."
                )
                outcome.log(to: environment)
            }
            let body: JSON = outcome.json(flags: ["dryRun": JSON(reseeding.isDryRun), "reset": JSON(reseeding.isReset)])
            return Response(200, json: body, headers: ["Cache-Control": Caching.needsToken.header])
        } catch let failure as Failure where !failure.isOutOfSpace {
            return response(for: SeedProblems([failure.description]))
        } catch {
            return response(for: error)
        }
    }

    func metrics(_ request: Request) -> Response {
        let cache = cache.counts
        let writes = writeCounts.current
        let columns: ColumnFolder.Counts = columns?.counts.current ?? ColumnFolder.Counts(pendingCollections: 0)
        let families: [(name: String, help: String, value: Int)] = [
            ("cache_hits_total", "Reads answered from the cache.", cache.hits),
            ("cache_misses_total", "Reads that the cache could not answer.", cache.misses),
            ("cache_bytes", "Bytes of answers held in memory.", cache.bytes),
            ("columns_bytes", "Bytes of columns on disk.", columns.bytes),
            (
                "columns_pending_collections", "Collections whose columns are still to be checked or built.",
                columns.pendingCollections
            ),
            ("columns_pending_records", "Records that the build in hand has yet to read.", columns.pendingRecords),
            ("columns_builds_total", "Times that a collection's columns were built or updated.", columns.builds),
            ("columns_scans_total", "Times that a query read columns.", columns.scans),
            ("waiting_polls", "Polls of the change feed that are waiting for a change.", polls.count),
            ("writes_total", "Write requests that were stored.", writes.writes),
            ("commits_total", "Transactions that stored them.", writes.commits),
        ]
        let text: String = families.reduce(serverMetrics.text) { text, family in
            let type = family.name.hasSuffix("_total") ? "counter" : "gauge"
            return text
                + Metrics.family(
                    "seedbed_\(family.name)", type: type, help: family.help, samples: [("", "\(family.value)")])
        }
        let headers: Headers = [
            "Content-Type": "text/plain; version=0.0.4; charset=utf-8", "Cache-Control": Caching.needsToken.header,
        ]
        return Response(200, headers: headers, body: .bytes(Bytes(text.utf8)))
    }
}
