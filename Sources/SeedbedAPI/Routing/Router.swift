import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedJSON
import SeedbedSeeding

/// Finds a request's row in the route table, and checks that its caller may use it.
struct Router: Sendable {
    enum Decision {
        case handle(Route, Resource?, Caller)
        /// The answer to OPTIONS.
        case options(Response)
    }

    let authorizer: Authorizer
    /// Whether people's copies are read-only too.
    let copiesAreReadOnly: Bool
    let basePath: BasePath

    /// Throws the 401, 403, 404 or 405 that the request gets.
    func decide(_ request: Request, among served: ServedCollections) throws -> Decision {
        guard let match = route(of: request, among: served) else {
            return .options(try optionsOrRefusal(request, segments: segments(of: request), among: served))
        }
        return .handle(match.route, match.resource, try authorizer.admit(request, as: match.role))
    }

    /// The row that takes a request, whoever has sent it.
    func route(of request: Request, among served: ServedCollections) -> Route.Match? {
        guard let segments = try? segments(of: request) else { return nil }
        for row in Route.table where row.methods.contains(request.method) {
            if let match = row.match(segments, in: served, under: basePath), isOpen(match) { return match }
        }
        return nil
    }

    private func segments(of request: Request) throws -> [Bytes] {
        var segments: [Bytes] = try request.segments()
        basePath.remove(from: &segments)
        // "//" is the root with a trailing slash.
        return segments.count == 1 && segments[0].isEmpty ? [] : segments
    }

    /// For a request that no row takes: answers OPTIONS, and throws for any other method.
    /// Whoever may read a path may hear which methods it has.
    private func optionsOrRefusal(
        _ request: Request, segments: [Bytes], among served: ServedCollections
    ) throws -> Response {
        // Only a person may learn what does or does not exist under /v1/me.
        if segments.prefix(2).map(\.text) == ["v1", "me"] { _ = try authorizer.admit(request, as: .person) }
        let matches: [Route.Match] = Route.table.compactMap { $0.match(segments, in: served, under: basePath) }
        guard !matches.isEmpty else {
            let caller: Caller = (try? authorizer.admit(request, as: .known)) ?? .nobody
            throw notFound(segments, visible: served.visible(to: caller))
        }
        for match in matches where match.route.methods.contains(.get) {
            _ = try authorizer.admit(request, as: match.role)
        }

        let open: [Route.Match] = matches.filter(isOpen)
        let closed: [Route.Match] = matches.filter { !isOpen($0) }
        var seen: Set<HTTPMethod> = []
        let methods: [HTTPMethod] = open.flatMap(\.route.methods).filter { seen.insert($0).inserted } + [.options]
        let allow: Headers = ["Allow": methods.map(\.name).joined(separator: ", ")]
        guard request.method != .options else { return Response(204, headers: allow) }
        let isReadOnly: Bool = closed.contains { $0.resource != nil }
        let detail: String = isReadOnly ? "This collection is read-only." : "Use one of the methods in Allow."
        throw Problem(405, "method_not_allowed", detail, headers: allow)
    }

    private func isOpen(_ match: Route.Match) -> Bool { match.isOpen(copiesAreReadOnly: copiesAreReadOnly) }

    /// The answer for a path that names nothing, which points to the nearest that does among `visible`.
    private func notFound(_ segments: [Bytes], visible: [ServedCollections.Entry]) -> Problem {
        let words: [String] = segments.map(\.text)
        let base: String = basePath.text
        var advice = "GET \(base)/v1 lists the collections, and \(base)/openapi.yaml all the routes."
        if let name = words.first, visible.contains(where: { $0.name == name }) {
            advice = "Did you mean \(base)/v1/\(words.joined(separator: "/"))?"
        } else if words.first == "v1", let name = words.dropFirst().first(where: { $0 != "me" && !$0.hasPrefix("_") }) {
            let names: [String] = visible.filter { words[1] != "me" || $0.access.isPersonal }.map(\.name)
            if !names.contains(name) { advice = "There is no such collection. \(suggestion(for: name, among: names))" }
        }
        return Problem(
            404, "not_found", "There is nothing at \(JSON("\(base)/" + words.joined(separator: "/")).brief). \(advice)")
    }
}
