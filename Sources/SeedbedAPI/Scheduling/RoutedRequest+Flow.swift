import SeedbedBase
import SeedbedHTTP
import SeedbedHosting
import SeedbedServer

extension RoutedRequest {
    /// Its path in a `FairQueue`: its client, then its collection, then its kind. A proxy makes many people one client,
    /// and the last two keep a flood of one costly request from holding up their other requests.
    var flow: [Int] { [reply.client.id, collection, kind] }

    private var collection: Int {
        guard let resource else { return request.path.withView(\.seededHash) }
        return resource.entry.name.hashValue
    }

    /// All that may decide its cost, apart from the values that it compares with.
    private var kind: Int {
        var hasher = Hasher()
        hasher.combine(request.method)
        hasher.combine(request.path.count { $0 == "/" })
        hasher.combine(request.acceptsGzip)
        hasher.combine(request.has(.ifMatch))
        // Bodies are alike within a factor of sixteen.
        hasher.combine(request.body.count.leadingZeroBitCount / 4)
        let parameters: [(name: Bytes, value: Bytes)] = (try? request.parameters()) ?? []
        hasher.combine(Set(parameters.map(\.name)))
        hasher.combine(parameters.first { $0.name.elementsEqual("limit".utf8) }?.value.count)
        return hasher.finalize()
    }
}

extension Caller {
    /// A person is one client wherever they are. A token's holder is not the same client as strangers at their address.
    func client(at peer: Client) -> Client {
        switch self {
        case .nobody: peer
        case .reader: Client(id: peer.id &+ 1)
        case .writer: Client(id: peer.id &+ 2)
        case .person(let person): Client(id: person.hashValue)
        }
    }
}
