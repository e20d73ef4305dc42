import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSQL
import SeedbedSeeding
import SeedbedStore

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
