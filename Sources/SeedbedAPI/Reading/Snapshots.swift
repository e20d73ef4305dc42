import Foundation
import SeedbedBase
import SeedbedCrypto
import SeedbedFormats
import SeedbedHTTP
import SeedbedHosting
import SeedbedServer
import SeedbedStore

/// The latest SQLite snapshot of each collection that has been asked for. The files have no names, so each is gone
/// once a newer one has replaced it and its last download has ended.
final class Snapshots: Sendable {
    private struct Snapshot {
        /// Names the version of the data.
        let token: String
        let plain: (body: Body, digest: Bytes)
        var gzip: (body: Body, digest: Bytes)?
    }

    private let spoolSpace: SpoolSpace
    private let environment: Environment
    private let latest = Locked<[String: Snapshot]>([:])

    init(spoolSpace: SpoolSpace, environment: Environment) {
        self.spoolSpace = spoolSpace
        self.environment = environment
    }

    /// Nil if it has yet to be made.
    func ready(for request: Request, at resource: Resource, of records: RecordScope) throws -> Response? {
        try current(of: records).flatMap { response(to: request, at: resource, from: $0) }
    }

    /// All the requests came before the read that makes their snapshot, so one snapshot does for them all.
    func answer(_ requests: [RoutedRequest]) -> [(Reply, Response)] {
        var made: [ObjectIdentifier: Result<Snapshot, any Error>] = [:]
        return requests.compactMap { routed in
            guard let resource = routed.resource else { return nil }
            let entry = ObjectIdentifier(resource.entry)
            let result = Result {
                let snapshot: Snapshot =
                    try made[entry]?.get()
                    ?? resource.entry.store.read { transaction in
                        let records: RecordScope = try resource.records(in: transaction, for: nil)
                        return try current(of: records) ?? make(of: records)
                    }
                return try keep(snapshot, for: routed.request, at: resource)
            }
            made[entry] = result
            do {
                return try response(to: routed.request, at: resource, from: result.get()).map { (routed.reply, $0) }
            } catch {
                return (routed.reply, Problem(error, log: environment.log).response)
            }
        }
    }

    private func current(of records: RecordScope) throws -> Snapshot? {
        let token: String = try ChangeFeed(records).currentToken()
        return latest.current[records.level.name].flatMap { $0.token == token ? $0 : nil }
    }

    private func make(of records: RecordScope) throws -> Snapshot {
        let file: OpenFile = try spoolSpace.makeFile { try SQLiteExport.write([records], to: $0) }
        return Snapshot(
            token: try ChangeFeed(records).currentToken(), plain: try Self.digested(.file(file, 0..<file.size)))
    }

    /// Makes it the latest, with the encoding that the request wants.
    private func keep(_ snapshot: Snapshot, for request: Request, at resource: Resource) throws -> Snapshot {
        var snapshot: Snapshot = snapshot
        if request.acceptsGzip, snapshot.gzip == nil {
            snapshot.gzip = try Self.digested(spoolSpace.compress(snapshot.plain.body))
        }
        latest.withLock { $0[resource.entry.name] = snapshot }
        return snapshot
    }

    /// A snapshot that is in a file takes up the whole of it.
    private static func digested(_ body: Body) throws -> (body: Body, digest: Bytes) {
        switch body {
        case .bytes(let bytes): (body, SHA256.of(bytes[...]))
        case .file(let file, _): (body, try SHA256.of(file))
        }
    }

    /// `Repr-Digest` covers the encoded bytes (RFC 9530), which a client that inflates by itself never sees; it can
    /// check `Unencoded-Digest`. Nil if the client wants gzip and no such copy has been made.
    private func response(to request: Request, at resource: Resource, from snapshot: Snapshot) -> Response? {
        guard let (body, digest) = request.acceptsGzip ? snapshot.gzip : snapshot.plain else { return nil }
        let headers: Headers = [
            "Accept-Ranges": "bytes", "Repr-Digest": "sha-256=:\(Data(digest).base64EncodedString()):",
            "Unencoded-Digest": "sha-256=:\(Data(snapshot.plain.digest).base64EncodedString()):",
            "Content-Disposition":
                "attachment; filename=\"\(ByteSlice(resource.entry.name.utf8).percentEncoded).sqlite\"",
        ]
        let answer = Representation(
            body, digest: digest, isGzip: request.acceptsGzip, type: "application/vnd.sqlite3", headers: headers,
            caching: resource.caching)
        return answer.response(to: request).ranged(for: request, tag: answer.tag[...])
    }
}
