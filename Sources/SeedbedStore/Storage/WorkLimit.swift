import Dispatch
import SeedbedSQL

/// How much a read may do where it is running.
package struct WorkLimit {
    /// The read should start again where more is allowed.
    package struct Exceeded: Error {
        package init() {}
    }

    /// Past this, the read is refused as too slow.
    package var deadline: DispatchTime = .distantFuture
    /// Past this, the limit is exceeded as soon as `othersAreWaiting`, or at once if there is nothing to ask.
    package var endOfTurn: DispatchTime = .distantFuture
    package var othersAreWaiting: (() -> Bool)?
    /// In bytes: the largest piece of work that it may start, where that cannot be broken off.
    package var largestStep: Int = .max
    /// In bytes.
    package var largestRow: Int = .max

    package init() {}

    package var mustMakeWay: Bool {
        guard endOfTurn != .distantFuture, .now() > endOfTurn else { return false }
        return othersAreWaiting?() ?? true
    }

    package static func isExceeded(by error: any Error) -> Bool {
        error is Exceeded || (error as? DatabaseError)?.kind == .tooLarge
    }

    /// Throws before a piece of work of so many bytes, and not after it.
    func check(step bytes: Int) throws {
        if bytes > largestStep || mustMakeWay { throw Exceeded() }
        guard deadline != .distantFuture, .now() > deadline else { return }
        throw Refusal(.outOfTime, "This query ran out of time. Narrow it, page it with limit, or index its fields.")
    }
}
