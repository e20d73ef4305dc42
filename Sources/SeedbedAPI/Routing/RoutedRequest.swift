import Foundation
import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSeeding
import SeedbedServer
import SeedbedStore

/// A request that has been routed and let in, on its way to a thread that may wait for the database.
final class RoutedRequest: Sendable {
    let request: Request
    let route: Route
    /// The records that its path names, if its route has a target.
    let resource: Resource?
    let caller: Caller
    let reply: Reply
    /// The cache's clock from before the route was looked up, and so from before any data was read.
    let stamp: Int
    let arrival: DispatchTime = .now()
    /// Whether the writer has prepared the caller's copy for it. Shared records that keep changing must not send it
    /// back for ever.
    let isCopyPrepared: Bool

    init(
        _ request: Request, route: Route, resource: Resource?, caller: Caller, reply: Reply, stamp: Int,
        isCopyPrepared: Bool = false
    ) {
        self.isCopyPrepared = isCopyPrepared
        self.request = request
        self.route = route
        self.resource = resource
        self.caller = caller
        self.reply = reply
        self.stamp = stamp
    }

    /// For the handler of a route that has a target.
    var target: Resource {
        get throws {
            guard let resource else { throw Failure("the route \(route.path) names no records.") }
            return resource
        }
    }

    var withCopyPrepared: RoutedRequest {
        RoutedRequest(
            request, route: route, resource: resource, caller: caller, reply: reply, stamp: stamp, isCopyPrepared: true)
    }

    var mayUseRemoteStore: Bool { resource?.entry.store.isRemote ?? true }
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
