import SeedbedHTTP

extension Route {
    private static let get: [HTTPMethod] = [.get, .head]
    private static let change: [HTTPMethod] = [.put, .patch, .delete]

    /// The whole API. The same rows give 404, 405, `Allow` and the answer to OPTIONS.
    static let table: [Route] = [
        Route(get, "/v1", .record, for: .anyone, .read { try $0.record($1) }),
        Route(get, "/v1", .csvList, for: .anyone, .read { try $0.list($1) }),
        Route(get, "/v1", .list, for: .anyone, .read { try $0.list($1) }),
        Route([.post], "/v1", .list, for: .writer, .write { try $0.edit($1) }),
        Route([.patch, .delete], "/v1", .list, for: .writer, .write { try $0.editMatches($1) }, kind: .bulkWrite),
        Route(change, "/v1", .record, for: .writer, .write { try $0.edit($1) }),
        Route(get, "/v1/_changes", .collection, for: .anyone, .read { try $0.changes($1) }, kind: .poll),
        Route([.post], "/v1/_changes", .collection, for: .writer, .write { try $0.push($1) }),
        Route(get, "/v1/_snapshots", .collection, for: .anyone, .read { try $0.snapshot($1) }, kind: .snapshot),
        Route(get, "/v1/_fields", .collection, for: .anyone, .read { try $0.fields($1) }),

        Route(get, "/v1/me", .record, for: .person, .read { try $0.record($1) }),
        Route(get, "/v1/me", .csvList, for: .person, .read { try $0.list($1) }),
        Route(get, "/v1/me", .list, for: .person, .read { try $0.list($1) }),
        Route([.post], "/v1/me", .list, for: .person, .write { try $0.edit($1) }),
        Route([.patch, .delete], "/v1/me", .list, for: .person, .write { try $0.editMatches($1) }, kind: .bulkWrite),
        Route(change, "/v1/me", .record, for: .person, .write { try $0.edit($1) }),
        Route(get, "/v1/me/_changes", .collection, for: .person, .read { try $0.changes($1) }, kind: .poll),
        Route([.post], "/v1/me/_changes", .collection, for: .person, .write { try $0.push($1) }),
        Route([.delete], "/v1/me", for: .person, .write { try $0.erasePerson($1) }),

        Route(get, "/v1", for: .known, .read { try $0.collections($1) }, operation: OpenAPI.listCollections),
        Route([.post], "/v1/_seed", for: .writer, .seeding { $0.reseed($1) }, operation: OpenAPI.seed),
        Route(get, "/healthz", for: .anyone, .immediate { $0.health($1) }, operation: OpenAPI.health),
        Route(get, "/readyz", for: .anyone, .read { try $0.readiness($1) }, operation: OpenAPI.readiness),
        Route(get, "/metrics", for: .reader, .immediate { $0.metrics($1) }, operation: OpenAPI.metrics),
        Route(get, "/openapi.yaml", for: .known, .read { try $0.openAPI($1) }),
        Route(get, "/", for: .anyone, .immediate { RootPage.response(to: $1, basePath: $0.router.basePath.text) }),
    ]
}
