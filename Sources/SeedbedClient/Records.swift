import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension Seedbed {
    /// A collection, or one record's children. An id is text, an integer or a UUID.
    public struct Records<Record: Decodable & Sendable>: Sendable {
        let server: Seedbed
        let path: [String]

        /// The children of one record, by their name in URLs.
        public func children<Child>(
            _ name: String, of id: some CustomStringConvertible, as type: Child.Type
        ) -> Records<Child> {
            Records<Child>(server: server, path: path + [id.description, name])
        }

        /// Every record that matches, in one request.
        public func list(_ query: [Parameter] = []) async throws -> [Record] {
            try await page(query: Parameter.query(query)).records
        }

        /// Every record that matches, `size` at a time. A page is fetched when the loop asks for it.
        public func pages(_ query: [Parameter] = [], size: Int = 100) -> Pages<Record> {
            Pages(records: self, parameters: query + [.named("limit", size)])
        }

        /// One record. A missing one throws a ``Problem`` with status 404.
        public func get(_ id: some CustomStringConvertible) async throws -> Tagged<Record> {
            try tagged(await server.send(server.request("GET", path + [id.description])))
        }

        /// One record, translated or expanded. It is for showing, and so comes with no tag for a write.
        public func get(_ id: some CustomStringConvertible, _ query: [Parameter]) async throws -> Record {
            try tagged(await server.send(server.request("GET", path + [id.description], query: Parameter.query(query))))
                .record
        }

        /// One record, or nil if it still has this tag.
        public func get(_ id: some CustomStringConvertible, unless tag: String) async throws -> Tagged<Record>? {
            let answer: Answer = try await server.send(
                server.request("GET", path + [id.description], headers: ["If-None-Match": tag]))
            return answer.head.statusCode == 304 ? nil : try tagged(answer)
        }

        /// Adds a record, which may leave out what the server fills in. To repeat the call safely after it has thrown,
        /// or after a relaunch, pass an `idempotencyKey` of your own both times.
        @discardableResult
        public func create(_ draft: some Encodable, idempotencyKey: String? = nil) async throws -> Tagged<Record> {
            try await write("POST", path, encoded(draft), ["Idempotency-Key": idempotencyKey])
        }

        /// Changes only what differs between `old` and `new`, in children too, so fields that `Record` lacks and what others
        /// have changed meanwhile keep their values.
        /// With a tag, it throws a ``Problem`` with status 412 if the record has changed since.
        @discardableResult
        public func update(
            _ id: some CustomStringConvertible, from old: Record, to new: Record, ifMatch tag: String? = nil
        ) async throws -> Tagged<Record> where Record: Encodable {
            let (before, after, target) = try (encoded(old), encoded(new), path + [id.description])
            let patch: RawJSON = try before.patch(to: after)
            guard try patch.holdsObjectArray else {
                return try await write("PATCH", target, patch, ["If-Match": tag])
            }
            // A patch can only replace an array whole, so the change is made to the one that the server has now.
            var retries: Int = 8
            while true {
                let answer: Answer = try await server.send(server.request("GET", target))
                let (current, seen) = (RawJSON(answer.body), try tagged(answer))
                var revision: Revision = Revision(idKeys: server.childIDFields)
                let revised: RawJSON = try revision.applying(
                    from: before, to: after, onto: current, seen: encoded(seen.record))
                // With no tag, the server refuses to remove a child, whose latest changes the caller may not have seen.
                let condition: String? = tag ?? (revision.removesElement ? nil : seen.tag)
                do {
                    return try await write("PATCH", target, current.patch(to: revised), ["If-Match": condition])
                } catch let problem as Problem where problem.status == 412 && tag == nil && retries > 0 {
                    retries -= 1
                }
            }
        }

        /// Creates the record with this id, or replaces it whole, fields that `Record` lacks included.
        @discardableResult
        public func put(
            _ id: some CustomStringConvertible, _ record: some Encodable, ifMatch tag: String? = nil
        ) async throws -> Tagged<Record> {
            try await write("PUT", path + [id.description], encoded(record), ["If-Match": tag])
        }

        /// Deletes a record and its children.
        public func delete(_ id: some CustomStringConvertible, ifMatch tag: String? = nil) async throws {
            _ = try await server.send(server.request("DELETE", path + [id.description], headers: ["If-Match": tag]))
        }

        /// Only the query of the next page's link is used, so it works behind a path prefix and stays on this host.
        func page(query: String) async throws -> (records: [Record], next: String?) {
            let (body, head) = try await server.send(server.request("GET", path, query: query))
            let links: [Substring] = head.value(forHTTPHeaderField: "Link")?.split(separator: "<") ?? []
            let next: Substring? = links.first { $0.contains(#"rel="next""#) }?.prefix { $0 != ">" }
            return (
                try server.decoder().decode([Record].self, from: body),
                next.map { String($0.drop { $0 != "?" }.dropFirst()) }
            )
        }

        func encoded(_ value: some Encodable) throws -> RawJSON {
            let json: RawJSON = try RawJSON(encoding: value, with: server.encoder())
            guard json.isObject else { throw Failure.invalidRequest("A record must be encoded as one JSON object.") }
            return json
        }

        private func write(
            _ method: String, _ path: [String], _ body: RawJSON, _ headers: [String: String?]
        ) async throws -> Tagged<Record> {
            try tagged(await server.send(server.request(method, path, body: Data(body.bytes), headers: headers)))
        }

        private func tagged(_ answer: Answer) throws -> Tagged<Record> {
            Tagged(record: try server.decoder().decode(Record.self, from: answer.body), tag: try answer.head.tag())
        }
    }

    /// A record as the server had it at one moment.
    public struct Tagged<Record: Sendable>: Sendable {
        /// The record.
        public let record: Record
        /// Its `ETag`, for `ifMatch:` and `unless:`.
        public let tag: String
    }
}

extension HTTPURLResponse {
    func tag() throws -> String {
        guard let tag = value(forHTTPHeaderField: "ETag") else {
            throw Seedbed.Failure.invalidData("The answer has no ETag. Let any proxy pass that header on.")
        }
        // A proxy that compresses marks a tag as weak, and `If-Range` takes only a strong one.
        return tag.hasPrefix("W/") ? String(tag.dropFirst(2)) : tag
    }
}
