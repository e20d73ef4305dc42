import SeedbedBase

/// The value of `If-Match`, `If-None-Match` or `If-Range` (RFC 9110 §13.1).
package struct EntityTags: Sendable {
    package private(set) var isAny = false
    private var tags: [(opaque: ByteSlice, isWeak: Bool)] = []

    /// Nil if it is malformed. Clients that are generated from OpenAPI send it percent-encoded.
    package init?(_ header: ByteSlice) {
        let isEncoded: Bool = !header.contains { $0 == "\"" }
        guard var rest: ByteSlice = isEncoded ? try? header.percentDecoded()[...].trimmed : header else { return nil }
        isAny = rest.spells("*")
        guard !isAny else { return }
        while true {
            rest = rest.drop { $0.isBlank || $0 == "," }
            guard !rest.isEmpty else { break }
            let isWeak: Bool = rest.starts(with: "W/".utf8)
            if isWeak { rest = rest.dropFirst(2) }
            guard rest.starts(with: "\"".utf8), let close = rest.find("\"", from: rest.startIndex + 1) else {
                return nil
            }
            tags.append((rest[rest.startIndex + 1..<close], isWeak))
            rest = rest[(close + 1)...].trimmed
            guard rest.isEmpty || rest.starts(with: ",".utf8) else { return nil }
        }
        guard !tags.isEmpty else { return nil }
    }

    /// Whether the tag is listed; `*` lists none. `opaque` has no quotes, and `W/` tags count only `weakly`.
    package func contains(_ opaque: ByteSlice, weakly: Bool) -> Bool {
        tags.contains { (weakly || !$0.isWeak) && $0.opaque.compare(opaque) == 0 }
    }
}
