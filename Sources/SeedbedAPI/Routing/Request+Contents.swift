import SeedbedBase
import SeedbedHTTP
import SeedbedJSON
import SeedbedStore

extension Request {
    /// The query's parameters, of which each must be one of `names`, once.
    func parameters(among names: [String]) throws -> [String: Bytes] {
        let all: [Query.Parameter] = try parameters()
        for (name, _) in all where !names.contains(name.text) {
            let advice: String = names.isEmpty ? "Remove it." : suggestion(for: name.text, among: names)
            throw Refusal(.badQuery, "\(JSON(utf8: name[...]).brief) is not a parameter here. \(advice)")
        }
        return try Self.once(all)
    }

    /// By name, for parameters that may not be repeated.
    static func once(_ parameters: [Query.Parameter]) throws -> [String: Bytes] {
        var found: [String: Bytes] = [:]
        for (name, value) in parameters where found.updateValue(value, forKey: name.text) != nil {
            throw Refusal(.badQuery, "\(name.text) is given twice.")
        }
        return found
    }

    /// For a parameter that is true or false, and false if it is left out.
    static func flag(_ name: String, among parameters: [String: Bytes]) throws -> Bool {
        if let flag = Bool(parameters[name]?.text ?? "false") { return flag }
        throw Refusal(.badQuery, "\(name) takes true or false.")
    }

    /// For a write (RFC 9110 §13.1). `digest` gives the hash of what a GET would answer.
    func checkPreconditions(exists: Bool, digest: () throws -> Bytes) throws {
        guard has(.ifMatch) || has(.ifNoneMatch) else { return }
        let preconditions = try Preconditions(of: self)
        var tags: [Bytes]? = exists ? [] : nil
        if exists, preconditions.namesTags {
            let digest: Bytes = try digest()
            tags = [false, true].map { Representation.tag(for: digest, isGzip: $0) }
        }
        guard !preconditions.violatesIfMatch(tags: tags), !preconditions.violatesIfNoneMatch(tags: tags) else {
            throw Problem.preconditionFailed
        }
    }

    /// The same without `cache-key`, which is there only to get it past other caches. Nil if it has none.
    func withoutCacheKey() throws -> Request? {
        guard !query.isEmpty else { return nil }
        let pairs: [ByteSlice] = query.split(separator: UInt8(ascii: "&"))
        let others: [ByteSlice] = pairs.filter { !$0.starts(with: "cache-key=".utf8) }
        guard others.count < pairs.count else { return nil }
        var plain: Request = self
        try plain.replaceQuery(with: Bytes(others.joined(separator: "&".utf8)))
        return plain
    }

    /// For a write to all that is under a path. `/v1/users/$id` ends in a slash when a script has not set `id`.
    func refuseTrailingSlash() throws {
        guard path.last == UInt8(ascii: "/") else { return }
        throw Refusal(
            .badQuery, "The path ends in a slash, as if an id or a name were missing. Add that, or take the slash away."
        )
    }

    func json() throws -> JSON {
        guard !body.isEmpty else { throw Problem(400, "malformed_json", "The request has no body. Send JSON.") }
        return try JSON(parsing: body)
    }
}
