import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSQL
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// A request that has been routed and let in, on its way to a thread that may wait for the database.
final class RoutedRequest: Sendable {
    let request: Request
    let route: Route
    let caller: Caller
    let reply: Reply
    /// The cache's clock from before the route was looked up, and so from before any data was read.
    let stamp: Int
    let arrival: DispatchTime = .now()
    /// For a write whose precondition was too dear to judge while other writes waited.
    let digest: KnownDigest?

    init(_ request: Request, route: Route, caller: Caller, reply: Reply, stamp: Int, digest: KnownDigest? = nil) {
        self.digest = digest
        self.request = request
        self.route = route
        self.caller = caller
        self.reply = reply
        self.stamp = stamp
    }

    func with(_ digest: KnownDigest) -> RoutedRequest {
        RoutedRequest(request, route: route, caller: caller, reply: reply, stamp: stamp, digest: digest)
    }

    var mayUseRemoteStore: Bool { route.address?.entry.store.isRemote ?? true }
}

extension Request {
    /// The query's parameters, of which each must be one of `names`, once.
    func parameters(among names: [String]) throws -> [String: Bytes] {
        var found: [String: Bytes] = [:]
        for (name, value) in try parameters() {
            guard names.contains(name.text) else {
                let advice: String = names.isEmpty ? "Remove it." : suggestion(for: name.text, among: names)
                throw Refusal(.badQuery, "\(JSON(utf8: name[...]).brief) is not a parameter here. \(advice)")
            }
            guard found.updateValue(value, forKey: name.text) == nil else {
                throw Refusal(.badQuery, "\(name.text) is given twice.")
            }
        }
        return found
    }
}

extension Response {
    /// The problem document for any error. What is not the client's doing is logged, and not shown.
    init(_ error: any Error) {
        switch error {
        case let problem as Problem: self = problem.response
        case let refusal as Refusal:
            let errors: [(String, String)] = refusal.violations.map { ($0.path.pointer, $0.reason) }
            let headers: Headers = refusal.kind == .outOfTime ? ["Retry-After": "5"] : [:]
            self =
                Problem(
                    refusal.kind.status, refusal.kind.rawValue, refusal.description, errors: errors, headers: headers
                ).response
        case let error as JSONError: self = Problem(400, "malformed_json", "The body is not JSON: \(error)").response
        case is SeedProblems, is MissingManifest: self = Problem(422, "invalid_seeds", "\(error)").response
        case let error as UpgradeRefusal: self = Problem(409, "upgrade_refused", "\(error)").response
        case _
        where (error as? DatabaseError)?.kind == .full || (error as? Failure)?.isOutOfSpace == true:
            self =
                Problem(507, "disk_full", "The server's disk is full, and nothing was stored. Try again later.")
                .response
        case _
        where [.unavailable, .disconnected].contains((error as? DatabaseError)?.kind)
            || [EMFILE, ENFILE, ENOENT].contains((error as? Failure)?.code):
            self = Problem.busy("store_unavailable", "The store cannot be reached. Try again shortly.").response
        default:
            log("error: \(error)")
            self = Problem(500, "internal_error", "The server failed, and its log says why.").response
        }
    }

    init(_ status: Int, json: JSON, headers: Headers = [:]) {
        self.init(status, headers: headers, body: .bytes(Bytes(json.bytes)))
        self.headers.add("Content-Type", "application/json")
    }
}

extension Refusal.Kind {
    fileprivate var status: Int {
        switch self {
        case .badQuery, .badCursor, .badToken, .tooDeep: 400
        case .notFound: 404
        case .idTaken, .valueTaken: 409
        case .expiredCursor, .foreignToken: 410
        case .overQuota, .tooLarge: 413
        case .invalid, .keyReused: 422
        case .unguardedRemoval: 428
        case .outOfTime: 503
        }
    }
}
