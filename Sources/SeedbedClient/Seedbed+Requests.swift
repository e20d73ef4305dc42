import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension Seedbed {
    typealias Answer = (body: Data, head: HTTPURLResponse)

    /// `query` is already escaped. A write gets its idempotency key here, so every retry has the same one.
    func request(
        _ method: String, _ path: [String], query: String = "", body: Data? = nil, headers: [String: String?] = [:]
    ) throws -> URLRequest {
        // URL loaders and proxies fold these away, which would aim the request at the parent.
        if let segment = path.first(where: ["", ".", ".."].contains) {
            throw Failure.invalidRequest("\"\(segment)\" cannot be an id or a name in a URL.")
        }
        let isRead: Bool = method == "GET" || method == "HEAD"
        let base: String = url.absoluteString + (url.absoluteString.hasSuffix("/") ? "v1" : "/v1")
        let segments: [String] = [base] + (subject == nil ? [] : ["me"]) + path.map(\.escaped)
        // Whoever has a token may just have written, and a proxy may still hold the answer from before. None holds the feed's.
        let passesCaches: Bool = isRead && token != nil && subject == nil && path.first != "_changes"
        let whole: String = [query, passesCaches ? "cache-key=\(UUID().uuidString)" : ""].filter { !$0.isEmpty }.joined(
            separator: "&")
        guard let target = URL(string: segments.joined(separator: "/") + (whole.isEmpty ? "" : "?\(whole)")) else {
            throw URLError(.badURL)
        }
        var request: URLRequest = URLRequest(url: target, cachePolicy: .reloadIgnoringLocalCacheData)
        request.httpMethod = method
        request.httpBody = body
        if body != nil { try request.set("Content-Type", to: "application/json") }
        if !isRead { try request.set("Idempotency-Key", to: UUID().uuidString) }
        for case (let name, let value?) in headers { try request.set(name, to: value) }
        return request
    }

    func send(_ request: URLRequest) async throws -> Answer {
        try await retrying { token in try await sendOnce(request, token: token) }
    }

    func sendOnce(_ request: URLRequest, token: String?) async throws -> Answer {
        try await request.authorized(by: token).followingRedirects(fetch)
    }

    /// It does not use `URLSession.data(for:)`, which on Linux deadlocks if it is cancelled just as an answer arrives.
    private func fetch(_ request: URLRequest) async throws -> Answer {
        let (results, sink) = AsyncStream.makeStream(of: Result<Answer, any Error>.self)
        let task: URLSessionDataTask = session.dataTask(with: request) { body, response, error in
            sink.yield(error.map(Result.failure) ?? Result { try Self.answer(response, body: body ?? Data()) })
        }
        task.resume()
        for await result in results { return try result.get() }
        task.cancel()
        throw CancellationError()
    }

    static func answer(_ response: URLResponse?, body: Data) throws -> Answer {
        guard let head = response as? HTTPURLResponse else { throw URLError(.badServerResponse) }
        return (body, head)
    }

    /// Runs `attempt` with the current token until it succeeds, or fails in a way that waiting will not mend.
    func retrying<Value>(_ attempt: (String?) async throws -> Value) async throws -> Value {
        var delays: ArraySlice<TimeInterval> = retryDelays[...]
        var needsRefresh: Bool = false
        var hasRefreshed: Bool = false
        while true {
            try Task.checkCancellation()
            let bearer: String? = try await bearer(refresh: needsRefresh)
            needsRefresh = false
            do {
                return try await attempt(bearer)
            } catch let problem as Problem where problem.status == 401 && token != nil && !hasRefreshed {
                needsRefresh = true
                hasRefreshed = true
            } catch {
                try Task.checkCancellation()
                let asked: TimeInterval = (error as? Problem)?.retryAfter ?? 0
                guard mayPass(error), asked <= longestWait, let delay = delays.popFirst() else { throw error }
                try await Self.sleep(about: delay, atLeast: asked)
            }
        }
    }

    /// Give or take a quarter, so that clients which failed together do not all come back together.
    static func sleep(about delay: TimeInterval, atLeast least: TimeInterval = 0) async throws {
        let seconds: TimeInterval = max(least, delay * .random(in: 0.75...1.25))
        try await Task.sleep(nanoseconds: UInt64(exactly: (seconds * 1e9).rounded()) ?? UInt64(Int64.max))
    }

    private func bearer(refresh: Bool) async throws -> String? {
        let bearer: String? = try await token?(refresh).trimmingCharacters(in: .whitespacesAndNewlines)
        guard subject == nil || subject == bearer.flatMap(Self.subject) else { throw Failure.wrongPerson }
        return bearer
    }

    /// Only the server verifies a token. This notices that someone else has signed in meanwhile.
    private static func subject(ofJWT token: String) -> String? {
        struct Claims: Decodable { let sub: String }
        let payload: Substring = token.split(separator: ".").dropFirst().first ?? ""
        let base64: String = payload.replacingOccurrences(of: "-", with: "+").replacingOccurrences(of: "_", with: "/")
        let padding: String = String(repeating: "=", count: (4 - base64.count % 4) % 4)
        let claims: Data? = Data(base64Encoded: base64 + padding)
        return claims.flatMap { try? JSONDecoder().decode(Claims.self, from: $0).sub }
    }

    private func mayPass(_ error: any Error) -> Bool {
        if let problem = error as? Problem { return [408, 429, 502, 503, 504].contains(problem.status) }
        // On Linux, a connection that breaks in the middle of an answer is `unknown` or `badServerResponse`.
        let broken: [URLError.Code] = [.timedOut, .networkConnectionLost, .badServerResponse, .unknown]
        let passing: [URLError.Code] = broken + (retriesConnecting ? [.cannotConnectToHost, .dnsLookupFailed] : [])
        return (error as? URLError).map { passing.contains($0.code) } ?? false
    }
}

extension URLRequest {
    fileprivate mutating func set(_ header: String, to value: String) throws {
        guard !value.isEmpty, value.utf8.allSatisfy({ (UInt8(ascii: " ")...UInt8(ascii: "~")).contains($0) }) else {
            throw Seedbed.Failure.invalidRequest("The \(header) header takes one line of printable ASCII.")
        }
        setValue(value, forHTTPHeaderField: header)
    }

    func authorized(by token: String?) throws -> URLRequest {
        var request: URLRequest = self
        if let token { try request.set("Authorization", to: "Bearer \(token)") }
        return request
    }
}

extension String {
    /// Keeps only the unreserved characters of RFC 3986. `URLComponents` would leave `+`, which is read as a space.
    var escaped: String {
        utf8.map { byte in
            let character: Character = Character(Unicode.Scalar(byte))
            let isKept: Bool = byte < 0x80 && (character.isLetter || character.isNumber || "-._~".contains(character))
            return isKept ? String(character) : String(format: "%%%02X", byte)
        }.joined()
    }
}
