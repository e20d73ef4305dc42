import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedSeeding

/// What a path names.
enum Route: Sendable {
    case home, health, readiness, metrics, openAPI, index, seed, me
    /// A list or a record, at any level.
    case records(Address)
    case changes(Address)
    case snapshot(Address)

    /// Nil if there is nothing at this path.
    init?(_ segments: [Bytes], in served: ServedCollections) {
        guard segments.first?.elementsEqual("v1".utf8) == true else {
            let fixed: [String: Route] = [
                "": .home, "healthz": .health, "readyz": .readiness, "metrics": .metrics, "openapi.yaml": .openAPI,
            ]
            guard segments.count <= 1, let route = fixed[segments.first?.text ?? ""] else { return nil }
            self = route
            return
        }
        let isPersonal: Bool = segments.dropFirst().first?.elementsEqual("me".utf8) == true
        let rest: ArraySlice<Bytes> = segments.dropFirst(isPersonal ? 2 : 1)
        func address(_ path: ArraySlice<Bytes>) -> Address? {
            guard let entry = path.first.flatMap({ served[$0[...]] }), !isPersonal || entry.access.isPersonal else {
                return nil
            }
            return Address(entry: entry, isPersonal: isPersonal, path: path.dropFirst())
        }
        let route: Route? =
            switch (rest.first?.first == 0x5F ? rest.first?.text : nil, rest.count, isPersonal) {
            case (_, 0, _): isPersonal ? .me : .index
            case ("_seed", 1, false): .seed
            case ("_changes", 2, _): address(rest.dropFirst()).map(Route.changes)
            case ("_snapshots", 2, false): address(rest.dropFirst()).map(Route.snapshot)
            default: address(rest).map(Route.records)
            }
        guard let route else { return nil }
        self = route
    }

    var address: Address? {
        switch self {
        case .records(let address), .changes(let address), .snapshot(let address): address
        default: nil
        }
    }

    /// `isFrozen` says that people's copies are read-only too.
    func methods(isFrozen: Bool) -> [HTTPMethod] {
        switch self {
        case .seed: [.post, .options]
        case .me: isFrozen ? [.options] : [.delete, .options]
        case .records(let address) where address.isPersonal ? !isFrozen : !address.entry.access.isReadOnly:
            address.id == nil ? [.get, .head, .post, .options] : [.get, .head, .put, .patch, .delete, .options]
        default: [.get, .head, .options]
        }
    }

    func allow(isFrozen: Bool) -> Headers { ["Allow": methods(isFrozen: isFrozen).map(\.name).joined(separator: ", ")] }

    func role(toWrite: Bool) -> Authorizer.Role {
        switch self {
        case .home, .health, .readiness: .anyone
        case .index, .openAPI: .known
        case .metrics: .reader
        case .seed: toWrite ? .writer : .anyone
        case .me: .person
        case .records(let address), .changes(let address), .snapshot(let address):
            address.isPersonal ? .person : toWrite ? .writer : address.needsToken ? .reader : .anyone
        }
    }

    /// The answer for a path that names nothing, which points to the nearest that does among `visible`.
    static func notFound(_ segments: [Bytes], visible: [ServedCollections.Entry]) -> Problem {
        let words: [String] = segments.map(\.text)
        var advice = "GET /v1 lists the collections, and /openapi.yaml all the routes."
        if let name = words.first, visible.contains(where: { $0.name == name }) {
            advice = "Did you mean /v1/\(words.joined(separator: "/"))?"
        } else if words.first == "v1", let name = words.dropFirst().first(where: { $0 != "me" && !$0.hasPrefix("_") }) {
            let names: [String] = visible.filter { words[1] != "me" || $0.access.isPersonal }.map(\.name)
            if !names.contains(name) { advice = "There is no such collection. \(suggestion(for: name, among: names))" }
        }
        return Problem(
            404, "not_found", "There is nothing at \(JSON("/" + words.joined(separator: "/")).brief). \(advice)")
    }
}
