import SeedbedBase
import SeedbedHTTP

/// What a loop knows of a request that awaits its answer.
struct Exchange {
    /// Counts the requests of one loop.
    let serial: Int
    let start: Double
}

extension Request {
    /// The client's own id for the request, if it is safe to repeat in a header and in JSON.
    var clientID: ByteSlice? {
        guard let id = self[.requestID], (1...64).contains(id.count),
            id.allSatisfy({ $0.isAlphanumeric || $0 == "-" || $0 == "_" || $0 == "." })
        else { return nil }
        return id
    }
}
