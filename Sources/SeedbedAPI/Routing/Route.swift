import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedJSON
import SeedbedSeeding
import SeedbedStore

/// One row of the route table: all that there is to know about some methods of one path.
final class Route: Sendable {
    /// What follows the fixed part of the path.
    enum Target {
        case nothing
        /// A collection's name.
        case collection
        /// A collection's name, and any number of pairs of an id and a child level.
        case list
        /// A list, with ".csv" after its name.
        case csvList
        /// A list and an id.
        case record
    }

    /// Says on which thread a request is answered, and by what.
    enum Handler: Sendable {
        /// On the event loop, so it must not touch a store.
        case immediate(@Sendable (API, Request) -> Response)
        /// In the read queues.
        case read(@Sendable (ReadBatch, RoutedRequest) throws -> ReadBatch.Outcome)
        /// In the write queue, inside the transaction of its batch.
        case write(@Sendable (WriteBatch, RoutedRequest) throws -> WriteBatch.Outcome)
        /// In the seeding queue, which may take minutes.
        case seeding(@Sendable (API, Request) -> Response)
    }

    /// What the queues must know of a few routes.
    enum Kind {
        case usual
        /// It may wait for a change.
        case poll
        /// It ends its batch's reads.
        case snapshot
        /// It has no plan to make beforehand but its matches, which cost little beside changing them.
        case bulkWrite
    }

    /// A route, and the records that a path names if the route has a target.
    struct Match {
        let route: Route
        let resource: Resource?

        /// Who may use it. What anyone may read takes a token if it is private.
        var role: Authorizer.Role { route.role == .anyone && resource?.needsToken == true ? .reader : route.role }

        /// False for a write to what is read-only.
        func isOpen(copiesAreReadOnly: Bool) -> Bool {
            guard case .write = route.handler else { return true }
            return route.role == .person ? !copiesAreReadOnly : resource?.entry.access.isReadOnly != true
        }
    }

    let methods: [HTTPMethod]
    let path: String
    let target: Target
    let handler: Handler
    let kind: Kind
    /// Its operation in the OpenAPI document. Those of routes to a collection depend on its schema: see `OpenAPI`.
    let operation: (@Sendable () -> JSON)?
    private let role: Authorizer.Role
    private let fixedSegments: [Bytes]

    init(
        _ methods: [HTTPMethod], _ path: String, _ target: Target = .nothing, for role: Authorizer.Role,
        _ handler: Handler, kind: Kind = .usual, operation: (@Sendable () -> JSON)? = nil
    ) {
        self.methods = methods
        self.path = path
        self.target = target
        self.role = role
        self.handler = handler
        self.kind = kind
        self.operation = operation
        fixedSegments = path.split(separator: "/").map { Bytes($0.utf8) }
    }

    /// Nil if the path is not this route's.
    func match(_ segments: [Bytes], in served: ServedCollections, under basePath: BasePath) -> Match? {
        let restCount: Int = segments.count - fixedSegments.count
        let fitsTarget: Bool =
            switch target {
            case .nothing: restCount == 0
            case .collection: restCount == 1
            case .list, .csvList: restCount > 0 && restCount % 2 == 1
            case .record: restCount > 0 && restCount % 2 == 0
            }
        guard fitsTarget, segments.starts(with: fixedSegments) else { return nil }
        guard target != .nothing else { return Match(route: self, resource: nil) }

        var rest: ArraySlice<Bytes> = segments.dropFirst(fixedSegments.count)
        if target == .list || target == .csvList, let last = rest.last {
            // A collection or a child level whose own name ends so comes first.
            let namesCSV: Bool =
                last.suffix(4).elementsEqual(".csv".utf8)
                && served[rest[rest.startIndex][...]]?.levelNames.contains(last) != true
            guard namesCSV == (target == .csvList) else { return nil }
            if namesCSV { rest[rest.endIndex - 1].removeLast(4) }
        }
        let isPersonal: Bool = role == .person
        guard let entry = rest.first.flatMap({ served[$0[...]] }), entry.access.isPersonal || !isPersonal else {
            return nil
        }
        let resource = Resource(
            entry: entry, isPersonal: isPersonal, path: rest.dropFirst(), isCSV: target == .csvList, under: basePath)
        return Match(route: self, resource: resource)
    }
}
