import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSQL
import SeedbedSeeding
import SeedbedStore

extension Problem {
    /// The problem to report for any error. What is not the client's doing goes to the `log`, and is not shown.
    init(_ error: any Error, log: (String) -> Void) {
        switch error {
        case let problem as Problem: self = problem
        case let refusal as Refusal: self.init(refusal)
        case is JWTVerifier.KeyMayCome: self = .keysUnavailable
        case is JSONError: self.init(400, "malformed_json", "The body is not JSON: \(error)")
        case is SeedProblems, is MissingManifest: self.init(422, "invalid_seeds", "\(error)")
        case is UpgradeRefusal: self.init(409, "upgrade_refused", "\(error)")
        case let error as DatabaseError where error.kind == .full: self = .diskFull
        case let error as DatabaseError where error.kind == .unavailable || error.kind == .disconnected:
            self = .storeUnavailable
        case let failure as Failure where failure.isOutOfSpace: self = .diskFull
        case let failure as Failure where [EMFILE, ENFILE, ENOENT].contains(failure.code): self = .storeUnavailable
        default:
            log("error: \(error)")
            self.init(500, "internal_error", "The server failed, and its log says why.")
        }
    }

    init(_ refusal: Refusal) {
        self.init(
            refusal.kind.status, refusal.kind.rawValue, refusal.description,
            errors: refusal.violations.map { ($0.path.pointer, $0.reason) },
            headers: refusal.kind == .outOfTime ? ["Retry-After": "5"] : [:])
    }

    static let keysUnavailable: Problem = .busy(
        "keys_unavailable", "The server does not yet have the keys to check this JWT with. Try again shortly.")
    private static let diskFull = Problem(
        507, "disk_full", "The server's disk is full, and nothing was stored. Try again later.")
    private static let storeUnavailable: Problem = .busy(
        "store_unavailable", "The store cannot be reached. Try again shortly.")
}

extension Refusal.Kind {
    fileprivate var status: Int {
        switch self {
        case .badQuery, .badCursor, .badToken, .tooDeep: 400
        case .notFound: 404
        case .idTaken, .valueTaken, .referenced: 409
        case .expiredCursor, .foreignToken: 410
        case .overQuota, .tooLarge: 413
        case .invalid, .keyReused: 422
        case .unguardedRemoval: 428
        case .outOfTime: 503
        }
    }
}
