import SeedbedBase

/// What a request's `If-Match` and `If-None-Match` ask.
///
/// Both compare weakly. A proxy that compresses puts `W/` before a tag, and ours, a hash of the content, is still
/// exact.
package struct Preconditions: Sendable {
    private let ifMatch: EntityTags?
    private let ifNoneMatch: EntityTags?

    /// Throws for a malformed header, since ignoring it could overwrite what it was sent to guard.
    package init(of request: Request) throws(Problem) {
        func tags(_ name: HeaderName) throws(Problem) -> EntityTags? {
            guard let header = request[name] else { return nil }
            // An app with no copy yet may send an empty one.
            if header.isEmpty, name == .ifNoneMatch, request.method.isRead { return nil }
            if let tags = EntityTags(header) { return tags }
            throw Problem(400, "bad_entity_tag", "Give \(name.spelling) as *, or as an ETag with its double quotes.")
        }
        ifMatch = try tags(.ifMatch)
        ifNoneMatch = try tags(.ifNoneMatch)
    }

    /// Whether judging them takes the current tags, and not only the knowledge that there is a resource.
    package var namesTags: Bool { ifMatch?.isAny == false || ifNoneMatch?.isAny == false }

    // In these, `tags` are those of the resource, without quotes; nil if there is no resource.
    package func violatesIfMatch(tags: [Bytes]?) -> Bool { ifMatch.map { !Self.matches($0, tags) } ?? false }
    package func violatesIfNoneMatch(tags: [Bytes]?) -> Bool { ifNoneMatch.map { Self.matches($0, tags) } ?? false }

    private static func matches(_ listed: EntityTags, _ tags: [Bytes]?) -> Bool {
        guard let tags else { return false }
        return listed.isAny || tags.contains { listed.contains($0[...], weakly: true) }
    }
}
