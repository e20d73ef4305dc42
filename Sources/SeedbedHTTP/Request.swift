import SeedbedBase

/// A request. Its target and headers are places in one copy of the head, so that it costs one allocation.
@usableFromInline package struct Request: Sendable {
    package internal(set) var method: HTTPMethod = .other
    package internal(set) var body: Bytes = []
    package internal(set) var isHTTP10: Bool = false
    package internal(set) var keepsAlive: Bool = false

    /// The head as it came, then any value that had to be rewritten: less than twice the limit on a head.
    @usableFromInline var head: Bytes = []
    @usableFromInline var targetRange: HeadRange = HeadRange()
    var pathRange: HeadRange = HeadRange()
    @usableFromInline var hostNameRange: HeadRange = HeadRange()
    /// A `HeadRange` for each `HeaderName`; zero if the header is absent.
    private var headerRanges: SIMD16<UInt32> = .zero

    @usableFromInline struct HeadRange: Sendable {
        @usableFromInline var bits: UInt32 = 0
        @inlinable var range: Range<Int> { Int(bits >> 16)..<Int(bits & 0xFFFF) }
    }

    /// About how many bytes of memory it takes.
    package var size: Int { head.capacity + body.count }

    /// The path and the query, still percent-encoded.
    package var target: ByteSlice { head[targetRange.range] }
    package var path: ByteSlice { head[pathRange.range] }
    package var query: ByteSlice { head[pathRange.range.upperBound..<targetRange.range.upperBound].dropFirst() }

    @inlinable @inline(__always) package func withTarget<Result>(_ body: (ByteView) -> Result) -> Result {
        head.withView { body($0[targetRange.range]) }
    }

    /// Makes it a request for the same path with another query, which must be escaped already.
    package mutating func replaceQuery(with query: Bytes) throws {
        let (start, path) = (head.count, Bytes(path))
        guard start + path.count + query.count < UInt16.max else { throw Problem.headTooLarge }
        head = head + path + (query.isEmpty ? "" : "?").utf8 + query
        pathRange = HeadRange(start..<(start + path.count))
        targetRange = HeadRange(start..<head.count)
    }

    /// Lends `Host` without its port.
    @inlinable @inline(__always) package func withHostName<Result>(_ body: (ByteView) -> Result) -> Result {
        head.withView { body($0[hostNameRange.range]) }
    }

    /// Visits the items of a header that is a comma-separated list, each as its name and the rest.
    @inline(__always) func forEachItem(in name: HeaderName, _ visit: (_ name: ByteView, _ rest: ByteView) -> Void) {
        if let list = self[rangeOf: name] { head.withView { $0[list].forEachItem(visit) } }
    }

    /// Empties it for the next request, which takes over the storage of a small head unless someone has kept that.
    mutating func reset() {
        if head.count > 1024 { head = [] } else { head.removeAll(keepingCapacity: true) }
        if !body.isEmpty { body = [] }
        method = .other
        isHTTP10 = false
        keepsAlive = false
        headerRanges = .zero
        targetRange = HeadRange()
        pathRange = HeadRange()
        hostNameRange = HeadRange()
    }

    package func has(_ name: HeaderName) -> Bool { headerRanges[name.rawValue] != 0 }

    package subscript(name: HeaderName) -> ByteSlice? { self[rangeOf: name].map { head[$0] } }

    /// For a header that is too rare to have a `HeaderName`. It searches the head, and gives each line's value.
    package func values(ofHeader name: StaticString) -> [ByteSlice] {
        head.split { $0 == "\r" || $0 == "\n" }.dropFirst().map { $0.cut(at: ":") }.filter { $0.before.spells(name) }
            .map(\.after.trimmed)
    }

    subscript(rangeOf name: HeaderName) -> Range<Int>? {
        get { headerRanges[name.rawValue] == 0 ? nil : HeadRange(bits: headerRanges[name.rawValue]).range }
        set { headerRanges[name.rawValue] = newValue.map { HeadRange($0).bits } ?? 0 }
    }

    /// Whether the client waits to be told to send its body (RFC 9110 §10.1.1).
    package var expectsContinue: Bool { !isHTTP10 && self[rangeOf: .expect] != nil }

    /// What is said of gzip by name counts before what is said of `*` (RFC 9110 §12.5.3).
    package var acceptsGzip: Bool {
        var named: Bool?
        var wildcard: Bool = false
        forEachItem(in: .acceptEncoding) { coding, weight in
            let isWanted: Bool = isAboveZero(weight)
            if coding.spells("gzip") || coding.spells("x-gzip") { named = isWanted }
            if coding.spells("*") { wildcard = isWanted }
        }
        return named ?? wildcard
    }

    /// Only by name: `*/*` is what scripts send.
    package var asksForHTML: Bool {
        var isAsked: Bool = false
        forEachItem(in: .accept) { type, weight in
            if type.spells("text/html") { isAsked = isAboveZero(weight) }
        }
        return isAsked
    }

    @inline(__always) private func isAboveZero(_ weight: ByteView) -> Bool {
        weight.allSatisfy { $0.isBlank } || weight.contains { $0.isDigit && $0 != "0" }
    }

    package var bearerToken: ByteSlice? {
        guard let (scheme, token) = self[.authorization]?.cut(at: " "), scheme.spells("bearer"), !token.isEmpty
        else { return nil }
        return token.trimmed
    }
}

extension Request.HeadRange {
    init(_ range: Range<Int>) { bits = UInt32(truncatingIfNeeded: range.lowerBound << 16 | range.upperBound) }
}
