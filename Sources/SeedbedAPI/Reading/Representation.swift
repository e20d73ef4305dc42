import SeedbedBase
import SeedbedCrypto
import SeedbedHTTP
import SeedbedStore

/// A finished answer to a read, in one encoding.
final class Representation: Sendable {
    /// Below this, gzip saves less than a packet.
    private static let worthCompressing = 1024

    /// The ETag, without its quotes.
    let tag: Bytes
    let needsToken: Bool
    let response: Response
    /// How much of the headers a 304 repeats.
    private let repeatedCount: Int

    /// `headers` say something about the answer that its body does not, so they go into the tag as well.
    convenience init(
        _ content: (body: Body, hash: SHA256), type: StaticString = "application/json", headers: Headers = [:],
        caching: Caching, gzipIn spoolSpace: SpoolSpace?, within limit: WorkLimit = WorkLimit()
    ) throws {
        var hash = content.hash
        hash.add(headers.wire[...])
        let compressed: Body? =
            content.body.count < Self.worthCompressing
            ? nil : try spoolSpace?.compress(content.body, within: limit)
        self.init(
            compressed ?? content.body, digest: hash.digest, isGzip: compressed != nil, type: type, headers: headers,
            caching: caching)
    }

    init(_ body: Body, digest: Bytes, isGzip: Bool, type: StaticString, headers: Headers, caching: Caching) {
        tag = Self.tag(for: digest, isGzip: isGzip)
        needsToken = caching == .needsToken
        var wire: Bytes = headers.wire
        wire.reserveCapacity(wire.count + 192)
        wire.append(literal: "ETag: \"")
        wire += tag
        wire.append(literal: "\"\r\nVary: Accept-Encoding\r\nCache-Control: ")
        wire += caching.header.utf8
        repeatedCount = wire.count + 2
        wire.append(literal: isGzip ? "\r\nContent-Encoding: gzip\r\nContent-Type: " : "\r\nContent-Type: ")
        wire.append(literal: type)
        wire.append(literal: "\r\n")
        response = Response(200, headers: Headers(wire: wire), body: body)
    }

    /// The two encodings need different strong tags (RFC 9110 §8.8.3.3).
    static func tag(for digest: Bytes, isGzip: Bool) -> Bytes {
        var tag: Bytes = digest.withView { $0.prefix(12).hexBytes }
        if isGzip { tag.append(literal: "-gzip") }
        return tag
    }

    func response(to request: Request) -> Response {
        guard request.has(.ifMatch) || request.has(.ifNoneMatch) else { return response }
        do {
            let preconditions = try Preconditions(of: request)
            guard !preconditions.violatesIfMatch(tags: [tag]) else { return Problem.preconditionFailed.response }
            guard preconditions.violatesIfNoneMatch(tags: [tag]) else { return response }
        } catch {
            return error.response
        }
        return Response(304, headers: Headers(wire: Bytes(response.headers.wire[..<repeatedCount])))
    }
}

extension Problem {
    static let preconditionFailed = Problem(
        412, "precondition_failed", "What is stored is not what If-Match or If-None-Match expects. Fetch it again.")
}
